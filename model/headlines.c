#include "model/headlines.h"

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

void sm_headlines_join(sm_headlines *headlines, sm_headline added)
{
    for (size_t i = 0; i < headlines->count; i++) {
        sm_headline *known = &headlines->items[i];
        if (known->is_counter == added.is_counter && strcmp(known->key, added.key) == 0 &&
            strcmp(known->unit, added.unit) == 0) {
            known->sum += added.sum;
            known->least = fmin(known->least, added.least);
            known->most = fmax(known->most, added.most);
            known->runs += added.runs;
            return;
        }
    }
    SM_PUSH(headlines, added);
}

void sm_headlines_add(sm_headlines *headlines, sm_headline kind, double value, size_t runs)
{
    kind.sum = kind.pooling == SM_POOL_SUM ? value : value * (double)runs;
    kind.least = kind.most = value;
    kind.runs = runs;
    if (isfinite(value))
        sm_headlines_join(headlines, kind);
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
    for (size_t i = 0; i < headlines->count; i++) {
        const sm_headline *headline = &headlines->items[i];
        if (headline->is_counter == is_counter && strcmp(headline->key, key) == 0)
            return headline;
    }
    return NULL;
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
