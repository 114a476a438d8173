/* The pieces of collections, for this folder alone. */
#ifndef SM_READERS_JFR_GC_PIECES_H
#define SM_READERS_JFR_GC_PIECES_H

#include "readers/jfr/gc/gc.h"

typedef struct sm_jfr_collection {
    uint32_t id;
    uint32_t name, cause, g1_type; /* 0 if not told */
    uint16_t flags;
    bool has_pause, has_told_heap;
    int64_t start, duration, sum_of_pauses, longest_pause;
    int64_t allocated;      /* by the samples from the last cycle's end to this one's */
    const char *generation; /* the name of a row of `collectors`, if its phases tell; or NULL */
    int64_t concurrent_until;
    sm_gc_space heap;
    sm_gc_details details;
} sm_jfr_collection;

typedef struct sm_jfr_interval {
    int64_t start, duration;
    uint32_t collection; /* SM_NONE for a stall */
    uint32_t name;
    sm_jfr_role role;
} sm_jfr_interval;

typedef struct sm_jfr_collector {
    const char *name; /* JFR's */
    const char *kind; /* as GC logs have it */
    sm_gc_collector family;
    bool is_concurrent;
    bool tells_heap; /* no other collection frees memory between its start and its end */
    uint16_t flags;
} sm_jfr_collector;

/* A row of one table, in which a later row's family overrides an earlier one's. */
const sm_jfr_collector *sm_jfr_collector_of(const sm_stacks *stacks, const sm_jfr_collection *of);

/* Works out what each cycle of ZGC or Shenandoah reclaimed. False if there are none. It raises
 * `*allocated` where the heap shows that to be too little. */
bool sm_jfr_balance_cycles(sm_jfr_gc *gc, const sm_sink *out, int64_t *allocated);

#endif
