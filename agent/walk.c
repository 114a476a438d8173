#include "agent/walk.h"

#include "agent/vmstructs.h"

enum { THREAD_BLOCKED = 10 };

static int state_offset;

void sm_walk_prepare(void)
{
    state_offset = sm_vmstructs_offset("JavaThread", "_thread_state");
}

jint sm_walk(sm_vm_thread *thread, void *context, sm_call_frame *frames, jint capacity)
{
    sm_call_trace trace = {.jni = sm_vm_thread_jni(thread), .frames = frames};
    sm_vm.get_call_trace(&trace, capacity, context);
    return trace.depth;
}

bool sm_walk_is_parked(sm_vm_thread *thread)
{
    return state_offset < 0 || sm_int_at(thread, state_offset) == THREAD_BLOCKED;
}
