#include "agent/sampling/wall.h"

#include <stdlib.h>
#include <string.h>

#include "agent/hotspot/counted_loops.h"
#include "agent/hotspot/java_threads.h"
#include "agent/hotspot/walk/walk.h"
#include "agent/log/recorder.h"
#include "schema/hpl.h"

/* The CPU time in which a thread can leave the signal handler and wait again, but hardly be woken,
 * run on and wait somewhere else. */
#define RETURN_TO_WAIT_NS 10000

#define STATE_LIFETIME (200 * SM_MILLISECOND)

/* A thread whose CPU clock stands still has the stack that it had. Repeating that sample spares
 * it a signal, which costs more and can cut a wait in native code short. */
typedef struct sm_wall_memory {
    int64_t cpu_limit_ns; /* the sample holds while the thread's clock is not past this */
    int64_t state_checked_at_ns;
    /* The sample follows. */
} sm_wall_memory;

static bool may_ask_for_stacks, told_of_virtual_threads;

static sm_sample *sample_of(sm_wall_memory *memory)
{
    return (sm_sample *)(memory + 1);
}

static void forget(sm_thread *thread)
{
    free(thread->wall);
    thread->wall = NULL;
}

void sm_wall_remember(sm_thread *thread, const sm_sample *sample)
{
    forget(thread);
    if (sample->depth < 0 || sample->cpu_ns == 0)
        return;
    const size_t size = sm_sample_size(sample);
    thread->wall = malloc(sizeof *thread->wall + size);
    if (!thread->wall)
        return;
    *thread->wall = (sm_wall_memory){.cpu_limit_ns = sample->cpu_ns + RETURN_TO_WAIT_NS};
    memcpy(sample_of(thread->wall), sample, size);
}

/* The state was read before the signal came, and a notify changes it without waking the thread. */
static bool has_same_state(sm_thread *thread, int64_t time_ns)
{
    if (time_ns - thread->wall->state_checked_at_ns < STATE_LIFETIME)
        return true;
    thread->wall->state_checked_at_ns = time_ns;
    return sm_vm_thread_state(thread->java) == sample_of(thread->wall)->state;
}

/* A thread that blocks in compiled code may be walked without its inlined leaves. JVMTI knows
 * them. Returns whether it was asked. */
static bool complete_leaves(sm_thread *thread, int max_frames)
{
    const sm_sample *rough = thread->wall ? sample_of(thread->wall) : NULL;
    if (!may_ask_for_stacks || !rough || rough->depth == 0 ||
        rough->frames[0].bci != SM_WALK_BCI_UNKNOWN ||
        !(rough->state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER))
        return false;
    jvmtiFrameInfo *frames = malloc((size_t)max_frames * sizeof *frames);
    sm_sample *exact = malloc(sizeof *exact + (size_t)max_frames * sizeof exact->frames[0]);
    jint depth = 0;
    if (frames && exact)
        (*sm_vm.jvmti)->GetStackTrace(sm_vm.jvmti, thread->java, 0, max_frames, frames, &depth);
    if (frames && exact && depth >= rough->depth) {
        *exact = *rough;
        exact->depth = depth;
        exact->native_depth = 0;
        exact->native_base = SM_BASE_WHOLE;
        exact->truncated = depth == max_frames;
        for (jint i = 0; i < depth; i++) {
            const jint bci = frames[i].location < 0 ? SM_HPL_BCI_NATIVE : (jint)frames[i].location;
            exact->frames[i] = (sm_call_frame){bci, frames[i].method};
        }
        /* If the thread has run meanwhile, its clock will be past the sample's limit. */
        sm_wall_remember(thread, exact);
    }
    free(frames);
    free(exact);
    return true;
}

static bool repeat_last_sample(JNIEnv *jni, sm_thread *thread, int weight, int64_t time_ns)
{
    if (!thread->wall)
        return false;
    const int64_t cpu_ns = sm_clock_ns(sm_thread_clock(thread->tid));
    if (cpu_ns < 0 || cpu_ns > thread->wall->cpu_limit_ns || !has_same_state(thread, time_ns)) {
        forget(thread);
        return false;
    }
    thread->wall->cpu_limit_ns = cpu_ns;
    sm_sample *sample = sample_of(thread->wall);
    sample->weight = weight;
    sample->time_ns = time_ns;
    sm_recorder_write(jni, thread, sample);
    return true;
}

void sm_wall_start(void)
{
    may_ask_for_stacks = sm_vm_has_stack_handshakes() || sm_loops_have_safepoints();
    told_of_virtual_threads = false;
}

/* A virtual thread that waits is on no thread that a signal could reach. JVMTI has no list of them,
 * and holds up the switching of virtual threads while it reads the stack of one. */
static void tell_of_virtual_threads(void)
{
    if (told_of_virtual_threads || !sm_vm_has_virtual_threads())
        return;
    told_of_virtual_threads = true;
    sm_record_fact(sm_recorder_log(), SM_HPL_KEY_MISSING,
                   SM_HPL_WAITING_VIRTUAL_THREADS ": they are seen only while on a carrier");
}

void sm_wall_sample_all(JNIEnv *jni, int weight, int max_frames)
{
    tell_of_virtual_threads();
    const int64_t time_ns = sm_clock_ns(CLOCK_REALTIME);
    const int self = sm_current_tid();
    bool asked_jvmti = false;
    int cursor = 0;
    for (sm_thread *thread; (thread = sm_threads_next(&cursor));) {
        if (!thread->java || thread->tid == self)
            continue;
        if (repeat_last_sample(jni, thread, weight, time_ns)) {
            asked_jvmti = asked_jvmti || complete_leaves(thread, max_frames);
            continue;
        }
        const jint state = sm_vm_thread_state(thread->java);
        if (state & JVMTI_THREAD_STATE_ALIVE)
            sm_sampler_request(thread, weight, state);
    }
}
