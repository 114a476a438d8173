/* Spans that the program names through stackmill.Profiler. */
#ifndef SM_AGENT_EVENTS_SPANS_H
#define SM_AGENT_EVENTS_SPANS_H

#include "agent/events/inbox.h"

/* The places in a span's values, as in Span.java. From SM_SPAN_DURATION on they hold readings while
 * the span is open, and then amounts; or SM_NO_VALUE. */
enum {
    SM_SPAN_TID, /* 0 for a virtual thread */
    SM_SPAN_RECORDING,
    SM_SPAN_DURATION,
    SM_SPAN_CPU,
    SM_SPAN_ALLOCATED,
    SM_SPAN_COUNTERS
};

enum { SM_SPAN_COUNTERS_MAX = 16, SM_SPAN_VALUES_MAX = SM_SPAN_COUNTERS + SM_SPAN_COUNTERS_MAX };

typedef struct sm_span_counters {
    int count;
    int numbers[SM_SPAN_COUNTERS_MAX]; /* from sm_caller_counter_named */
} sm_span_counters;

/* For the program's threads. A span is recorded if it lies within one recording. */
void sm_span_begin(JNIEnv *jni, jthread thread, const sm_span_counters *counters, int64_t *values);
void sm_span_finish(JNIEnv *jni, jstring name, const sm_span_counters *counters, int64_t *values);

/* For the agent's own thread: writes a message with the tag of a span. */
void sm_span_write(JNIEnv *jni, const sm_message *message);

#endif
