#include "agent/sampling/sampler.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/sampling/signals.h"

/* A walk may only seem long, because its thread lost the core. */
#define LONGEST_REST (2 * SM_MILLISECOND)
/* How long after a pause a signal may still reach a thread that is waiting for a core. */
#define LAST_SIGNALS SM_SECOND

/* Set before `sampling`, and constant while it is true. */
static struct {
    sm_agent_events events;
    int64_t interval_ns;
} settings;

static _Atomic bool sampling, opens_timers;
static _Atomic int64_t last_signal_by_ns;
static _Atomic int handlers_running;
static _Atomic int timer_error; /* the errno of the first timer that could not be made */
static _Atomic int signal_number;
static _Atomic int masked_signal; /* that of the last recording in which waits masked it */
static int64_t cpu_at_start_ns, cpu_at_pause_ns; /* the process's */

/* A signal that arrives while another is pending is lost, so each does the work of both kinds. */
static void take_due_samples(sm_thread *thread, void *context)
{
    sm_sample by_timer = {.weight = thread->due};
    thread->due = 0;
    if (by_timer.weight > 0)
        sm_samples_take(thread, &by_timer, context);
    sm_sample by_request = {.weight = atomic_exchange(&thread->requested, 0)};
    by_request.state = thread->requested_state;
    if (by_request.weight > 0)
        sm_samples_take(thread, &by_request, context);
}

/* More signals may come before a thread asks which one cut its call, so it keeps what all of them
 * found. That set is a Bloom filter of one word, in which a value has these three bits. */
static uint64_t bits_of(int64_t result)
{
    const uint64_t hash = (uint64_t)result * SM_SCRAMBLER, one = 1;
    return one << (hash >> 58) | one << (hash >> 52 & 63) | one << (hash >> 46 & 63);
}

/* Were a walk to take longer than an interval, the thread would do nothing else. So after one of
 * half an interval it is left alone for as long again, and its next sample weighs more. */
static void answer_signal(sm_thread *thread, void *context)
{
    const int64_t call_result = sm_signal_call_result(context);
    thread->results_at_signals |= bits_of(call_result);
    const int due = sm_cpu_timer_take(&thread->timer, call_result == -EINTR);
    thread->due += due;
    if (due > 0 && !thread->belated_call && sm_signal_was_held_back(context))
        thread->masked_ns += due * settings.interval_ns;
    const int64_t before_ns = sm_now_ns();
    if (before_ns < thread->rests_until_ns)
        return;
    take_due_samples(thread, context);
    const int64_t after_ns = sm_now_ns();
    if (after_ns - before_ns > settings.interval_ns / 2)
        thread->rests_until_ns = after_ns + sm_lesser(after_ns - before_ns, LONGEST_REST);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    const int saved_errno = errno;
    handlers_running++;
    if (sampling) {
        const bool requested = info->si_code == SI_QUEUE;
        sm_thread *thread =
            sm_threads_hold_own(requested ? info->si_value.sival_int : sm_cpu_timer_owner(info));
        if (thread) {
            answer_signal(thread, context);
            sm_threads_let_go(thread);
        }
    }
    handlers_running--;
    errno = saved_errno;
}

/* Where timers are scarce, one for each thread matters more than another thread's second. */
static bool free_a_timer(void)
{
    int cursor = 0;
    for (sm_thread *other; (other = sm_threads_next(&cursor));) {
        sm_tick_timer *timer = &other->timer.ticks;
        if (other->timer.kind == SM_CPU_TIMER_TICK && sm_tick_timer_give_up_alarm(timer))
            return true;
    }
    return false;
}

static void on_thread_added(sm_thread *thread, bool unseen)
{
    if (!opens_timers || !(settings.events.cpu || (settings.events.wall && !thread->java)))
        return;
    int earlier = 0, no_error = 0, error;
    do {
        error = sm_cpu_timer_open(&thread->timer, thread->tid, signal_number, thread->index,
                                  unseen ? &earlier : NULL);
    } while (error == EAGAIN && free_a_timer());
    if (error && error != EINVAL)
        atomic_compare_exchange_strong(&timer_error, &no_error, error);
    handlers_running++;
    if (sampling && earlier > 0) {
        const jint depth = thread->java ? SM_WALK_THREAD_START : SM_WALK_NO_JAVA_FRAME;
        sm_samples_add_bare(thread, earlier, depth);
    }
    handlers_running--;
}

static void on_thread_gone(sm_thread *thread)
{
    sm_cpu_timer_close(&thread->timer);
}

