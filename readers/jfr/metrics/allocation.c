#include "readers/jfr/metrics/allocation.h"

#include <math.h>

/* More than any machine has processors, so that matching samples to carriers stays quick. */
enum { CARRIERS_MAX = 1024 };
/* About what any sample weighs, so a first one of no more cannot mislead. */
enum { USUAL_WEIGHT = 1 << 20 };

/* A thread's pace is that of its last few windows of the JVM's throttle. */
#define PACE_TIME (SM_SECOND / 2)

typedef struct progress {
    int64_t time, sampled;
} progress;

typedef struct sm_jfr_allocator {
    uint64_t key;
    bool is_new;     /* it started during the recording */
    bool is_settled; /* what it allocated before the recording has been left out */
    int64_t first_sample, last_sample; /* their times */
    int64_t end;                       /* when it ended, or 0 */
    int64_t first_count_time;
    sm_range counts;
    int64_t sampled;
    progress marks[2]; /* about PACE_TIME apart, the older first; zero until it has a sample */
    double squares;    /* of the weights of its throttled samples */
} allocator;

/* Its index. SM_NONE for a virtual thread, whose allocation is counted as its carrier's. */
static uint32_t allocator_of(sm_jfr_allocation *allocation, const sm_jfr_chunk *chunk, uint64_t key)
{
    const uint32_t known = sm_map_get(&allocation->thread_of_key, key);
    if (known != SM_NONE)
        return known;
    const sm_jfr_type *pool = chunk->types.by_role[SM_JFR_THREAD];
    const sm_jfr_entry *entry = sm_jfr_find(chunk, pool, key);
    if (entry) {
        sm_jfr_record thread;
        sm_jfr_open(chunk, pool, entry, &thread);
        if (sm_jfr_get(&thread, SM_JFR_VIRTUAL))
            return SM_NONE;
    }
    *sm_map_at(&allocation->thread_of_key, key) = (uint32_t)allocation->threads.count;
    SM_PUSH(&allocation->threads, (allocator){.key = key,
                                              .first_sample = INT64_MAX,
                                              .first_count_time = INT64_MAX,
                                              .counts = SM_EMPTY_RANGE});
    return (uint32_t)allocation->threads.count - 1;
}

void sm_jfr_survey_allocation(sm_jfr_allocation *allocation, sm_jfr_context *context,
                              const sm_jfr_record *event)
{
    const sm_jfr_chunk *chunk = &context->chunk;
    const sm_jfr_role role = event->type->role;
    if (role == SM_JFR_RECORDING) {
        const int64_t start = sm_jfr_named_integer(chunk, event, "recordingStart");
        allocation->is_continuation |=
            allocation->chunk_count == 0 && start > 0 &&
            start < (chunk->range.first - SM_SECOND / 2) / SM_MILLISECOND;
        return;
    }
    const int64_t time = sm_jfr_time(chunk, event);
    const uint64_t key = role == SM_JFR_ALLOCATION_SAMPLE
                             ? sm_jfr_thread_key(event)
                             : sm_jfr_named(chunk, event, "thread").bits;
    const uint32_t index = allocator_of(allocation, chunk, key);
    if (index == SM_NONE)
        return;
    allocator *thread = &allocation->threads.items[index];
    if (role == SM_JFR_THREAD_START) {
        thread->is_new = true;
    } else if (role == SM_JFR_THREAD_END) {
        thread->end = time;
    } else if (role == SM_JFR_ALLOCATION_SAMPLE) {
        thread->last_sample = time > thread->last_sample ? time : thread->last_sample;
        thread->first_sample = time < thread->first_sample ? time : thread->first_sample;
    } else {
        const int64_t count = sm_jfr_named_integer(chunk, event, "allocated");
        if (!allocation->has_counts || time < allocation->first_count_time)
            allocation->first_count_time = time;
        allocation->has_counts = true;
        allocation->has_recounts |= thread->first_count_time != INT64_MAX;
        sm_range_cover(&thread->counts, count > 0 ? count : 0);
        if (time < thread->first_count_time)
            thread->first_count_time = time;
    }
}

/* What it had allocated when the recording began, or SM_UNKNOWN. A thread that the first counts
 * lack was started later. */
static int64_t allocated_before(const sm_jfr_allocation *allocation, const allocator *thread)
{
    if (allocation->knows_beginning)
        return thread->first_count_time <= allocation->first_counts_end ? thread->counts.first : 0;
    return thread->is_new ? 0 : SM_UNKNOWN;
}

static bool may_be_carrier(sm_jfr_context *context, uint64_t key)
{
    const sm_profile *profile = context->out->profile;
    const uint32_t thread = sm_jfr_thread(&context->symbols, key);
    const uint32_t name = profile->labels.threads.items[thread].name;
    return sm_bytes_starts(sm_stacks_text(&profile->stacks, name), "ForkJoinPool-");
}

