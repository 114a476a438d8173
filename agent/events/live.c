#include "agent/events/live.h"

#include <stdlib.h>
#include <string.h>

#include "agent/events/humongous.h"
#include "agent/events/thinning.h"
#include "agent/events/witnesses.h"
#include "agent/hotspot/references.h"
#include "agent/hotspot/vmstructs.h"

/* The objects that are followed may take this much memory, with their stacks. */
enum { BUDGET = 4 << 20 };

/* Where the collector judges seldom, following an object keeps it in the heap. Those that have not
 * been judged may take a sixteenth of it. A set is written only at the end, and only if they stand
 * for no more than a tenth of what was allocated. */
enum { HEAP_SHARE = 16, UNJUDGED_SHARE = 10 };

#define SWEEP_GAP SM_SECOND
#define LONGEST_SET_GAP SM_MINUTE

typedef struct followed {
    struct followed *next;
    sm_live_object object;
    sm_log_sample sample;
    sm_log_frame frames[];
} followed;

static const volatile uint32_t *collections;
static _Atomic bool collects_concurrently;

static struct {
    followed *objects; /* the newest first */
    size_t size;
    bool judges_seldom;
    int64_t allocated, unjudged_bytes, unjudged_limit;
    /* As in thinning.h. Objects that are worth less than the step are thinned to it, and unjudged
     * ones to `size_factor` times their size, which spares the small. */
    int64_t step, size_factor;
    _Atomic uint64_t line;
    size_t humongous_count;
    /* Objects with a lower stamp have been through a whole collection. */
    int64_t first_stamp, judged_before, written_before;
    int64_t started_at_ns, sweep_due_ns, set_due_ns;
} table;

static bool flag_is_on(const char *name)
{
    const bool *flag = sm_vmstructs_flag(name);
    return flag && *flag;
}

bool sm_collector_inspect(sm_collector *collector)
{
    const void *heap_field = sm_vmstructs_static("Universe", "_collectedHeap");
    const int offset = sm_vmstructs_offset("CollectedHeap", "_total_collections");
    const size_t *heap_limit = sm_vmstructs_flag("MaxHeapSize");
    if (!heap_field || offset < 0 || !heap_limit)
        return false;
    const char *heap = sm_pointer_at(heap_field, 0);
    const bool is_z = flag_is_on("UseZGC");
    *collector = (sm_collector){(const uint32_t *)(const void *)(heap + offset),
                                .is_concurrent = is_z || flag_is_on("UseShenandoahGC"),
                                .judges_seldom =
                                    is_z && (flag_is_on("ZGenerational") || sm_vm_release() > 23),
                                .heap_limit = (int64_t)*heap_limit};
    sm_humongous_prepare(heap);
    return true;
}

void sm_live_start(const sm_collector *collector)
{
    collections = collector->collections;
    collects_concurrently = collector->is_concurrent;
    memset(&table, 0, sizeof table);
    table.step = table.size_factor = 1;
    table.judges_seldom = collector->judges_seldom;
    table.unjudged_limit = table.judges_seldom ? collector->heap_limit / HEAP_SHARE : INT64_MAX;
    table.first_stamp = collects_concurrently ? sm_witnesses_start() : *collections;
    table.judged_before = table.written_before = table.first_stamp;
    table.started_at_ns = sm_now_ns();
    table.line = (uint64_t)table.started_at_ns;
}

sm_live_object sm_live_object_of(JNIEnv *jni, jobject object, int64_t size)
{
    sm_live_object made = {.identity = sm_humongous_identity(object, size), .size = size};
    if (!made.identity)
        made.reference = sm_weak_reference(jni, object);
    made.stamp = collects_concurrently ? sm_witnesses_stamp(jni, &made.witness) : *collections;
    return made;
}

void sm_live_object_release(JNIEnv *jni, sm_live_object object)
{
    if (object.reference)
        (*jni)->DeleteWeakGlobalRef(jni, object.reference);
    if (object.witness)
        (*jni)->DeleteWeakGlobalRef(jni, object.witness);
}

static size_t size_of(size_t depth)
{
    return sizeof(followed) + depth * sizeof(sm_log_frame);
}

static bool is_judged(const followed *entry)
{
    return entry->object.stamp < table.judged_before;
}

static void drop(JNIEnv *jni, followed **link)
{
    followed *entry = *link;
    *link = entry->next;
    table.size -= size_of(entry->sample.frames.count);
    table.humongous_count -= entry->object.identity != 0;
    sm_live_object_release(jni, entry->object);
    free(entry);
}

/* Any call into the JVM waits for a pause to end. */
static uint32_t count_outside_pause(JNIEnv *jni)
{
    const uint32_t count = *collections;
    (*jni)->ExceptionCheck(jni);
    return count;
}

/* Returns false if collections kept getting in the way. */
static bool list_humongous(JNIEnv *jni, sm_idmap *identities, uint32_t *count)
{
    for (int attempt = 0; attempt < 8; attempt++) {
        *count = count_outside_pause(jni);
        if (table.humongous_count == 0 || (sm_humongous_list(identities) && *collections == *count))
            return true;
        sm_idmap_free(identities);
    }
    return false;
}

