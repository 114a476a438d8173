#include "analysis/finish.h"

#include "analysis/counters/finish.h"
#include "analysis/gc/finish.h"
#include "analysis/inputs/damage.h"
#include "analysis/inputs/jvms.h"
#include "analysis/inputs/repeats.h"
#include "analysis/intervals.h"
#include "analysis/selection.h"
#include "analysis/stalls/idle_weights.h"
#include "analysis/stalls/stalls.h"
#include "base/os/threads.h"
#include "model/results/report.h"

static sm_status fill_buckets(sm_profile *profile, sm_error *err)
{
    if (profile->options.bucket_budget == 0)
        return SM_OK;
    sm_cells_start(&profile->cells, profile->timelines.items, profile->timelines.count,
                   profile->options.bucket_budget);
    sm_sample_cursor cursor = {.log = &profile->samples};
    while (sm_sample_cursor_next(&cursor)) {
        const sm_logged_sample *sample = &cursor.sample;
        if (sample->time == SM_UNKNOWN)
            continue;
        const sm_clock *clock =
            &profile->clocks.items[profile->measurements.items[sample->measurement].clock];
        if (clock->timeline != SM_NONE)
            sm_cells_add(&profile->cells, sample->weight, clock->timeline,
                         sm_clock_place(clock, sample->time), sm_logged_value(profile, sample));
    }
    return sm_sample_cursor_close(&cursor, err);
}

typedef struct bucket_work {
    sm_profile *profile;
    sm_status status;
    sm_error err;
} bucket_work;

static void *fill_buckets_apart(void *context)
{
    bucket_work *work = context;
    work->status = fill_buckets(work->profile, &work->err);
    return NULL;
}

/* Each reads the sample log, and writes nothing that the other reads. */
static sm_status follow_samples(sm_profile *profile, sm_error *err)
{
    bucket_work work = {.profile = profile};
    sm_task task = sm_task_start(fill_buckets_apart, &work, profile->samples.spilled > 0);
    const sm_status status = profile->options.finds_stalls ? sm_stalls_find(profile, err) : SM_OK;
    sm_task_wait(&task);
    if (work.status == SM_OK)
        return status;
    *err = work.err;
    return work.status;
}

/* By content alone, so that the order of the inputs does not show. */
static int compare_spans(const void *left, const void *right, void *context)
{
    const sm_profile *profile = context;
    const sm_span *a = left, *b = right;
    const sm_clock *x = &profile->clocks.items[a->clock], *y = &profile->clocks.items[b->clock];
    int order = SM_ORDER(x->timeline, y->timeline);
    order = order ? order : SM_ORDER(sm_clock_place(x, a->start), sm_clock_place(y, b->start));
    order = order ? order : SM_ORDER(b->duration, a->duration);
    order = order ? order : SM_ORDER(a->kind, b->kind);
    if (order != 0)
        return order;
    const sm_stacks *stacks = &profile->stacks;
    const sm_thread *threads = profile->labels.threads.items;
    const sm_thread *s = &threads[a->thread], *t = &threads[b->thread];
    order = sm_bytes_compare(sm_stacks_text(stacks, s->name), sm_stacks_text(stacks, t->name));
    order = order ? order : SM_ORDER(s->id, t->id);
    order =
        order ? order
              : sm_bytes_compare(sm_stacks_text(stacks, a->name), sm_stacks_text(stacks, b->name));
    order = order ? order : SM_ORDER(x->jvm, y->jvm);
    return order ? order : SM_ORDER(a->clock, b->clock);
}

/* Two recordings of one JVM give the spans of the time that they share twice. */
static bool is_same_span(const sm_profile *profile, const sm_span *a, const sm_span *b)
{
    const sm_clock *x = &profile->clocks.items[a->clock], *y = &profile->clocks.items[b->clock];
    return x->source != y->source && x->jvm == y->jvm && x->jvm != SM_NONE &&
           a->start == b->start && a->duration == b->duration && a->name == b->name &&
           a->thread == b->thread;
}

static void order_spans(sm_profile *profile)
{
    sm_span *spans = profile->spans.list.items;
    sm_sort(spans, profile->spans.list.count, sizeof *spans, compare_spans, profile);
    size_t kept = 0;
    for (size_t i = 0; i < profile->spans.list.count; i++) {
        if (kept == 0 || !is_same_span(profile, &spans[kept - 1], &spans[i]))
            spans[kept++] = spans[i];
    }
    profile->spans.list.count = kept;
}

static void add_findings_of_reports(sm_profile *profile)
{
    for (size_t i = 0; i < profile->sources.count; i++) {
        const sm_source *source = &profile->sources.items[i];
        for (size_t j = 0; source->report && !source->left_out && j < source->report->finding_count;
             j++)
            sm_findings_add(&profile->findings, source->report->findings[j]);
    }
}

sm_status sm_profile_finish(sm_profile *profile, sm_error *err)
{
    /* Which inputs count, and when each happened. */
    sm_sources_name(profile);
    sm_jvms_identify(profile);
    SM_TRY(sm_exclude_repeats(profile, err));
    SM_TRY(sm_select_jvms(profile, err));
    sm_weigh_by_time(profile);
    sm_gc_drop_repeats(profile);
    sm_gc_join_parts(profile);
    sm_counters_find_overlaps(profile);
    SM_TRY(sm_clocks_tie(profile, err));
    SM_TRY(sm_check_window(profile, err));

    /* The figures. Those of counters and GC events add samples, so selecting comes after. */
    SM_TRY(sm_counters_finish(profile, err));
    SM_TRY(sm_gc_finish(profile, err));
    SM_TRY(sm_select_times(profile, err));
    sm_profile_name_metrics(profile);
    if (profile->options.marks_idle)
        sm_mark_idle_weights(profile);
    SM_TRY(follow_samples(profile, err));
    order_spans(profile);
    sm_stalls_rank(profile);
    sm_deadlocks_group(profile);

    sm_weigh_damage(profile);
    add_findings_of_reports(profile);
    sm_sources_close_warnings(profile);
    return SM_OK;
}
