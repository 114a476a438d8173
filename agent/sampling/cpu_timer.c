/* A sample is fair if each moment of CPU time has the same chance of being its moment, so its
 * signal must come when it is due. perf's task clock does that. Where it is not allowed,
 * tick_timer.c comes as close as it can. */
#include "agent/sampling/cpu_timer.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/proc.h"

/* perf repeats a period until the handler sets the next, and a shorter one could swamp a thread.
 * PERF_EVENT_IOC_REFRESH, which would stop it, hangs some kernels. */
#define SHORTEST_PERIOD (100 * SM_MICROSECOND)

/* Timers take at most an eighth of the process's descriptors. Numbers below FIRST_DESCRIPTOR are
 * left to the program, since select() takes no others. */
enum { DESCRIPTOR_SHARE = 8, FIRST_DESCRIPTOR = 1024, DESCRIPTOR_LIMIT = 1 << 17 };

static struct {
    int64_t interval_min_ns, interval_max_ns;
    bool try_perf;
    int first_descriptor, most_descriptors;
} settings;

static _Atomic bool have_ticks, used_ticks;
static _Atomic int descriptor_count;
static _Atomic int owners[DESCRIPTOR_LIMIT]; /* perf's signals name only their descriptor */

/* A filter may kill the process for a call that it forbids, as systemd's do. */
static bool may_filter_calls(void)
{
    char status[4096];
    return !sm_proc_read(0, "status", status, sizeof status) ||
           sm_proc_status_field(status, "\nSeccomp:", 1) > 0;
}

void sm_cpu_timers_configure(const sm_agent_options *options)
{
    settings.interval_min_ns = options->interval_min_ns;
    settings.interval_max_ns = options->interval_max_ns;
    settings.try_perf = options->cpu_timer == SM_TIMER_PERF ||
                        (options->cpu_timer == SM_TIMER_AUTO && !may_filter_calls());
    const long allowed = sysconf(_SC_OPEN_MAX);
    settings.first_descriptor = (int)sm_lesser(allowed / 4, FIRST_DESCRIPTOR);
    settings.most_descriptors = (int)sm_lesser(allowed / DESCRIPTOR_SHARE, DESCRIPTOR_LIMIT);
    have_ticks = used_ticks = false;
}

void sm_cpu_timers_stop(void)
{
    have_ticks = false;
}

bool sm_cpu_timers_have_ticks(void)
{
    return have_ticks;
}

bool sm_cpu_timers_used_ticks(void)
{
    return used_ticks;
}

static uint64_t perf_period(const sm_cpu_timer *timer, int64_t cpu_ns)
{
    return (uint64_t)sm_greater(timer->intervals.due_ns - cpu_ns, SHORTEST_PERIOD);
}

/* fcntl, which glibc from 2.28 has under another name. */
static int control_file(int fd, int command, intptr_t argument)
{
    return (int)syscall(SYS_fcntl, fd, command, argument);
}

/* close, at which a thread could be cancelled while it holds the registry's lock. */
static void close_file(int fd)
{
    syscall(SYS_close, fd);
}

/* The event includes the kernel. Without that, time in system calls would go to what follows. */
static int open_task_clock(int tid, uint64_t period_ns)
{
    const struct perf_event_attr attributes = {.size = sizeof attributes,
                                               .type = PERF_TYPE_SOFTWARE,
                                               .config = PERF_COUNT_SW_TASK_CLOCK,
                                               .sample_period = period_ns,
                                               .disabled = 1};
    const int low =
        (int)syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (low < 0) {
        if (errno == EACCES || errno == EPERM || errno == ENOSYS)
            settings.try_perf = false;
        return -1;
    }
    const int fd = control_file(low, F_DUPFD_CLOEXEC, settings.first_descriptor);
    close_file(low);
    if (fd < DESCRIPTOR_LIMIT)
        return fd;
    close_file(fd);
    return -1;
}

static bool open_perf(sm_cpu_timer *timer, int tid, int64_t cpu_ns, int signal, int owner)
{
    const int fd = open_task_clock(tid, perf_period(timer, cpu_ns));
    if (fd < 0)
        return false;
    owners[fd] = owner;
    timer->descriptor = fd;
    timer->kind = SM_CPU_TIMER_PERF;
    descriptor_count++;
    const struct f_owner_ex thread = {F_OWNER_TID, tid};
    if (control_file(fd, F_SETOWN_EX, (intptr_t)&thread) == 0 &&
        control_file(fd, F_SETSIG, signal) == 0 && control_file(fd, F_SETFL, O_ASYNC) == 0 &&
        ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) == 0)
        return true;
    sm_cpu_timer_close(timer);
    return false;
}

int sm_cpu_timer_open(sm_cpu_timer *timer, int tid, int signal, int owner, int *earlier)
{
    const int64_t cpu_ns = sm_clock_ns(sm_thread_clock(tid));
    if (cpu_ns < 0)
        return EINVAL;
    timer->intervals = (sm_intervals){settings.interval_min_ns, settings.interval_max_ns,
                                      .random = (uint64_t)sm_now_ns() ^ (uint64_t)tid << 32};
    sm_intervals_start(&timer->intervals, earlier ? 0 : cpu_ns);
    if (earlier)
        *earlier = sm_intervals_take(&timer->intervals, cpu_ns);
    if (settings.try_perf && descriptor_count < settings.most_descriptors &&
        open_perf(timer, tid, cpu_ns, signal, owner))
        return 0;
    if (!sm_tick_timer_open(&timer->ticks, tid, signal, owner, timer->intervals))
        return errno;
    timer->kind = SM_CPU_TIMER_TICK;
    have_ticks = true;
    return 0;
}

void sm_cpu_timer_close(sm_cpu_timer *timer)
{
    const sm_cpu_timer_kind kind = atomic_exchange(&timer->kind, SM_CPU_TIMER_NONE);
    if (kind == SM_CPU_TIMER_PERF) {
        close_file(timer->descriptor);
        descriptor_count--;
    } else if (kind == SM_CPU_TIMER_TICK) {
        sm_tick_timer_close(&timer->ticks);
    }
}

int sm_cpu_timer_owner(const siginfo_t *info)
{
    if (info->si_code == SI_TIMER)
        return info->si_value.sival_int;
    if (info->si_code == POLL_IN && info->si_fd >= 0 && info->si_fd < DESCRIPTOR_LIMIT)
        return owners[info->si_fd];
    return -1;
}

static int take_by_perf(sm_cpu_timer *timer)
{
    /* perf's clock and the thread's differ a little, so the signal may be early. */
    const int64_t cpu_ns = sm_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    const int count = sm_intervals_take(&timer->intervals, cpu_ns + SM_EARLY_SIGNAL);
    const uint64_t period_ns = perf_period(timer, cpu_ns);
    ioctl(timer->descriptor, PERF_EVENT_IOC_PERIOD, &period_ns);
    return count;
}

int sm_cpu_timer_take(sm_cpu_timer *timer, bool broke_a_call)
{
    const sm_cpu_timer_kind kind = timer->kind;
    if (kind != SM_CPU_TIMER_TICK)
        return kind == SM_CPU_TIMER_PERF ? take_by_perf(timer) : 0;
    used_ticks = true;
    return sm_tick_timer_take(&timer->ticks, broke_a_call);
}
