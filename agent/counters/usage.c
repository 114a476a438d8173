#include "agent/counters/usage.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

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
    return time.tv_sec * SM_SECOND + time.tv_usec * 1000;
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

/* A line of a status file, times `unit`. */
static int64_t labelled(const char *text, const char *label, int64_t unit)
{
    const char *at = strstr(text, label);
    return at ? strtoll(at + strlen(label), NULL, 10) * unit : SM_NO_VALUE;
}

/* A field of a stat file, by its number in proc(5), times `unit`. */
static int64_t numbered(const char *text, int number, int64_t unit)
{
    const char *at = strrchr(text, ')');
    for (int field = 2; at && field < number; field++)
        at = strchr(at + 1, ' ');
    return at ? strtoll(at, NULL, 10) * unit : SM_NO_VALUE;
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
    if (sm_read_text("/proc/self/status", text, sizeof text)) {
        usage.of[SM_USAGE_RESIDENT] = labelled(text, "\nVmRSS:", 1024);
        usage.of[SM_USAGE_THREADS] = labelled(text, "\nThreads:", 1);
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
    char path[64], text[TEXT_SIZE];
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", tid);
    if (sm_read_text(path, text, sizeof text)) {
        const int64_t tick_ns = SM_SECOND / sysconf(_SC_CLK_TCK);
        of[SM_USAGE_USER] = numbered(text, USER_TICKS, tick_ns);
        of[SM_USAGE_SYSTEM] = numbered(text, SYSTEM_TICKS, tick_ns);
        of[SM_USAGE_MINOR_FAULTS] = numbered(text, MINOR_FAULTS, 1);
        of[SM_USAGE_MAJOR_FAULTS] = numbered(text, MAJOR_FAULTS, 1);
        of[SM_USAGE_FAULTS] = sum(of[SM_USAGE_MINOR_FAULTS], of[SM_USAGE_MAJOR_FAULTS]);
    }
    snprintf(path, sizeof path, "/proc/self/task/%d/status", tid);
    if (sm_read_text(path, text, sizeof text)) {
        of[SM_USAGE_FORCED_SWITCHES] = labelled(text, "\nnonvoluntary_ctxt_switches:", 1);
        of[SM_USAGE_SWITCHES] =
            sum(of[SM_USAGE_FORCED_SWITCHES], labelled(text, "\nvoluntary_ctxt_switches:", 1));
    }
    return usage;
}

bool sm_calls_are_filtered(void)
{
    char text[TEXT_SIZE];
    return !sm_read_text("/proc/self/status", text, sizeof text) ||
           labelled(text, "\nSeccomp:", 1) > 0;
}
