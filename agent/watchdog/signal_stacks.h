/* Takes threads' stacks without a safepoint: each walks its own in a signal handler.
 *
 * For the agent's own thread, during a recording, which is what gives methods their ids. */
#ifndef SM_AGENT_WATCHDOG_SIGNAL_STACKS_H
#define SM_AGENT_WATCHDOG_SIGNAL_STACKS_H

#include "agent/hotspot/vm.h"

/* As many frames as Java's own stack traces have. */
enum { SM_SIGNAL_STACKS_AT_ONCE = 32, SM_SIGNAL_STACK_FRAMES = 1024 };

/* The location of a frame whose place within its method could not be told. */
enum { SM_LOCATION_UNKNOWN = INT32_MAX };

typedef struct sm_signal_stack {
    int tid;
    sm_vm_thread *vm_thread;
    /* The answer. */
    jint depth;             /* negative if the walk failed, or the thread did not answer in time */
    jvmtiFrameInfo *frames; /* leaf first, for `free`; only methods.h may look into a method */
    int64_t cpu_ns;         /* the thread's CPU time just after the walk */
} sm_signal_stack;

/* Finds a signal that no other code handles. Returns false if there is none. */
bool sm_signal_stacks_prepare(void);

/* Fills in the answers of up to SM_SIGNAL_STACKS_AT_ONCE threads. */
void sm_signal_stacks_take(sm_signal_stack *stacks, int count);

#endif
