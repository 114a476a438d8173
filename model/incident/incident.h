/* What the files of an incident say: how the JVM died, what filled its memory, and which threads
 * were busy or blocked. Most have no time.
 *
 * Names are string ids and threads are those of sm_labels, 0 where the input does not tell. An
 * unknown amount is SM_UNKNOWN. Every row starts with its source. */
#ifndef SM_MODEL_INCIDENT_INCIDENT_H
#define SM_MODEL_INCIDENT_INCIDENT_H

#include "base/index.h"
#include "base/text/number.h"

typedef enum sm_death_kind { SM_DEATH_OUT_OF_MEMORY, SM_DEATH_CRASH } sm_death_kind;

/* A crash, or an OutOfMemoryError, which the JVM may have outlived. */
typedef struct sm_death {
    uint32_t source;
    uint32_t kind;   /* an sm_death_kind */
    uint32_t reason; /* "Java heap space" or "SIGSEGV"; never an application's own message */
    uint32_t thread_name;
    uint32_t stack; /* of Java frames; SM_ROOT if unknown */
    uint32_t frame; /* of a crash, as "libjvm.so Unsafe_PutLong" */
    bool ends_thread, ends_jvm;
    int64_t pid; /* of a crash */
    int64_t line;
    int64_t count; /* of like errors in that source */
} sm_death;

typedef struct sm_class_count {
    uint32_t source;
    uint32_t histogram; /* its number within the source */
    uint32_t name;      /* 0 for the total, which ends a histogram that is whole */
    int64_t instances, bytes;
} sm_class_count;

/* A category of a native memory report. */
typedef struct sm_native_amount {
    uint32_t source;
    uint32_t report; /* its number within the source */
    uint32_t name;   /* 0 for the report's total */
    int64_t reserved, committed;
    int64_t change; /* of `committed` since the baseline; unknown unless the report is a diff */
} sm_native_amount;

/* A thread's share of a core, from top. */
typedef struct sm_thread_load {
    uint32_t source;
    uint32_t name; /* cut to 15 bytes */
    int64_t native_id;
    double percent;
} sm_thread_load;

/* A thread of the operating system, as a dump shows it. */
typedef struct sm_native_thread {
    uint32_t source;
    uint32_t thread, stack;
    int64_t native_id;
} sm_native_thread;

/* A thread that waits for a lock whose holder the same dump shows, outside any deadlock. */
typedef struct sm_blocked {
    uint32_t source;
    uint32_t clock; /* SM_NONE if the dump has no time */
    int64_t time;
    uint32_t dump; /* its number within the source */
    uint32_t lock; /* its number within the dump */
    uint32_t lock_class;
    uint32_t thread, stack;
    uint32_t holder, holder_stack;
} sm_blocked;

/* The process's resident size. */
typedef struct sm_resident {
    uint32_t source;
    int64_t bytes;
} sm_resident;

/* Empty when zeroed. Rows are in the order of their reading. */
typedef struct sm_incident {
    SM_ARRAY(sm_death) deaths;
    SM_ARRAY(sm_class_count) classes;
    SM_ARRAY(sm_native_amount) native;
    SM_ARRAY(sm_resident) residents;
    SM_ARRAY(sm_thread_load) loads;
    SM_ARRAY(sm_native_thread) native_threads;
    SM_ARRAY(sm_blocked) blocked;
} sm_incident;

/* What another profile's ids are in this one. */
typedef struct sm_incident_ids {
    uint32_t first_source, first_clock;
    const uint32_t *strings, *stacks, *threads;
} sm_incident_ids;

void sm_incident_merge(sm_incident *whole, const sm_incident *part, const sm_incident_ids *ids);
/* Removes the rows of each source for which `is_removed[source]` is set. */
void sm_incident_remove(sm_incident *incident, const bool *is_removed);
void sm_incident_free(sm_incident *incident);

#endif
