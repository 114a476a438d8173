/* A POSIX CPU timer is only looked at when a tick of the scheduler finds its thread running, which
 * for a thread that runs in short bursts can be much later, or never. So it goes by the clock that
 * charges a whole tick to the thread that the tick finds: the ticks are then the samples, of which
 * it keeps one for each interval.
 *
 * That is fair only while threads run with no regard to the ticks. One that queues for a core gets
 * it at a tick, and may be done before the next; one that goes by the clock may keep step with
 * them. So where we see a burst begin, an alarm on the monotonic clock is set for the CPU time that
 * is left until the next sample. If the thread was kept waiting meanwhile, the alarm is early and
 * is set again.
 *
 * A burst begins when a thread starts, returns from a call of calls/hooks.c in which it slept, or
 * has long been awake. The alarm goes on from one burst to the next, until it finds the thread in a
 * sleep that we did not see, as in a system call of its own. The alarm counts only up to there and
 * the ticks only from there. What they sample just after a sleep is counted as skewed, since
 * nothing can tell that it is not.
 *
 * An alarm must not end a sleep. For a call that we see, its hook takes care of that. For the
 * others, a thread gets one only if its last burst had no unseen sleep (a new thread, if the last
 * new thread's had none), and goes without for a while once one has broken a call. */
#include "agent/sampling/tick_timer.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* How far a thread's time by ticks may stray from its true time. Chance alone seldom takes it so
 * far, and the limit keeps the total of a busy thread right whatever the scheduler does. */
#define MOST_TICK_ERROR (30 * SM_MILLISECOND)

/* To set and cancel an alarm takes microseconds, so it stays on through calls as short as this. */
#define BRIEF_CALL (500 * SM_MICROSECOND)

/* A call that is shorter is not worth asking the kernel whether it slept. */
#define SHORTEST_SLEEP (3 * SM_MICROSECOND)

/* A thread that has not slept for this long is not expected to sleep unseen. */
#define LONG_AWAKE (100 * SM_MILLISECOND)

/* The CPU time that it takes to answer a signal and sleep again. */
#define HARDLY_RUN (100 * SM_MICROSECOND)

#define FIRST_PAUSE SM_SECOND
enum { PAUSE_GROWTH = 4 };

/* Each timer counts against the user's pending signals, of which the JVM needs some too. */
enum { ALARM_SHARE = 8 };

enum { ALARM_NOT_MADE = -1, NO_ALARM = -2 };

static _Atomic bool new_threads_stay_awake;
static sm_alarm_pause new_threads_pause;
static _Atomic rlim_t alarm_count;

/* The kernel's CPUCLOCK_PROF of a thread: its user and system time, as the ticks have found it. */
static clockid_t tick_clock(int tid)
{
    return sm_thread_clock(tid) & ~3;
}

/* Returns its id, or -1. */
static int create_timer(clockid_t clock, int tid, int signal, int owner)
{
    /* The kernel's struct sigevent: C libraries do not agree on a name for the thread's id. */
    const struct {
        union sigval value;
        int signal, notify, tid, padding[11];
    } event = {{.sival_int = owner}, signal, SIGEV_THREAD_ID, tid, {0}};
    int id;
    return syscall(SYS_timer_create, clock, &event, &id) == 0 ? id : -1;
}

static void set_ticks(const sm_tick_timer *timer)
{
    const struct itimerspec when = {.it_value = sm_timespec(timer->by_ticks.due_ns),
                                    .it_interval = sm_timespec(timer->by_ticks.max_ns)};
    syscall(SYS_timer_settime, timer->ticks, TIMER_ABSTIME, &when, NULL);
}

static void set_alarm(sm_tick_timer *timer, int64_t after_ns)
{
    timer->has_alarm = true;
    const struct itimerspec when = {.it_value = sm_timespec(after_ns)};
    syscall(SYS_timer_settime, timer->alarm, 0, &when, NULL);
}

static void cancel_alarm(sm_tick_timer *timer)
{
    timer->has_alarm = false;
    syscall(SYS_timer_settime, timer->alarm, 0, &(struct itimerspec){.it_value = {0}}, NULL);
}

/* The times that the calling thread has given up its core of its own accord. */
static long count_sleeps(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_THREAD, &usage) == 0 ? usage.ru_nvcsw : -1;
}

/* Finds out whether the thread has slept unseen in this burst. */
static void judge_burst(sm_tick_timer *timer)
{
    timer->stays_awake = timer->sleeps >= 0 && timer->sleeps == count_sleeps();
    if (timer->is_first)
        new_threads_stay_awake = timer->stays_awake;
}

static void leave_to_ticks(sm_tick_timer *timer)
{
    timer->phase = SM_BURST_NONE;
    timer->stays_awake = false;
    cancel_alarm(timer);
}

static void begin_pause(sm_alarm_pause *pause, int64_t now_ns)
{
    if (now_ns < pause->until_ns)
        return;
    pause->length_ns = sm_greater(pause->length_ns * PAUSE_GROWTH, FIRST_PAUSE);
    pause->until_ns = now_ns + pause->length_ns;
}

