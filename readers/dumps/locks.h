/* Who holds and who wants each lock in a dump, and the deadlocks and queues that follow. */
#ifndef SM_READERS_DUMPS_LOCKS_H
#define SM_READERS_DUMPS_LOCKS_H

#include "readers/dumps/dump.h"

typedef enum sm_lock_use {
    SM_LOCK_HELD,
    SM_LOCK_WANTED,
    SM_LOCK_RELEASED /* in Object.wait, though the dump also lists it as held */
} sm_lock_use;

/* Notes what the dump's last thread has to do with a lock: "<0x1> (a C)", or "<C@1>". */
void sm_dump_add_lock(sm_dump *dump, sm_lock_use use, sm_bytes lock);
/* The same for a lock that is spelt "C@1", as JMX and OpenJ9 do. */
void sm_dump_add_object_lock(sm_dump *dump, sm_lock_use use, sm_bytes object);
/* The same from a line such as "locked <0x1> (a java.lang.Object)". Others are passed over. */
void sm_dump_read_lock(sm_dump *dump, sm_bytes line);
/* The same from what JMX puts after a thread's state: `on C@1 owned by "right" Id=22`. */
void sm_dump_read_awaited(sm_dump *dump, sm_bytes text);

/* Adds the dump's deadlocks and blocked threads. `time` is on the sink's clock, or SM_UNKNOWN. */
void sm_dump_follow_locks(sm_dump *dump, int64_t time);

#endif