void sm_jfr_end_allocation_survey(sm_jfr_allocation *allocation, sm_jfr_context *context)
{
    if (allocation->chunk_count++ > 0 || !allocation->has_counts)
        return;
    const sm_range chunk = context->chunk.range;
    const int64_t first = allocation->first_count_time;
    const int64_t half_way = sm_range_length((sm_range){first, chunk.last}) / 2;
    allocation->knows_beginning =
        allocation->has_recounts || first < chunk.first + sm_range_length(chunk) / 2;
    allocation->first_counts_end =
        sm_add_clamped(first, half_way < SM_SECOND / 2 ? half_way : SM_SECOND / 2);
    for (uint32_t i = 0; i < allocation->threads.count; i++) {
        const allocator *thread = &allocation->threads.items[i];
        if (allocated_before(allocation, thread) > 0 && may_be_carrier(context, thread->key) &&
            allocation->carriers.count < CARRIERS_MAX)
            SM_PUSH(&allocation->carriers, i);
    }
}

/* A virtual thread's sample does not name its carrier. It is taken for the first sample of the
 * carrier that had allocated most, but no more than the sample weighs. */
static int64_t carried_over(sm_jfr_allocation *allocation, int64_t weight)
{
    allocator *found = NULL;
    for (size_t i = 0; i < allocation->carriers.count; i++) {
        allocator *carrier = &allocation->threads.items[allocation->carriers.items[i]];
        if (!carrier->is_settled && carrier->counts.first <= weight &&
            (!found || carrier->counts.first > found->counts.first))
            found = carrier;
    }
    if (!found)
        return 0;
    found->is_settled = true;
    return found->counts.first;
}

/* The part of a thread's first sample that may be from before the recording. */
static int64_t earlier_part(const sm_jfr_allocation *allocation, const allocator *thread,
                            int64_t weight)
{
    const int64_t before = allocated_before(allocation, thread);
    if (before == SM_UNKNOWN)
        return weight > USUAL_WEIGHT ? weight : 0;
    if (before <= weight)
        return before;
    /* It was sampled before: a moment ago by this recording, or at any time by another. */
    return allocation->is_continuation ? 0 : weight;
}

static void note_pace(allocator *thread, int64_t time, int64_t bytes)
{
    const progress now = {time, thread->sampled};
    thread->squares += (double)bytes * (double)bytes;
    if (sm_add_clamped(time, -thread->marks[1].time) < PACE_TIME)
        return;
    thread->marks[0] = thread->marks[1].time != 0 ? thread->marks[1] : now;
    thread->marks[1] = now;
}

int64_t sm_jfr_count_allocation(sm_jfr_allocation *allocation, sm_jfr_context *context,
                                const sm_jfr_record *event, int64_t bytes)
{
    const sm_jfr_chunk *chunk = &context->chunk;
    const uint32_t index = allocator_of(allocation, chunk, sm_jfr_thread_key(event));
    const bool reaches_back = event->type->role == SM_JFR_ALLOCATION_SAMPLE;
    if (index != SM_NONE) {
        allocator *thread = &allocation->threads.items[index];
        if (reaches_back && !thread->is_settled &&
            sm_jfr_time(chunk, event) == thread->first_sample) {
            thread->is_settled = true;
            bytes -= earlier_part(allocation, thread, bytes);
        }
        thread->sampled = sm_add_clamped(thread->sampled, bytes);
        if (reaches_back)
            note_pace(thread, sm_jfr_time(chunk, event), bytes);
    } else if (reaches_back) {
        bytes -= carried_over(allocation, bytes);
    }
    allocation->sampled = sm_add_clamped(allocation->sampled, bytes);
    return bytes;
}

/* What a thread that ended had allocated since its last sample, which nothing records. The throttle
 * leaves stretches unsampled, whose usual weight is that of the sample in which a random byte lies.
 * The thread went on at its pace, unless its end is too far off for that: then it fell idle at some
 * point of such a stretch. */
static int64_t unsampled_tail(const allocator *thread)
{
    const int64_t busy = sm_range_length((sm_range){thread->marks[0].time, thread->last_sample});
    if (busy == 0 || thread->sampled <= 0 || thread->end <= thread->last_sample)
        return 0;
    const double stretch = thread->squares / (double)thread->sampled;
    const double at_pace = (double)(thread->sampled - thread->marks[0].sampled) / (double)busy *
                           (double)sm_range_length((sm_range){thread->last_sample, thread->end});
    return (int64_t)fmin(at_pace <= 2 * stretch ? at_pace : stretch / 2, 0x1p62);
}

/* A thread's last count misses what it allocated before it ended, and its last sample what it
 * allocated since. So the larger is nearer. */
int64_t sm_jfr_finish_allocation(sm_jfr_allocation *allocation)
{
    int64_t total = 0;
    for (size_t i = 0; i < allocation->threads.count; i++) {
        const allocator *thread = &allocation->threads.items[i];
        const int64_t counted = allocated_before(allocation, thread) == 0
                                    ? thread->counts.last
                                    : sm_range_length(thread->counts);
        const int64_t sampled = sm_add_clamped(thread->sampled, unsampled_tail(thread));
        total = sm_add_clamped(total, counted > sampled ? counted : sampled);
    }
    total = total > allocation->sampled ? total : allocation->sampled;
    SM_RELEASE(&allocation->threads);
    SM_RELEASE(&allocation->carriers);
    sm_map_free(&allocation->thread_of_key);
    *allocation = (sm_jfr_allocation){0};
    return total > 0 ? total : SM_UNKNOWN;
}