static bool is_dead(JNIEnv *jni, const sm_live_object *object, const sm_idmap *humongous)
{
    if (object->identity)
        return !sm_idmap_get(humongous, object->identity);
    return (*jni)->IsSameObject(jni, object->reference, NULL);
}

/* A collection that stops the world is over once it is counted. */
static void sweep(JNIEnv *jni)
{
    sm_idmap humongous = {0};
    uint32_t count;
    if (!list_humongous(jni, &humongous, &count))
        return;
    table.judged_before = collects_concurrently ? sm_witnesses_ask(jni) : count;
    for (followed **link = &table.objects; *link;) {
        if (is_dead(jni, &(*link)->object, &humongous))
            drop(jni, link);
        else
            link = &(*link)->next;
    }
    sm_idmap_free(&humongous);
    table.unjudged_bytes = 0;
    for (const followed *entry = table.objects; entry; entry = entry->next)
        table.unjudged_bytes += is_judged(entry) ? 0 : entry->object.size;
}

static bool table_is_over(int quarters)
{
    return table.size > (size_t)BUDGET / 4 * (size_t)quarters;
}

static bool heap_is_over(int quarters)
{
    return table.unjudged_bytes > table.unjudged_limit / 4 * quarters;
}

static int64_t thin(const sm_live_object *object, int64_t value)
{
    int64_t step = table.step;
    if (object->stamp >= table.judged_before)
        step = sm_greater(step, object->size * table.size_factor);
    return sm_thin(&table.line, step, value);
}

static void thin_out(JNIEnv *jni)
{
    if (table_is_over(3))
        table.step *= 2;
    else
        table.size_factor *= 2;
    for (followed **link = &table.objects; *link;) {
        followed *entry = *link;
        entry->sample.value = thin(&entry->object, entry->sample.value);
        if (entry->sample.value > 0) {
            link = &entry->next;
            continue;
        }
        table.unjudged_bytes -= is_judged(entry) ? 0 : entry->object.size;
        drop(jni, link);
    }
}

void sm_live_follow(JNIEnv *jni, const sm_log_sample *allocation, sm_live_object object)
{
    if (object.witness)
        sm_witnesses_add(jni, object.witness, object.stamp);
    object.witness = NULL;
    table.allocated += allocation->value;
    const size_t depth = allocation->frames.count;
    const int64_t value = thin(&object, allocation->value);
    followed *entry = value > 0 ? malloc(size_of(depth)) : NULL;
    if (!entry) {
        sm_live_object_release(jni, object);
        return;
    }
    *entry = (followed){table.objects, object, *allocation};
    entry->sample.tag = SM_HPL_TAG_LIVE;
    entry->sample.value = value;
    entry->sample.frames.items =
        memcpy(entry->frames, allocation->frames.items, depth * sizeof(sm_log_frame));
    table.objects = entry;
    table.size += size_of(depth);
    table.humongous_count += object.identity != 0;
    table.unjudged_bytes += is_judged(entry) ? 0 : object.size;
    if (!table_is_over(4) && !heap_is_over(4))
        return;
    sweep(jni);
    while (table_is_over(3) || heap_is_over(3))
        thin_out(jni);
}

/* Call after a sweep. */
static void write_set(void)
{
    table.written_before = table.judged_before;
    for (const followed *entry = table.objects; entry; entry = entry->next) {
        if (is_judged(entry))
            sm_recorder_add(&entry->sample);
    }
    sm_record_begin(sm_recorder_log(), SM_HPL_TAG_LIVE_SET);
    sm_record_end(sm_recorder_log());
}

void sm_live_tick(JNIEnv *jni, int64_t now_ns)
{
    if (now_ns < table.sweep_due_ns)
        return;
    table.sweep_due_ns = now_ns + SWEEP_GAP;
    sweep(jni);
    if (!table_is_over(1) && table.step > 1)
        table.step /= 2;
    if (!heap_is_over(1) && table.size_factor > 1)
        table.size_factor /= 2;
    if (table.judges_seldom || now_ns < table.set_due_ns ||
        table.judged_before == table.written_before)
        return;
    write_set();
    /* A set can be large, so they come less often as the recording grows old. */
    const int64_t gap_ns = (now_ns - table.started_at_ns) / 8;
    table.set_due_ns = now_ns + (gap_ns < LONGEST_SET_GAP ? gap_ns : LONGEST_SET_GAP);
}

static const char *why_no_set(void)
{
    int64_t unjudged = 0;
    for (const followed *entry = table.objects; entry; entry = entry->next)
        unjudged += is_judged(entry) ? 0 : entry->sample.value;
    if (table.judges_seldom && unjudged > table.allocated / UNJUDGED_SHARE)
        return "generational ZGC tells only after a major collection; run 'jcmd PID GC.run' just "
               "before the end";
    return table.judged_before == table.first_stamp ? "no garbage collection ran" : NULL;
}

const char *sm_live_stop(JNIEnv *jni)
{
    sweep(jni);
    const char *problem = why_no_set();
    if (!problem)
        write_set();
    while (table.objects)
        drop(jni, &table.objects);
    if (collects_concurrently)
        sm_witnesses_stop(jni);
    return problem;
}
