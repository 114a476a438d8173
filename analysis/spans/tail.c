#include "analysis/spans/tail.h"

#include "analysis/spans/split.h"

enum { GROUPS_MAX = 50, FEWEST_SLOW = 5, SLOW_MAX = 200, TYPICAL_MAX = 1000, DIFFERENCES_MAX = 5 };

/* Some spans of one name. */
typedef struct selection {
    size_t first, count; /* among all that are split */
    sm_portions stacks[SM_PART_COUNT];
} selection;

typedef SM_ARRAY(sm_split_span) span_list;

static void choose(const sm_profile *profile, const sm_span_group *group, size_t rank,
                   selection *to, span_list *all)
{
    if (to->count++ == 0)
        to->first = all->count;
    SM_PUSH(all, (sm_split_span){.span = &profile->spans.list.items[group->spans.items[rank]],
                                 .stacks = to->stacks});
}

static void choose_slow(const sm_profile *profile, const sm_span_group *group, selection *to,
                        span_list *all)
{
    const size_t count = group->spans.count;
    const int64_t median = sm_span_percentile(profile, group, 50);
    const size_t wanted = count / 100 > FEWEST_SLOW ? count / 100 : FEWEST_SLOW;
    for (size_t rank = count; rank-- > 0 && to->count < wanted && to->count < SLOW_MAX;) {
        const int64_t duration = profile->spans.list.items[group->spans.items[rank]].duration;
        if (duration > median && duration / 2 >= median)
            choose(profile, group, rank, to, all);
    }
}

static void choose_typical(const sm_profile *profile, const sm_span_group *group, selection *to,
                           span_list *all)
{
    const size_t middle = (group->spans.count - 1) / 2;
    const size_t side =
        group->spans.count / 10 < TYPICAL_MAX / 2 ? group->spans.count / 10 : TYPICAL_MAX / 2;
    for (size_t rank = middle - side; rank <= middle + side; rank++)
        choose(profile, group, rank, to, all);
}

/* A part is known if it is for any of the spans. The others' share of it stays in the rest. */
static sm_split mean_of(const span_list *all, const selection *some)
{
    sm_split mean = {0};
    for (size_t i = some->first; i < some->first + some->count; i++)
        mean.duration = sm_add_clamped(mean.duration, all->items[i].split.duration);
    mean.duration /= (int64_t)some->count;
    mean.parts[SM_PART_REST] = mean.duration;
    for (sm_part part = 0; part < SM_PART_REST; part++) {
        int64_t sum = SM_UNKNOWN;
        for (size_t i = some->first; i < some->first + some->count; i++)
            sum = sm_add_known(sum, all->items[i].split.parts[part]);
        mean.parts[part] = sum == SM_UNKNOWN ? SM_UNKNOWN : sum / (int64_t)some->count;
        mean.parts[SM_PART_REST] -= sum == SM_UNKNOWN ? 0 : mean.parts[part];
    }
    return mean;
}

static int compare_differences(const void *left, const void *right, void *context)
{
    (void)context;
    const sm_difference *a = left, *b = right;
    int order = SM_ORDER(b->slow - b->typical, a->slow - a->typical);
    order = order ? order : strcmp(a->method, b->method);
    return order ? order : SM_ORDER(a->part, b->part);
}

/* A method's time in a mean span. Its stacks may not claim more than their part has. */
static int64_t time_each(const sm_portions *stacks, size_t count, int64_t value, int64_t part)
{
    const int64_t all = stacks->total / (int64_t)count;
    return (int64_t)(sm_share_of(value, stacks->total) * (double)(all < part ? all : part) *
                         (1 - 1e-15) +
                     0.5);
}

static void find_differences(sm_survey *survey, const selection *slow, const selection *typical,
                             sm_tail *tail)
{
    /* What samples of the processor can explain is small on a busy machine, and still telling. */
    const int64_t excess = tail->slow.duration - tail->typical.duration;
    const int64_t cpu = tail->slow.parts[SM_PART_CPU];
    for (sm_part part = 0; part < SM_PART_COUNT; part++) {
        const sm_portions *in_slow = &slow->stacks[part], *in_typical = &typical->stacks[part];
        const sm_ranking methods = sm_rank(survey, in_slow, SM_BY_METHOD, NULL);
        for (size_t i = 0; i < SM_RANKED && methods.rows[i].name; i++) {
            const char *method = methods.rows[i].name;
            const int64_t usual = sm_rank(survey, in_typical, SM_BY_METHOD, method).total;
            const sm_difference found = {
                method, sm_method_and_callee(survey, in_slow, method), part,
                time_each(in_slow, slow->count, methods.rows[i].value, tail->slow.parts[part]),
                usual > 0 ? time_each(in_typical, typical->count, usual, tail->typical.parts[part])
                          : 0};
            const bool is_most_cpu = part == SM_PART_CPU && found.slow - found.typical > cpu / 2;
            if (found.slow - found.typical > excess / 10 || is_most_cpu)
                SM_PUSH(&tail->differences, found);
        }
    }
    sm_sort(tail->differences.items, tail->differences.count, sizeof(sm_difference),
            compare_differences, NULL);
    if (tail->differences.count > DIFFERENCES_MAX)
        tail->differences.count = DIFFERENCES_MAX;
}

static sm_tail sum_up(sm_survey *survey, const span_list *all, const selection *slow,
                      const selection *typical)
{
    sm_tail tail = {.slow_count = slow->count, .typical = mean_of(all, typical)};
    if (slow->count == 0)
        return tail;
    tail.slow = mean_of(all, slow);
    for (size_t i = 0; i < slow->count && i < SM_SLOWEST_LISTED; i++) {
        tail.slowest[i].span = all->items[slow->first + i].span;
        tail.slowest[i].split = all->items[slow->first + i].split;
    }
    find_differences(survey, slow, typical, &tail);
    return tail;
}

sm_tails sm_tails_find(sm_survey *survey)
{
    const sm_profile *profile = survey->profile;
    sm_tails tails = {0};
    survey->status = sm_group_spans(profile, SM_SPAN_USER, survey->query.filter,
                                    survey->query.naming, &tails.groups, survey->err);
    const size_t count = tails.groups.count < GROUPS_MAX ? tails.groups.count : GROUPS_MAX;
    if (survey->status != SM_OK || count == 0)
        return tails;
    selection *chosen = SM_NEW(selection, 2 * count);
    span_list all = {0};
    for (size_t i = 0; i < count; i++) {
        choose_slow(profile, &tails.groups.items[i], &chosen[2 * i], &all);
        choose_typical(profile, &tails.groups.items[i], &chosen[2 * i + 1], &all);
    }
    sm_split_spans(survey, all.items, all.count);
    for (size_t i = 0; i < count; i++)
        SM_PUSH(&tails.list, sum_up(survey, &all, &chosen[2 * i], &chosen[2 * i + 1]));
    for (size_t i = 0; i < 2 * count; i++) {
        for (sm_part part = 0; part < SM_PART_COUNT; part++)
            SM_RELEASE(&chosen[i].stacks[part].list);
    }
    free(chosen);
    SM_RELEASE(&all);
    return tails;
}

void sm_tails_free(sm_tails *tails)
{
    for (size_t i = 0; i < tails->list.count; i++)
        SM_RELEASE(&tails->list.items[i].differences);
    SM_RELEASE(&tails->list);
    sm_span_groups_free(&tails->groups);
}
