/* Walks the native frames at the top of a thread that a signal has interrupted. */
#ifndef SM_AGENT_NATIVE_UNWIND_H
#define SM_AGENT_NATIVE_UNWIND_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

enum { SM_NATIVE_DEPTH_LIMIT = 256 };

typedef enum sm_native_end {
    SM_NATIVE_ROOT,    /* at the thread's first function */
    SM_NATIVE_OUTSIDE, /* at code of no known library, such as what the JVM has generated */
    SM_NATIVE_LOST     /* at a frame whose caller could not be found, or at the limit */
} sm_native_end;

typedef struct sm_native_stack {
    int depth;
    sm_native_end end;
    uintptr_t pc, sp, fp; /* of the frame outside, which is not among the addresses */
    /* Leaf first. Each lies within the instruction that runs, or within a call. One more fits. */
    uintptr_t addresses[SM_NATIVE_DEPTH_LIMIT + 1];
} sm_native_stack;

/* For a signal handler. It never faults, and needs about 2 KiB of stack. */
void sm_native_unwind(const ucontext_t *context, sm_native_stack *stack);

#endif
