#include "writers/pprof/columns.h"

#include "writers/pprof/layout.h"

#include <inttypes.h>

/* Below this total, rounding each stack to a whole number would change the picture. */
enum { TOTAL_FIT_TO_ROUND = 100 };

static bool has_type(const sm_columns *columns, const char *type)
{
    for (size_t i = 0; i < columns->list.count; i++) {
        if (strcmp(columns->list.items[i].type, type) == 0)
            return true;
    }
    return false;
}

/* pprof finds a sample type by its name, so no two may share one. */
static void add_column(sm_columns *columns, sm_column column)
{
    while (has_type(columns, column.type))
        column.type = sm_arena_printf(&columns->arena, "%s_", column.type);
    SM_PUSH(&columns->list, column);
}

/* pprof has only whole numbers. So a value with decimals is written twice: rounded under its own
 * name, and exactly under a name that tells the factor. Returns the one to show. */
static size_t add_value(sm_columns *columns, const sm_metric *metric, sm_column column)
{
    const size_t first = columns->list.count;
    const int64_t scale = sm_power_of_ten(metric->decimals);
    if (scale > 1) {
        add_column(columns, (sm_column){column.metric, SM_PART_ROUNDED, column.type, column.unit});
        column.type = sm_arena_printf(&columns->arena, "%s_x%" PRId64, column.type, scale);
        column.unit = "count";
    }
    add_column(columns, column);
    return metric->value_bound / scale >= TOTAL_FIT_TO_ROUND ? first : columns->list.count - 1;
}

/* Samples that were weighed by their time are more than were taken. */
static bool has_own_events(const sm_metric *metric)
{
    return !metric->lacks_events &&
           (metric->decimals > 0 || metric->events_bound != metric->value_bound);
}

/* A count comes before what was counted, as in Go's own profiles: samples/count, cpu/nanoseconds.
 * Returns the column to show. */
static size_t add_metric(sm_columns *columns, const sm_profile *profile, uint32_t id)
{
    const sm_metric *metric = &profile->metrics.items[id];
    const bool is_unnamed = strcmp(metric->key, "samples") == 0;
    if (strcmp(metric->unit, SM_UNIT_SAMPLES) != 0) {
        if (!metric->lacks_events && !sm_metric_is_derived(metric))
            add_column(columns,
                       (sm_column){id, SM_PART_EVENTS,
                                   sm_arena_printf(&columns->arena, "%s_events", metric->key),
                                   "count"});
        return add_value(columns, metric,
                         (sm_column){id, SM_PART_VALUE, metric->key, metric->unit});
    }
    sm_column count = {id, SM_PART_VALUE, "samples", "count"};
    if (sm_pprof_layout_of(metric, &columns->arena).place > 0 && !is_unnamed)
        count = (sm_column){id, SM_PART_VALUE, metric->key, metric->unit};
    else if (is_unnamed ? has_type(columns, count.type) : columns->list.count > 0)
        count.type = sm_arena_printf(&columns->arena, "%s_samples", metric->key);
    const size_t shown = add_value(columns, metric, count);
    if (has_own_events(metric))
        add_column(columns, (sm_column){id, SM_PART_EVENTS,
                                        sm_arena_printf(&columns->arena, "%s_events", metric->key),
                                        "count"});
    if (!sm_metric_has_nanos(metric))
        return shown;
    add_column(columns, (sm_column){id, SM_PART_NANOS, is_unnamed ? "time" : metric->key,
                                    SM_UNIT_NANOSECONDS});
    return columns->list.count - 1;
}

typedef struct choice {
    int place;
    size_t rank;
    uint32_t metric;
} choice;

static int compare_choices(const void *left, const void *right, void *unused)
{
    (void)unused;
    const choice *a = left;
    const choice *b = right;
    return a->place != b->place ? SM_ORDER(a->place, b->place) : SM_ORDER(a->rank, b->rank);
}

sm_columns sm_columns_of(const sm_job *job)
{
    sm_columns columns = {0};
    SM_ARRAY(choice) chosen = {0};
    sm_ids metrics = sm_profile_ordered_metrics(job->profile);
    for (size_t i = 0; i < metrics.count; i++) {
        const uint32_t id = metrics.items[i];
        const sm_metric *metric = &job->profile->metrics.items[id];
        const bool is_own = id == job->query.metric;
        if (is_own || (!job->metric_is_named && !sm_metric_is_derived(metric)))
            SM_PUSH(&chosen, (choice){sm_pprof_layout_of(metric, &columns.arena).place,
                                      is_own ? 0 : i + 1, id});
    }
    sm_sort(chosen.items, chosen.count, sizeof(choice), compare_choices, NULL);
    for (size_t i = 0; i < chosen.count; i++) {
        const size_t shown = add_metric(&columns, job->profile, chosen.items[i].metric);
        if (chosen.items[i].rank == 0)
            columns.default_column = shown;
    }
    SM_RELEASE(&metrics);
    SM_RELEASE(&chosen);
    return columns;
}

/* Leaves out a number that is 0 or unknown. */
static void add_number(sm_buffer *note, const char *key, int64_t value)
{
    if (value > 0)
        sm_buffer_printf(note, "\t%s=%" PRId64, key, value);
}

static void add_text(sm_buffer *note, const char *key, const char *value)
{
    sm_buffer_printf(note, "\t%s=", key);
    sm_buffer_add_replacing(note, sm_bytes_of(value), '\t', ' ');
}

void sm_add_column_note(sm_buffer *note, const sm_column *column, const sm_metric *metric)
{
    static const char *const part_names[] = {SM_PPROF_PART_NAMES};
    sm_buffer_add_text(note, SM_PPROF_NOTE);
    add_text(note, SM_PPROF_KEY_TYPE, column->type);
    add_text(note, SM_PPROF_KEY_PART, part_names[column->part]);
    add_text(note, SM_PPROF_KEY_METRIC, metric->name);
    add_text(note, SM_PPROF_KEY_UNIT, metric->unit);
    if (column->part != SM_PART_VALUE)
        return;
    add_number(note, SM_PPROF_KEY_DECIMALS, metric->decimals);
    add_number(note, SM_PPROF_KEY_PERIOD, metric->period);
    add_number(note, SM_PPROF_KEY_DROPPED, metric->dropped);
    add_number(note, SM_PPROF_KEY_UNSAMPLED, metric->unsampled);
    add_number(note, SM_PPROF_KEY_SKEWED, metric->skewed);
    add_number(note, SM_PPROF_KEY_COUNTED,
               !metric->lacks_events && strcmp(metric->unit, SM_UNIT_SAMPLES) == 0 &&
                   !has_own_events(metric));
    add_number(note, SM_PPROF_KEY_DEFAULT, metric->is_default);
    sm_arena arena = {0};
    const sm_pprof_layout layout = sm_pprof_layout_of(metric, &arena);
    if (layout.place > 0) {
        add_number(note, SM_PPROF_KEY_PLACE, layout.place);
        add_text(note, SM_PPROF_KEY_PERIOD_TYPE, layout.period_type);
        add_text(note, SM_PPROF_KEY_PERIOD_UNIT, layout.period_unit);
        add_number(note, SM_PPROF_KEY_PERIOD_VALUE, layout.period);
    }
    sm_arena_free(&arena);
}

void sm_columns_free(sm_columns *columns)
{
    SM_RELEASE(&columns->list);
    sm_arena_free(&columns->arena);
}
