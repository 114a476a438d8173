/* Files of counters that name no JVM, and yet hold the same time of one: jstat run twice, or a part
 * of a file beside the whole. Only their rows can tell.
 *
 * The cumulative counters of one JVM only rise. So the rows of two of its tables fall into one
 * order in which no count or time steps back, which those of two JVMs soon fail to do. Tables of
 * amounts, as perf writes them, must agree row for row. The table that starts first counts, and the
 * other from where that ends. */
#include "analysis/counters/finish.h"

#include "analysis/counters/steps.h"

/* jstat rounds its timestamps to tenths of a second. */
#define SAME_TIME (SM_SECOND * 15 / 100)

enum {
    TABLES_TRIED = 64,
    /* A row is not read at one moment, so one in this many may be out of order. */
    ROWS_PER_CONFLICT = 50,
    /* Evidence is 1 where the order passes from one table to the other, and more for a row that
     * both have. Files in one folder need less of it. */
    EVIDENCE_OF_TWIN = 7,
    EVIDENCE_BESIDE = 3,
    EVIDENCE_APART = 20
};

/* The series that one header opened. */
typedef struct table {
    uint32_t first, end; /* among the profile's series */
} table;

typedef struct column {
    sm_series *of[2];
    const sm_counter *counter;
} column;

/* Two tables, of which the first starts no later. */
typedef struct pair {
    sm_profile *profile;
    const sm_series *leads[2]; /* the first series of each */
    size_t rows[2];
    SM_ARRAY(column) columns; /* that both have */
    bool is_timed, has_counts;
} pair;

typedef enum order { SAME = 0, EARLIER = 1, LATER = 2, CONFLICT = EARLIER | LATER } order;

static bool names_no_jvm(const sm_profile *profile, const sm_series *series)
{
    const sm_clock *clock = series->clock != SM_NONE ? &profile->clocks.items[series->clock] : NULL;
    return series->points.count > 0 && series->jvm_start == SM_UNKNOWN &&
           (!clock || (clock->jvm_start == SM_UNKNOWN && clock->kind != SM_CLOCK_WALL));
}

static bool counts_seconds(const sm_counter *counter)
{
    return counter->kind == SM_COUNTER_CUMULATIVE && strcmp(counter->unit, "seconds") == 0;
}

static int64_t value_at(const sm_series *series, size_t row)
{
    return row < series->points.count ? series->points.items[row].value : SM_UNKNOWN;
}

/* How a row of the first table stands to one of the second, by their values. */
static order compare_values(const pair *both, size_t a, size_t b)
{
    unsigned found = SAME;
    for (size_t i = 0; i < both->columns.count; i++) {
        const column *of = &both->columns.items[i];
        const int64_t x = value_at(of->of[0], a), y = value_at(of->of[1], b);
        if (of->counter->kind == SM_COUNTER_GAUGE || x == SM_UNKNOWN || y == SM_UNKNOWN || x == y)
            continue;
        found |= x < y ? EARLIER : LATER;
    }
    return (order)found;
}

static order compare_times(const pair *both, size_t a, size_t b, int64_t slack)
{
    const int64_t x = both->leads[0]->points.items[a].time,
                  y = both->leads[1]->points.items[b].time;
    if (!both->is_timed || x == SM_UNKNOWN || y == SM_UNKNOWN)
        return SAME;
    const int64_t apart = sm_add_clamped(x, -y);
    if (llabs(apart) <= slack)
        return SAME;
    return apart < 0 ? EARLIER : LATER;
}

/* Any two JVMs have had the same number of collections at some time, but hardly for as long. */
static int64_t weigh_twin(const pair *both, size_t row)
{
    double seconds = 0;
    for (size_t i = 0; i < both->columns.count; i++) {
        const column *of = &both->columns.items[i];
        const double value = sm_counter_real(of->counter, value_at(of->of[1], row));
        if (counts_seconds(of->counter) && value > seconds)
            seconds = value;
    }
    if (seconds >= 1)
        return EVIDENCE_APART;
    return seconds > 0 ? EVIDENCE_OF_TWIN : both->is_timed;
}

static bool has_moved(const pair *both, size_t row)
{
    bool has = row == 0;
    for (size_t i = 0; i < both->columns.count && !has; i++) {
        const column *of = &both->columns.items[i];
        has = of->counter->kind != SM_COUNTER_GAUGE &&
              value_at(of->of[1], row) != value_at(of->of[1], row - 1);
    }
    return has;
}

