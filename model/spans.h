/* Spans: stretches of time that a thread, or the whole JVM, spent on one thing.
 *
 *     sm_span wait = {.kind = SM_SPAN_LOCK, .name = lock_class, .thread = thread,
 *                     .stack = stack, .start = start, .duration = duration};
 *     const sm_span_label open = sm_number_label(stacks, SM_LABEL_UNFINISHED, 1);
 *     sm_sink_add_span(sink, wait, &open, 1);
 *
 * Spans are kept only if an output needs them: see sm_sink_needs_spans. */
#ifndef SM_MODEL_SPANS_H
#define SM_MODEL_SPANS_H

#include "base/times.h"
#include "model/stacks.h"

typedef enum sm_span_kind {
    SM_SPAN_USER,   /* a request or the like, which the program named */
    SM_SPAN_LOCK,   /* a wait for a lock that another thread held; named by the lock's class */
    SM_SPAN_IO,     /* a socket or file call, such as "socket read" */
    SM_SPAN_VM,     /* a VM operation or a compilation */
    SM_SPAN_PINNED, /* a virtual thread waited on its carrier */
    SM_SPAN_STALL,  /* a thread stayed in one stack */
    SM_SPAN_SLEEP,  /* in Thread.sleep */
    SM_SPAN_KIND_COUNT
} sm_span_kind;

/* The keys of labels that more than one input gives. */
#define SM_LABEL_HOLDER "holder"         /* text: the thread that held the lock */
#define SM_LABEL_CPU "cpu_ns"            /* the thread's CPU time within the span */
#define SM_LABEL_UNFINISHED "unfinished" /* 1: it still went on when the recording ended */

/* `key` and `text` are string ids. */
typedef struct sm_span_label {
    uint32_t key;
    uint32_t text;  /* 0 for a number */
    int64_t number; /* SM_UNKNOWN for a text */
} sm_span_label;

typedef struct sm_span {
    int64_t start; /* on its clock */
    int64_t duration;
    uint32_t name;   /* a string id */
    uint32_t thread; /* of sm_labels; 0 if it has none */
    uint32_t state;  /* the string id of that thread's state, as in sm_label_set; or 0 */
    uint32_t stack;  /* SM_ROOT if it has none */
    uint16_t kind;   /* an sm_span_kind */
    /* Set by sm_spans_add: */
    uint16_t label_count;
    uint32_t first_label;
    uint32_t clock;
} sm_span;

/* Empty when zeroed. Once the profile is finished, the list holds the spans that start within
 * --from and --to, ordered by timeline and then by start. */
typedef struct sm_spans {
    SM_ARRAY(sm_span) list;
    SM_ARRAY(sm_span_label) labels;
} sm_spans;

sm_span_label sm_number_label(sm_stacks *stacks, const char *key, int64_t number);

void sm_spans_add(sm_spans *spans, uint32_t clock, sm_span span, const sm_span_label *labels,
                  size_t label_count);
/* The span's label with that key, or NULL. */
const sm_span_label *sm_span_label_named(const sm_spans *spans, const sm_stacks *stacks,
                                         const sm_span *span, const char *key);
/* The number of such a label; SM_UNKNOWN if there is none. */
int64_t sm_span_number(const sm_spans *spans, const sm_stacks *stacks, const sm_span *span,
                       const char *key);
/* "user", "lock", "io", "vm", "pinned", "stall" or "sleep" */
const char *sm_span_kind_name(sm_span_kind kind);
void sm_spans_free(sm_spans *spans);

/* Whether its thread was in a call that blocks, other than for a lock. */
static inline bool sm_span_is_call(const sm_span *span)
{
    return span->kind == SM_SPAN_IO || span->kind == SM_SPAN_SLEEP;
}

static inline int64_t sm_span_end(const sm_span *span)
{
    return sm_add_clamped(span->start, span->duration);
}

#endif
