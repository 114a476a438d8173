/* What all parts of the reader share: the chunk at hand, and what holds from chunk to chunk. */
#ifndef SM_READERS_JFR_CONTEXT_H
#define SM_READERS_JFR_CONTEXT_H

#include "model/sink.h"
#include "readers/jfr/format/symbols.h"
#include "readers/jfr/format/values.h"

/* What the recorder was told to do with one type of event. 0 for what the file does not tell. */
typedef struct sm_jfr_setting {
    bool is_enabled;
    int64_t period;
    int64_t threshold;
    uint32_t throttle; /* a text such as "300/s" */
} sm_jfr_setting;

typedef struct sm_jfr_context {
    sm_sink *out;
    sm_jfr_chunk chunk;
    sm_jfr_symbols symbols;
    int64_t counts[SM_JFR_ROLE_COUNT]; /* of the chunk's events */
    int64_t missing_stacks;            /* events whose stack is in no chunk so far */
    /* Of the JVM's run: */
    sm_jfr_setting settings[SM_JFR_ROLE_COUNT];
    const char *sampled_event; /* what async-profiler was told to sample; or NULL */
} sm_jfr_context;

/* Whether the recorder was watching for events of a type, as far as the file tells. */
static inline bool sm_jfr_watches(const sm_jfr_context *context, sm_jfr_role role)
{
    return context->settings[role].is_enabled || context->counts[role] > 0;
}

/* The key of the thread that an event is about. */
static inline uint64_t sm_jfr_thread_key(const sm_jfr_record *event)
{
    return sm_jfr_get(event, sm_jfr_has(event, SM_JFR_SAMPLED_THREAD) ? SM_JFR_SAMPLED_THREAD
                                                                      : SM_JFR_EVENT_THREAD);
}

#endif
