/* A snapshot of HotSpot's own counters, from an hsperfdata file or from jcmd PerfCounter.print. */
#ifndef SM_READERS_COUNTERS_JVM_SNAPSHOT_H
#define SM_READERS_COUNTERS_JVM_SNAPSHOT_H

#include "readers/reader.h"

/* As an hsperfdata file numbers them. */
typedef enum sm_jvm_unit {
    SM_JVM_PLAIN = 1,
    SM_JVM_BYTES,
    SM_JVM_TICKS,
    SM_JVM_EVENTS,
    SM_JVM_STRING,
    SM_JVM_HERTZ
} sm_jvm_unit;

typedef struct sm_jvm_counter {
    int64_t value;
    sm_jvm_unit unit;
    bool is_cumulative;
    uint32_t line; /* 0 if unknown */
} sm_jvm_counter;

/* Set `out`, and zero the rest. */
typedef struct sm_jvm_snapshot {
    sm_sink *out;
    sm_strings names;
    SM_ARRAY(sm_jvm_counter) counters; /* that of the name with id n is at n - 1 */
    int64_t count;                     /* of the snapshots that have ended */
} sm_jvm_snapshot;

/* A name that the snapshot already has starts the next one. */
sm_status sm_jvm_snapshot_add(sm_jvm_snapshot *snapshot, sm_bytes name, sm_jvm_counter counter,
                              sm_error *err);
/* Of the texts, which hold the command line and paths, only the JVM's version is kept. */
void sm_jvm_snapshot_add_text(sm_jvm_snapshot *snapshot, sm_bytes name, sm_bytes text);
/* Ends the last snapshot, unless `status` is a failure that keeps nothing, and frees it. */
sm_status sm_jvm_snapshot_close(sm_jvm_snapshot *snapshot, sm_status status, sm_error *err);

#endif
