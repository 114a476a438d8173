#include "agent/sampling/sampler.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/hotspot/fault_guard.h"
#include "agent/hotspot/walk.h"
#include "agent/sampling/queue.h"

enum { QUEUE_BYTES = 4 * 1024 * 1024, BUFFER_COUNT = SM_GUARD_COUNT };

/* What a walk, and a fault within it, may need of a thread's signal stack. */
enum { WALK_STACK_BYTES = 24 * 1024 };

/* Set before `sampling`, and constant while it is true. */
static struct {
    sm_agent_events events;
    int64_t interval_min_ns, interval_max_ns;
    int max_frames;
} settings;

static _Atomic bool sampling;
static _Atomic int handlers_running;
static _Atomic int64_t dropped;
static _Atomic int timer_error; /* the errno of the first timer that could not be made */
static _Atomic int signal_number;
static sm_queue queue;

/* A deep stack would not fit on the stack of the thread that is sampled. A buffer has room for one
 * frame more than we keep, which shows that a stack was cut. */
static sm_call_frame *buffers;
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

static void enqueue(const sm_thread *thread, sm_sample *sample, const sm_call_frame *frames)
{
    sample->thread_id = thread->id;
    sample->thread_index = thread->index;
    sample->time_ns = sm_clock_ns(CLOCK_REALTIME);
    sample->truncated = sample->depth > settings.max_frames;
    if (sample->truncated)
        sample->depth = settings.max_frames;
    const size_t frame_bytes = sample->depth > 0 ? (size_t)sample->depth * sizeof *frames : 0;
    sm_sample *queued = sm_queue_reserve(&queue, sizeof *sample + frame_bytes);
    if (!queued) {
        dropped += sample->weight;
        return;
    }
    *queued = *sample;
    if (frames)
        memcpy(queued->frames, frames, frame_bytes);
    sm_queue_commit(queued);
}

static bool has_room_to_walk(const ucontext_t *context)
{
    const uintptr_t room =
        (uintptr_t)__builtin_frame_address(0) - (uintptr_t)context->uc_stack.ss_sp;
    const bool on_signal_stack = room < context->uc_stack.ss_size;
    return !on_signal_stack || room >= WALK_STACK_BYTES;
}

static void take_sample(sm_thread *thread, sm_sample *sample, void *context)
{
    if (!thread->vm_thread || thread->vm_thread != sm_vm_current_thread()) {
        sample->depth = thread->vm_thread ? SM_WALK_THREAD_EXIT : SM_WALK_NO_JAVA_FRAME;
        enqueue(thread, sample, NULL);
        return;
    }
    if (!has_room_to_walk(context)) {
        sample->depth = SM_WALK_UNKNOWN_STATE;
        enqueue(thread, sample, NULL);
        return;
    }
    const int buffer = take_buffer();
    if (buffer < 0) {
        dropped += sample->weight;
        return;
    }
    sm_call_frame *frames = buffers + (size_t)buffer * buffer_frames();
    sample->depth = sm_walk(thread->vm_thread, context, buffer, frames, (jint)buffer_frames());
    if (sample->state) {
        /* The thread may have woken since it was asked; and JVMTI says that the carrier of a
         * running virtual thread waits. */
        if (sample->state & JVMTI_THREAD_STATE_RUNNABLE || sm_walk_is_parked(thread->vm_thread))
            sample->cpu_ns = sm_clock_ns(CLOCK_THREAD_CPUTIME_ID);
        else
            sample->state = JVMTI_JAVA_LANG_THREAD_STATE_RUNNABLE;
    }
    enqueue(thread, sample, frames);
    buffers_taken &= ~(UINT64_C(1) << buffer);
}

/* The kernel looks at CPU timers once a tick, so a signal can stand for several intervals. */
static int take_due_intervals(sm_thread *thread)
{
    const int64_t cpu_ns = sm_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    int count = 0;
    for (; thread->due_ns <= cpu_ns; count++)
        thread->due_ns +=
            sm_random_between(&thread->random, settings.interval_min_ns, settings.interval_max_ns);
    return count;
}

