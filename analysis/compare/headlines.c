#include "analysis/compare/headlines.h"

#include "analysis/compare/runs.h"
#include "model/gc/figures.h"

#include <math.h>

static double real(int64_t value, int64_t unit)
{
    return value == SM_UNKNOWN ? NAN : (double)value / (double)unit;
}

static void add_gc(sm_headlines *headlines, const sm_profile *profile)
{
    const sm_gc_figures *gc = profile->gc.figures;
    const double values[] = {gc->throughput,
                             real(gc->pauses.count, 1),
                             real(gc->pauses.total, SM_MILLISECOND),
                             real(gc->pauses.p50, SM_MILLISECOND),
                             real(gc->pauses.p99, SM_MILLISECOND),
                             real(gc->pauses.max, SM_MILLISECOND),
                             gc->allocation_rate,
                             gc->promotion_rate,
                             real(gc->heap_peak, 1),
                             real(gc->footprint, 1)};
    _Static_assert(SM_COUNT_OF(values) == SM_GC_HEADLINE_COUNT, "a value for each");
    const size_t runs = sm_count_gc_inputs(profile);
    for (size_t i = 0; i < SM_COUNT_OF(values); i++)
        sm_headlines_add(headlines, sm_gc_headlines[i], values[i], runs);
}

static void add_counter(sm_headlines *headlines, const sm_profile *profile,
                        const sm_counter *counter)
{
    sm_headlines_add(
        headlines,
        sm_counter_headline_kind(counter->key, counter->unit, counter->kind == SM_COUNTER_GAUGE),
        sm_counter_real(counter, sm_counter_headline(counter)),
        sm_count_counter_inputs(profile, counter));
}

sm_headlines sm_headlines_of(const sm_profile *profile)
{
    sm_headlines headlines = {0};
    if (profile->gc.figures)
        add_gc(&headlines, profile);
    for (size_t i = 0; i < profile->counters.list.count; i++)
        add_counter(&headlines, profile, &profile->counters.list.items[i]);
    for (size_t i = 0; i < profile->reported.count; i++)
        SM_PUSH(&headlines, profile->reported.items[i]);
    sm_headlines_join(&headlines);
    return headlines;
}
