#include "model/profile.h"

#include "base/map.h"

sm_profile *sm_profile_new(const sm_profile_options *options)
{
    sm_profile *profile = SM_NEW(sm_profile, 1);
    profile->options = *options;
    profile->options.keeps_spans |= options->finds_stalls || options->spans.count > 0;
    profile->options.keeps_samples |= profile->options.keeps_spans || options->orders_samples ||
                                      options->jvms.count > 0 || options->bucket_budget > 0 ||
                                      sm_has_window(&options->time);
    sm_stacks_init(&profile->stacks);
    sm_labels_init(&profile->labels);
    return profile;
}

void sm_profile_free(sm_profile *profile)
{
    if (!profile)
        return;
    sm_stacks_free(&profile->stacks);
    sm_labels_free(&profile->labels);
    for (size_t i = 0; i < profile->sources.count; i++)
        sm_source_free(&profile->sources.items[i]);
    for (size_t i = 0; i < profile->metrics.count; i++)
        SM_RELEASE(&profile->metrics.items[i].notes);
    SM_RELEASE(&profile->metrics);
    SM_RELEASE(&profile->weights);
    SM_RELEASE(&profile->reported);
    SM_RELEASE(&profile->sources);
    SM_RELEASE(&profile->clocks);
    SM_RELEASE(&profile->timelines);
    SM_RELEASE(&profile->measurements);
    sm_map_free(&profile->measurement_ids);
    sm_jvms_free(&profile->jvms);
    sm_sample_log_free(&profile->samples);
    sm_spans_free(&profile->spans);
    sm_cells_free(&profile->cells);
    sm_counters_free(&profile->counters);
    sm_stalls_free(&profile->stalls);
    sm_gc_free(&profile->gc);
    sm_incident_free(&profile->incident);
    sm_findings_free(&profile->findings);
    sm_arena_free(&profile->arena);
    sm_index_free(&profile->weight_index);
    free(profile);
}

static bool has_key(const sm_weight *weight, const sm_weight *key)
{
    return weight->stack == key->stack && weight->labels == key->labels &&
           weight->metric == key->metric && weight->run == key->run;
}

static uint32_t find_weight(sm_profile *profile, const sm_weight *key)
{
    const uint64_t hash =
        sm_hash_word(sm_pair(key->stack, key->labels ^ key->metric << 24 ^ key->run << 16));
    sm_probe probe = sm_index_probe(&profile->weight_index, hash);
    for (uint32_t id; (id = sm_index_next(&profile->weight_index, &probe)) != SM_NONE;) {
        if (has_key(&profile->weights.items[id], key))
            return id;
    }
    sm_index_insert(&profile->weight_index, probe, profile->weights.count);
    SM_PUSH(&profile->weights, (sm_weight){.stack = key->stack,
                                           .labels = key->labels,
                                           .metric = key->metric,
                                           .run = key->run});
    return (uint32_t)profile->weights.count - 1;
}

static bool add_size(int64_t *bound, int64_t value)
{
    return value != SM_UNKNOWN && sm_add_checked(bound, value < 0 ? -value : value);
}

bool sm_profile_add(sm_profile *profile, sm_weight weight, uint32_t *index)
{
    sm_metric *metric = &profile->metrics.items[weight.metric];
    if (weight.events == SM_UNKNOWN) {
        metric->lacks_events = true;
        weight.events = 0;
    }
    if (weight.nanos == SM_UNKNOWN) {
        metric->lacks_nanos = true;
        weight.nanos = 0;
    }
    if (!add_size(&metric->value_bound, weight.value) ||
        !add_size(&metric->events_bound, weight.events) ||
        !add_size(&metric->nanos_bound, weight.nanos))
        return false;
    if (weight.stack == SM_ROOT)
        weight.stack = sm_stacks_unknown(&profile->stacks);
    const bool is_guessed = index && *index < profile->weights.count &&
                            has_key(&profile->weights.items[*index], &weight);
    const uint32_t id = is_guessed ? *index : find_weight(profile, &weight);
    sm_weight *sum = &profile->weights.items[id];
    sum->value += weight.value;
    sum->events += weight.events;
    sum->nanos += weight.nanos;
    if (index)
        *index = id;
    return true;
}

