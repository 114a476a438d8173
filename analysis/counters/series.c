/* From a series' readings to the amounts that may be added up. */
#include "analysis/counters/steps.h"

static int compare_points(const void *a, const void *b, void *context)
{
    (void)context;
    const sm_point *x = a, *y = b;
    int order = SM_ORDER(x->time, y->time);
    order = order ? order : SM_ORDER(x->line, y->line);
    return order ? order : SM_ORDER(x->value, y->value);
}

static int compare_values(const void *a, const void *b, void *context)
{
    (void)context;
    return SM_ORDER(((const sm_point *)a)->value, ((const sm_point *)b)->value);
}

static void sort_by_time(sm_series *series)
{
    bool is_sorted = true;
    for (size_t i = 0; i < series->points.count; i++) {
        if (series->points.items[i].time == SM_UNKNOWN)
            return;
        is_sorted &= i == 0 || series->points.items[i - 1].time <= series->points.items[i].time;
    }
    if (!is_sorted)
        sm_sort(series->points.items, series->points.count, sizeof(sm_point), compare_points, NULL);
}

/* Points that cannot be right: the first of them, and how many. */
typedef struct faults {
    int64_t count;
    sm_point first;
    int64_t before; /* the value before the first */
} faults;

static void note_fault(faults *found, const sm_point *point, int64_t before)
{
    if (found->count++ == 0)
        *found = (faults){1, *point, before};
}

static sm_short and_more(const faults *found)
{
    return found->count > 1
               ? sm_format(", as with %s", sm_format_counted(found->count - 1, "later value").text)
               : sm_format("%s", "");
}

/* What is left out would have added to the total, so a limit on that total cannot pass. */
static void warn_of_loss(sm_profile *profile, const sm_series *series, const faults *found,
                         const char *cause)
{
    sm_source_warn(profile, series->source, (sm_position){NULL, -1, found->first.line}, "%s%s",
                   cause, and_more(found).text);
    sm_source_lose(profile, series->source,
                   (sm_loss){.subjects = SM_LOST_COUNTERS,
                             .cause = cause,
                             .counter = profile->counters.list.items[series->counter].key});
}

static void drop_negatives(sm_profile *profile, sm_series *series, const sm_counter *counter)
{
    faults found = {0};
    for (size_t i = 0; i < series->points.count; i++) {
        sm_point *point = &series->points.items[i];
        if (point->value < 0 && point->value != SM_UNKNOWN) {
            note_fault(&found, point, 0);
            point->value = SM_UNKNOWN;
        }
    }
    if (found.count > 0)
        warn_of_loss(profile, series, &found,
                     sm_arena_printf(
                         &profile->arena,
                         "%s is %s, but a count cannot be negative: it is an error code or a wrap, "
                         "and is taken as missing",
                         counter->name,
                         sm_format_fixed(found.first.value, counter->decimals).text));
}

static void take_differences(sm_profile *profile, sm_series *series, const sm_counter *counter)
{
    faults found = {0};
    int64_t before = series->counts_from_zero || series->points.count == 1 ? 0 : SM_UNKNOWN;
    for (size_t i = 0; i < series->points.count; i++) {
        sm_point *point = &series->points.items[i];
        if (point->role == SM_POINT_BASE)
            before = SM_UNKNOWN;
        if (point->role == SM_POINT_ASIDE || point->value == SM_UNKNOWN)
            continue;
        if (point->value < before)
            note_fault(&found, point, before);
        else if (before != SM_UNKNOWN)
            point->amount = point->value - before;
        before = point->value;
    }
    if (found.count > 0)
        warn_of_loss(
            profile, series, &found,
            sm_arena_printf(
                &profile->arena,
                "%s falls from %s to %s: it was reset or it wrapped, and that step is left "
                "out of its total",
                counter->name, sm_format_fixed(found.before, counter->decimals).text,
                sm_format_fixed(found.first.value, counter->decimals).text));
}