/* For a signal within a burst, when the thread has slept unseen. The kernel restarts most calls,
 * so a sleep may show only in that the thread has hardly run since the last signal. */
static void check_burst(sm_tick_timer *timer, bool broke_a_call, int64_t now_ns, int64_t ran_ns)
{
    if (broke_a_call || ran_ns < HARDLY_RUN)
        leave_to_ticks(timer);
    if (!broke_a_call)
        return;
    begin_pause(&timer->pause, now_ns);
    if (now_ns - timer->started_at_ns < FIRST_PAUSE)
        begin_pause(&new_threads_pause, now_ns);
}

bool sm_tick_timer_open(sm_tick_timer *timer, int tid, int signal, int owner, sm_intervals by_cpu)
{
    const int ticks = create_timer(tick_clock(tid), tid, signal, owner);
    if (ticks < 0)
        return false;
    *timer = (sm_tick_timer){.tid = tid,
                             .ticks = ticks,
                             .signal = signal,
                             .owner = owner,
                             .alarm = ALARM_NOT_MADE,
                             .by_ticks = by_cpu,
                             .by_cpu = by_cpu,
                             .sleeps = -1,
                             .sleeps_at_signal = -1};
    sm_intervals_start(&timer->by_ticks, sm_clock_ns(tick_clock(tid)));
    set_ticks(timer);
    return true;
}

bool sm_tick_timer_give_up_alarm(sm_tick_timer *timer)
{
    const int alarm = atomic_exchange(&timer->alarm, NO_ALARM);
    if (alarm >= 0) {
        syscall(SYS_timer_delete, alarm);
        alarm_count--;
    }
    return alarm >= 0;
}

void sm_tick_timer_close(sm_tick_timer *timer)
{
    syscall(SYS_timer_delete, timer->ticks);
    sm_tick_timer_give_up_alarm(timer);
}

/* Returns its id, or NO_ALARM. */
static int create_alarm(const sm_tick_timer *timer)
{
    struct rlimit signals;
    if (getrlimit(RLIMIT_SIGPENDING, &signals) != 0 ||
        alarm_count >= signals.rlim_cur / ALARM_SHARE)
        return NO_ALARM;
    const int id = create_timer(CLOCK_MONOTONIC, timer->tid, timer->signal, timer->owner);
    alarm_count += id >= 0;
    return id < 0 ? NO_ALARM : id;
}

/* Whether a burst that begins now gets an alarm. The caller may be the child of a vfork. */
static bool provide_alarm(sm_tick_timer *timer, int64_t now_ns)
{
    if (!timer->stays_awake || now_ns < timer->pause.until_ns)
        return false;
    if (timer->alarm == ALARM_NOT_MADE && timer->tid == sm_current_tid()) {
        const int id = create_alarm(timer);
        int expected = ALARM_NOT_MADE;
        if (!atomic_compare_exchange_strong(&timer->alarm, &expected, id) && id >= 0) {
            syscall(SYS_timer_delete, id); /* the timer has been closed meanwhile */
            alarm_count--;
        }
    }
    return timer->alarm >= 0;
}

static int weigh_ticks(sm_tick_timer *timer, int by_ticks)
{
    const int64_t leeway = sm_greater(MOST_TICK_ERROR / sm_intervals_mean(&timer->by_cpu), 1);
    const int64_t least = timer->owed - leeway, most = timer->owed + leeway;
    const int weight = (int)sm_greater(sm_lesser(sm_greater(by_ticks, least), most), 0);
    timer->owed -= weight;
    return weight;
}

/* How often the thread has slept since its last signal. */
static long take_sleeps(sm_tick_timer *timer, int64_t now_ns)
{
    const long before = timer->sleeps_at_signal >= 0 ? timer->sleeps_at_signal : timer->sleeps;
    timer->sleeps_at_signal = count_sleeps();
    if (timer->sleeps_at_signal != before || timer->awake_since_ns == 0)
        timer->awake_since_ns = now_ns;
    return before < 0 ? 0 : timer->sleeps_at_signal - before;
}

static void begin_burst_if_long_awake(sm_tick_timer *timer, int64_t now_ns, int64_t cpu_ns)
{
    if (now_ns - timer->awake_since_ns < LONG_AWAKE || timer->sleeps_at_signal < 0)
        return;
    timer->sleeps = timer->sleeps_at_signal;
    timer->stays_awake = true;
    timer->is_first = false;
    if (provide_alarm(timer, now_ns)) {
        timer->phase = SM_BURST_RUNNING;
        set_alarm(timer, timer->by_cpu.due_ns - cpu_ns);
    }
}

/* When a burst began matters most for the time of one tick. */
static void count_skewed_time(sm_tick_timer *timer, int intervals, long sleeps)
{
    timer->uncounted_sleeps += sleeps;
    struct timespec tick;
    if (intervals == 0 || timer->uncounted_sleeps == 0 ||
        clock_getres(CLOCK_MONOTONIC_COARSE, &tick) != 0)
        return;
    timer->skewed_ns += sm_lesser(intervals * sm_intervals_mean(&timer->by_cpu),
                                  timer->uncounted_sleeps * tick.tv_nsec);
    timer->uncounted_sleeps = 0;
}

