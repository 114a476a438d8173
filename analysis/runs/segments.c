/* The series is first cut wherever it might step, and neighbouring pieces are then joined again
 * until each remaining step is more than noise. Noise is what is left within the pieces, so one
 * step does not hide another. A piece may have a slope, at about the price of a step: a staircase
 * then becomes a drift. */
#include "analysis/runs/segments.h"

#include "analysis/runs/spread.h"

#include <math.h>

enum { MOST_PIECES = 64, SHORTEST_DRIFT = 5, MOST_ATTEMPTS = 4 };
/* The part of the chance of a false alarm that goes to drifts. */
#define FOR_DRIFTS 0.5
/* A step may lie anywhere, so it fits noise better than a slope does. To make up for that, a slope
 * costs this part of a step's price, and a step must explain so many variances more. */
#define PRICE_OF_SLOPE 0.9
#define LEAD_OF_STEP 3

typedef struct sums {
    double y, yy, xy;
} sums;

typedef struct piece {
    size_t first, end;
    bool slopes;
    bool is_whole; /* no further cut was found in it */
} piece;

typedef struct series {
    sm_series_noise noise;
    size_t count;   /* of the values that count */
    size_t *places; /* their indexes among all values */
    sums *before;   /* of the values before each, less `origin` */
    double origin;
    SM_ARRAY(piece) pieces;
} series;

typedef struct scatter {
    double squares;
    size_t freedom;
} scatter;

typedef struct fit {
    double mean, slope;
    double squares; /* about the mean */
    double gain;    /* how much of that a line explains */
} fit;

static fit fit_of(const series *s, size_t first, size_t end)
{
    const double n = (double)(end - first);
    const sums a = s->before[first], b = s->before[end];
    fit result = {.mean = (b.y - a.y) / n};
    result.squares = fmax(b.yy - a.yy - result.mean * (b.y - a.y), 0);
    if (end - first >= SHORTEST_DRIFT) {
        const double xy = b.xy - a.xy - (double)(first + end - 1) / 2 * (b.y - a.y);
        result.slope = xy / (n * (n * n - 1) / 12);
        result.gain = fmin(result.slope * xy, result.squares);
    }
    return result;
}

typedef struct cut {
    size_t at;
    double gain; /* how much of the squares a step there explains */
} cut;

static cut best_cut(const series *s, size_t first, size_t end)
{
    cut best = {first + 1, 0};
    for (size_t at = first + 1; at < end; at++) {
        const double left = (double)(at - first), right = (double)(end - at);
        const double step = (s->before[end].y - s->before[at].y) / right -
                            (s->before[at].y - s->before[first].y) / left;
        const double gain = step * step * left * right / (left + right);
        if (gain > best.gain)
            best = (cut){at, gain};
    }
    return best;
}

/* A short stretch at another level hardly moves a long one's mean, so windows are tried too. */
static cut best_cut_in_windows(const series *s, size_t first, size_t end)
{
    cut best = best_cut(s, first, end);
    for (size_t width = 4; width < end - first; width *= 4) {
        for (size_t at = first; at + width / 2 < end; at += width / 2) {
            const cut found = best_cut(s, at, at + width < end ? at + width : end);
            best = found.gain > best.gain ? found : best;
        }
    }
    return best;
}

static int compare_numbers(const void *a, const void *b, void *unused)
{
    (void)unused;
    return SM_ORDER(*(const double *)a, *(const double *)b);
}

/* From the median distance between neighbours, which a few steps do not move. */
static double rough_deviation(const series *s)
{
    double *distances = SM_NEW(double, s->count);
    for (size_t i = 0; i + 1 < s->count; i++)
        distances[i] = fabs(s->before[i + 2].y - 2 * s->before[i + 1].y + s->before[i].y);
    sm_sort(distances, s->count - 1, sizeof *distances, compare_numbers, NULL);
    const double median = distances[(s->count - 2) / 2];
    free(distances);
    return fmax(median / (0.6745 * M_SQRT2), s->noise.least);
}

static void split(series *s, size_t index, size_t at)
{
    SM_PUSH(&s->pieces, (piece){0});
    piece *all = s->pieces.items;
    memmove(&all[index + 1], &all[index], (s->pieces.count - index - 1) * sizeof *all);
    all[index] = (piece){.first = all[index].first, .end = at};
    all[index + 1] = (piece){.first = at, .end = all[index + 1].end};
}