static bool claim_signal(sm_agent_error *err)
{
    /* JFR's CPU-time sampler, from JDK 25, works only if it finds SIGPROF free. */
    int candidates[] = {SIGVTALRM, SIGSTKFLT, SIGPROF};
    /* Wall samples must reach a thread that has waited since an earlier recording, so the signal
     * that it masked then goes last. */
    for (size_t i = 1; settings.events.wall && i < SM_COUNT_OF(candidates); i++) {
        if (candidates[i - 1] == masked_signal) {
            candidates[i - 1] = candidates[i];
            candidates[i] = masked_signal;
        }
    }
    signal_number = sm_signal_claim(on_signal, candidates, SM_COUNT_OF(candidates));
    if (!settings.events.wall)
        masked_signal = signal_number;
    if (signal_number)
        return true;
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
    if (sm_signal_goes_to(signal_number, on_signal))
        return true;
    if (!claim_signal(err))
        return false;
    sm_threads_renew();
    return true;
}

/* A child has none of our timers, and no thread to let go of our locks. */
static void on_fork_in_child(void)
{
    sampling = false;
    sm_cpu_timers_stop();
}

bool sm_sampler_start(JNIEnv *jni, const sm_agent_options *options, sm_agent_error *err)
{
    static const sm_thread_hooks hooks = {.added = on_thread_added, .gone = on_thread_gone};
    static bool knows_of_forks;
    if (!knows_of_forks)
        knows_of_forks = pthread_atfork(NULL, NULL, on_fork_in_child) == 0;
    cpu_at_pause_ns = cpu_at_start_ns;
    settings.events = options->events;
    if (!claim_signal(err))
        return false;
    if (!sm_samples_start(options))
        return sm_agent_fail(err, SM_AGENT_NO_RESOURCES, "no memory for the queue of samples");
    sm_cpu_timers_configure(options);
    settings.interval_ns = sm_agent_options_interval(options);
    timer_error = 0;
    sampling = opens_timers = true;
    const bool started = sm_threads_start(jni, &hooks, err);
    cpu_at_start_ns = sm_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    if (started)
        return true;
    sm_sampler_pause();
    sm_samples_stop();
    return false;
}

/* The timers go first: calls are shielded from their signals only while we are sampling. */
void sm_sampler_pause(void)
{
    if (!atomic_exchange(&opens_timers, false))
        return;
    cpu_at_pause_ns = sm_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    sm_threads_renew();
    sm_cpu_timers_stop();
    last_signal_by_ns = sm_now_ns() + LAST_SIGNALS;
    sm_signal_discard(signal_number, on_signal);
    sampling = false;
    const struct timespec moment = sm_timespec(SM_MILLISECOND / 10);
    while (handlers_running > 0)
        nanosleep(&moment, NULL);
}

void sm_sampler_stop(JNIEnv *jni)
{
    sm_sampler_pause();
    sm_threads_stop(jni);
    sm_samples_stop();
}

static void send_signal(const sm_thread *thread)
{
    siginfo_t info = {.si_signo = signal_number, .si_code = SI_QUEUE};
    info.si_value.sival_int = thread->index;
    syscall(SYS_rt_tgsigqueueinfo, getpid(), thread->tid, info.si_signo, &info);
}

void sm_sampler_request(sm_thread *thread, int weight, jint state)
{
    thread->requested_state = state;
    thread->requested += weight;
    send_signal(thread);
}

void sm_sampler_signal_self(sm_thread *thread, uintptr_t function)
{
    thread->belated_call = function;
    send_signal(thread);
    thread->belated_call = 0;
}

bool sm_sampler_is_on(void)
{
    return sampling;
}

int sm_sampler_signal(void)
{
    return sampling ? signal_number : 0;
}

int sm_sampler_signal_to_mask(void)
{
    return settings.events.wall ? 0 : sm_sampler_signal();
}

void sm_sampler_unmask(int signal, uintptr_t function)
{
    sm_thread *thread = sm_threads_try_to_hold_caller();
    if (thread)
        thread->belated_call = function;
    sm_signal_mask(SIG_UNBLOCK, signal);
    if (thread) {
        thread->belated_call = 0;
        sm_threads_let_go(thread);
    }
}

static uint64_t take_results(void)
{
    sm_thread *thread = sm_threads_try_to_hold_caller();
    if (!thread)
        return 0;
    const uint64_t results = atomic_exchange(&thread->results_at_signals, 0);
    sm_threads_let_go(thread);
    return results;
}

void sm_sampler_forget_signals(void)
{
    take_results();
}

bool sm_sampler_came_with(int64_t result)
{
    const bool was_found = (bits_of(result) & ~take_results()) == 0;
    return sampling ? was_found : sm_now_ns() < last_signal_by_ns;
}

int64_t sm_sampler_process_cpu_ns(void)
{
    return (sampling ? sm_clock_ns(CLOCK_PROCESS_CPUTIME_ID) : cpu_at_pause_ns) - cpu_at_start_ns;
}

int64_t sm_sampler_take_skewed_ns(sm_thread *thread)
{
    const int64_t skewed_ns =
        atomic_exchange(&thread->timer.ticks.skewed_ns, 0) + atomic_exchange(&thread->masked_ns, 0);
    return sm_is_one_box(thread) ? 0 : skewed_ns;
}
