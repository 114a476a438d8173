#include "agent/native/unwind.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/native/libraries.h"

/* RED_ZONE is what a function may use below its stack pointer. */
enum { SMALLEST_PAGE = 4096, RED_ZONE = 128, LARGEST_FRAME = 1024 * 1024 };

#ifdef __x86_64__

#define ADDRESS_BITS UINTPTR_MAX

static void read_registers(const ucontext_t *context, uintptr_t *registers)
{
    static const int names[SM_REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (int i = 0; i < SM_REGISTER_COUNT; i++)
        registers[i] = (uintptr_t)context->uc_mcontext.gregs[names[i]];
}

#else

/* The bits above may hold a return address's signature. */
#define ADDRESS_BITS ((UINT64_C(1) << 48) - 1)

static void read_registers(const ucontext_t *context, uintptr_t *registers)
{
    memcpy(registers, context->uc_mcontext.regs, sizeof context->uc_mcontext.regs);
    registers[SM_REGISTER_SP] = context->uc_mcontext.sp;
    registers[SM_REGISTER_PC] = context->uc_mcontext.pc;
}

#endif

/* The pages, from the stack pointer up, that are known to be readable. Nothing tells a signal
 * handler where a native thread's stack ends, and a wrong rule can point anywhere. */
typedef struct stack_pages {
    uintptr_t low, high;
} stack_pages;

/* The kernel reads the new mask before it finds that the operation is invalid. */
static bool is_readable(uintptr_t address)
{
    enum { NO_OPERATION = -1, KERNEL_MASK_SIZE = 8 };
    return syscall(SYS_rt_sigprocmask, NO_OPERATION, address, NULL, KERNEL_MASK_SIZE) != 0 &&
           errno == EINVAL && address != 0;
}

static stack_pages pages_from(uintptr_t sp)
{
    const uintptr_t low = (sp - RED_ZONE) / SMALLEST_PAGE * SMALLEST_PAGE;
    return (stack_pages){low, low};
}

__attribute__((no_sanitize("address"))) static bool read_stack(void *memory, uintptr_t address,
                                                               uintptr_t *value)
{
    stack_pages *pages = memory;
    if (address % sizeof *value != 0 || address < pages->low ||
        address > pages->high + LARGEST_FRAME)
        return false;
    for (; pages->high <= address; pages->high += SMALLEST_PAGE) {
        if (!is_readable(pages->high))
            return false;
    }
    *value = *(const uintptr_t *)address; /* NOLINT(performance-no-int-to-ptr) */
    return true;
}

/* Sets `*value`, which holds the register's present value, to the caller's. */
static bool apply_rule(const sm_eh_frame *table, sm_rule rule, const sm_dwarf_machine *machine,
                       uintptr_t cfa, uintptr_t *value)
{
    switch (rule.kind) {
    case SM_RULE_SAME:
        return true;
    case SM_RULE_UNDEFINED:
        return false;
    case SM_RULE_IN_REGISTER:
        if (rule.value < 0 || rule.value >= SM_REGISTER_COUNT)
            return false;
        *value = machine->registers[rule.value];
        return true;
    case SM_RULE_AT_OFFSET:
    case SM_RULE_IS_OFFSET:
        *value = cfa + (uintptr_t)rule.value;
        break;
    case SM_RULE_AT_EXPRESSION:
    case SM_RULE_IS_EXPRESSION:
        *value = cfa;
        if (!sm_dwarf_evaluate(sm_eh_frame_expression(table, rule), machine, value))
            return false;
        break;
    }
    const bool is_saved = rule.kind == SM_RULE_AT_OFFSET || rule.kind == SM_RULE_AT_EXPRESSION;
    return !is_saved || read_stack(machine->memory, *value, value);
}

/* Gives the machine the registers of the caller. One that cannot be found becomes 0. */
static bool step_to_caller(const sm_eh_frame *table, const sm_frame_rules *rules,
                           sm_dwarf_machine *machine)
{
    uintptr_t cfa = 0, caller[SM_REGISTER_COUNT];
    if (!apply_rule(table, rules->cfa, machine, 0, &cfa))
        return false;
    if (rules->cfa.kind == SM_RULE_IN_REGISTER)
        cfa += (uintptr_t)rules->cfa_offset;
    memcpy(caller, machine->registers, sizeof caller);
    caller[SM_REGISTER_SP] = cfa;
    for (int i = 0; i < SM_REGISTER_COUNT; i++) {
        if (!apply_rule(table, rules->registers[i], machine, cfa, &caller[i]))
            caller[i] = 0;
    }
    caller[SM_REGISTER_PC] = caller[rules->return_register] & ADDRESS_BITS;
    const uintptr_t sp = machine->registers[SM_REGISTER_SP];
    const bool stands_still = caller[SM_REGISTER_SP] == sp &&
                              caller[SM_REGISTER_PC] == machine->registers[SM_REGISTER_PC];
    if (rules->is_signal_frame) /* The handler may have run on another stack. */
        *(stack_pages *)machine->memory = pages_from(caller[SM_REGISTER_SP]);
    else if (caller[SM_REGISTER_SP] < sp || stands_still)
        return false;
    memcpy(machine->registers, caller, sizeof caller);
    return caller[SM_REGISTER_PC] != 0;
}

static sm_native_end unwind(const sm_library_list *libraries, sm_dwarf_machine *machine,
                            sm_native_stack *stack)
{
    /* What follows a call that never returns may be another function. */
    for (bool in_call = false; stack->depth < SM_NATIVE_DEPTH_LIMIT;) {
        const uintptr_t address = machine->registers[SM_REGISTER_PC] - in_call;
        const sm_library *library = sm_libraries_find(libraries, address);
        if (!library)
            return SM_NATIVE_OUTSIDE;
        stack->addresses[stack->depth++] = address;
        sm_frame_rules rules;
        if (!sm_eh_frame_rules(&library->eh_frame, address, &rules))
            return SM_NATIVE_LOST;
        if (rules.registers[rules.return_register].kind == SM_RULE_UNDEFINED)
            return SM_NATIVE_ROOT;
        if (!step_to_caller(&library->eh_frame, &rules, machine))
            return SM_NATIVE_LOST;
        in_call = !rules.is_signal_frame;
    }
    return SM_NATIVE_LOST;
}

void sm_native_unwind(const ucontext_t *context, sm_native_stack *stack)
{
    stack_pages pages;
    sm_dwarf_machine machine = {.read = read_stack, .memory = &pages};
    read_registers(context, machine.registers);
    pages = pages_from(machine.registers[SM_REGISTER_SP]);
    stack->depth = 0;
    stack->end = unwind(sm_libraries_borrow(), &machine, stack);
    sm_libraries_return();
    stack->pc = machine.registers[SM_REGISTER_PC];
    stack->sp = machine.registers[SM_REGISTER_SP];
    stack->fp = machine.registers[SM_REGISTER_FP];
}
