/* What the rules remember of one JVM's run. */
#include "readers/gc/unified/unified.h"

void sm_gc_unified_forget_run(sm_gc_unified *reader)
{
    reader->part = reader->log->part;
    reader->is_decorated = reader->has_collections = reader->awaits_cpu = false;
    for (size_t i = 0; i < SM_GC_OPEN_COLLECTIONS; i++)
        reader->collections[i].id = SM_NONE;
    reader->cycle.id = SM_NONE;
    reader->last_pause = SIZE_MAX;
    reader->region_size = SM_UNKNOWN;
    reader->trigger = reader->safepoint = 0;
}

void sm_gc_open_collection(sm_gc_unified *reader, sm_gc_collection *collection, uint32_t id)
{
    /* A major cycle outlasts many minor ones, so it is moved out of their way. */
    if (collection->id != SM_NONE && collection->cycle_start != SM_UNKNOWN)
        reader->cycle = *collection;
    collection->id = id;
    collection->cause = 0;
    collection->cycle_start = SM_UNKNOWN;
    collection->reclaimed = collection->capacity = collection->metaspace = SM_UNKNOWN;
    collection->has_regions = collection->has_marking_parts = collection->has_updated_references =
        false;
    sm_gc_draft_start(&collection->draft, reader->log, SM_GC_PAUSE);
}

void sm_gc_unified_follow(sm_gc_unified *reader, sm_gc_message *message)
{
    sm_gc_log_part(reader->log)->is_unified = true;
    if (reader->part == reader->log->part)
        return;
    sm_gc_unified_forget_run(reader);
    if (message->time != SM_UNKNOWN)
        message->time = reader->time = sm_gc_log_advance(reader->log, &reader->decorators.stamp);
}
