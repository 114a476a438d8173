#include "analysis/runs/stacks.h"

#include "analysis/runs/kept.h"
#include "model/names/spelling.h"

#include <math.h>

/* A build stays small whatever its profile, so that a thousand of them fit in memory. */
#define LEAST_METHOD 0.1
#define LEAST_BOX 0.02
enum { MOST_METHODS = 1000, MOST_BOXES = 1500, METRICS_WITH_METHODS = 4 };

void sm_trim_method_names(sm_view *view, bool keeps_parameters)
{
    const sm_stacks *stacks = &view->profile->stacks;
    for (size_t i = 0; i < view->symbols.count; i++) {
        sm_symbol *symbol = &view->symbols.items[i];
        if (symbol->frame == SM_NONE ||
            stacks->functions.items[stacks->frames.items[symbol->frame].function].code !=
                SM_CODE_JAVA)
            continue;
        const size_t colon = sm_bytes_find_last(symbol->text, ':');
        int64_t line;
        if (colon != SM_NOT_FOUND && sm_parse_int(sm_bytes_from(symbol->text, colon + 1), &line))
            symbol->text.size = colon;
        /* A test's name in Kotlin can hold brackets too, after a space. */
        const size_t length = sm_length_before_parameters(symbol->text);
        if (!keeps_parameters && !sm_bytes_contains(sm_bytes_head(symbol->text, length), " "))
            symbol->text.size = length;
    }
}

double sm_samples_behind(const sm_metric *metric, int64_t weight, int64_t events)
{
    if (!metric->lacks_events && events > 0)
        return (double)events;
    if (strcmp(metric->unit, SM_UNIT_SAMPLES) == 0 || strcmp(metric->unit, "count") == 0)
        return metric->decimals == 0 ? (double)weight : NAN;
    if (metric->period > 1)
        return fmax(1, sm_metric_real(metric, weight) / (double)metric->period);
    return NAN;
}

/* The subject that stands for a metric's total: in time, if it is known what its samples took. */
static sm_subject metric_subject(const sm_metric *metric)
{
    const bool is_timed = strcmp(metric->unit, SM_UNIT_SAMPLES) == 0 && sm_metric_has_nanos(metric);
    return (sm_subject){SM_SUBJECT_METRIC, metric->key, "",
                        is_timed ? SM_UNIT_NANOSECONDS : metric->unit};
}

typedef struct run_total {
    uint32_t run;
    int64_t value, events, nanos;
} run_total;

typedef SM_ARRAY(run_total) run_totals;

/* The runs that have weight after the filters. */
static run_totals total_runs(const sm_profile *profile, uint32_t metric, const bool *kept)
{
    run_totals runs = {0};
    for (size_t i = 0; i < profile->weights.count; i++) {
        const sm_weight *weight = &profile->weights.items[i];
        if (weight->metric != metric || !kept[i])
            continue;
        SM_EXTEND(&runs, (size_t)weight->run + 1);
        run_total *total = &runs.items[weight->run];
        *total = (run_total){weight->run, total->value + weight->value,
                             sm_add_clamped(total->events, weight->events),
                             sm_add_clamped(total->nanos, weight->nanos)};
    }
    size_t count = 0;
    for (size_t i = 0; i < runs.count; i++) {
        if (runs.items[i].value > 0)
            runs.items[count++] = runs.items[i];
    }
    runs.count = count;
    return runs;
}

static int compare_descending(const void *a, const void *b, void *unused)
{
    (void)unused;
    return SM_ORDER(*(const double *)b, *(const double *)a);
}

/* What a value must exceed to be among the `most` greatest, and above `least`. */
static double find_cutoff(const double *values, size_t count, size_t most, double least)
{
    SM_ARRAY(double) sorted = {0};
    for (size_t i = 0; i < count; i++) {
        if (values[i] > least)
            SM_PUSH(&sorted, values[i]);
    }
    sm_sort(sorted.items, sorted.count, sizeof(double), compare_descending, NULL);
    const double cutoff = sorted.count > most ? sorted.items[most] : least;
    SM_RELEASE(&sorted);
    return cutoff;
}

/* A view's methods by their trimmed names, and every run's shares. */
typedef struct tally {
    const sm_view *view;
    const run_totals *runs;
    sm_strings names;
    uint32_t *name_of; /* by symbol */
    double *shares;    /* by name, then by run */
    double *selves;    /* by name: the mean of the runs */
    double *boxes;     /* by node: the mean of the runs, with callees */
} tally;

static void tally_run(tally *t, size_t at)
{
    const sm_view *view = t->view;
    const run_total *run = &t->runs->items[at];
    const double runs = (double)t->runs->count;
    double *totals = SM_NEW(double, view->nodes.count);
    for (size_t i = 0; i < view->profile->weights.count; i++) {
        const sm_weight *weight = &view->profile->weights.items[i];
        const uint32_t node = view->node_of_weight[i];
        if (weight->run != run->run || node == SM_NONE)
            continue;
        const double share = sm_percent(weight->value, run->value);
        totals[node] += share;
        t->selves[t->name_of[view->nodes.items[node].symbol]] += share / runs;
    }
    for (size_t i = view->nodes.count; i-- > 1;)
        totals[view->nodes.items[i].parent] += totals[i];
    uint32_t *counted_until = SM_NEW(uint32_t, sm_strings_count(&t->names));
    for (size_t i = 1; i < view->nodes.count; i++) {
        const uint32_t name = t->name_of[view->nodes.items[i].symbol];
        t->boxes[i] += totals[i] / runs;
        if (i >= counted_until[name]) {
            t->shares[name * t->runs->count + at] += totals[i];
            counted_until[name] = view->nodes.items[i].end;
        }
    }
    free(counted_until);
    free(totals);
}

