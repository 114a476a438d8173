/* One counter of this process, whatever its source. For one thread only. */
#ifndef SM_AGENT_COUNTERS_COUNTER_H
#define SM_AGENT_COUNTERS_COUNTER_H

#include "agent/counters/catalogue.h"
#include "agent/counters/meter.h"

enum { SM_COUNTER_JVM_PARTS = 8 };

typedef struct sm_counter {
    char name[SM_COUNTER_NAME_SIZE];
    sm_counter_type type; /* without its name */
    bool per_thread;
    bool has_event; /* threads can have a meter for `event` */
    sm_event event;
    int64_t last; /* the process's total, for a source that gives totals */

    /* For an event alone: a meter on each thread that was there at first, and its descendants. */
    sm_meter *meters;
    size_t meter_count;

    const volatile int64_t *jvm_parts[SM_COUNTER_JVM_PARTS];
} sm_counter;

/* A counter's state in one thread. Zeroed, it suits a thread that began after the counter. */
typedef struct sm_thread_count {
    int64_t last;
    sm_meter meter;
} sm_thread_count;

/* Opens and reads it. Returns NULL, or why it does not work. With `since_ns`, a time on the
 * monotonic clock at which the JVM began, the first amount is all since then, if it is known. */
const char *sm_counter_open(sm_counter *counter, const char *name, int64_t since_ns);
void sm_counter_close(sm_counter *counter);

/* These give the amount since the last call, or a gauge's level, or SM_NO_VALUE. */
int64_t sm_counter_take(sm_counter *counter, const sm_usage *process);
int64_t sm_counter_take_thread(const sm_counter *counter, sm_thread_count *count,
                               const sm_usage *thread);

/* Gives the thread a meter, if the counter can use one. Call after taking its amount. */
void sm_counter_follow(sm_counter *counter, sm_thread_count *count, int tid);

#endif
