#include "agent/hotspot/walk/machine.h"

#ifdef __x86_64__

#include "agent/hotspot/vmstructs.h"

enum { PUSH_RBP = 0x55, POP_RBP = 0x5D, RET = 0xC3, LEAVE = 0xC9, ADD_RSP = 0xC4, SUB_RSP = 0xEC };

/* In bytes: from making room for a frame to the end of the prologue, and the safepoint poll. */
enum { LONGEST_PROLOGUE_TAIL = 64, LONGEST_POLL = 14 };

/* How many registers a stub without a frame may have pushed, and the words of the largest frame. */
enum { MOST_PUSHES = 12, LARGEST_STUB_FRAME = 160 };

static const void *read_register(const ucontext_t *context, int name)
{
    return sm_pointer_at(&context->uc_mcontext.gregs[name], 0);
}

sm_machine_frame sm_machine_top_frame(const ucontext_t *context)
{
    return (sm_machine_frame){read_register(context, REG_RIP), read_register(context, REG_RSP),
                              read_register(context, REG_RBP)};
}

void sm_machine_set_top_frame(ucontext_t *context, sm_machine_frame frame)
{
    context->uc_mcontext.gregs[REG_RIP] = (greg_t)frame.pc;
    context->uc_mcontext.gregs[REG_RSP] = (greg_t)frame.sp;
    context->uc_mcontext.gregs[REG_RBP] = (greg_t)frame.fp;
}

bool sm_machine_follows_call(const sm_code *code, sm_pc pc)
{
    return pc - code->begin >= 5 && (pc[-5] == 0xE8 || (pc[-2] == 0xFF && (pc[-1] & 0xF8) == 0xD0));
}

/* The words by which the instruction that ends at `end` adds to or subtracts from rsp, or 0. */
static int rsp_change_before(const sm_code *code, sm_pc end, unsigned char operation)
{
    if (end - code->begin >= 4 && end[-4] == 0x48 && end[-3] == 0x83 && end[-2] == operation)
        return end[-1] / 8;
    if (end - code->begin >= 7 && end[-7] == 0x48 && end[-6] == 0x81 && end[-5] == operation)
        return sm_int_at(end, -4) / 8;
    return 0;
}

/* A prologue is `push rbp; sub rsp, N` or `sub rsp, N; mov [rsp + N - 8], rbp`. Returns the
 * number of words above the return address. */
static int words_in_prologue(const sm_code *code, sm_pc pc)
{
    for (sm_pc end = pc; end > code->begin && pc - end < LONGEST_PROLOGUE_TAIL; end--) {
        const int words = rsp_change_before(code, end, SUB_RSP);
        if (words > 0 && words >= code->frame_words - 2 && words < code->frame_words)
            return code->frame_words - 1;
    }
    /* `mov rbp, rsp` may come between the two. */
    const bool after_move = pc - code->begin >= 4 && memcmp(pc - 4, "\x55\x48\x8B\xEC", 4) == 0;
    return after_move || (pc > code->begin && pc[-1] == PUSH_RBP) ? 1 : 0;
}

/* An epilogue is `add rsp, N; pop rbp` or `leave`, a poll and `ret`. Returns the number of words
 * above the return address, or -1 if the frame is still whole. */
static int words_in_epilogue(const sm_code *code, sm_pc pc)
{
    if (pc[0] == RET)
        return 0;
    if (pc[0] == POP_RBP && rsp_change_before(code, pc, ADD_RSP) == code->frame_words - 2)
        return 1;
    for (sm_pc pop = pc - 1; pop > code->begin && pc - pop <= LONGEST_POLL; pop--) {
        if (*pop == POP_RBP && rsp_change_before(code, pop, ADD_RSP) == code->frame_words - 2) {
            const ptrdiff_t reach =
                (pop + 2 + LONGEST_POLL < code->end ? pop + 2 + LONGEST_POLL : code->end) - pc;
            const bool passed = memchr(pop, RET, (size_t)(pc - pop)) != NULL;
            return !passed && memchr(pc, RET, (size_t)reach) ? 0 : -1;
        }
    }
    return -1;
}

