/* The figures computed from GC events, as docs/gc-logs.md defines them: `profile->gc.figures`.
 *
 * Durations are nanoseconds and sizes are bytes. What the inputs cannot tell is SM_UNKNOWN, or NaN
 * in a double, and never 0. */
#ifndef SM_MODEL_GC_FIGURES_H
#define SM_MODEL_GC_FIGURES_H

#include "base/text/format.h"
#include "model/gc/events.h"

/* Percentiles are by nearest rank: of n durations in rising order, counted from 1, the p-th
 * percentile is the one at ceil(n * p / 100). So each is a duration that was logged.
 *
 * With a count of 0, the total and the maximum are 0 and the others unknown. With an unknown count,
 * all are unknown. Cycles whose duration is not logged are counted and no more. */
typedef struct sm_gc_stats {
    int64_t count, total, mean;
    int64_t p50, p90, p95, p99, p999, max;
    const sm_gc_event *longest; /* the first event with the maximum; NULL if there is none */
} sm_gc_stats;

typedef struct sm_gc_group {
    uint32_t name; /* 0 for the events that have none */
    sm_gc_stats stats;
} sm_gc_group;

/* The largest total first. */
typedef SM_ARRAY(sm_gc_group) sm_gc_groups;

/* An event that gives the heap before and after it. */
typedef struct sm_gc_heap_point {
    const sm_gc_event *event;
    /* Since the previous point of its life: their quotient is the allocation rate. */
    int64_t allocated, interval;
} sm_gc_heap_point;

/* The heap in use after collections. */
typedef struct sm_gc_trend {
    int64_t count;
    int64_t first, last, min, mean, max;
    double slope; /* bytes a second, by least squares, in the life that has the most points */
} sm_gc_trend;

typedef struct sm_gc_figures {
    const char *collector; /* several are joined by ", "; NULL if unknown */

    sm_gc_stats pauses;                /* unknown if no input shows the pauses that happened */
    sm_gc_stats stopped, to_safepoint; /* unknown without safepoint events */
    sm_gc_stats concurrent, cycles, stalls;
    sm_gc_stats intervals; /* from the start of one pause to the start of the next */
    sm_gc_groups pauses_by_kind, pauses_by_cause, phases;
    sm_gc_groups concurrent_by_kind, cycles_by_cause, safepoints_by_kind;
    bool lacks_some_pauses; /* a life hides its pauses, so `pauses` covers only the others */
    uint16_t flags;         /* all that any event has */

    int64_t elapsed; /* summed over the lives */
    /* How long stacks were sampled, if that was notably less than `elapsed`; else SM_UNKNOWN. */
    int64_t sampled;
    double throughput; /* the percentage of the elapsed time outside pauses */

    SM_ARRAY(sm_gc_heap_point) heap_points; /* in the order of the events */
    int64_t allocated, promoted, freed;
    double allocation_rate, promotion_rate; /* bytes a second */
    int64_t footprint;                      /* the most heap committed */
    int64_t heap_peak, metaspace_peak;      /* the most in use */
    sm_gc_trend heap_after;                 /* after every collection */
    sm_gc_trend live_set;                   /* after those that free old objects */
    int64_t cpu_user, cpu_system;           /* summed over the pauses that give them */
} sm_gc_figures;

/* Where an event is logged: its input's name, and ", line 12" or nothing. */
const char *sm_gc_file_of(const struct sm_profile *profile, const sm_gc_event *event);
sm_short sm_gc_format_line(const sm_gc_event *event);

/* The flags that would make the JVM log its pauses. For messages about unknown figures. */
#define SM_GC_FLAG_FOR_PAUSES "-Xlog:gc*"

#endif
