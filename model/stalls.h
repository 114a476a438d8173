/* Stalls and deadlocks: threads that did not move on. */
#ifndef SM_MODEL_STALLS_H
#define SM_MODEL_STALLS_H

#include "base/error.h"
#include "base/times.h"
#include "model/labels.h"

#define SM_STALL_AFTER (10 * SM_SECOND)

/* A thread that stayed in one stack, compared by method. */
typedef struct sm_stall {
    uint32_t weight; /* an index into the profile's weights, which gives stack, thread and state */
    uint32_t timeline;
    int64_t start; /* on the timeline */
    int64_t duration;
    int64_t samples; /* in that stack */
    int64_t strays;  /* samples in between that were elsewhere */
} sm_stall;

/* One link of a deadlock: `thread` waits for `lock`, which the next link's thread holds.
 * The texts last as long as the profile. */
typedef struct sm_wait {
    const char *thread;
    const char *lock; /* such as "<0x00000000fc0a1b28> (a java.lang.Object)" */
    uint32_t stack;   /* SM_ROOT if unknown */
} sm_wait;

typedef struct sm_deadlock {
    SM_ARRAY(sm_wait) waits; /* a ring */
    uint32_t source;         /* the first that shows it */
    int64_t dumps;           /* how many do */
} sm_deadlock;

/* Empty when zeroed. */
typedef struct sm_stalls {
    SM_ARRAY(sm_stall) list; /* longest first; filled only with the option `finds_stalls` */
    SM_ARRAY(sm_deadlock) deadlocks;
    int64_t stuck_reports; /* threads and compilations that a watchdog's report calls stuck */
    /* Whether an empty result means anything: */
    bool can_show_stalls;    /* some thread has timed samples, or is in two timed dumps */
    bool can_show_deadlocks; /* an input is a thread dump that tells of locks */
    bool has_watchdog;       /* an input holds a watchdog's reports */
    int64_t longest_watch;   /* the longest stall that the inputs could have shown */
    struct sm_tracking *tracking;
    sm_strings deadlock_keys;
} sm_stalls;

struct sm_profile;

/* --stall-after, or its default. */
int64_t sm_stall_threshold(const struct sm_profile *profile);

const sm_label_set *sm_stall_labels(const struct sm_profile *profile, const sm_stall *stall);
uint32_t sm_stall_stack(const struct sm_profile *profile, const sm_stall *stall);
/* Adds the name of its thread. */
void sm_add_stall_thread(sm_buffer *out, const struct sm_profile *profile, const sm_stall *stall);

/* Notes that a dump shows this ring. The texts are copied. */
void sm_deadlock_add(struct sm_profile *profile, uint32_t source, const sm_wait *waits,
                     size_t count);

void sm_stalls_free(sm_stalls *stalls);

#endif