static void cut_freely(series *s)
{
    const double bar = pow(rough_deviation(s) * (sqrt(2 * log((double)s->count)) + 1), 2);
    split(s, 0, best_cut(s, 0, s->count).at);
    for (bool has_cut = true; has_cut && s->pieces.count < MOST_PIECES;) {
        has_cut = false;
        for (size_t i = s->pieces.count; i-- > 0;) {
            piece *one = &s->pieces.items[i];
            if (one->is_whole)
                continue;
            const cut found = best_cut_in_windows(s, one->first, one->end);
            one->is_whole = found.gain <= bar;
            if (!one->is_whole) {
                split(s, i, found.at);
                has_cut = true;
            }
        }
    }
}

/* What the pieces from `first` to `last` leave unexplained. */
static scatter residue(const series *s, size_t first, size_t last)
{
    scatter left = {0};
    for (const piece *one = &s->pieces.items[first]; one <= &s->pieces.items[last]; one++) {
        const fit of = fit_of(s, one->first, one->end);
        left.squares += of.squares - (one->slopes ? of.gain : 0);
        left.freedom += one->end - one->first - 1 - one->slopes;
    }
    return left;
}

static double variance_of(scatter left)
{
    return left.freedom > 0 ? left.squares / (double)left.freedom : 0;
}

/* The gain that is more than noise. A stretch that is noisier than the rest has its own. */
static double price(const series *s, sm_bar bar, scatter all, scatter near)
{
    const double deviation = fmax(sqrt(fmax(variance_of(all), variance_of(near))), s->noise.least);
    return pow(sm_bar_allowance(bar, deviation, s->noise.usual), 2);
}

/* Joins the row of pieces whose steps are worth least, unless all are worth their price. */
static bool join_weakest(series *s)
{
    piece *pieces = s->pieces.items;
    const scatter all = residue(s, 0, s->pieces.count - 1);
    const sm_bar bar =
        sm_bar_of(all.freedom, s->noise.chance * (1 - FOR_DRIFTS) / 2 / (double)(s->count - 1));
    double least = 1;
    size_t from = 0, to = 0;
    bool slopes = false;
    for (size_t first = 0; first < s->pieces.count; first++) {
        scatter near = residue(s, first, first);
        double saved = PRICE_OF_SLOPE * pieces[first].slopes; /* steps and slopes */
        for (size_t last = first + 1; last < s->pieces.count; last++) {
            const scatter added = residue(s, last, last);
            near.squares += added.squares;
            near.freedom += added.freedom;
            saved += 1 + PRICE_OF_SLOPE * pieces[last].slopes;
            const double cost = price(s, bar, all, near);
            const fit joined = fit_of(s, pieces[first].first, pieces[last].end);
            const double lost =
                joined.squares - fmax(joined.gain - PRICE_OF_SLOPE * cost, 0) - near.squares;
            if (lost <= least * saved * cost) {
                least = lost / (saved * cost);
                from = first, to = last, slopes = joined.gain > PRICE_OF_SLOPE * cost;
            }
        }
    }
    if (to == 0)
        return false;
    pieces[from] = (piece){pieces[from].first, pieces[to].end, .slopes = slopes};
    memmove(&pieces[from + 1], &pieces[to + 1], (s->pieces.count - to - 1) * sizeof *pieces);
    s->pieces.count -= to - from;
    return true;
}

/* A cut that was made beside others may lie better once those are gone. */
static void move_cuts(series *s)
{
    for (piece *one = s->pieces.items; one + 1 < s->pieces.items + s->pieces.count; one++) {
        if (!one[0].slopes && !one[1].slopes)
            one[0].end = one[1].first = best_cut(s, one[0].first, one[1].end).at;
    }
}

/* A slope is one test where steps are many, so it may be fainter. It shows that the piece changed:
 * by a step, if that fits clearly better. */
