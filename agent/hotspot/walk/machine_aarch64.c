#include "agent/hotspot/walk/machine.h"

#ifdef __aarch64__

#include "agent/hotspot/vmstructs.h"

enum { FP = 29, LR = 30, INSTRUCTION = 4, LONGEST_POLL = 4 * INSTRUCTION, MOST_PUSHES = 16 };

#define RET UINT32_C(0xD65F03C0)

static const void *read_register(const ucontext_t *context, int number)
{
    return sm_pointer_at(&context->uc_mcontext.regs[number], 0);
}

sm_machine_frame sm_machine_top_frame(const ucontext_t *context)
{
    return (sm_machine_frame){(sm_pc)sm_pointer_at(&context->uc_mcontext.pc, 0),
                              (sm_slot)sm_pointer_at(&context->uc_mcontext.sp, 0),
                              read_register(context, FP)};
}

void sm_machine_set_top_frame(ucontext_t *context, sm_machine_frame frame)
{
    context->uc_mcontext.pc = (uintptr_t)frame.pc;
    context->uc_mcontext.sp = (uintptr_t)frame.sp;
    context->uc_mcontext.regs[FP] = (uintptr_t)frame.fp;
}

static uint32_t instruction_at(sm_pc pc)
{
    return (uint32_t)sm_int_at(pc, 0);
}

bool sm_machine_follows_call(const sm_code *code, sm_pc pc)
{
    if (pc - code->begin < INSTRUCTION || (uintptr_t)pc % INSTRUCTION != 0)
        return false;
    const uint32_t before = instruction_at(pc - INSTRUCTION);
    return (before & 0xFC000000) == 0x94000000 /* bl */ ||
           (before & 0xFFFFFC1F) == 0xD63F0000 /* blr */;
}

/* `add sp, sp, #N`, `sub sp, sp, #N`, or either with a register. */
static bool moves_sp(uint32_t instruction)
{
    return (instruction & 0xBF8003FF) == 0x910003FF || (instruction & 0xBFE003FF) == 0x8B2003FF;
}

/* `stp fp, lr, [sp, #-16]!` */
static bool pushes_record(uint32_t instruction)
{
    return instruction == 0xA9BF7BFD;
}

/* `ldp fp, lr, [sp], #16` */
static bool pops_record(uint32_t instruction)
{
    return instruction == 0xA8C17BFD;
}

static int words_in_prologue(const sm_code *code, sm_pc pc)
{
    while (pc - code->begin >= INSTRUCTION) {
        pc -= INSTRUCTION;
        if (moves_sp(instruction_at(pc)))
            return code->frame_words;
        if (pushes_record(instruction_at(pc)))
            return 2;
    }
    return 0;
}

/* Whether only the safepoint poll lies between `pc` and `ret`. */
static bool has_left_frame(const sm_code *code, sm_pc pc)
{
    for (sm_pc at = pc; at < code->end && at - pc <= LONGEST_POLL; at += INSTRUCTION) {
        const uint32_t instruction = instruction_at(at);
        const bool jumps = (instruction & 0x7C000000) == 0x14000000;
        if (instruction == RET || jumps || moves_sp(instruction) || pops_record(instruction))
            return instruction == RET;
    }
    return false;
}

/* At both ends of a method, lr holds the return address. */
bool sm_machine_guess_at_edge(const ucontext_t *context, const sm_code *code, const sm_stack *stack,
                              sm_guesses *guesses)
{
    const sm_machine_frame top = sm_machine_top_frame(context);
    const void *lr = read_register(context, LR), *saved_fp = sm_stack_read(stack, top.sp, 0);
    if (code->complete && top.pc < code->complete) {
        const int words = words_in_prologue(code, top.pc);
        const bool own_fp = words > 0 && top.fp == top.sp + words - 2;
        sm_guess(guesses, lr, top.sp + words, own_fp ? sm_stack_read(stack, top.fp, 0) : top.fp);
    } else if (pops_record(instruction_at(top.pc))) {
        sm_guess(guesses, sm_stack_read(stack, top.sp, 1), top.sp + 2, saved_fp);
    } else if (has_left_frame(code, top.pc)) {
        sm_guess(guesses, lr, top.sp, top.fp);
    } else {
        return false;
    }
    return true;
}

void sm_machine_guess_frameless(const ucontext_t *context, const sm_code *code,
                                const sm_stack *stack, sm_guesses *guesses)
{
    const sm_machine_frame top = sm_machine_top_frame(context);
    const void *lr = read_register(context, LR);
    if (code->kind != SM_CODE_INTERPRETER)
        sm_guess(guesses, lr, top.sp, top.fp);
    if (code->kind == SM_CODE_NATIVE || code->kind == SM_CODE_COMPILED)
        return;
    /* On the way into the interpreter, the caller's sp is in r13, or in r19 from JDK 20. */
    sm_guess(guesses, lr, read_register(context, 13), top.fp);
    sm_guess(guesses, lr, read_register(context, 19), top.fp);
    /* The digests have no frame record, but push vector registers. */
    for (int words = 4; code->kind == SM_CODE_STUB && words <= MOST_PUSHES; words += 4)
        sm_guess(guesses, lr, top.sp + words, top.fp);
    if (code->kind == SM_CODE_INTERPRETER)
        sm_guess(guesses, sm_stack_read(stack, top.fp, 1), sm_stack_read(stack, top.fp, -1),
                 sm_stack_read(stack, top.fp, 0));
}

#endif
