#include "model/merge.h"

#include "model/sink.h"

/* What the part's ids are in the whole. Sources, clocks, JVMs and measurements are appended, so an
 * offset does for each of those. */
typedef struct merger {
    sm_profile *whole, *part;
    uint32_t *strings, *stacks, *threads, *sets, *metrics, *weights;
    uint32_t first_source, first_clock, first_jvm, first_measurement;
} merger;

static uint32_t shifted(uint32_t id, uint32_t offset)
{
    return id == SM_NONE ? SM_NONE : id + offset;
}

static sm_position place_of_part(const merger *m)
{
    return SM_IN_FILE(m->whole->sources.items[m->first_source].path);
}

static void merge_stacks(merger *m)
{
    const sm_stacks *from = &m->part->stacks;
    sm_stacks *to = &m->whole->stacks;
    uint32_t *strings = m->strings = SM_NEW(uint32_t, sm_strings_count(&from->strings));
    for (uint32_t i = 1; i < sm_strings_count(&from->strings); i++)
        strings[i] = sm_intern(&to->strings, sm_stacks_text(from, i));
    uint32_t *functions = SM_NEW(uint32_t, from->functions.count);
    for (size_t i = 0; i < from->functions.count; i++) {
        const sm_function *f = &from->functions.items[i];
        functions[i] =
            sm_stacks_function(to, (sm_function){strings[f->owner], strings[f->name],
                                                 strings[f->signature], strings[f->file], f->code});
    }
    uint32_t *frames = SM_NEW(uint32_t, from->frames.count);
    for (size_t i = 0; i < from->frames.count; i++) {
        const sm_frame *frame = &from->frames.items[i];
        frames[i] = sm_stacks_frame(to, functions[frame->function], frame->line, frame->kind);
    }
    m->stacks = SM_NEW(uint32_t, from->nodes.count);
    for (size_t i = 1; i < from->nodes.count; i++) {
        const sm_node *node = &from->nodes.items[i];
        m->stacks[i] = sm_stacks_child(to, m->stacks[node->parent], frames[node->frame]);
    }
    free(functions);
    free(frames);
}

static void merge_labels(merger *m)
{
    const sm_labels *from = &m->part->labels;
    sm_labels *to = &m->whole->labels;
    m->threads = SM_NEW(uint32_t, from->threads.count);
    for (size_t i = 1; i < from->threads.count; i++) {
        const sm_thread *thread = &from->threads.items[i];
        m->threads[i] = sm_labels_thread(to, thread->id, m->strings[thread->name]);
    }
    uint32_t *others = SM_NEW(uint32_t, from->others.count);
    for (size_t i = 1; i < from->others.count; i++) {
        const sm_label *l = &from->others.items[i];
        others[i] =
            sm_labels_other(to, (sm_label){l->number, m->strings[l->key], m->strings[l->text],
                                           m->strings[l->unit], others[l->next]});
    }
    m->sets = SM_NEW(uint32_t, from->sets.count);
    for (size_t i = 1; i < from->sets.count; i++) {
        const sm_label_set *set = &from->sets.items[i];
        m->sets[i] = sm_labels_set(to, (sm_label_set){m->threads[set->thread],
                                                      m->strings[set->state], others[set->others]});
    }
    free(others);
}

/* Both count in the same decimals afterwards. False if a total would not fit. */
static bool merge_metric(merger *m, uint32_t id)
{
    const sm_metric *from = &m->part->metrics.items[id];
    const size_t known = m->whole->metrics.count;
    m->metrics[id] = sm_profile_metric(m->whole, from->name, from->unit);
    sm_metric *to = &m->whole->metrics.items[m->metrics[id]];
    if (m->metrics[id] == known || from->origin == SM_FROM_SAMPLES)
        to->origin = from->origin;
    if (from->has_period_said) {
        if (from->shortest_period > 0)
            sm_metric_note_period(to, from->shortest_period);
        sm_metric_note_period(to, from->period);
    }
    to->lacks_events |= from->lacks_events;
    to->lacks_nanos |= from->lacks_nanos;
    to->is_default |= from->is_default;
    to->dropped = sm_add_clamped(to->dropped, from->dropped);
    to->unsampled = sm_add_clamped(to->unsampled, from->unsampled);
    to->skewed = sm_add_clamped(to->skewed, from->skewed);
    for (size_t i = 0; i < from->notes.count; i++)
        sm_metric_add_note(to, from->notes.items[i]);
    return sm_profile_refine_metric(m->whole, m->metrics[id], from->decimals) &&
           sm_profile_refine_metric(m->part, id, to->decimals);
}

static sm_status fail_overflow(const merger *m, uint32_t metric, sm_error *err)
{
    return sm_fail(err, SM_MALFORMED, place_of_part(m), "the total of %s does not fit 64 bits",
                   m->part->metrics.items[metric].name);
}

