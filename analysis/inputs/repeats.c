#include "analysis/inputs/repeats.h"

#include "analysis/inputs/cuts.h"
#include "analysis/inputs/removal.h"

typedef struct cutter {
    sm_profile *profile;
    sm_cuts cuts;    /* by measurement */
    size_t *firsts;  /* for each measurement and one more, where its cuts start */
    int64_t *totals; /* by cut */
} cutter;

static int compare_cuts(const void *left, const void *right, void *unused)
{
    (void)unused;
    const sm_cut *a = left, *b = right;
    int order = SM_ORDER(a->measurement, b->measurement);
    order = order ? order : SM_ORDER(a->range.first, b->range.first);
    return order ? order : strcmp(a->reason, b->reason);
}

/* The first cut that takes that time of a measurement; SIZE_MAX if none does. */
static size_t cut_at(const cutter *c, uint32_t measurement, int64_t time)
{
    for (size_t i = c->firsts[measurement]; i < c->firsts[measurement + 1]; i++) {
        const sm_range range = c->cuts.items[i].range;
        if (range.first == -INT64_MAX || (time >= range.first && time <= range.last))
            return i;
    }
    return SIZE_MAX;
}

static bool is_not_cut(const sm_logged_sample *sample, void *context)
{
    const cutter *c = context;
    const size_t cut = cut_at(c, sample->measurement, sample->time);
    if (cut != SIZE_MAX)
        c->totals[cut] += sm_logged_value(c->profile, sample);
    return cut == SIZE_MAX;
}

/* Waits for locks and I/O are both spans and samples, of the metric that has their kind's name. */
static void cut_spans(const cutter *c)
{
    sm_profile *profile = c->profile;
    sm_map measurements = {0};
    for (size_t i = 0; i < c->cuts.count; i++) {
        const sm_measurement *cut = &profile->measurements.items[c->cuts.items[i].measurement];
        for (sm_span_kind kind = 0; kind < SM_SPAN_KIND_COUNT; kind++) {
            if (strcmp(profile->metrics.items[cut->metric].name, sm_span_kind_name(kind)) == 0)
                *sm_map_at(&measurements, sm_pair(cut->clock, kind)) = c->cuts.items[i].measurement;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < profile->spans.list.count; i++) {
        const sm_span span = profile->spans.list.items[i];
        const uint32_t measurement = sm_map_get(&measurements, sm_pair(span.clock, span.kind));
        if (measurement == SM_NONE || cut_at(c, measurement, span.start) == SIZE_MAX)
            profile->spans.list.items[kept++] = span;
    }
    profile->spans.list.count = kept;
    sm_map_free(&measurements);
}

static sm_status apply_cuts(cutter *c, sm_error *err)
{
    sm_profile *profile = c->profile;
    sm_sort(c->cuts.items, c->cuts.count, sizeof *c->cuts.items, compare_cuts, NULL);
    c->firsts = SM_NEW(size_t, profile->measurements.count + 1);
    c->totals = SM_NEW(int64_t, c->cuts.count);
    for (size_t i = 0, at = 0; i <= profile->measurements.count; i++) {
        while (at < c->cuts.count && c->cuts.items[at].measurement < i)
            at++;
        c->firsts[i] = at;
    }
    const sm_status status = sm_profile_keep_samples(profile, is_not_cut, c, err);
    cut_spans(c);
    for (size_t i = 0; i < c->cuts.count; i++) {
        const sm_measurement *of = &profile->measurements.items[c->cuts.items[i].measurement];
        if (c->totals[i] != 0)
            sm_source_exclude(profile, of->source, of->metric, c->totals[i],
                              c->cuts.items[i].reason);
    }
    free(c->firsts);
    free(c->totals);
    return status;
}

static bool is_left_out(const sm_profile *profile, uint32_t source, uint32_t clock,
                        const void *unused)
{
    (void)clock, (void)unused;
    return profile->sources.items[source].left_out != NULL;
}

sm_status sm_exclude_repeats(sm_profile *profile, sm_error *err)
{
    if (profile->sources.count < 2 || !profile->options.keeps_samples)
        return SM_OK;
    cutter c = {.profile = profile};
    sm_find_copies(profile);
    sm_find_conversions(profile, &c.cuts);
    sm_find_own_outputs(profile, &c.cuts);
    sm_find_second_recorders(profile, &c.cuts);
    sm_status status = sm_find_repeated_dumps(profile, &c.cuts, err);
    for (uint32_t i = 0; i < profile->measurements.count; i++) {
        const char *reason = profile->sources.items[profile->measurements.items[i].source].left_out;
        if (reason)
            SM_PUSH(&c.cuts, (sm_cut){i, SM_ALL_TIME, reason});
    }
    if (status == SM_OK && c.cuts.count > 0)
        status = apply_cuts(&c, err);
    sm_remove_inputs(profile, is_left_out, NULL);
    SM_RELEASE(&c.cuts);
    return status;
}