/* Guesses that the return address is `words` above the top of the stack. */
static void guess_slot(sm_machine_frame top, int words, const sm_stack *stack, sm_guesses *guesses)
{
    const bool own_fp = top.fp == top.sp + words - 1;
    sm_guess(guesses, sm_stack_read(stack, top.sp, words), top.sp + words + 1,
             own_fp ? sm_stack_read(stack, top.fp, 0) : top.fp);
}

bool sm_machine_guess_at_edge(const ucontext_t *context, const sm_code *code, const sm_stack *stack,
                              sm_guesses *guesses)
{
    sm_machine_frame top = sm_machine_top_frame(context);
    const bool entering = code->complete && top.pc < code->complete;
    const int words = entering ? words_in_prologue(code, top.pc) : words_in_epilogue(code, top.pc);
    if (words < 0)
        return false;
    if (!entering && words == 1)
        top.fp = sm_stack_read(stack, top.sp, 0);
    guess_slot(top, words, stack, guesses);
    if (entering && words == 1) /* A byte of something else can look like the push. */
        guess_slot(top, 0, stack, guesses);
    return true;
}

/* Whether `pc` follows `call rel32`, or `mov r10, imm64; call r10`, to somewhere in `callee`. */
static bool follows_call_to(sm_pc pc, const sm_code *callee)
{
    enum { FAR_CALL_SIZE = 13 };
    const sm_code caller = sm_codecache_find(pc);
    if (caller.kind != SM_CODE_COMPILED || pc - caller.begin < FAR_CALL_SIZE)
        return false;
    uintptr_t target = 0;
    if (memcmp(pc - FAR_CALL_SIZE, "\x49\xBA", 2) == 0 && memcmp(pc - 3, "\x41\xFF\xD2", 3) == 0)
        target = (uintptr_t)sm_pointer_at(pc, 2 - FAR_CALL_SIZE);
    else if (pc[-5] == 0xE8)
        target = (uintptr_t)pc + (uintptr_t)sm_int_at(pc, -4);
    return target >= (uintptr_t)callee->begin && target < (uintptr_t)callee->end;
}

/* An intrinsic may have a large frame and use rbp for data, as SHA-512's does. Its locals can hold
 * old return addresses, but it calls no Java: the oldest call into the stubs is the one. */
static void guess_intrinsic_caller(sm_machine_frame top, const sm_code *stub, const sm_stack *stack,
                                   sm_guesses *guesses)
{
    for (int words = LARGEST_STUB_FRAME; words >= 0; words--) {
        if (follows_call_to(sm_stack_read(stack, top.sp, words), stub))
            guess_slot(top, words, stack, guesses);
    }
}

void sm_machine_guess_frameless(const ucontext_t *context, const sm_code *code,
                                const sm_stack *stack, sm_guesses *guesses)
{
    const sm_machine_frame top = sm_machine_top_frame(context);
    if (code->kind == SM_CODE_STUB && !code->frame_words)
        guess_intrinsic_caller(top, code, stack, guesses);
    /* On the way into the interpreter, r13 is the caller's sp, and the return address spends a
     * while in rax. */
    const sm_slot r13 = read_register(context, REG_R13);
    if (code->kind == SM_CODE_INTERPRETER || (code->kind == SM_CODE_STUB && !code->frame_words)) {
        sm_guess(guesses, sm_stack_read(stack, top.sp, 0), r13, top.fp);
        sm_guess(guesses, read_register(context, REG_RAX), r13, top.fp);
    }
    if (code->kind == SM_CODE_INTERPRETER) {
        const void *pc = sm_stack_read(stack, top.fp, 1), *fp = sm_stack_read(stack, top.fp, 0);
        sm_guess(guesses, pc, sm_stack_read(stack, top.fp, -1), fp);
        sm_guess(guesses, pc, r13, fp);
        return;
    }
    /* C++ leaves old return addresses among its locals; stubs push only what they need. */
    const int reach = code->kind == SM_CODE_STUB ? MOST_PUSHES : 1;
    for (int words = 0; words <= reach; words++)
        guess_slot(top, words, stack, guesses);
}

#endif