static void set_timer(const sm_thread *thread)
{
    const struct itimerspec when = {.it_value = sm_timespec(thread->due_ns),
                                    .it_interval = sm_timespec(settings.interval_max_ns)};
    syscall(SYS_timer_settime, thread->timer, TIMER_ABSTIME, &when, NULL);
}

static void answer_signal(sm_thread *thread, bool from_timer, void *context)
{
    sm_sample sample = {0};
    if (from_timer && thread->timer >= 0) {
        sample.weight = take_due_intervals(thread);
        if (settings.interval_min_ns != settings.interval_max_ns)
            set_timer(thread);
    } else if (!from_timer) {
        sample.weight = atomic_exchange(&thread->requested, 0);
        sample.state = thread->requested_state;
    }
    if (sample.weight > 0)
        take_sample(thread, &sample, context);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    const int saved_errno = errno;
    handlers_running++;
    if (sampling && (info->si_code == SI_TIMER || info->si_code == SI_QUEUE)) {
        sm_thread *thread = sm_threads_at(info->si_value.sival_int);
        if (thread && thread->live && thread->tid == sm_current_tid())
            answer_signal(thread, info->si_code == SI_TIMER, context);
    }
    handlers_running--;
    errno = saved_errno;
}

static bool create_timer(sm_thread *thread)
{
    /* The kernel's struct sigevent: C libraries do not agree on a name for the thread's id. */
    const struct {
        union sigval value;
        int signal, notify, tid, padding[11];
    } event = {{.sival_int = thread->index}, signal_number, SIGEV_THREAD_ID, thread->tid, {0}};
    int timer;
    if (syscall(SYS_timer_create, sm_thread_clock(thread->tid), &event, &timer) != 0)
        return false;
    thread->timer = timer;
    return true;
}

static void on_thread_added(sm_thread *thread, bool unseen)
{
    const int64_t cpu_ns = sm_clock_ns(sm_thread_clock(thread->tid));
    if (cpu_ns < 0 || !(settings.events.cpu || (settings.events.wall && !thread->java)))
        return;
    /* A random first interval gives a short-lived thread its fair chance of a sample. */
    thread->random = (uint64_t)sm_now_ns() ^ (uint64_t)thread->id << 32;
    const int64_t mean_ns = (settings.interval_min_ns + settings.interval_max_ns) / 2;
    thread->due_ns = (unseen ? 0 : cpu_ns) + sm_random_between(&thread->random, 1, mean_ns);
    int no_error = 0;
    if (create_timer(thread))
        set_timer(thread);
    else if (errno != EINVAL) /* which says that the thread has just ended */
        atomic_compare_exchange_strong(&timer_error, &no_error, errno);
}

static void on_thread_ended(sm_thread *thread, bool exiting)
{
    if (thread->timer < 0)
        return;
    syscall(SYS_timer_delete, thread->timer);
    thread->timer = -1;
    /* An interval that ran out since the last tick has no stack any more, but it was spent. */
    handlers_running++;
    const int weight = exiting && sampling ? take_due_intervals(thread) : 0;
    if (weight > 0)
        enqueue(thread, &(sm_sample){.weight = weight, .depth = SM_WALK_THREAD_EXIT}, NULL);
    handlers_running--;
}

static bool is_ours(int number)
{
    struct sigaction action;
    return number && sigaction(number, NULL, &action) == 0 && action.sa_sigaction == on_signal;
}

