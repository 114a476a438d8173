/* The profile's list of metrics: making, naming, ordering and finding them. */
#include "model/profile.h"

/* In the order in which the default is chosen, each with the unit that keeps the plain name. */
static const struct {
    const char *name;
    const char *unit;
} usual[] = {
    {"cpu", SM_UNIT_SAMPLES}, {"wall", SM_UNIT_SAMPLES},     {"samples", SM_UNIT_SAMPLES},
    {"alloc", SM_UNIT_BYTES}, {"lock", SM_UNIT_NANOSECONDS}, {"gc_pause", SM_UNIT_NANOSECONDS},
};

static const char *keep_valid(sm_profile *profile, const char *text)
{
    sm_stacks *stacks = &profile->stacks;
    return sm_stacks_text(stacks, sm_stacks_string(stacks, sm_bytes_of(text))).data;
}

uint32_t sm_profile_metric(sm_profile *profile, const char *name, const char *unit)
{
    /* Interned, so that equal texts have equal addresses. */
    name = keep_valid(profile, name);
    unit = keep_valid(profile, unit);
    for (uint32_t i = 0; i < profile->metrics.count; i++) {
        if (profile->metrics.items[i].name == name && profile->metrics.items[i].unit == unit)
            return i;
    }
    SM_PUSH(
        &profile->metrics,
        (sm_metric){
            .name = name, .unit = unit, .key = name, .period = SM_UNKNOWN, .measurement = SM_NONE});
    return (uint32_t)profile->metrics.count - 1;
}

static size_t usual_rank(const sm_metric *metric)
{
    size_t rank = 0;
    while (rank < SM_COUNT_OF(usual) && strcmp(usual[rank].name, metric->name) != 0)
        rank++;
    return rank;
}

static bool has_usual_unit(const sm_metric *metric)
{
    const size_t rank = usual_rank(metric);
    return rank < SM_COUNT_OF(usual) && strcmp(usual[rank].unit, metric->unit) == 0;
}

static int compare_metrics(const sm_metric *a, const sm_metric *b)
{
    int order =
        SM_ORDER(a->value_bound == 0 && a->outside == 0, b->value_bound == 0 && b->outside == 0);
    order = order ? order : SM_ORDER(b->is_default, a->is_default);
    order = order ? order : SM_ORDER(sm_metric_is_derived(a), sm_metric_is_derived(b));
    order = order ? order : SM_ORDER(usual_rank(a), usual_rank(b));
    order = order ? order : strcmp(a->name, b->name);
    order = order ? order : SM_ORDER(has_usual_unit(b), has_usual_unit(a));
    return order ? order : strcmp(a->unit, b->unit);
}

static int compare_metric_ids(const void *a, const void *b, void *context)
{
    const sm_metric *metrics = context;
    return compare_metrics(&metrics[*(const uint32_t *)a], &metrics[*(const uint32_t *)b]);
}

sm_ids sm_profile_ordered_metrics(const sm_profile *profile)
{
    sm_ids ids = {0};
    for (uint32_t i = 0; i < profile->metrics.count; i++)
        SM_PUSH(&ids, i);
    sm_sort(ids.items, ids.count, sizeof *ids.items, compare_metric_ids, profile->metrics.items);
    return ids;
}

uint32_t sm_profile_default_metric(const sm_profile *profile)
{
    const sm_metric *metrics = profile->metrics.items;
    uint32_t best = SM_NONE;
    for (uint32_t i = 0; i < profile->metrics.count; i++) {
        if (best == SM_NONE || compare_metrics(&metrics[i], &metrics[best]) < 0)
            best = i;
    }
    return best;
}

static bool yields_name(const sm_metric *metric, const sm_metric *other)
{
    if (other == metric || other->name != metric->name || has_usual_unit(metric))
        return false;
    return has_usual_unit(other) || strcmp(other->unit, metric->unit) < 0;
}

void sm_profile_name_metrics(sm_profile *profile)
{
    for (size_t i = 0; i < profile->metrics.count; i++) {
        sm_metric *metric = &profile->metrics.items[i];
        for (size_t j = 0; j < profile->metrics.count && metric->key == metric->name; j++) {
            if (yields_name(metric, &profile->metrics.items[j]))
                metric->key = sm_arena_printf(&profile->arena, "%s_%s", metric->name, metric->unit);
        }
    }
}

void sm_profile_list_metrics(const sm_profile *profile, sm_error *err)
{
    sm_ids ids = sm_profile_ordered_metrics(profile);
    for (size_t i = 0; i < ids.count; i++)
        sm_error_append(err, "%s%s", i > 0 ? ", " : "", profile->metrics.items[ids.items[i]].key);
    if (ids.count == 0)
        sm_error_append(err, "none");
    SM_RELEASE(&ids);
}

sm_status sm_profile_find_metric(const sm_profile *profile, const char *key, uint32_t *metric,
                                 sm_error *err)
{
    for (*metric = 0; *metric < profile->metrics.count; ++*metric) {
        if (strcmp(profile->metrics.items[*metric].key, key) == 0)
            return SM_OK;
    }
    const sm_counter *counter = sm_counter_named(&profile->counters, key);
    if (counter)
        return sm_fail(err, SM_USAGE, SM_NOWHERE, "'%s' makes no call tree: %s", key,
                       counter->kind == SM_COUNTER_GAUGE
                           ? "it is a gauge, and its values are levels, which do not add up; "
                             "'summary' and --table counters show it"
                           : "the inputs give no amount for this counter");
    sm_error_set(err, SM_USAGE, SM_NOWHERE, "the inputs have no metric '%s'; they have ", key);
    sm_profile_list_metrics(profile, err);
    return SM_USAGE;
}