static void find_drifts(series *s)
{
    for (size_t i = s->pieces.count; i-- > 0;) {
        piece *one = &s->pieces.items[i];
        if (one->end - one->first < SHORTEST_DRIFT)
            continue;
        one->slopes = true;
        const scatter all = residue(s, 0, s->pieces.count - 1);
        const sm_bar bar = sm_bar_of(all.freedom, s->noise.chance * FOR_DRIFTS / 2);
        const double gain = fit_of(s, one->first, one->end).gain;
        one->slopes = gain > price(s, bar, all, residue(s, i, i));
        const cut step = best_cut(s, one->first, one->end);
        if (one->slopes && step.gain > gain + LEAD_OF_STEP * variance_of(all))
            split(s, i, step.at);
    }
}

static double mean_of(const series *s, size_t index)
{
    return fit_of(s, s->pieces.items[index].first, s->pieces.items[index].end).mean;
}

/* Makes lone values missing, and says whether there were any. One at either end has a single
 * neighbour, so it is an accident only if an earlier one went as far. */
static bool drop_accidents(const series *s, double *values, double *furthest)
{
    bool has_dropped = false;
    for (size_t i = 0; i < s->pieces.count && s->pieces.count > 1; i++) {
        const piece *one = &s->pieces.items[i];
        if (one->end - one->first > 1)
            continue;
        const bool is_inner = i > 0 && i + 1 < s->pieces.count;
        const double left = mean_of(s, i) - mean_of(s, i > 0 ? i - 1 : 1);
        const double right = is_inner ? mean_of(s, i) - mean_of(s, i + 1) : left;
        const double distance = fmin(fabs(left), fabs(right));
        if (is_inner ? left * right > 0 : distance <= *furthest) {
            values[s->places[one->first]] = NAN;
            *furthest = fmax(*furthest, distance);
            has_dropped = true;
        }
    }
    return has_dropped;
}

static void cut_and_join(series *s, const double *values, size_t count)
{
    s->count = s->pieces.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i]))
            continue;
        s->origin = s->count == 0 ? values[i] : s->origin;
        const double y = values[i] - s->origin;
        const sums so_far = s->before[s->count];
        s->before[s->count + 1] =
            (sums){so_far.y + y, so_far.yy + y * y, so_far.xy + (double)s->count * y};
        s->places[s->count++] = i;
    }
    if (s->count > 0)
        SM_PUSH(&s->pieces, (piece){.end = s->count});
    if (s->count < 2)
        return;
    cut_freely(s);
    while (s->pieces.count > 1 && join_weakest(s))
        move_cuts(s);
}

static sm_segments describe(const series *s)
{
    sm_segments segments = {0};
    for (size_t i = 0; i < s->pieces.count; i++) {
        const piece *one = &s->pieces.items[i];
        const fit of = fit_of(s, one->first, one->end);
        const double mean = of.mean + s->origin;
        const double half = one->slopes ? of.slope * (double)(one->end - one->first - 1) / 2 : 0;
        sm_segment segment = {s->places[one->first], s->places[one->end - 1],
                              one->end - one->first, .steps = i > 0,
                              .drifts = one->slopes, mean,
                              mean - half,           mean + half};
        /* Where a drift only sets in or ends, the two lines meet. */
        if (i > 0 && (one->slopes || one[-1].slopes))
            segment.steps = fabs(segment.start - SM_LAST(&segments).finish) >
                            5 * fmax(sqrt(variance_of(residue(s, i - 1, i))), s->noise.least) +
                                fabs(of.slope) + fabs(fit_of(s, one[-1].first, one[-1].end).slope);
        SM_PUSH(&segments, segment);
    }
    return segments;
}

sm_segments sm_find_segments(const double *values, size_t count, sm_series_noise noise)
{
    noise.least = fmax(noise.least, 1e-12);
    series s = {noise, .places = SM_NEW(size_t, count), .before = SM_NEW(sums, count + 1)};
    double *kept = SM_NEW(double, count);
    memcpy(kept, values, count * sizeof *kept);
    double furthest = 0;
    cut_and_join(&s, kept, count);
    for (int i = 1; i < MOST_ATTEMPTS && drop_accidents(&s, kept, &furthest); i++)
        cut_and_join(&s, kept, count);
    find_drifts(&s);
    const sm_segments segments = describe(&s);
    SM_RELEASE(&s.pieces);
    free(s.places);
    free(s.before);
    free(kept);
    return segments;
}