/* The handler is never removed: a signal still on its way would end the process. */
static bool claim_signal(sm_agent_error *err)
{
    /* Go and other runtimes run on stacks too small for a signal, and provide a signal stack. */
    struct sigaction ours = {.sa_sigaction = on_signal,
                             .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigfillset(&ours.sa_mask);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
    for (size_t i = 0; i < SM_COUNT_OF(faults); i++)
        sigdelset(&ours.sa_mask, faults[i]);
    const int candidates[] = {SIGPROF, SIGVTALRM, SIGSTKFLT};
    for (size_t i = 0; i < SM_COUNT_OF(candidates); i++) {
        struct sigaction old;
        if (sigaction(candidates[i], NULL, &old) != 0)
            continue;
        const bool is_free = old.sa_handler == SIG_DFL || old.sa_handler == SIG_IGN;
        if (is_ours(candidates[i]) || (is_free && sigaction(candidates[i], &ours, NULL) == 0)) {
            signal_number = candidates[i];
            return true;
        }
    }
    return sm_agent_fail(err, SM_AGENT_NO_SIGNAL,
                         "other code handles SIGPROF, SIGVTALRM and SIGSTKFLT, and the agent needs "
                         "one of them; remove another profiler");
}

bool sm_sampler_keep_signal(sm_agent_error *err)
{
    if (timer_error > 0) {
        sm_agent_say("some threads are not sampled: no timer: %s; raise 'ulimit -i'",
                     strerror(timer_error));
        timer_error = -1;
    }
    if (is_ours(signal_number))
        return true;
    if (!claim_signal(err))
        return false;
    sm_threads_renew();
    return true;
}

static void free_memory(void)
{
    sm_queue_free(&queue);
    if (buffers)
        munmap(buffers, BUFFER_COUNT * buffer_frames() * sizeof *buffers);
    buffers = NULL;
}

bool sm_sampler_start(JNIEnv *jni, const sm_agent_options *options, sm_agent_error *err)
{
    static const sm_thread_hooks hooks = {.added = on_thread_added, .ended = on_thread_ended};
    if (!claim_signal(err))
        return false;
    sm_walk_prepare();
    settings.events = options->events;
    settings.interval_min_ns = options->interval_min_ns;
    settings.interval_max_ns = options->interval_max_ns;
    settings.max_frames = options->max_frames;
    buffers = sm_map_memory(BUFFER_COUNT * buffer_frames() * sizeof *buffers);
    if (!buffers || !sm_queue_init(&queue, QUEUE_BYTES)) {
        free_memory();
        return sm_agent_fail(err, SM_AGENT_NO_RESOURCES, "no memory for the queue of samples");
    }
    dropped = 0;
    timer_error = 0;
    sampling = true;
    if (sm_threads_start(jni, &hooks, err))
        return true;
    sm_sampler_pause();
    free_memory();
    return false;
}

void sm_sampler_pause(void)
{
    sampling = false;
    const struct timespec moment = sm_timespec(SM_MILLISECOND / 10);
    while (handlers_running > 0)
        nanosleep(&moment, NULL);
}

void sm_sampler_stop(JNIEnv *jni)
{
    sm_sampler_pause();
    sm_threads_stop(jni);
    free_memory();
}

void sm_sampler_request(sm_thread *thread, int weight, jint state)
{
    thread->requested_state = state;
    thread->requested += weight;
    siginfo_t info = {.si_signo = signal_number, .si_code = SI_QUEUE};
    info.si_value.sival_int = thread->index;
    syscall(SYS_rt_tgsigqueueinfo, getpid(), thread->tid, info.si_signo, &info);
}

const sm_sample *sm_sampler_peek(void)
{
    return sm_queue_peek(&queue);
}

void sm_sampler_release(void)
{
    sm_queue_release(&queue);
}

int64_t sm_sampler_take_dropped(void)
{
    return atomic_exchange(&dropped, 0);
}

jint sm_sampler_walk(sm_vm_thread *vm_thread, void *context, sm_call_frame *frames, jint capacity)
{
    const bool can_walk = vm_thread == sm_vm_current_thread() && has_room_to_walk(context);
    const int guard = can_walk ? take_buffer() : -1;
    if (guard < 0)
        return SM_WALK_UNKNOWN_STATE;
    const jint depth = sm_walk(vm_thread, context, guard, frames, capacity);
    buffers_taken &= ~(UINT64_C(1) << guard);
    return depth;
}
