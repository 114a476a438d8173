/* An additive counter as a metric whose stacks are thread;counter. */
#include "analysis/counters/steps.h"
#include "model/sink.h"

/* perf script's `cycles` samples and perf stat's `cycles` count must not add up. */
static uint32_t add_metric(sm_profile *profile, const sm_counter *counter)
{
    const char *name = counter->key;
    for (size_t i = 0; i < profile->metrics.count; i++) {
        const sm_metric *metric = &profile->metrics.items[i];
        const bool is_left_out = metric->origin == SM_FROM_SAVED_TREE && metric->value_bound == 0;
        if (strcmp(metric->name, name) == 0 && !is_left_out) {
            name = sm_arena_printf(&profile->arena, SM_COUNTER_PREFIX "%s", name);
            break;
        }
    }
    const uint32_t id = sm_profile_metric(profile, name, counter->unit);
    profile->metrics.items[id].origin = SM_FROM_COUNTER;
    sm_profile_refine_metric(profile, id, counter->decimals);
    return id;
}

/* `root` may be empty. */
static uint32_t stack_under(sm_stacks *stacks, sm_bytes root, const sm_counter *counter)
{
    uint32_t stack = SM_ROOT;
    if (root.size > 0)
        stack = sm_stacks_child(stacks, stack, sm_stacks_plain_frame(stacks, root, SM_CODE_OTHER));
    return sm_stacks_child(stacks, stack,
                           sm_stacks_plain_frame(stacks, sm_bytes_of(counter->key), SM_CODE_OTHER));
}

static uint32_t stack_of(sm_profile *profile, const sm_counter *counter, uint32_t thread)
{
    sm_buffer name = {0};
    if (thread != 0) {
        sm_buffer_add_char(&name, '[');
        sm_add_thread_name(&name, &profile->stacks, &profile->labels.threads.items[thread]);
        sm_buffer_add_char(&name, ']');
    }
    const uint32_t stack = stack_under(&profile->stacks, sm_buffer_bytes(&name), counter);
    sm_buffer_free(&name);
    return stack;
}

/* Adds the series' amounts, up to `*room`, and takes them from it. */
static sm_status add_series(sm_profile *profile, const sm_series *series, uint32_t stack,
                            int64_t *room, sm_error *err)
{
    const sm_counter *counter = &profile->counters.list.items[series->counter];
    sm_sink sink = {.profile = profile, .source = series->source, .clock = series->clock};
    sm_sample sample = {
        .stack = stack,
        .labels = sm_labels_set(&profile->labels, (sm_label_set){.thread = series->thread}),
        .metric = counter->metric,
        .events = SM_UNKNOWN,
        .nanos = SM_UNKNOWN};
    for (size_t i = series->points.count; i-- > 0 && *room > 0;) {
        const sm_point *point = &series->points.items[i];
        if (point->amount <= 0)
            continue;
        sample.value = point->amount < *room ? point->amount : *room;
        sample.time = point->time;
        *room -= sample.value;
        SM_TRY(sm_sink_add_fraction(&sink, &sample, counter->decimals, err));
    }
    return SM_OK;
}

/* The threads are read a moment after the process, so they may show a little more than it. They
 * are held to its total, and what they leave of that goes to [other threads]. */
static sm_status add_run(sm_profile *profile, const sm_counter *counter, size_t first, size_t end,
                         sm_error *err)
{
    const sm_series *all = profile->counters.series.items;
    int64_t room = 0;
    bool has_threads = false;
    for (size_t i = first; i < end; i++) {
        const sm_series *series = &all[counter->series.items[i]];
        const int64_t total = sm_series_total(series);
        has_threads |= series->thread != 0;
        room += series->thread == 0 && total > 0 ? total : 0;
    }
    for (size_t i = first; i < end; i++) {
        const sm_series *series = &all[counter->series.items[i]];
        if (series->thread != 0)
            SM_TRY(add_series(profile, series, stack_of(profile, counter, series->thread), &room,
                              err));
    }
    const uint32_t rest = stack_under(
        &profile->stacks, has_threads ? SM_BYTES("[other threads]") : SM_BYTES(""), counter);
    for (size_t i = first; i < end; i++) {
        if (all[counter->series.items[i]].thread == 0)
            SM_TRY(add_series(profile, &all[counter->series.items[i]], rest, &room, err));
    }
    return SM_OK;
}

sm_status sm_counter_grow_tree(sm_profile *profile, sm_counter *counter, int64_t outside,
                               sm_error *err)
{
    if (counter->figures.total == SM_UNKNOWN && outside == 0)
        return SM_OK;
    counter->metric = add_metric(profile, counter);
    profile->metrics.items[counter->metric].outside = outside;
    profile->metrics.items[counter->metric].lacks_events = true;
    for (size_t first = 0, end; first < counter->series.count; first = end) {
        end = sm_counter_run_end(&profile->counters, counter, first);
        SM_TRY(add_run(profile, counter, first, end, err));
    }
    return SM_OK;
}
