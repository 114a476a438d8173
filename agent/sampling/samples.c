#include "agent/sampling/samples.h"

#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "agent/hotspot/walk/fault_guard.h"
#include "agent/hotspot/walk/stubs.h"
#include "agent/native/libraries.h"
#include "agent/sampling/queue.h"

enum { QUEUE_BYTES = 4 * 1024 * 1024, BUFFER_COUNT = SM_GUARD_COUNT };

/* What a walk, and a fault within it, may need of a thread's signal stack. */
enum { WALK_STACK_BYTES = 24 * 1024 };

static struct {
    int native_frames; /* SM_NATIVE_FRAMES_... */
    int max_frames;
} settings;

static sm_queue queue;
static _Atomic int64_t dropped;

/* A deep stack would not fit on the stack of the thread that is sampled. A buffer has room for one
 * frame more than we keep, which shows that a stack was cut. */
static sm_call_frame *buffers;
static sm_native_stack native_buffers[BUFFER_COUNT];
static _Atomic uint64_t buffers_taken;

static size_t buffer_frames(void)
{
    return (size_t)settings.max_frames + 1;
}

static int take_buffer(void)
{
    uint64_t taken = buffers_taken;
    while (~taken != 0) {
        const int index = __builtin_ctzll(~taken);
        if (atomic_compare_exchange_weak(&buffers_taken, &taken, taken | UINT64_C(1) << index))
            return index;
    }
    return -1;
}

/* `frames` and `addresses` may be NULL where the sample has none. */
static void enqueue(const sm_thread *thread, sm_sample *sample, const sm_call_frame *frames,
                    const uintptr_t *addresses)
{
    sample->thread_id = thread->id;
    sample->thread_index = thread->index;
    sample->time_ns = sm_clock_ns(CLOCK_REALTIME);
    sample->truncated = sample->depth > settings.max_frames;
    if (sample->truncated)
        sample->depth = settings.max_frames;
    sm_sample *queued = sm_queue_reserve(&queue, sm_sample_size(sample));
    if (!queued) {
        dropped += sample->weight;
        return;
    }
    *queued = *sample;
    const size_t depth = (size_t)sm_greater(sample->depth, 0);
    if (frames)
        memcpy(queued->frames, frames, depth * sizeof *frames);
    if (addresses)
        memcpy(queued->frames + depth, addresses, (size_t)sample->native_depth * sizeof *addresses);
    sm_queue_commit(queued);
}

static bool has_room_to_walk(const ucontext_t *context)
{
    const uintptr_t room =
        (uintptr_t)__builtin_frame_address(0) - (uintptr_t)context->uc_stack.ss_sp;
    const bool on_signal_stack = room < context->uc_stack.ss_size;
    return !on_signal_stack || room >= WALK_STACK_BYTES;
}

/* The thread may have woken since it was asked; and JVMTI says that the carrier of a running
 * virtual thread waits. */
static void confirm_state(sm_thread *thread, sm_sample *sample)
{
    if (sample->state & JVMTI_THREAD_STATE_RUNNABLE || sm_walk_is_parked(thread->vm_thread))
        sample->cpu_ns = sm_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    else
        sample->state = JVMTI_JAVA_LANG_THREAD_STATE_RUNNABLE;
}

bool sm_is_one_box(const sm_thread *thread)
{
    const sm_thread_role role = thread->role;
    return !thread->vm_thread && role != SM_ROLE_JAVA && role != SM_ROLE_NATIVE &&
           settings.native_frames != SM_NATIVE_FRAMES_ALL;
}

void sm_samples_take(sm_thread *thread, sm_sample *sample, void *context)
{
    const bool in_jvm =
        thread->vm_thread && thread->live && thread->vm_thread == sm_vm_current_thread();
    sample->depth = thread->vm_thread ? SM_WALK_THREAD_EXIT : SM_WALK_NO_JAVA_FRAME;
    if (sm_is_one_box(thread) || !has_room_to_walk(context)) {
        sample->depth = in_jvm ? SM_WALK_UNKNOWN_STATE : sample->depth;
        enqueue(thread, sample, NULL, NULL);
        return;
    }
    const int buffer = take_buffer();
    if (buffer < 0) {
        dropped += sample->weight;
        return;
    }
    /* How the JVM makes a thread wait is the same every time, and tells nothing. */
    const bool is_waiting = sample->state && in_jvm && sm_walk_is_parked(thread->vm_thread);
    sm_native_stack *native = is_waiting ? NULL : &native_buffers[buffer];
    if (native) {
        sample->native_base = sm_walk_native(context, native);
        sample->native_depth = native->depth;
        sample->belated_call = thread->belated_call;
    }
    sm_call_frame *frames = buffers + (size_t)buffer * buffer_frames();
    if (in_jvm) {
        sample->depth =
            sm_walk(thread->vm_thread, context, native, buffer, frames, (jint)buffer_frames());
        if (sample->state)
            confirm_state(thread, sample);
    }
    enqueue(thread, sample, frames, native_buffers[buffer].addresses);
    buffers_taken &= ~(UINT64_C(1) << buffer);
}

void sm_samples_add_bare(const sm_thread *thread, int weight, jint depth)
{
    enqueue(thread, &(sm_sample){.weight = weight, .depth = depth}, NULL, NULL);
}

jint sm_samples_walk(sm_vm_thread *vm_thread, void *context, sm_call_frame *frames, jint capacity)
{
    const bool can_walk = vm_thread == sm_vm_current_thread() && has_room_to_walk(context);
    const int guard = can_walk ? take_buffer() : -1;
    if (guard < 0)
        return SM_WALK_UNKNOWN_STATE;
    const jint depth = sm_walk(vm_thread, context, NULL, guard, frames, capacity);
    buffers_taken &= ~(UINT64_C(1) << guard);
    return depth;
}

bool sm_samples_start(const sm_agent_options *options)
{
    sm_walk_prepare();
    sm_stubs_start();
    settings.native_frames = options->native_frames;
    settings.max_frames = options->max_frames;
    dropped = 0;
    buffers = sm_map_memory(BUFFER_COUNT * buffer_frames() * sizeof *buffers);
    if (!buffers || !sm_queue_init(&queue, QUEUE_BYTES)) {
        sm_samples_stop();
        return false;
    }
    sm_libraries_set_permanent((uintptr_t)sm_vm.get_call_trace);
    sm_samples_note_libraries();
    return true;
}

void sm_samples_stop(void)
{
    sm_libraries_forget();
    sm_queue_free(&queue);
    if (buffers)
        munmap(buffers, BUFFER_COUNT * buffer_frames() * sizeof *buffers);
    buffers = NULL;
}

/* With no libraries on the list, a walk finds only stubs. */
void sm_samples_note_libraries(void)
{
    if (settings.native_frames != SM_NATIVE_FRAMES_NONE)
        sm_libraries_refresh();
}

const sm_sample *sm_samples_peek(void)
{
    return sm_queue_peek(&queue);
}

void sm_samples_release(void)
{
    sm_queue_release(&queue);
}

int64_t sm_samples_take_dropped(void)
{
    return atomic_exchange(&dropped, 0);
}