int sm_tick_timer_take(sm_tick_timer *timer, bool broke_a_call)
{
    if (timer->phase == SM_BURST_CHANGING)
        return 0;
    const int by_ticks = sm_intervals_take(&timer->by_ticks, sm_clock_ns(tick_clock(timer->tid)));
    if (by_ticks > 0)
        set_ticks(timer);
    const int64_t now_ns = sm_now_ns();
    const long sleeps = take_sleeps(timer, now_ns);
    const int64_t cpu_ns = sm_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    if (timer->phase == SM_BURST_RUNNING && timer->alarm < 0)
        leave_to_ticks(timer);
    else if (timer->phase == SM_BURST_RUNNING && sleeps > 0 &&
             timer->sleeps_at_signal != timer->sleeps)
        check_burst(timer, broke_a_call, now_ns, cpu_ns - timer->cpu_at_signal_ns);
    timer->cpu_at_signal_ns = cpu_ns;
    if (timer->phase == SM_BURST_IN_CALL) {
        timer->has_alarm = false;
        return sm_intervals_take(&timer->by_cpu, cpu_ns);
    }
    if (timer->phase == SM_BURST_RUNNING) {
        const int count = sm_intervals_take(&timer->by_cpu, cpu_ns + SM_EARLY_SIGNAL);
        set_alarm(timer, timer->by_cpu.due_ns - cpu_ns);
        return count;
    }
    const int by_cpu = sm_intervals_take(&timer->by_cpu, cpu_ns);
    timer->owed += by_cpu;
    count_skewed_time(timer, by_cpu, sleeps);
    begin_burst_if_long_awake(timer, now_ns, cpu_ns);
    return by_ticks > 0 ? weigh_ticks(timer, by_ticks) : 0;
}

/* Returns true if the alarm is overdue. */
static bool start_alarm(sm_tick_timer *timer)
{
    const bool goes_on = atomic_exchange(&timer->phase, SM_BURST_CHANGING) != SM_BURST_NONE;
    const int64_t cpu_ns = sm_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    if (!goes_on)
        timer->owed += sm_intervals_take(&timer->by_cpu, cpu_ns);
    const int64_t left_ns = timer->by_cpu.due_ns - cpu_ns;
    timer->phase = SM_BURST_RUNNING;
    if (left_ns > 0)
        set_alarm(timer, left_ns);
    return left_ns <= 0;
}

bool sm_tick_timer_on_start(sm_tick_timer *timer)
{
    timer->sleeps = count_sleeps();
    timer->is_first = true;
    timer->started_at_ns = sm_now_ns();
    timer->stays_awake = new_threads_stay_awake;
    timer->pause.until_ns = new_threads_pause.until_ns;
    return provide_alarm(timer, timer->started_at_ns) && start_alarm(timer);
}

void sm_tick_timer_on_end(sm_tick_timer *timer)
{
    judge_burst(timer);
}

/* A few functions share theirs. */
static uint64_t bit_of(const sm_call *call)
{
    return UINT64_C(1) << call->number % 64;
}

/* Most reads and writes do not sleep. So a call is expected to go as the last of its function did,
 * which decides only what is cheapest. */
void sm_tick_timer_before_call(sm_tick_timer *timer, sm_call *call)
{
    const uint64_t bit = bit_of(call);
    if (timer->phase == SM_BURST_CHANGING) /* another signal's handler is the caller */
        return;
    if (!(timer->sleepless_calls & bit))
        judge_burst(timer);
    call->began_ns = sm_now_ns();
    if (timer->phase != SM_BURST_RUNNING)
        return;
    timer->phase = SM_BURST_IN_CALL;
    if (!(timer->brief_calls & bit && call->is_shielded))
        cancel_alarm(timer);
}

static uint64_t with_bit(uint64_t bits, uint64_t bit, bool is_set)
{
    return is_set ? bits | bit : bits & ~bit;
}

bool sm_tick_timer_after_call(sm_tick_timer *timer, const sm_call *call)
{
    const uint64_t bit = bit_of(call);
    const int64_t now_ns = sm_now_ns(), length_ns = now_ns - call->began_ns;
    const bool may_have_slept = length_ns >= SHORTEST_SLEEP || !(timer->sleepless_calls & bit);
    const long sleeps = may_have_slept ? count_sleeps() : timer->sleeps;
    const bool has_slept = sleeps != timer->sleeps;
    timer->sleeps = sleeps;
    if (has_slept)
        timer->is_first = false;
    timer->sleepless_calls = with_bit(timer->sleepless_calls, bit, !has_slept);
    timer->brief_calls = with_bit(timer->brief_calls, bit, length_ns < BRIEF_CALL);
    if (timer->phase != SM_BURST_IN_CALL)
        return has_slept && provide_alarm(timer, now_ns) && start_alarm(timer);
    timer->phase = SM_BURST_RUNNING;
    return !timer->has_alarm && start_alarm(timer);
}
