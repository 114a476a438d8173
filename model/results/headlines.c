#include "model/results/headlines.h"

#include <math.h>

#define GC(name, title, in, how)                                        \
    {                                                                   \
        .key = (name), .label = (title), .unit = (in), .pooling = (how) \
    }

const sm_headline sm_gc_headlines[] = {
    GC("throughput_percent", "Throughput", "percent", SM_POOL_MEAN),
    GC("pause_count", "Pauses", "count", SM_POOL_SUM),
    GC("pause_total_ms", "Time paused", "milliseconds", SM_POOL_SUM),
    GC("pause_p50_ms", "Median pause", "milliseconds", SM_POOL_MEAN),
    GC("pause_p99_ms", "99th percentile pause", "milliseconds", SM_POOL_MEAN),
    GC("pause_max_ms", "Longest pause", "milliseconds", SM_POOL_MAX),
    GC("allocation_bytes_per_s", "Allocation rate", "bytes/s", SM_POOL_MEAN),
    GC("promotion_bytes_per_s", "Promotion rate", "bytes/s", SM_POOL_MEAN),
    GC("heap_peak_bytes", "Peak heap in use", "bytes", SM_POOL_MAX),
    GC("footprint_bytes", "Peak heap committed", "bytes", SM_POOL_MAX),
    {0},
};

static int compare_names(const sm_headline *a, bool is_counter, const char *key)
{
    const int order = SM_ORDER(a->is_counter, is_counter);
    return order ? order : strcmp(a->key, key);
}

static int compare_kinds(const sm_headline *a, const sm_headline *b)
{
    const int order = compare_names(a, b->is_counter, b->key);
    return order ? order : strcmp(a->unit, b->unit);
}

/* By value last, so that the sums do not depend on the order of the inputs. */
static int compare_headlines(const void *left, const void *right, void *unused)
{
    (void)unused;
    const sm_headline *a = left, *b = right;
    const int order = compare_kinds(a, b);
    return order ? order : SM_ORDER(a->sum, b->sum);
}

void sm_headlines_join(sm_headlines *headlines)
{
    sm_headline *all = headlines->items;
    sm_sort(all, headlines->count, sizeof *all, compare_headlines, NULL);
    size_t kept = 0;
    for (size_t i = 0; i < headlines->count; i++) {
        if (kept == 0 || compare_kinds(&all[kept - 1], &all[i]) != 0) {
            all[kept++] = all[i];
            continue;
        }
        sm_headline *known = &all[kept - 1];
        known->sum += all[i].sum;
        known->least = fmin(known->least, all[i].least);
        known->most = fmax(known->most, all[i].most);
        known->runs += all[i].runs;
    }
    headlines->count = kept;
}

void sm_headlines_add(sm_headlines *headlines, sm_headline kind, double value, size_t runs)
{
    kind.sum = kind.pooling == SM_POOL_SUM ? value : value * (double)runs;
    kind.least = kind.most = value;
    kind.runs = runs;
    if (isfinite(value))
        SM_PUSH(headlines, kind);
}

sm_headline sm_counter_headline_kind(const char *key, const char *unit, bool is_gauge)
{
    return (sm_headline){.is_counter = true,
                         .key = key,
                         .label = is_gauge ? "peak" : "total",
                         .unit = unit,
                         .pooling = is_gauge ? SM_POOL_MAX : SM_POOL_SUM};
}

const sm_headline *sm_headline_named(const sm_headlines *headlines, bool is_counter,
                                     const char *key)
{
    size_t first = 0;
    for (size_t end = headlines->count; first < end;) {
        const size_t middle = first + (end - first) / 2;
        if (compare_names(&headlines->items[middle], is_counter, key) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    if (first == headlines->count || compare_names(&headlines->items[first], is_counter, key) != 0)
        return NULL;
    return &headlines->items[first];
}

double sm_headline_value(const sm_headline *headline)
{
    if (!headline)
        return NAN;
    return headline->pooling == SM_POOL_MAX ? headline->most
                                            : headline->sum / (double)headline->runs;
}

sm_short sm_headline_format(const sm_headline *headline, double value)
{
    const bool is_rate = strcmp(headline->unit, "bytes/s") == 0 && isfinite(value);
    const char *unit = is_rate ? SM_UNIT_BYTES : headline->unit;
    return sm_format("%s%s", sm_unit_format(unit, value).text, is_rate ? "/s" : "");
}
