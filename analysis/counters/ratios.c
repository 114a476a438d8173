#include "analysis/counters/ratios.h"

#include "base/intern.h"
#include "base/text/buffer.h"

#include <ctype.h>

static const struct kind {
    const char *name, *title;
} per_cycle = {"instructions_per_cycle", "Instructions per cycle"},
  branches = {"branch_miss_rate", "Branch miss rate"},
  caches = {"cache_miss_rate", "Cache miss rate"}, tlbs = {"tlb_miss_rate", "TLB miss rate"};

/* The denominator's name is the numerator's with one part replaced, so both have the same prefix,
 * processor type and modifiers. Names are compared in lower case, with "-" for "_". */
static const struct rule {
    const char *part, *replacement;
    const struct kind *kind;
} rules[] = {
    {"instructions", "cycles", &per_cycle},
    {"instructions", "cpu-cycles", &per_cycle},
    {"inst-retired.any", "cpu-clk-unhalted.thread", &per_cycle},
    {"tot-ins", "tot-cyc", &per_cycle},
    {"branch-misses", "branches", &branches},
    {"branch-misses", "branch-instructions", &branches},
    {"branch-load-misses", "branch-loads", &branches},
    {"br-msp", "br-cn", &branches},
    {"br-msp", "br-ins", &branches},
    {"tlb-load-misses", "tlb-loads", &tlbs},
    {"tlb-store-misses", "tlb-stores", &tlbs},
    {"cache-misses", "cache-references", &caches},
    {"-load-misses", "-loads", &caches},
    {"-store-misses", "-stores", &caches},
    {"-prefetch-misses", "-prefetches", &caches},
    {"-dcm", "-dca", &caches},
    {"-icm", "-ica", &caches},
    {"-tcm", "-tca", &caches},
};

static void add_folded(sm_buffer *out, const char *name)
{
    for (; *name; name++)
        sm_buffer_add_char(out, (char)(*name == '_' ? '-' : tolower((unsigned char)*name)));
}

static size_t next_whole(const sm_counters *counters, const sm_counter *counter, size_t at)
{
    while (at < counter->series.count &&
           counters->series.items[counter->series.items[at]].thread != 0)
        at++;
    return at;
}

/* Sums only the rows in which both have an amount, as a gap in one would skew the ratio. */
static double divide(const sm_counters *counters, const sm_counter *over, const sm_counter *under)
{
    double sums[2] = {0, 0};
    size_t i = next_whole(counters, over, 0), j = next_whole(counters, under, 0);
    while (i < over->series.count && j < under->series.count) {
        const sm_series *a = &counters->series.items[over->series.items[i]];
        const sm_series *b = &counters->series.items[under->series.items[j]];
        const bool are_rows = a->source == b->source && a->points.count == b->points.count;
        for (size_t at = 0; are_rows && at < a->points.count; at++) {
            if (a->points.items[at].amount != SM_UNKNOWN &&
                b->points.items[at].amount != SM_UNKNOWN) {
                sums[0] += sm_counter_real(over, a->points.items[at].amount);
                sums[1] += sm_counter_real(under, b->points.items[at].amount);
            }
        }
        i = a->source <= b->source ? next_whole(counters, over, i + 1) : i;
        j = b->source <= a->source ? next_whole(counters, under, j + 1) : j;
    }
    return sums[1] > 0 ? sums[0] / sums[1] : -1;
}

typedef struct finder {
    const sm_counters *counters;
    sm_strings names; /* folded */
    sm_map by_name;
    sm_buffer name, wanted;
} finder;

static bool try_rule(finder *f, const sm_counter *over, const struct rule *rule, sm_ratio *ratio)
{
    const sm_bytes name = sm_buffer_bytes(&f->name);
    const size_t at = sm_bytes_find(name, rule->part);
    if (at == SM_NOT_FOUND)
        return false;
    f->wanted.size = 0;
    sm_buffer_add(&f->wanted, sm_bytes_head(name, at));
    sm_buffer_add_text(&f->wanted, rule->replacement);
    sm_buffer_add(&f->wanted, sm_bytes_from(name, at + strlen(rule->part)));
    const uint32_t id =
        sm_map_get(&f->by_name, sm_strings_find(&f->names, sm_buffer_bytes(&f->wanted)));
    if (id == SM_NONE)
        return false;
    const sm_counter *under = &f->counters->list.items[id];
    *ratio = (sm_ratio){rule->kind->name,
                        rule->kind->title,
                        rule->kind != &per_cycle,
                        over,
                        under,
                        divide(f->counters, over, under)};
    return ratio->value >= 0;
}

sm_ratios sm_counter_ratios(const sm_counters *counters)
{
    finder f = {.counters = counters};
    for (uint32_t i = 0; i < counters->list.count; i++) {
        f.name.size = 0;
        add_folded(&f.name, counters->list.items[i].key);
        *sm_map_at(&f.by_name, sm_intern(&f.names, sm_buffer_bytes(&f.name))) = i;
    }
    sm_ratios ratios = {0};
    for (size_t i = 0; i < counters->list.count; i++) {
        f.name.size = 0;
        add_folded(&f.name, counters->list.items[i].key);
        sm_ratio ratio;
        for (const struct rule *rule = rules; rule < rules + SM_COUNT_OF(rules); rule++) {
            if (try_rule(&f, &counters->list.items[i], rule, &ratio)) {
                SM_PUSH(&ratios, ratio);
                break;
            }
        }
    }
    sm_strings_free(&f.names);
    sm_map_free(&f.by_name);
    sm_buffer_free(&f.name);
    sm_buffer_free(&f.wanted);
    return ratios;
}
