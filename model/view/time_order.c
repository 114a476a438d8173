/* A first pass over the sample log finds the threads. Each thread's time is then cut into slices
 * that should hold a small part of the budget, and a second pass counts their samples. From there
 * on, one pass loads as many neighbouring slices as fit, each into its known place. */
#include "model/view/time_order.h"

enum { SAMPLES_HELD = 3 << 20, SAMPLES_PER_SLICE = SAMPLES_HELD / 16 };

/* False for a sample that the view does not show. */
static bool describe(const sm_time_order *order, const sm_logged_sample *logged,
                     sm_timed_sample *sample, sm_timed_thread *thread)
{
    const sm_profile *profile = order->view.profile;
    const uint32_t node = order->view.node_of_weight[logged->weight];
    if (node == SM_NONE)
        return false;
    const sm_measurement *of = &profile->measurements.items[logged->measurement];
    const sm_clock *clock = of->clock != SM_NONE ? &profile->clocks.items[of->clock] : NULL;
    const sm_weight *weight = &profile->weights.items[logged->weight];
    thread->metric = of->metric;
    thread->timeline = clock && logged->time != SM_UNKNOWN ? clock->timeline : SM_NONE;
    thread->jvm = clock ? clock->jvm : profile->sources.items[of->source].jvm;
    thread->thread = profile->labels.sets.items[weight->labels].thread;
    *sample = (sm_timed_sample){SM_UNKNOWN, logged->nanos, logged->weight, node};
    if (clock && thread->timeline != SM_NONE)
        sample->time = sm_clock_place(clock, logged->time);
    if (!order->counts_time)
        sample->amount = sm_logged_value(profile, logged);
    return sample->amount != 0;
}

static uint32_t intern_thread(sm_time_order *order, sm_timed_thread key)
{
    uint32_t id;
    SM_INTERN(id, &order->threads, &order->thread_index, key, offsetof(sm_timed_thread, count));
    return id;
}

static size_t slice_of(const sm_timed_thread *thread, int64_t time)
{
    if (thread->slice_count == 1)
        return thread->first_slice;
    const double part = (double)sm_range_length((sm_range){thread->range.first, time}) /
                        ((double)sm_range_length(thread->range) + 1);
    const size_t slice = (size_t)(part * (double)thread->slice_count);
    return thread->first_slice + (slice < thread->slice_count ? slice : thread->slice_count - 1);
}

typedef void (*visitor)(sm_time_order *order, sm_timed_thread *thread,
                        const sm_timed_sample *sample, void *context);

static void pass_over_log(sm_time_order *order, visitor visit, void *context)
{
    sm_sample_cursor cursor = {.log = &order->view.profile->samples};
    sm_timed_thread key = {.range = SM_EMPTY_RANGE};
    for (sm_timed_sample sample; sm_sample_cursor_next(&cursor);) {
        if (!describe(order, &cursor.sample, &sample, &key))
            continue;
        const uint32_t id = intern_thread(order, key);
        visit(order, &order->threads.items[id], &sample, context);
    }
    sm_sample_cursor_close(&cursor, &order->failure);
}

static void count_in_thread(sm_time_order *order, sm_timed_thread *thread,
                            const sm_timed_sample *sample, void *unused)
{
    (void)order, (void)unused;
    thread->count++;
    thread->total += sample->amount;
    if (sample->time != SM_UNKNOWN)
        sm_range_cover(&thread->range, sample->time);
}

static void count_in_slice(sm_time_order *order, sm_timed_thread *thread,
                           const sm_timed_sample *sample, void *unused)
{
    (void)unused;
    order->slice_starts.items[slice_of(thread, sample->time) + 1]++;
}

static int compare_threads(const void *left, const void *right, void *context)
{
    const sm_profile *profile = context;
    const sm_timed_thread *a = left, *b = right;
    const sm_thread *s = &profile->labels.threads.items[a->thread];
    const sm_thread *t = &profile->labels.threads.items[b->thread];
    int order = SM_ORDER(a->jvm, b->jvm);
    order = order ? order
                  : strcmp(profile->metrics.items[a->metric].key,
                           profile->metrics.items[b->metric].key);
    order = order ? order : SM_ORDER(a->timeline, b->timeline);
    order = order ? order
                  : sm_bytes_compare(sm_stacks_text(&profile->stacks, s->name),
                                     sm_stacks_text(&profile->stacks, t->name));
    order = order ? order : SM_ORDER(s->id, t->id);
    return order ? order : SM_ORDER(a->thread, b->thread);
}

