#include "agent/counters/usage.h"

#include <sys/resource.h>

#include "agent/proc.h"

enum { TEXT_SIZE = 16384 }; /* status has a list of groups, and masks of all processors */

static sm_usage unknown_usage(void)
{
    sm_usage usage;
    for (int i = 0; i < SM_USAGE_COUNT; i++)
        usage.of[i] = SM_NO_VALUE;
    return usage;
}

static int64_t nanos_of(struct timeval time)
{
    return time.tv_sec * SM_SECOND + time.tv_usec * SM_MICROSECOND;
}

static sm_usage ask_kernel(int who, clockid_t clock)
{
    sm_usage usage = unknown_usage();
    struct rusage used;
    usage.of[SM_USAGE_CPU] = sm_clock_ns(clock);
    if (getrusage(who, &used) != 0)
        return usage;
    usage.of[SM_USAGE_USER] = nanos_of(used.ru_utime);
    usage.of[SM_USAGE_SYSTEM] = nanos_of(used.ru_stime);
    usage.of[SM_USAGE_SWITCHES] = used.ru_nvcsw + used.ru_nivcsw;
    usage.of[SM_USAGE_FORCED_SWITCHES] = used.ru_nivcsw;
    usage.of[SM_USAGE_FAULTS] = used.ru_minflt + used.ru_majflt;
    usage.of[SM_USAGE_MINOR_FAULTS] = used.ru_minflt;
    usage.of[SM_USAGE_MAJOR_FAULTS] = used.ru_majflt;
    return usage;
}

static int64_t sum(int64_t a, int64_t b)
{
    return a < 0 || b < 0 ? SM_NO_VALUE : a + b;
}

sm_usage sm_usage_of_process(void)
{
    sm_usage usage = ask_kernel(RUSAGE_SELF, CLOCK_PROCESS_CPUTIME_ID);
    usage.of[SM_USAGE_CLOCK] = sm_now_ns();
    char text[TEXT_SIZE];
    if (sm_proc_read(0, "status", text, sizeof text)) {
        usage.of[SM_USAGE_RESIDENT] = sm_proc_status_field(text, "\nVmRSS:", 1024);
        usage.of[SM_USAGE_THREADS] = sm_proc_status_field(text, "\nThreads:", 1);
    }
    return usage;
}

sm_usage sm_usage_of_caller(void)
{
    return ask_kernel(RUSAGE_THREAD, CLOCK_THREAD_CPUTIME_ID);
}

sm_usage sm_usage_of_thread(int tid)
{
    enum { MINOR_FAULTS = 10, MAJOR_FAULTS = 12, USER_TICKS = 14, SYSTEM_TICKS = 15 };
    sm_usage usage = unknown_usage();
    int64_t *of = usage.of;
    char text[TEXT_SIZE];
    if (sm_proc_read(tid, "stat", text, sizeof text)) {
        const int64_t tick_ns = sm_proc_tick_ns();
        of[SM_USAGE_USER] = sm_proc_stat_field(text, USER_TICKS, tick_ns);
        of[SM_USAGE_SYSTEM] = sm_proc_stat_field(text, SYSTEM_TICKS, tick_ns);
        of[SM_USAGE_MINOR_FAULTS] = sm_proc_stat_field(text, MINOR_FAULTS, 1);
        of[SM_USAGE_MAJOR_FAULTS] = sm_proc_stat_field(text, MAJOR_FAULTS, 1);
        of[SM_USAGE_FAULTS] = sum(of[SM_USAGE_MINOR_FAULTS], of[SM_USAGE_MAJOR_FAULTS]);
    }
    if (sm_proc_read(tid, "status", text, sizeof text)) {
        of[SM_USAGE_FORCED_SWITCHES] =
            sm_proc_status_field(text, "\nnonvoluntary_ctxt_switches:", 1);
        of[SM_USAGE_SWITCHES] = sum(of[SM_USAGE_FORCED_SWITCHES],
                                    sm_proc_status_field(text, "\nvoluntary_ctxt_switches:", 1));
    }
    return usage;
}

bool sm_calls_are_filtered(void)
{
    char text[TEXT_SIZE];
    return !sm_proc_read(0, "status", text, sizeof text) ||
           sm_proc_status_field(text, "\nSeccomp:", 1) > 0;
}