static uint32_t subject_of(sm_history *history, const tally *t, uint32_t name)
{
    return sm_history_subject(
        history, sm_method_subject(sm_string(&t->names, name).data, t->view->metric->key));
}

/* Returns the share that no unlisted method exceeds. */
static double add_methods(sm_history *history, const tally *t)
{
    const size_t runs = t->runs->count, names = sm_strings_count(&t->names);
    double *peaks = SM_NEW(double, names);
    for (size_t i = 0; i < names * runs; i++)
        peaks[i / runs] = fmax(peaks[i / runs], t->shares[i]);
    const double cutoff = find_cutoff(peaks, names, MOST_METHODS, LEAST_METHOD);
    for (uint32_t i = 0; i < names; i++) {
        if (peaks[i] > cutoff)
            sm_build_add(&SM_LAST(&history->builds),
                         (sm_reading){.subject = subject_of(history, t, i),
                                      .runs = (uint32_t)runs,
                                      .self = (float)t->selves[i]},
                         &t->shares[i * runs]);
    }
    free(peaks);
    return cutoff;
}

static void add_boxes(sm_history *history, const tally *t)
{
    sm_build *build = &SM_LAST(&history->builds);
    const sm_view_node *nodes = t->view->nodes.items;
    const double cutoff = find_cutoff(t->boxes, t->view->nodes.count, MOST_BOXES, LEAST_BOX);
    uint32_t *box_of = SM_NEW(uint32_t, t->view->nodes.count);
    for (size_t i = 1; i<t->view->nodes.count; i = t->boxes[i]> cutoff ? i + 1 : nodes[i].end) {
        if (t->boxes[i] <= cutoff)
            continue;
        sm_box box = {subject_of(history, t, t->name_of[nodes[i].symbol]), 0, (float)t->boxes[i]};
        if (nodes[i].parent != 0) {
            sm_box *parent = &build->boxes.items[box_of[nodes[i].parent]];
            parent->self -= box.self;
            box.depth = parent->depth + 1;
        }
        box_of[i] = (uint32_t)build->boxes.count;
        SM_PUSH(&build->boxes, box);
    }
    free(box_of);
}

/* Methods are named as a diff names them. */
static sm_status measure_methods(sm_history *history, const sm_profile *profile, sm_query query,
                                 const run_totals *runs, double *unlisted, sm_error *err)
{
    query.naming.normalised = query.naming.no_folders = true;
    query.naming.lines = false;
    sm_view view;
    const sm_status status = sm_view_build(&view, profile, &query, err);
    if (status == SM_OK) {
        sm_trim_method_names(&view, query.naming.signatures);
        tally t = {&view, runs, .name_of = SM_NEW(uint32_t, view.symbols.count)};
        for (size_t i = 0; i < view.symbols.count; i++)
            t.name_of[i] = sm_intern(&t.names, view.symbols.items[i].text);
        t.shares = SM_NEW(double, sm_strings_count(&t.names) * runs->count);
        t.selves = SM_NEW(double, sm_strings_count(&t.names));
        t.boxes = SM_NEW(double, view.nodes.count);
        for (size_t i = 0; i < runs->count; i++)
            tally_run(&t, i);
        *unlisted = add_methods(history, &t);
        add_boxes(history, &t);
        sm_strings_free(&t.names);
        free(t.name_of);
        free(t.shares);
        free(t.selves);
        free(t.boxes);
    }
    sm_view_free(&view);
    return status;
}

static void add_totals(sm_history *history, const sm_profile *profile, const sm_metric *metric,
                       const run_totals *runs, double unlisted)
{
    const sm_subject subject = metric_subject(metric);
    double *values = SM_NEW(double, runs->count);
    double samples = 0;
    for (size_t i = 0; i < runs->count; i++) {
        const run_total *run = &runs->items[i];
        values[i] =
            subject.unit == metric->unit ? sm_metric_real(metric, run->value) : (double)run->nanos;
        values[i] /= (double)sm_runs_within(profile, run->run, metric);
        samples += sm_samples_behind(metric, run->value, run->events) / (double)runs->count;
    }
    sm_build_add(&SM_LAST(&history->builds),
                 (sm_reading){.subject = sm_history_subject(history, subject),
                              .runs = (uint32_t)runs->count,
                              .events = isnan(samples) ? 0 : (float)samples,
                              .self = (float)unlisted},
                 values);
    free(values);
}

sm_status sm_measure_stacks(sm_history *history, const sm_profile *profile, const sm_query *query,
                            bool with_methods, sm_error *err)
{
    bool *kept = SM_NEW(bool, profile->weights.count);
    sm_status status = sm_filter_apply(query->filter, profile, query->naming, kept, err);
    sm_ids metrics = sm_profile_ordered_metrics(profile);
    for (size_t i = 0, done = 0; i < metrics.count && status == SM_OK; i++) {
        sm_query flat = sm_flat_query(query);
        flat.metric = metrics.items[i];
        const sm_metric *metric = &profile->metrics.items[flat.metric];
        if (!sm_metric_is_sampled(metric))
            continue;
        run_totals runs = total_runs(profile, flat.metric, kept);
        double unlisted = 100;
        if (with_methods && runs.count > 0 &&
            (done++ < METRICS_WITH_METHODS || flat.metric == query->metric))
            status = measure_methods(history, profile, flat, &runs, &unlisted, err);
        add_totals(history, profile, metric, &runs, unlisted);
        SM_RELEASE(&runs);
    }
    SM_RELEASE(&metrics);
    free(kept);
    return status;
}
