/* Walks the Java stack of a thread that a signal has interrupted. */
#ifndef SM_AGENT_HOTSPOT_WALK_H
#define SM_AGENT_HOTSPOT_WALK_H

#include "agent/hotspot/vm.h"
#include "agent/native/unwind.h"

/* AsyncGetCallTrace's reasons for failing, as far as we tell them apart. */
enum {
    SM_WALK_NO_JAVA_FRAME = 0,
    SM_WALK_UNKNOWN_NOT_JAVA = -3,
    SM_WALK_NOT_WALKABLE_NOT_JAVA = -4,
    SM_WALK_UNKNOWN_JAVA = -5,
    SM_WALK_NOT_WALKABLE_JAVA = -6,
    SM_WALK_UNKNOWN_STATE = -7,
    SM_WALK_THREAD_EXIT = -8,
    SM_WALK_THREAD_START = -100 /* ours: the time before the JVM announced the thread */
};

/* The bytecode index of a leaf whose place, and any methods inlined there, could not be told. */
enum { SM_WALK_BCI_UNKNOWN = -2 };

/* Call before the first walk, once the JVM is live. */
void sm_walk_prepare(void);

/* What lies between a thread's native frames and its Java frames or its root. */
typedef enum sm_native_base {
    SM_BASE_WHOLE,  /* nothing */
    SM_BASE_STUB,   /* a stub, whose address is the last */
    SM_BASE_MISSING /* frames that could not be found */
} sm_native_base;

/* For a signal handler on any thread: finds what lies above its Java frames. */
sm_native_base sm_walk_native(const void *context, sm_native_stack *native);

/* For a signal handler on `thread`. Returns the number of frames, or why there are none. `native`
 * is from sm_walk_native, or NULL. `guard` is as in sm_guard_run, and `capacity` is at least 2. */
jint sm_walk(sm_vm_thread *thread, void *context, const sm_native_stack *native, int guard,
             sm_call_frame *frames, jint capacity);

/* Whether `thread` sleeps, waits or is blocked inside the JVM. */
bool sm_walk_is_parked(sm_vm_thread *thread);

#endif