static void sort_and_slice(sm_time_order *order)
{
    sm_timed_thread *threads = order->threads.items;
    const size_t count = order->threads.count;
    sm_sort(threads, count, sizeof *threads, compare_threads, (void *)order->view.profile);
    sm_index_free(&order->thread_index);
    order->threads.count = 0;
    size_t slices = 0;
    for (size_t i = 0; i < count; i++) {
        threads[i].first_slice = slices;
        threads[i].slice_count = 1;
        if (threads[i].timeline != SM_NONE)
            threads[i].slice_count += threads[i].count / SAMPLES_PER_SLICE;
        slices += threads[i].slice_count;
        intern_thread(order, threads[i]);
    }
    SM_EXTEND(&order->slice_starts, slices + 1);
}

sm_status sm_time_order_build(sm_time_order *order, const sm_profile *profile,
                              const sm_query *query, bool prefers_time, sm_error *err)
{
    *order = (sm_time_order){0};
    sm_query upright = *query;
    upright.threads = upright.reverse = false;
    SM_TRY(sm_view_build(&order->view, profile, &upright, err));
    order->counts_time = prefers_time && strcmp(order->view.metric->unit, SM_UNIT_SAMPLES) == 0 &&
                         order->view.nanos != SM_UNKNOWN;
    pass_over_log(order, count_in_thread, NULL);
    sort_and_slice(order);
    pass_over_log(order, count_in_slice, NULL);
    for (size_t i = 1; i < order->slice_starts.count; i++)
        order->slice_starts.items[i] += order->slice_starts.items[i - 1];
    return SM_OK;
}

static void place_sample(sm_time_order *order, sm_timed_thread *thread,
                         const sm_timed_sample *sample, void *places)
{
    const size_t slice = slice_of(thread, sample->time);
    if (slice >= order->first_held && slice < order->end_held)
        order->held[((size_t *)places)[slice - order->first_held]++] = *sample;
}

static int compare_samples(const void *left, const void *right, void *unused)
{
    (void)unused;
    const sm_timed_sample *a = left, *b = right;
    int order = SM_ORDER(a->time, b->time);
    order = order ? order : SM_ORDER(a->node, b->node);
    order = order ? order : SM_ORDER(a->amount, b->amount);
    return order ? order : SM_ORDER(a->weight, b->weight);
}

/* Most recorders write a thread's samples in order. */
static void sort_slice(sm_timed_sample *samples, size_t count)
{
    size_t sorted = 1;
    while (sorted < count && compare_samples(&samples[sorted - 1], &samples[sorted], NULL) <= 0)
        sorted++;
    if (sorted < count)
        sm_sort(samples, count, sizeof *samples, compare_samples, NULL);
}

static void load_from(sm_time_order *order, size_t first)
{
    const size_t *starts = order->slice_starts.items;
    size_t end = first + 1;
    while (end + 1 < order->slice_starts.count && starts[end + 1] - starts[first] <= SAMPLES_HELD)
        end++;
    order->first_held = first;
    order->end_held = end;
    free(order->held);
    order->held = SM_NEW(sm_timed_sample, starts[end] - starts[first]);
    size_t *places = SM_NEW(size_t, end - first);
    for (size_t i = first; i < end; i++)
        places[i - first] = starts[i] - starts[first];
    pass_over_log(order, place_sample, places);
    for (size_t i = first; i < end; i++)
        sort_slice(order->held + (starts[i] - starts[first]), starts[i + 1] - starts[i]);
    free(places);
}

sm_time_cursor sm_time_order_open(sm_time_order *order, size_t thread)
{
    const sm_timed_thread *of = &order->threads.items[thread];
    return (sm_time_cursor){order, of->first_slice, of->first_slice + of->slice_count, NULL, NULL};
}

const sm_timed_sample *sm_time_order_next(sm_time_cursor *cursor)
{
    sm_time_order *order = cursor->order;
    const size_t *starts = order->slice_starts.items;
    for (; cursor->at == cursor->end; cursor->slice++) {
        if (cursor->slice == cursor->end_slice || order->failure.status != SM_OK)
            return NULL;
        if (cursor->slice < order->first_held || cursor->slice >= order->end_held)
            load_from(order, cursor->slice);
        cursor->at = order->held + (starts[cursor->slice] - starts[order->first_held]);
        cursor->end = order->held + (starts[cursor->slice + 1] - starts[order->first_held]);
    }
    return cursor->at++;
}

sm_status sm_time_order_close(sm_time_order *order, sm_status status, sm_error *err)
{
    sm_view_free(&order->view);
    SM_RELEASE(&order->threads);
    SM_RELEASE(&order->slice_starts);
    sm_index_free(&order->thread_index);
    free(order->held);
    if (status != SM_OK || order->failure.status == SM_OK)
        return status;
    *err = order->failure;
    return err->status;
}
