/* What the kernel counts for every process and thread, and tells without any privilege. */
#ifndef SM_AGENT_COUNTERS_USAGE_H
#define SM_AGENT_COUNTERS_USAGE_H

#include "agent/system.h"

/* Running totals, but for the gauges. */
typedef enum sm_usage_field {
    SM_USAGE_NONE,
    SM_USAGE_CPU,
    SM_USAGE_USER,
    SM_USAGE_SYSTEM,
    SM_USAGE_SWITCHES,
    SM_USAGE_FORCED_SWITCHES,
    SM_USAGE_FAULTS,
    SM_USAGE_MINOR_FAULTS,
    SM_USAGE_MAJOR_FAULTS,
    /* Of the process only. */
    SM_USAGE_CLOCK,
    SM_USAGE_RESIDENT,
    SM_USAGE_THREADS,
    SM_USAGE_COUNT
} sm_usage_field;

typedef struct sm_usage {
    int64_t of[SM_USAGE_COUNT];
} sm_usage;

sm_usage sm_usage_of_process(void);
/* Two system calls, and no file. */
sm_usage sm_usage_of_caller(void);
/* From /proc, and without SM_USAGE_CPU, which the thread's clock gives far more cheaply. */
sm_usage sm_usage_of_thread(int tid);

/* Whether a seccomp filter is on. Some end the process for a call that they do not allow. */
bool sm_calls_are_filtered(void);

#endif