static bool tells_seconds(const pair *both)
{
    bool tells = both->is_timed;
    for (size_t i = 0; i < both->columns.count; i++)
        tells |= counts_seconds(both->columns.items[i].counter);
    return tells;
}

/* Merges the rows in order. Gives how many of the second table's come no later than the first's
 * last, or 0 if the tables may be of two JVMs. */
static size_t count_repeated_counts(const pair *both, int64_t evidence_needed)
{
    size_t a = 0, b = 0, conflicts = 0;
    int64_t evidence = both->is_timed;
    order last = SAME;
    while (a < both->rows[0] && b < both->rows[1]) {
        const order by_value = compare_values(both, a, b);
        const order found = (order)(by_value | compare_times(both, a, b, SAME_TIME));
        if (found == CONFLICT && ++conflicts * ROWS_PER_CONFLICT > b + 1)
            return 0;
        if (found != EARLIER && by_value == SAME && has_moved(both, b))
            evidence += weigh_twin(both, b);
        a += found == EARLIER;
        b += found != EARLIER;
        if (by_value != SAME && found != CONFLICT) {
            evidence += last != SAME && found != last;
            last = found;
        }
    }
    return evidence >= evidence_needed && tells_seconds(both) ? b : 0;
}

/* The same for tables of amounts. Their times are in nanoseconds, so no two runs share one. */
static size_t count_repeated_amounts(const pair *both)
{
    size_t a = 0, b = 0;
    while (a < both->rows[0] && compare_times(both, a, 0, 0) == EARLIER)
        a++;
    for (; a < both->rows[0] && b < both->rows[1]; a++, b++) {
        if (compare_times(both, a, b, 0) != SAME || compare_values(both, a, b) != SAME)
            return 0;
    }
    return both->is_timed && both->leads[1]->points.items[0].time != SM_UNKNOWN ? b : 0;
}

static int64_t peak_of(const sm_series *series)
{
    int64_t peak = SM_UNKNOWN;
    for (size_t i = 0; i < series->points.count; i++)
        peak = series->points.items[i].value > peak ? series->points.items[i].value : peak;
    return peak;
}

static void note_repeats(const column *of, size_t rows)
{
    sm_series *series = of->of[1];
    const int64_t peak = peak_of(of->of[0]);
    series->repeats = of->of[0]->source;
    if (series->repeated_rows == 0 || peak > series->repeated_peak)
        series->repeated_peak = peak;
    series->repeated_rows = rows > series->repeated_rows ? rows : series->repeated_rows;
}

static void share_clock(sm_profile *profile, uint32_t a, uint32_t b)
{
    sm_clock *clocks = profile->clocks.items;
    while (clocks[a].same_as < a)
        a = clocks[a].same_as;
    while (clocks[b].same_as < b)
        b = clocks[b].same_as;
    if (a != b)
        clocks[a > b ? a : b].same_as = a > b ? b : a;
}

static void find_columns(pair *both, const table *first, const table *second)
{
    sm_counters *counters = &both->profile->counters;
    sm_series *all = counters->series.items;
    sm_map known = {0};
    for (uint32_t i = first->first; i < first->end; i++)
        *sm_map_at(&known, sm_pair(all[i].counter, all[i].thread)) = i;
    for (uint32_t i = second->first; i < second->end; i++) {
        const uint32_t other = sm_map_get(&known, sm_pair(all[i].counter, all[i].thread));
        if (other == SM_NONE)
            continue;
        const sm_counter *counter = &counters->list.items[all[i].counter];
        SM_PUSH(&both->columns, (column){{&all[other], &all[i]}, counter});
        both->has_counts |= counter->kind == SM_COUNTER_CUMULATIVE;
    }
    sm_map_free(&known);
}

/* jstat's rows without a timestamp are numbered from the file's start, if at all. */
static bool have_one_time(const pair *both)
{
    const uint32_t a = both->leads[0]->clock, b = both->leads[1]->clock;
    const sm_clock *clocks = both->profile->clocks.items;
    return a != SM_NONE && b != SM_NONE && clocks[a].kind == clocks[b].kind &&
           (clocks[a].kind == SM_CLOCK_UPTIME || !both->has_counts);
}

/* Of two that start together, the longer counts, whichever was given first. */
static bool starts_first(const pair *both)
{
    order found = compare_values(both, 0, 0);
    if (found == SAME || !both->has_counts)
        found = compare_times(both, 0, 0, 0);
    if (found != SAME)
        return found == EARLIER;
    if (both->rows[0] != both->rows[1])
        return both->rows[0] > both->rows[1];
    const sm_source *sources = both->profile->sources.items;
    return strcmp(sources[both->leads[0]->source].name, sources[both->leads[1]->source].name) <= 0;
}

