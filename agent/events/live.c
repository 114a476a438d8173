#include "agent/events/live.h"

#include <stdlib.h>
#include <string.h>

#include "agent/events/humongous.h"
#include "agent/events/thinning.h"
#include "agent/hotspot/vmstructs.h"

/* The objects that are followed may take this much memory, with their stacks. */
enum { BUDGET = 4 << 20 };

/* Generational ZGC keeps what a weak reference leads to until a major collection. Followed objects
 * that have not been through one may take this part of the heap. */
enum { HEAP_SHARE = 16 };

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
static _Atomic int64_t objects_stamped;

static struct {
    followed *objects; /* the newest first */
    size_t size;
    int64_t unjudged_bytes, unjudged_limit;
    /* As in thinning.h. Objects that are worth less than the step are thinned to it. */
    int64_t step;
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
    const bool promotes = is_z && (flag_is_on("ZGenerational") || sm_vm_release() > 23);
    *collector =
        (sm_collector){(const uint32_t *)(const void *)(heap + offset),
                       .is_concurrent = is_z || flag_is_on("UseShenandoahGC"),
                       .unjudged_limit = promotes ? (int64_t)*heap_limit / HEAP_SHARE : INT64_MAX};
    sm_humongous_prepare(heap);
    return true;
}

void sm_live_start(const sm_collector *collector)
{
    collections = collector->collections;
    collects_concurrently = collector->is_concurrent;
    memset(&table, 0, sizeof table);
    table.step = 1;
    table.unjudged_limit = collector->unjudged_limit;
    table.first_stamp = collects_concurrently ? objects_stamped : *collections;
    table.judged_before = table.written_before = table.first_stamp;
    table.started_at_ns = sm_now_ns();
    table.line = (uint64_t)table.started_at_ns;
}

sm_live_object sm_live_object_of(JNIEnv *jni, jobject object, int64_t size)
{
    sm_live_object made = {.identity = sm_humongous_identity(object, size), .size = size};
    if (!made.identity)
        made.reference = (*jni)->NewWeakGlobalRef(jni, object);
    made.stamp = collects_concurrently ? objects_stamped++ : *collections;
    return made;
}

void sm_live_object_release(JNIEnv *jni, sm_live_object object)
{
    if (object.reference)
        (*jni)->DeleteWeakGlobalRef(jni, object.reference);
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

/* A collection that stops the world is over once it is counted. A concurrent one is known to be
 * over only by an object that it has freed, and has then judged all that are older. */
static void sweep(JNIEnv *jni)
{
    sm_idmap humongous = {0};
    uint32_t count;
    if (!list_humongous(jni, &humongous, &count))
        return;
    if (!collects_concurrently)
        table.judged_before = count;
    for (followed **link = &table.objects; *link;) {
        const sm_live_object *object = &(*link)->object;
        if (!is_dead(jni, object, &humongous)) {
            link = &(*link)->next;
            continue;
        }
        if (collects_concurrently && !is_judged(*link))
            table.judged_before = object->stamp + 1;
        drop(jni, link);
    }
    sm_idmap_free(&humongous);
    table.unjudged_bytes = 0;
    for (const followed *entry = table.objects; entry; entry = entry->next)
        table.unjudged_bytes += is_judged(entry) ? 0 : entry->object.size;
}

static bool is_fuller_than(int quarters)
{
    return table.size > (size_t)BUDGET / 4 * (size_t)quarters ||
           table.unjudged_bytes > table.unjudged_limit / 4 * quarters;
}

static void thin_out(JNIEnv *jni)
{
    const bool spares_judged = table.size <= (size_t)BUDGET / 4 * 3;
    table.step *= 2;
    for (followed **link = &table.objects; *link;) {
        followed *entry = *link;
        if (!spares_judged || !is_judged(entry))
            entry->sample.value = sm_thin(&table.line, table.step, entry->sample.value);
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
    const size_t depth = allocation->frames.count;
    const int64_t value = sm_thin(&table.line, table.step, allocation->value);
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
    if (!is_fuller_than(4))
        return;
    sweep(jni);
    while (is_fuller_than(3) && table.objects)
        thin_out(jni);
}

/* Call after a sweep. A second finds what a concurrent collection freed behind the first. */
static void write_set(JNIEnv *jni)
{
    table.written_before = table.judged_before;
    sweep(jni);
    for (const followed *entry = table.objects; entry; entry = entry->next) {
        if (entry->object.stamp < table.written_before)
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
    if (!is_fuller_than(1) && table.step > 1)
        table.step /= 2;
    if (now_ns < table.set_due_ns || table.judged_before == table.written_before)
        return;
    write_set(jni);
    /* A set can be large, so they come less often as the recording grows old. */
    const int64_t gap_ns = (now_ns - table.started_at_ns) / 8;
    table.set_due_ns = now_ns + (gap_ns < LONGEST_SET_GAP ? gap_ns : LONGEST_SET_GAP);
}

bool sm_live_stop(JNIEnv *jni)
{
    sweep(jni);
    const bool has_set = table.judged_before != table.first_stamp;
    if (has_set)
        write_set(jni);
    while (table.objects)
        drop(jni, &table.objects);
    return has_set;
}