bool sm_profile_refine_metric(sm_profile *profile, uint32_t metric, int decimals)
{
    sm_metric *refined = &profile->metrics.items[metric];
    if (decimals <= refined->decimals)
        return true;
    const int64_t factor = sm_power_of_ten(decimals - refined->decimals);
    if (refined->value_bound > INT64_MAX / factor || llabs(refined->outside) > INT64_MAX / factor ||
        llabs(refined->excluded) > INT64_MAX / factor)
        return false;
    refined->value_bound *= factor;
    refined->outside *= factor;
    refined->excluded *= factor;
    refined->decimals = decimals;
    for (size_t i = 0; i < profile->weights.count; i++) {
        if (profile->weights.items[i].metric == metric)
            profile->weights.items[i].value *= factor;
    }
    for (size_t i = 0; i < profile->sources.count && refined->excluded != 0; i++) {
        const sm_source *source = &profile->sources.items[i];
        for (size_t j = 0; j < source->exclusions.count; j++) {
            if (source->exclusions.items[j].metric == metric)
                source->exclusions.items[j].value *= factor;
        }
    }
    return true;
}

int64_t sm_logged_value(const sm_profile *profile, const sm_logged_sample *sample)
{
    const uint32_t id = profile->measurements.items[sample->measurement].metric;
    const sm_metric *metric = &profile->metrics.items[id];
    if (metric->is_weighed)
        return sm_metric_weigh(metric, sample->nanos);
    if (metric->decimals == sample->decimals)
        return sample->value;
    return sample->value * sm_power_of_ten(metric->decimals - sample->decimals);
}

sm_status sm_profile_keep_samples(sm_profile *profile,
                                  bool (*keeps)(const sm_logged_sample *sample, void *context),
                                  void *context, sm_error *err)
{
    SM_ARRAY(sm_weight) sums = {0};
    SM_RESERVE(&sums, 1);
    uint32_t *sum_after = SM_NEW(uint32_t, profile->weights.count); /* its index plus one */
    sm_sample_log kept = {0};
    sm_sample_cursor cursor = {.log = &profile->samples};
    while (sm_sample_cursor_next(&cursor)) {
        sm_logged_sample *sample = &cursor.sample; /* the next has a weight of its own */
        if (!keeps(sample, context))
            continue;
        if (sum_after[sample->weight] == 0) {
            const sm_weight *of = &profile->weights.items[sample->weight];
            SM_PUSH(&sums, (sm_weight){of->stack, of->labels, of->metric, .run = of->run});
            sum_after[sample->weight] = (uint32_t)sums.count;
        }
        sample->weight = sum_after[sample->weight] - 1;
        /* No sum can overflow, as those of all the samples did not. */
        sm_weight *sum = &sums.items[sample->weight];
        sum->value += sm_logged_value(profile, sample);
        sum->events += sample->events != SM_UNKNOWN ? sample->events : 0;
        sum->nanos += sample->nanos != SM_UNKNOWN ? sample->nanos : 0;
        sm_sample_log_add(&kept, sample);
    }
    const sm_status status = sm_sample_cursor_close(&cursor, err);
    sm_sample_log_free(&profile->samples);
    profile->samples = kept;
    profile->weights.count = 0;
    sm_index_free(&profile->weight_index);
    for (size_t i = 0; i < profile->metrics.count; i++) {
        sm_metric *metric = &profile->metrics.items[i];
        metric->value_bound = metric->events_bound = metric->nanos_bound = 0;
    }
    for (size_t i = 0; i < sums.count; i++)
        sm_profile_add(profile, sums.items[i], NULL);
    SM_RELEASE(&sums);
    free(sum_after);
    return status;
}

sm_ids sm_profile_runs(const sm_profile *profile, uint32_t metric)
{
    SM_ARRAY(bool) has_weight = {0};
    for (size_t i = 0; i < profile->weights.count; i++) {
        const sm_weight *weight = &profile->weights.items[i];
        SM_EXTEND(&has_weight, (size_t)weight->run + 1);
        has_weight.items[weight->run] |= weight->metric == metric && weight->value != 0;
    }
    sm_ids runs = {0};
    for (uint32_t run = 0; run < has_weight.count; run++) {
        if (has_weight.items[run])
            SM_PUSH(&runs, run);
    }
    SM_RELEASE(&has_weight);
    return runs;
}

bool sm_profile_keeps(const sm_profile *profile, uint32_t clock, int64_t time)
{
    if (clock == SM_NONE || time == SM_UNKNOWN || profile->clocks.items[clock].timeline == SM_NONE)
        return true;
    const sm_clock *of = &profile->clocks.items[clock];
    return sm_timeline_keeps(&profile->timelines.items[of->timeline], sm_clock_place(of, time));
}

int64_t sm_span_place(const sm_profile *profile, const sm_span *span, uint32_t *timeline)
{
    const sm_clock *clock = &profile->clocks.items[span->clock];
    if (timeline)
        *timeline = clock->timeline;
    return sm_clock_place(clock, span->start);
}

void sm_add_span_thread(sm_buffer *out, const sm_profile *profile, const sm_span *span)
{
    sm_add_thread_name(out, &profile->stacks, &profile->labels.threads.items[span->thread]);
}
