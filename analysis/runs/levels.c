#include "analysis/runs/levels.h"

#include "analysis/runs/segments.h"

#include <math.h>

/* The chance of taking a history's noise for a step. */
#define FALSE_STEPS 0.001

void sm_level_add(sm_level *level, double value)
{
    const double step = value - level->mean;
    level->freedom += level->count > 0;
    level->mean += step / ++level->count;
    level->squares += step * (value - level->mean);
}

/* Accidents count here: the new run could be one too. */
static sm_level level_of(const double *values, size_t first, size_t end, const sm_segment *segment)
{
    sm_level level = {.mean = fmin(segment->mean, segment->finish),
                      .count = (double)segment->count};
    const double slope = segment->drifts ? (segment->finish - segment->start) /
                                               (double)(segment->last - segment->first)
                                         : 0;
    for (size_t i = first; i < end; i++) {
        if (isnan(values[i]))
            continue;
        level.squares +=
            pow(values[i] - segment->start - slope * ((double)i - (double)segment->first), 2);
        level.freedom++;
    }
    level.freedom -= 1 + segment->drifts;
    return level;
}

/* The segment that sets the level. A lone last build that is lower may have been lucky, and would
 * then fail every build after it. One that is higher was let pass. */
static size_t latest_segment(const sm_segments *segments)
{
    const size_t last = segments->count - 1;
    const sm_segment *all = segments->items;
    const bool is_lone_low =
        last > 0 && all[last].count == 1 && all[last].mean < all[last - 1].mean;
    return last - is_lone_low;
}

/* Under a rising drift the level stays its mean, so that a creep fails the gate in the end. */
sm_level sm_latest_level(const double *values, size_t count, double least, double usual,
                         sm_level_builds *builds)
{
    sm_segments segments =
        sm_find_segments(values, count, (sm_series_noise){least, usual, FALSE_STEPS});
    sm_level latest = {.mean = NAN}, all = {0};
    for (size_t i = 0; i < segments.count; i++) {
        const sm_segment *segment = &segments.items[i];
        const size_t first = i > 0 ? segment->first : 0;
        const size_t end = i + 1 < segments.count ? segment[1].first : count;
        const sm_level level = level_of(values, first, end, segment);
        all.squares += level.squares;
        all.freedom += level.freedom;
        if (i != latest_segment(&segments))
            continue;
        latest = level;
        const bool falls = segment->finish < segment->mean;
        if (builds)
            *builds = (sm_level_builds){falls ? segment->last : segment->first, segment->last};
    }
    if (latest.freedom > 0)
        all.squares =
            fmax(all.squares, latest.squares / (double)latest.freedom * (double)all.freedom);
    SM_RELEASE(&segments);
    return (sm_level){latest.mean, latest.count, all.squares, all.freedom};
}

double sm_levels_variance(sm_level before, sm_level after)
{
    const size_t freedom = before.freedom + after.freedom;
    if (freedom == 0)
        return 0;
    return (before.squares + after.squares) / (double)freedom *
           (1 / before.count + 1 / after.count);
}