void sm_series_settle(sm_profile *profile, sm_series *series)
{
    const sm_counter *counter = &profile->counters.list.items[series->counter];
    sort_by_time(series);
    /* Snapshots of one JVM that have no times are in order when its counts rise. */
    if (series->jvm_start != SM_UNKNOWN && series->clock == SM_NONE &&
        counter->kind == SM_COUNTER_CUMULATIVE)
        sm_sort(series->points.items, series->points.count, sizeof(sm_point), compare_values, NULL);
    if (counter->kind == SM_COUNTER_GAUGE)
        return;
    drop_negatives(profile, series, counter);
    if (counter->kind == SM_COUNTER_CUMULATIVE) {
        take_differences(profile, series, counter);
        return;
    }
    for (size_t i = 0; i < series->points.count; i++)
        series->points.items[i].amount = series->points.items[i].value;
}

int64_t sm_series_total(const sm_series *series)
{
    int64_t total = SM_UNKNOWN;
    for (size_t i = 0; i < series->points.count; i++)
        total = sm_add_known(total, series->points.items[i].amount);
    return total;
}

size_t sm_counter_run_end(const sm_counters *counters, const sm_counter *counter, size_t first)
{
    const sm_series *opening = &counters->series.items[counter->series.items[first]];
    size_t end = first + 1;
    for (; end < counter->series.count; end++) {
        const sm_series *series = &counters->series.items[counter->series.items[end]];
        if (series->source != opening->source || series->clock != opening->clock)
            break;
    }
    return end;
}

/* Points of one time become one. Those without a time are matched by their place in the series. */
static sm_series sum_parts(const sm_counters *counters, const uint32_t *parts, size_t count)
{
    sm_series whole = counters->series.items[parts[0]];
    whole.thread = 0;
    whole.repeated = 0;
    memset(&whole.points, 0, sizeof whole.points);
    sm_map places = {0};
    for (size_t i = 0; i < count; i++) {
        const sm_series *part = &counters->series.items[parts[i]];
        for (size_t at = 0; at < part->points.count; at++) {
            const sm_point *point = &part->points.items[at];
            uint32_t *place =
                sm_map_at(&places, point->time == SM_UNKNOWN ? at : (uint64_t)point->time);
            if (*place == SM_NONE) {
                *place = (uint32_t)whole.points.count;
                SM_PUSH(&whole.points, *point);
                continue;
            }
            sm_point *sum = &whole.points.items[*place];
            sum->value = sm_add_known(sum->value, point->value);
            sum->amount = sm_add_known(sum->amount, point->amount);
        }
    }
    sm_map_free(&places);
    sort_by_time(&whole);
    return whole;
}

/* A thread that has ended gives no more readings, yet what it counted stays counted. */
static void accumulate(sm_series *whole)
{
    int64_t reached = SM_UNKNOWN;
    for (size_t i = 0; i < whole->points.count; i++) {
        sm_point *point = &whole->points.items[i];
        if (reached != SM_UNKNOWN && point->value != SM_UNKNOWN)
            point->value = sm_add_known(reached, point->amount);
        reached = point->value != SM_UNKNOWN ? point->value : reached;
    }
}

void sm_counter_add_wholes(sm_profile *profile, uint32_t id)
{
    sm_counters *counters = &profile->counters;
    sm_counter *counter = &counters->list.items[id];
    sm_ids all = {0};
    for (size_t first = 0, end; first < counter->series.count; first = end) {
        end = sm_counter_run_end(counters, counter, first);
        bool has_whole = false;
        for (size_t i = first; i < end; i++) {
            has_whole |= counters->series.items[counter->series.items[i]].thread == 0;
            SM_PUSH(&all, counter->series.items[i]);
        }
        if (has_whole)
            continue;
        SM_PUSH(&all, (uint32_t)counters->series.count);
        SM_PUSH(&counters->series, sum_parts(counters, counter->series.items + first, end - first));
        if (counter->kind == SM_COUNTER_CUMULATIVE)
            accumulate(&SM_LAST(&counters->series));
    }
    SM_RELEASE(&counter->series);
    counter->series = all;
}

int64_t sm_series_clip(const sm_profile *profile, sm_series *series)
{
    int64_t outside = 0;
    size_t kept = 0;
    for (size_t i = 0; i < series->points.count; i++) {
        const sm_point point = series->points.items[i];
        if (sm_profile_keeps(profile, series->clock, point.time)) {
            series->points.items[kept++] = point;
            continue;
        }
        outside = sm_add_known(outside, point.amount);
        if (kept == 0)
            series->start = point.time;
    }
    series->points.count = kept;
    return outside;
}
