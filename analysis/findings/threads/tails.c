/* Slow requests that have a clear cause. */
#include "analysis/findings/gc/common.h"
#include "analysis/spans/tail.h"

enum { FEWEST_SPANS = 10, FEWEST_SLOW_TO_WARN = 3, NAMES_REPORTED = 3 };
enum { TIMES_TO_MATTER = 3, TIMES_TO_WARN = 5 }; /* a slow span over a typical one */
#define EXCESS_MATTERS (20 * SM_MILLISECOND)
#define EXCESS_WARNS (100 * SM_MILLISECOND)

static const struct {
    const char *doing, *metric, *next_step;
} causes[SM_PART_COUNT] = {
    [SM_PART_CPU] = {"computing", "cpu",
                     "See what sets these apart: a cache miss, a rebuild, a larger input."},
    [SM_PART_PAUSE] = {"in GC pauses", NULL,
                       "Shorten the pauses: allocate less, or keep less alive."},
    [SM_PART_LOCK] = {"waiting for a lock", "lock", "Shorten what its holder does with the lock."},
    [SM_PART_IO] = {"waiting for I/O", "io",
                    "Look at the peer or the disk, and give the call a timeout."},
    [SM_PART_REST] = {"sleeping or waiting", "wall",
                      "See what it waits for: a retry, a pool, another thread."},
};

/* What explains over half of the excess: pauses, or one method. Else `slow` is 0. */
static sm_difference find_cause(const sm_tail *tail, int64_t excess)
{
    const sm_difference pauses = {.part = SM_PART_PAUSE,
                                  .slow = tail->slow.parts[SM_PART_PAUSE],
                                  .typical = sm_add_known(0, tail->typical.parts[SM_PART_PAUSE])};
    if (pauses.slow != SM_UNKNOWN && pauses.slow - pauses.typical > excess / 2)
        return pauses;
    const sm_difference *first = tail->differences.items;
    if (tail->differences.count > 0 && first->slow - first->typical > excess / 2)
        return *first;
    return (sm_difference){0};
}

/* On a busy machine, a span that computes much longer also waits much longer for a processor. */
static sm_difference find_extra_work(const sm_tail *tail)
{
    const sm_difference *first = tail->differences.items;
    if (tail->differences.count > 0 && first->part == SM_PART_CPU &&
        first->slow >= EXCESS_MATTERS &&
        first->slow / TIMES_TO_WARN >= sm_add_known(0, tail->typical.parts[SM_PART_CPU]))
        return *first;
    return (sm_difference){0};
}

/* JFR also samples a thread that waits for a processor. So on a busy machine, spans that are slow
 * in the method where all spans compute may have done no more than the others. */
static bool is_usual_work(const sm_tail *tail, const sm_difference *cause)
{
    return cause->part == SM_PART_CPU && cause->typical > tail->typical.duration / 5;
}

/* Whether most of the slowest are among the first twentieth. Spans are in order of their start. */
static bool is_warm_up(const sm_profile *profile, const sm_span_group *group, const sm_tail *tail)
{
    size_t listed = 0, early = 0;
    for (; listed < SM_SLOWEST_LISTED && tail->slowest[listed].span; listed++) {
        size_t before = 0;
        for (size_t i = 0; i < group->spans.count; i++)
            before +=
                &profile->spans.list.items[group->spans.items[i]] < tail->slowest[listed].span;
        early += before <= group->spans.count / 20;
    }
    return early > listed / 2;
}

static bool look_at(sm_survey *survey, const sm_span_group *group, const sm_tail *tail)
{
    const sm_profile *profile = survey->profile;
    const int64_t excess = tail->slow.duration - tail->typical.duration;
    if (group->spans.count < FEWEST_SPANS || tail->slow_count == 0 || excess < EXCESS_MATTERS ||
        tail->slow.duration / TIMES_TO_MATTER < tail->typical.duration)
        return false;
    sm_difference cause = find_cause(tail, excess);
    const bool is_clear = cause.slow > 0;
    if (!is_clear)
        cause = find_extra_work(tail);
    if (cause.slow == 0)
        return false;
    /* One slow span, such as the first, is no pattern. */
    const sm_span *third = tail->slowest[FEWEST_SLOW_TO_WARN - 1].span;
    const bool are_first = is_warm_up(profile, group, tail);
    const bool warns = is_clear && third && !are_first &&
                       third->duration - tail->typical.duration >= EXCESS_WARNS &&
                       third->duration / TIMES_TO_WARN >= tail->typical.duration &&
                       !is_usual_work(tail, &cause);
    const sm_span *slowest = tail->slowest[0].span;
    const char *metric = causes[cause.part].metric;
    if (metric && !sm_survey_metric(survey, metric))
        metric = sm_survey_metric(survey, "wall") ? "wall" : NULL;
    const double lost =
        (double)(is_clear ? cause.slow - cause.typical : excess) * (double)tail->slow_count;
    sm_finding finding = {
        .severity = warns ? SM_SEVERITY_WARNING : SM_SEVERITY_INFO,
        .message = sm_say(survey,
                          "The slowest %s of %s \"%s\" spans take %s where the median takes "
                          "%s, and spend %s of it %s%s%s.",
                          sm_format_count((int64_t)tail->slow_count).text,
                          sm_format_count((int64_t)group->spans.count).text,
                          sm_stacks_text(&profile->stacks, group->name).data,
                          sm_format_duration(tail->slow.duration).text,
                          sm_format_duration(sm_span_percentile(profile, group, 50)).text,
                          sm_format_duration(cause.slow).text, causes[cause.part].doing,
                          cause.method ? " in " : "", cause.method ? cause.place : ""),
        .next_step = causes[cause.part].next_step,
        .section = "spans",
        .nanos = lost < (double)group->total ? (int64_t)lost : group->total,
        .method = cause.method,
        .metric = metric};
    if (!is_clear)
        finding.message =
            sm_say(survey, "%s The rest may be waiting for a processor.", finding.message);
    if (are_first)
        finding.message =
            sm_say(survey, "%s They are among the first, so this may be warm-up.", finding.message);
    finding.stake = sm_share_of(finding.nanos, group->total);
    if (cause.part == SM_PART_PAUSE)
        sm_blame_allocation(survey, &finding);
    finding.evidence = sm_say(survey, "The slowest took %s and started at %s.",
                              sm_format_duration(slowest->duration).text,
                              sm_format_duration(sm_span_place(profile, slowest, NULL)).text);
    sm_report(survey, finding);
    return true;
}

void sm_find_slow_spans(sm_survey *survey)
{
    sm_tails tails = sm_tails_find(survey);
    for (size_t i = 0, reported = 0; i < tails.list.count && reported < NAMES_REPORTED; i++)
        reported += look_at(survey, &tails.groups.items[i], &tails.list.items[i]);
    sm_tails_free(&tails);
}
