/* The JVM's own account of a dump's deadlocks, which names threads and locks and no more. */
#ifndef SM_READERS_DUMPS_DEADLOCK_REPORT_H
#define SM_READERS_DUMPS_DEADLOCK_REPORT_H

#include "base/arena.h"
#include "base/memory.h"

typedef struct sm_reported_wait {
    const char *thread;
    const char *lock;   /* spelt as the threads' own lines do */
    const char *holder; /* NULL if it is not told */
    bool starts_list;
} sm_reported_wait;

/* Empty when zeroed. */
typedef struct sm_deadlock_report {
    bool is_open;
    bool has_list; /* the open report has a thread */
    SM_ARRAY(sm_reported_wait) waits;
    sm_arena texts;
} sm_deadlock_report;

/* Takes a trimmed line that stands outside a dump's threads. */
void sm_deadlock_report_read(sm_deadlock_report *report, sm_bytes line);
void sm_deadlock_report_free(sm_deadlock_report *report);

#endif
