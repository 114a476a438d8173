/* What differs between processors in finding the caller of interrupted code. */
#ifndef SM_AGENT_HOTSPOT_MACHINE_H
#define SM_AGENT_HOTSPOT_MACHINE_H

#include <ucontext.h>

#include "agent/hotspot/walk/code_cache.h"

typedef const void *const *sm_slot; /* an address in the stack */

typedef struct sm_machine_frame {
    sm_pc pc;
    sm_slot sp, fp;
} sm_machine_frame;

/* The part of a thread's stack that is in use, and so safe to read. */
typedef struct sm_stack {
    sm_slot low, high;
} sm_stack;

enum { SM_GUESS_LIMIT = 24 };

/* Where a caller's frame may be, the likeliest first. */
typedef struct sm_guesses {
    sm_machine_frame frames[SM_GUESS_LIMIT];
    int count;
} sm_guesses;

static inline bool sm_stack_holds(const sm_stack *stack, sm_slot slot)
{
    const uintptr_t address = (uintptr_t)slot;
    return address >= (uintptr_t)stack->low && address < (uintptr_t)stack->high &&
           address % sizeof *slot == 0;
}

/* The word `index` places above `slot`, or NULL if that is not in the stack. */
static inline const void *sm_stack_read(const sm_stack *stack, sm_slot slot, int index)
{
    const bool readable =
        slot && sm_stack_holds(stack, slot) && sm_stack_holds(stack, slot + index);
    return readable ? slot[index] : NULL;
}

static inline void sm_guess(sm_guesses *guesses, const void *pc, sm_slot sp, sm_slot fp)
{
    if (pc && guesses->count < SM_GUESS_LIMIT)
        guesses->frames[guesses->count++] = (sm_machine_frame){pc, sp, fp};
}

sm_machine_frame sm_machine_top_frame(const ucontext_t *context);
void sm_machine_set_top_frame(ucontext_t *context, sm_machine_frame frame);

/* Whether the instruction before `pc` is a call. */
bool sm_machine_follows_call(const sm_code *code, sm_pc pc);

/* If a compiled method is building or removing its frame, guesses its caller and returns true. */
bool sm_machine_guess_at_edge(const ucontext_t *context, const sm_code *code, const sm_stack *stack,
                              sm_guesses *guesses);

/* Guesses the caller of code that has not put a frame pointer on the stack. */
void sm_machine_guess_frameless(const ucontext_t *context, const sm_code *code,
                                const sm_stack *stack, sm_guesses *guesses);

#endif