static sm_status merge_weights(merger *m, sm_error *err)
{
    const sm_profile *part = m->part;
    m->metrics = SM_NEW(uint32_t, part->metrics.count);
    for (uint32_t i = 0; i < part->metrics.count; i++) {
        if (!merge_metric(m, i))
            return fail_overflow(m, i, err);
    }
    m->weights = SM_NEW(uint32_t, part->weights.count);
    for (size_t i = 0; i < part->weights.count; i++) {
        sm_weight weight = part->weights.items[i];
        weight.stack = m->stacks[weight.stack];
        weight.labels = m->sets[weight.labels];
        weight.metric = m->metrics[weight.metric];
        if (!sm_profile_add(m->whole, weight, &m->weights[i]))
            return fail_overflow(m, part->weights.items[i].metric, err);
    }
    for (uint32_t i = 0; i < part->sources.count; i++) {
        const sm_source *source = &part->sources.items[i];
        for (size_t j = 0; j < source->exclusions.count; j++) {
            const sm_exclusion *left = &source->exclusions.items[j];
            sm_source_exclude(m->whole, m->first_source + i, m->metrics[left->metric], left->value,
                              left->reason);
        }
    }
    return SM_OK;
}

static sm_status merge_samples(const merger *m, sm_error *err)
{
    for (size_t i = 0; i < m->part->measurements.count; i++) {
        sm_measurement measurement = m->part->measurements.items[i];
        measurement.source += m->first_source;
        measurement.clock = shifted(measurement.clock, m->first_clock);
        measurement.metric = m->metrics[measurement.metric];
        SM_PUSH(&m->whole->measurements, measurement);
    }
    sm_sample_cursor cursor = {.log = &m->part->samples};
    while (sm_sample_cursor_next(&cursor)) {
        sm_logged_sample sample = cursor.sample;
        sample.weight = m->weights[sample.weight];
        sample.measurement += m->first_measurement;
        sm_sample_log_add(&m->whole->samples, &sample);
    }
    return sm_sample_cursor_close(&cursor, err);
}

/* The sources move, with their arrays and their texts. Their exclusions wait for the metrics. */
static void merge_sources(const merger *m)
{
    for (size_t i = 0; i < m->part->sources.count; i++) {
        sm_source *source = &m->part->sources.items[i];
        SM_PUSH(&m->whole->sources, *source);
        *source = (sm_source){.exclusions = source->exclusions};
        sm_source *moved = &SM_LAST(&m->whole->sources);
        memset(&moved->exclusions, 0, sizeof moved->exclusions);
        moved->jvm = shifted(moved->jvm, m->first_jvm);
    }
    for (size_t i = 0; i < m->part->clocks.count; i++) {
        sm_clock clock = m->part->clocks.items[i];
        clock.source += m->first_source;
        clock.same_as = shifted(clock.same_as, m->first_clock);
        clock.jvm = shifted(clock.jvm, m->first_jvm);
        SM_PUSH(&m->whole->clocks, clock);
    }
    for (size_t i = 0; i < m->part->jvms.count; i++) {
        const sm_jvm *jvm = &m->part->jvms.items[i];
        const uint32_t id = sm_jvm_add(m->whole, m->first_source + jvm->source);
        sm_jvm_complete(&m->whole->jvms.items[id], jvm, &m->whole->arena);
    }
}

static void merge_spans(const merger *m)
{
    const sm_spans *from = &m->part->spans;
    sm_spans *to = &m->whole->spans;
    const uint32_t first_label = (uint32_t)to->labels.count;
    for (size_t i = 0; i < from->labels.count; i++) {
        const sm_span_label *label = &from->labels.items[i];
        SM_PUSH(&to->labels,
                (sm_span_label){m->strings[label->key], m->strings[label->text], label->number});
    }
    for (size_t i = 0; i < from->list.count; i++) {
        sm_span span = from->list.items[i];
        span.name = m->strings[span.name];
        span.thread = m->threads[span.thread];
        span.state = m->strings[span.state];
        span.stack = m->stacks[span.stack];
        span.first_label += first_label;
        span.clock += m->first_clock;
        SM_PUSH(&to->list, span);
    }
}

