/* Who holds and who wants each lock in a dump, and the deadlocks that follow. */
#ifndef SM_READERS_DUMPS_LOCKS_H
#define SM_READERS_DUMPS_LOCKS_H

#include "readers/dumps/dump.h"

typedef enum sm_lock_use {
    SM_LOCK_HELD,
    SM_LOCK_WANTED,
    SM_LOCK_RELEASED /* in Object.wait, though the dump also lists it as held */
} sm_lock_use;

/* Notes what the dump's last thread has to do with a lock. */
void sm_dump_add_lock(sm_dump *dump, sm_lock_use use, sm_bytes lock);
/* The same from a line such as "locked <0x1> (a java.lang.Object)". Others are passed over. */
void sm_dump_read_lock(sm_dump *dump, sm_bytes line);
/* Adds each ring of threads that wait for one another. */
void sm_dump_find_deadlocks(sm_dump *dump);

/* The JVM's own account of a deadlock, which follows the threads. Empty when zeroed. */
typedef struct sm_deadlock_report {
    bool is_open;
    SM_ARRAY(sm_wait) waits;
    const char *last_holder;
    sm_arena texts;
    sm_map stacks; /* by thread name, in dump number `stacks_dump` - 1 */
    int64_t stacks_dump;
} sm_deadlock_report;

/* Takes a trimmed line that follows a dump's threads. */
void sm_deadlock_report_read(sm_deadlock_report *report, sm_dump *dump, sm_bytes line);
/* Adds the deadlock that is being read, if any. */
void sm_deadlock_report_end(sm_deadlock_report *report, sm_dump *dump);
void sm_deadlock_report_free(sm_deadlock_report *report);

#endif
