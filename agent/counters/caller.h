/* Counters that a thread reads for itself, as a span does. For any thread. */
#ifndef SM_AGENT_COUNTERS_CALLER_H
#define SM_AGENT_COUNTERS_CALLER_H

#include "agent/counters/catalogue.h"

/* Call once, before the others. */
void sm_caller_counters_prepare(void);

/* A counter's row in sm_counter_types. -1 if there is none, or it is a gauge. */
int sm_caller_counter_named(const char *name);

/* A running total of the calling thread's, or for a counter of the JVM's of the whole JVM; or
 * SM_NO_VALUE. A perf event stays open from the first call until the thread ends. */
int64_t sm_caller_counter_read(int row);

/* The calling thread's CPU time at `now_ns`, right to within SM_CPU_CLOCK_SLACK.
 *
 * That clock takes a system call, which can cost more than a microsecond. So a thread that has read
 * it within that slack is taken to have run since. */
#define SM_CPU_CLOCK_SLACK (10 * SM_MICROSECOND)
int64_t sm_caller_cpu_ns(int64_t now_ns);

#endif
