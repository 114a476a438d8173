/* Unified logging, of JDK 9 and later: a message a line, and collections put together by GC id. */
#ifndef SM_READERS_GC_UNIFIED_UNIFIED_H
#define SM_READERS_GC_UNIFIED_UNIFIED_H

#include "readers/gc/titles.h"
#include "readers/gc/unified/shapes.h"

/* G1 gives its generations in regions. */
typedef enum sm_gc_region {
    SM_GC_EDEN,
    SM_GC_SURVIVOR,
    SM_GC_TENURED,
    SM_GC_OTHER_REGION,
    SM_GC_REGION_COUNT
} sm_gc_region;

/* What the lines of one GC id have told, and no event has taken yet. */
typedef struct sm_gc_collection {
    uint32_t id;
    sm_gc_draft draft;
    uint32_t cause;                         /* of the cycle, for pauses that name none */
    int64_t cycle_start;                    /* or SM_UNKNOWN */
    int64_t reclaimed, capacity, metaspace; /* from the tables of a ZGC cycle */
    bool has_regions;
    int64_t regions_before[SM_GC_REGION_COUNT], regions_after[SM_GC_REGION_COUNT];
    int64_t young_regions; /* the most that the young generation may take next */
    bool has_marking_parts, has_updated_references;
} sm_gc_collection;

/* Few ids are open at once: a cycle or two, and the young collection of the moment. */
enum { SM_GC_OPEN_COLLECTIONS = 8 };

struct sm_gc_unified {
    sm_gc_log *log;
    sm_gc_titles *titles;
    sm_gc_decorators decorators;
    sm_gc_grammar grammar;
    sm_gc_shapes shapes;
    int64_t time; /* of the last stamp */
    /* The rest is of the current run. */
    uint32_t part;
    bool is_decorated;
    sm_gc_collection collections[SM_GC_OPEN_COLLECTIONS], cycle;
    size_t last_pause; /* an event's index, or SIZE_MAX */
    bool awaits_cpu;   /* that pause is the last event of its id */
    int64_t region_size;
    uint32_t trigger, safepoint; /* names from earlier lines */
    bool has_collections;
};

void sm_gc_unified_open(sm_gc_unified *reader, sm_gc_log *log, sm_gc_titles *titles);
void sm_gc_unified_close(sm_gc_unified *reader);
/* The quick way, for a line of a known shape. False if it is another. */
bool sm_gc_unified_read_known(sm_gc_unified *reader, sm_bytes line);
/* Reads a line that starts with decorators. False if it does not. */
bool sm_gc_unified_read(sm_gc_unified *reader, sm_bytes line);
/* Reads a line that has no decorators, or something before them. False if it is not unified. */
bool sm_gc_unified_search(sm_gc_unified *reader, sm_bytes line);

/* Reads what follows a stamp that is in `decorators`. False if the line is not the JVM's. */
bool sm_gc_unified_apply_shape(sm_gc_unified *reader, const sm_gc_shape *shape, const char *line);

void sm_gc_unified_forget_run(sm_gc_unified *reader);

/* For the rules: */
/* Follows the log into a new run, if a rule began one, and dates the message in it. */
void sm_gc_unified_follow(sm_gc_unified *reader, sm_gc_message *message);
bool sm_gc_apply_stall(sm_gc_unified *reader, sm_gc_message *message);

/* For sm_gc_collection_of. */
void sm_gc_open_collection(sm_gc_unified *reader, sm_gc_collection *collection, uint32_t id);

static inline sm_gc_collection *sm_gc_collection_of(sm_gc_unified *reader,
                                                    const sm_gc_message *message)
{
    const uint32_t id = (uint32_t)message->id;
    if (reader->cycle.id == id)
        return &reader->cycle;
    sm_gc_collection *collection = &reader->collections[id % SM_GC_OPEN_COLLECTIONS];
    if (collection->id != id)
        sm_gc_open_collection(reader, collection, id);
    return collection;
}

#endif
