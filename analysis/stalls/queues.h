/* Lock queues: the threads that thread dumps show behind one lock, and who holds it. */
#ifndef SM_ANALYSIS_STALLS_QUEUES_H
#define SM_ANALYSIS_STALLS_QUEUES_H

#include "model/profile.h"

/* A queue as it was at its longest. */
typedef struct sm_lock_queue {
    const sm_blocked *first; /* a waiter, which also tells the lock and its holder */
    int64_t threads;
    int64_t dumps; /* that show the queue, at any length */
} sm_lock_queue;

typedef SM_ARRAY(sm_lock_queue) sm_lock_queues;

/* The queues of two or more threads within --from and --to, longest first. The caller releases
 * them. */
sm_lock_queues sm_lock_queues_of(const sm_profile *profile);

/* A stall or, of those that wait in one queue at one time, the longest. */
typedef struct sm_stall_entry {
    const sm_span *span;
    const sm_blocked *wait; /* what a dump shows it waiting for; or NULL */
    uint32_t lock, holder;  /* string ids, from that dump or from a recorded wait; or 0 */
    int64_t threads;        /* whose stalls it stands for */
} sm_stall_entry;

typedef SM_ARRAY(sm_stall_entry) sm_stall_entries;

/* Of the stalls with these ranks, longest first. The caller releases them. */
sm_stall_entries sm_stall_entries_of(const sm_profile *profile, const sm_ids *ranks);

#endif