/* The caller releases its columns. */
static pair pair_of(sm_profile *profile, const table *first, const table *second)
{
    const sm_series *all = profile->counters.series.items;
    pair both = {.profile = profile,
                 .leads = {&all[first->first], &all[second->first]},
                 .rows = {all[first->first].points.count, all[second->first].points.count}};
    find_columns(&both, first, second);
    both.is_timed = have_one_time(&both);
    return both;
}

static void try_pair(sm_profile *profile, const table *first, const table *second)
{
    const sm_series *x = &profile->counters.series.items[first->first];
    const sm_series *y = &profile->counters.series.items[second->first];
    const sm_source *a = &profile->sources.items[x->source],
                    *b = &profile->sources.items[y->source];
    if ((profile->options.keeps_runs && a->argument != b->argument) ||
        (a == b && x->clock == y->clock))
        return;
    pair both = pair_of(profile, first, second);
    if (!starts_first(&both)) {
        SM_RELEASE(&both.columns);
        both = pair_of(profile, second, first);
    }
    const bool is_beside =
        sm_bytes_equal(sm_path_folder(sm_bytes_of(a->path)), sm_path_folder(sm_bytes_of(b->path)));
    size_t rows = 0;
    if (both.has_counts)
        rows = count_repeated_counts(&both, is_beside ? EVIDENCE_BESIDE : EVIDENCE_APART);
    else if (both.columns.count > 0)
        rows = count_repeated_amounts(&both);
    for (size_t i = 0; i < both.columns.count && rows > 0; i++)
        note_repeats(&both.columns.items[i], rows);
    if (rows > 0 && both.is_timed)
        share_clock(profile, both.leads[0]->clock, both.leads[1]->clock);
    SM_RELEASE(&both.columns);
}

static bool is_of_table(const sm_series *first, const sm_series *next)
{
    return next->source == first->source && next->clock == first->clock &&
           next->points.count == first->points.count &&
           next->points.items[0].time == first->points.items[0].time;
}

/* Counts alone, without a time of any kind, are the same in too many JVMs. */
static bool has_times(const sm_counters *counters, const sm_series *series)
{
    return series->clock != SM_NONE || counts_seconds(&counters->list.items[series->counter]);
}

void sm_counters_find_overlaps(sm_profile *profile)
{
    const sm_counters *counters = &profile->counters;
    const sm_series *all = counters->series.items;
    SM_ARRAY(table) tables = {0};
    for (uint32_t first = 0, end = 0; first < counters->series.count; first = end) {
        end = first + 1;
        if (!names_no_jvm(profile, &all[first]))
            continue;
        bool is_telling = has_times(counters, &all[first]);
        for (; end < counters->series.count && is_of_table(&all[first], &all[end]); end++)
            is_telling |= has_times(counters, &all[end]);
        if (is_telling)
            SM_PUSH(&tables, (table){first, end});
    }
    for (size_t i = 0; i < tables.count; i++) {
        for (size_t j = i + 1; j < tables.count && j - i <= TABLES_TRIED; j++)
            try_pair(profile, &tables.items[i], &tables.items[j]);
    }
    SM_RELEASE(&tables);
}

void sm_series_drop_overlap(const sm_counter *counter, sm_series *series)
{
    if (series->repeated_rows == 0)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < series->points.count; i++) {
        sm_point point = series->points.items[i];
        const bool is_new_peak =
            counter->kind == SM_COUNTER_GAUGE && point.value > series->repeated_peak;
        if (i < series->repeated_rows && !is_new_peak) {
            series->repeated = sm_add_known(series->repeated, point.amount);
            series->start = point.time;
            continue;
        }
        /* The first new rise may start below where the other table ends. */
        if (counter->kind == SM_COUNTER_CUMULATIVE && kept == 0 && point.amount > 0 &&
            series->repeated_peak >= 0 && point.value >= series->repeated_peak &&
            point.amount > point.value - series->repeated_peak) {
            const int64_t rise = point.value - series->repeated_peak;
            series->repeated = sm_add_clamped(series->repeated, point.amount - rise);
            point.amount = rise;
        }
        series->points.items[kept++] = point;
    }
    series->points.count = kept;
    series->elapsed = SM_UNKNOWN;
}
