/* Stalls and deadlocks: threads that did not move on. */
#ifndef SM_MODEL_STALLS_H
#define SM_MODEL_STALLS_H

#include "model/labels.h"
#include "model/spans.h"

#define SM_STALL_AFTER (10 * SM_SECOND)

/* A stall is a span in which a thread stayed in one stack, compared by method. Its labels count: */
#define SM_LABEL_SAMPLES "samples"      /* the samples in that stack */
#define SM_LABEL_STRAYS "stray_samples" /* those in between that were elsewhere */

/* One that was recorded as a wait has SM_LABEL_HOLDER, if that is known, and: */
#define SM_LABEL_LOCK "lock" /* text: the lock's class */

/* One link of a deadlock: `thread` waits for `lock`, which the next link's thread holds.
 * The texts last as long as the profile. */
typedef struct sm_wait {
    const char *thread;
    const char *lock;  /* such as "<0x00000000fc0a1b28> (a java.lang.Object)" */
    uint32_t stack;    /* SM_ROOT if unknown */
    int64_t thread_id; /* which tells it from its namesakes; 0 if unknown */
} sm_wait;

/* Readers add one each time that they see it. Once the profile is finished, each stands once. */
typedef struct sm_deadlock {
    SM_ARRAY(sm_wait) waits; /* a ring */
    uint32_t source, clock;  /* where it was first seen; the clock may be SM_NONE */
    int64_t time;            /* on that clock, or SM_UNKNOWN */
    int64_t dumps;           /* how often it was seen */
} sm_deadlock;

/* The longest stall that an input could have shown: of any thread, and of one that does not run. */
typedef struct sm_watch {
    int64_t longest, longest_waiting;
} sm_watch;

/* Empty when zeroed. */
typedef struct sm_stalls {
    sm_ids list; /* of spans, longest first; filled only with the option `finds_stalls` */
    SM_ARRAY(sm_deadlock) deadlocks;
    int64_t stuck_reports; /* threads and compilations that a watchdog's report calls stuck */
    /* Whether an empty result means anything: */
    bool can_show_stalls;       /* some thread has timed samples, or is in two timed dumps */
    bool has_watchdog;          /* an input holds a watchdog's reports */
    SM_ARRAY(sm_watch) watches; /* by clock */
} sm_stalls;

struct sm_profile;
struct sm_sink;

/* --stall-after, or its default. */
int64_t sm_stall_threshold(const struct sm_profile *profile);
/* The stall of that rank in the list. */
const sm_span *sm_stall_at(const struct sm_profile *profile, size_t rank);
/* The ranks of those whose spans are marked. The caller releases them. */
sm_ids sm_stall_ranks(const struct sm_profile *profile, const bool *kept_spans);

/* Notes that the source shows this ring at `time`, which is on the sink's clock or SM_UNKNOWN. The
 * texts are copied. */
void sm_deadlock_add(struct sm_sink *sink, int64_t time, const sm_wait *waits, size_t count);

void sm_stalls_free(sm_stalls *stalls);

#endif