static void merge_gc(const merger *m)
{
    const sm_gc *from = &m->part->gc;
    sm_gc *to = &m->whole->gc;
    for (size_t i = 0; i < from->events.count; i++) {
        sm_gc_event event = from->events.items[i];
        event.kind = m->strings[event.kind];
        event.cause = m->strings[event.cause];
        event.first_phase += (uint32_t)to->phases.count;
        event.details = shifted(event.details, (uint32_t)to->details.count);
        event.part += (uint32_t)to->parts.count;
        SM_PUSH(&to->events, event);
    }
    for (size_t i = 0; i < from->details.count; i++)
        SM_PUSH(&to->details, from->details.items[i]);
    for (size_t i = 0; i < from->phases.count; i++) {
        const sm_gc_phase *phase = &from->phases.items[i];
        SM_PUSH(&to->phases, (sm_gc_phase){m->strings[phase->name], phase->duration});
    }
    for (size_t i = 0; i < from->parts.count; i++) {
        sm_gc_part part = from->parts.items[i];
        part.source += m->first_source;
        part.clock = shifted(part.clock, m->first_clock);
        SM_PUSH(&to->parts, part);
    }
}

static sm_status merge_counters(const merger *m, sm_error *err)
{
    sm_counters *from = &m->part->counters;
    uint32_t *ids = SM_NEW(uint32_t, from->series.count);
    sm_status status = SM_OK;
    for (size_t i = 0; i < from->series.count && status == SM_OK; i++) {
        sm_series *series = &from->series.items[i];
        sm_sink sink = {.profile = m->whole,
                        .source = m->first_source + series->source,
                        .clock = shifted(series->clock, m->first_clock)};
        status = sm_series_take_over(&sink, &from->list.items[series->counter], series,
                                     m->threads[series->thread], &ids[i], err);
    }
    for (size_t i = 0; i < from->series.count && status == SM_OK; i++) {
        if (from->series.items[i].stopwatch != SM_NONE)
            m->whole->counters.series.items[ids[i]].stopwatch =
                ids[from->series.items[i].stopwatch];
    }
    free(ids);
    return status == SM_OK ? sm_counters_take_over_log(&m->whole->counters, from, err) : status;
}

/* What readers found out for themselves: deadlocks, findings, and the figures of reports. */
static void merge_conclusions(const merger *m)
{
    sm_profile *whole = m->whole, *part = m->part;
    for (size_t i = 0; i < part->stalls.deadlocks.count; i++) {
        sm_deadlock deadlock = part->stalls.deadlocks.items[i];
        deadlock.source += m->first_source;
        deadlock.clock = shifted(deadlock.clock, m->first_clock);
        for (size_t j = 0; j < deadlock.waits.count; j++)
            deadlock.waits.items[j].stack = m->stacks[deadlock.waits.items[j].stack];
        SM_PUSH(&whole->stalls.deadlocks, deadlock);
    }
    part->stalls.deadlocks.count = 0;
    whole->stalls.stuck_reports += part->stalls.stuck_reports;
    whole->stalls.has_watchdog |= part->stalls.has_watchdog;
    for (size_t i = 0; i < part->findings.list.count; i++)
        sm_findings_add(&whole->findings, part->findings.list.items[i]);
    for (size_t i = 0; i < part->reported.count; i++) {
        SM_PUSH(&whole->reported, part->reported.items[i]);
        SM_LAST(&whole->reported).source += m->first_source;
    }
    whole->reports_lack_pauses |= part->reports_lack_pauses;
}

static sm_status merge(merger *m, sm_error *err)
{
    const bool had_overflowed = m->whole->stacks.overflowed;
    sm_arena_take_over(&m->whole->arena, &m->part->arena);
    merge_sources(m);
    merge_stacks(m);
    if (m->whole->stacks.overflowed && !had_overflowed && !m->part->stacks.overflowed)
        sm_source_note_overflow(m->whole, m->first_source);
    merge_labels(m);
    merge_spans(m);
    merge_gc(m);
    sm_incident_merge(
        &m->whole->incident, &m->part->incident,
        &(sm_incident_ids){m->first_source, m->first_clock, m->strings, m->stacks, m->threads});
    merge_conclusions(m);
    SM_TRY(merge_weights(m, err));
    SM_TRY(merge_samples(m, err));
    return merge_counters(m, err);
}

sm_status sm_profile_merge(sm_profile *whole, sm_profile *part, sm_error *err)
{
    sm_status status = SM_OK;
    if (whole->sources.count == 0) {
        const sm_profile empty = *whole;
        *whole = *part;
        *part = empty;
    } else if (part->sources.count > 0) {
        merger m = {.whole = whole,
                    .part = part,
                    .first_source = (uint32_t)whole->sources.count,
                    .first_clock = (uint32_t)whole->clocks.count,
                    .first_jvm = (uint32_t)whole->jvms.count,
                    .first_measurement = (uint32_t)whole->measurements.count};
        status = merge(&m, err);
        uint32_t *const tables[] = {m.strings, m.stacks, m.threads, m.sets, m.metrics, m.weights};
        for (size_t i = 0; i < SM_COUNT_OF(tables); i++)
            free(tables[i]);
    }
    sm_profile_free(part);
    return status;
}
