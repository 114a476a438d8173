#include "analysis/stalls/stretches.h"

/* So one sample in ten may stray, and the first after three. */
enum { STRAY_COST = 9, FIRST_SCORE = 6 };
/* Three may stray in a row, and one more for each 36 samples of the stretch. */
enum { SCORE_CAP = 3 * STRAY_COST, SAMPLES_PER_CAP = 4 };
/* Short stretches are kept only in case samples come out of order, and so only up to this many. */
enum { SHORT_STRETCHES_KEPT = 1 << 17 };

static const sm_frame *leaf_frame(const sm_stacks *stacks, uint32_t stack)
{
    return &stacks->frames.items[stacks->nodes.items[stack].frame];
}

/* A loop that calls System.nanoTime, or that is interrupted, is there only part of the time. */
uint32_t sm_stretch_stack(const sm_stacks *stacks, uint32_t stack)
{
    for (; stack != SM_ROOT; stack = stacks->nodes.items[stack].parent) {
        const sm_frame *frame = leaf_frame(stacks, stack);
        const uint32_t code = stacks->functions.items[frame->function].code;
        if (code == SM_CODE_FAILED)
            return SM_ROOT;
        if (code == SM_CODE_NATIVE || code == SM_CODE_KERNEL || code == SM_CODE_VM)
            continue;
        const uint32_t caller = stacks->nodes.items[stack].parent;
        return frame->kind == SM_KIND_NATIVE && caller != SM_ROOT ? caller : stack;
    }
    return SM_ROOT;
}

/* A method that was defined late has two ids. Two that are not defined yet only look alike. */
static bool are_same_function(const sm_stacks *stacks, uint32_t a, uint32_t b)
{
    const sm_function *x = &stacks->functions.items[a], *y = &stacks->functions.items[b];
    return a == b || (x->name == y->name && x->owner == y->owner && x->signature == y->signature &&
                      x->code != SM_CODE_MARKER);
}

bool sm_stretches_match(const sm_stacks *stacks, const sm_stretch *a, const sm_stretch *b)
{
    if (a->state != b->state)
        return false;
    const sm_node *nodes = stacks->nodes.items;
    for (uint32_t x = a->stack, y = b->stack; x != y; x = nodes[x].parent, y = nodes[y].parent) {
        if (x == SM_ROOT || y == SM_ROOT ||
            !are_same_function(stacks, leaf_frame(stacks, x)->function,
                               leaf_frame(stacks, y)->function))
            return false;
    }
    return true;
}

/* A blocked thread wakes now and then to look at its lock, which takes far less than this. */
bool sm_stretch_has_worked(const sm_stacks *stacks, const sm_stretch *earlier,
                           const sm_stretch *later)
{
    if (earlier->cpu_last == SM_UNKNOWN || later->cpu_first == SM_UNKNOWN)
        return false;
    const int64_t between = sm_add_clamped(later->range.first, -earlier->range.last);
    return later->cpu_first - earlier->cpu_last > 2 * SM_MILLISECOND + between / 100 &&
           later->state != 0 && !sm_bytes_is(sm_stacks_text(stacks, later->state), "RUNNABLE");
}

void sm_stretch_join(sm_stretch *stretch, const sm_stretch *more)
{
    stretch->votes += more->weight == stretch->weight ? more->votes : -more->votes;
    if (stretch->votes < 0) {
        stretch->weight = more->weight;
        stretch->votes = -stretch->votes;
    }
    if (more->range.last >= stretch->range.last) {
        stretch->cpu_last = more->cpu_last;
        stretch->is_open_after = more->is_open_after;
    }
    sm_range_cover(&stretch->range, more->range.first);
    sm_range_cover(&stretch->range, more->range.last);
    stretch->samples += more->samples;
    stretch->strays += more->strays;
    stretch->on_cpu = stretch->on_cpu == SM_UNKNOWN || more->on_cpu == SM_UNKNOWN
                          ? SM_UNKNOWN
                          : sm_add_clamped(stretch->on_cpu, more->on_cpu);
}

static void end_stretch(sm_candidate *candidate, bool is_open, sm_stretch_store *store)
{
    sm_stretch *stretch = &candidate->stretch;
    stretch->is_open_after = is_open;
    const bool may_grow = (is_open || stretch->is_open_before) && stretch->samples > 1 &&
                          store->stretches.count < SHORT_STRETCHES_KEPT;
    if (may_grow || (stretch->samples > 1 && sm_range_length(stretch->range) >= store->threshold))
        SM_PUSH(&store->stretches, *stretch);
    stretch->samples = 0;
}

static void extend(sm_candidate *candidate, const sm_stretch *next)
{
    sm_stretch_join(&candidate->stretch, next);
    candidate->stretch.strays += candidate->pending;
    candidate->pending = 0;
    const int64_t cap = SCORE_CAP + candidate->stretch.samples / SAMPLES_PER_CAP;
    candidate->score += next->samples;
    candidate->score = candidate->score < cap ? candidate->score : cap;
}

static void count_stray(sm_candidate *candidate, const sm_stretch *stray, sm_stretch_store *store)
{
    if (stray->range.last <
        candidate->stretch.range.first) /* it came late, from before the stretch */
        return;
    candidate->pending += stray->samples;
    candidate->score -= STRAY_COST * stray->samples;
    if (candidate->score < 0)
        end_stretch(candidate, false, store);
}

void sm_candidates_add(sm_candidates *candidates, const sm_stretch *next, sm_stretch_store *store)
{
    sm_candidate *both = candidates->both;
    bool is_taken = false;
    for (sm_candidate *candidate = both; candidate < both + 2; candidate++) {
        if (candidate->stretch.samples == 0)
            continue;
        if (!sm_stretches_match(store->stacks, &candidate->stretch, next)) {
            count_stray(candidate, next, store);
        } else if (sm_stretch_has_worked(store->stacks, &candidate->stretch, next)) {
            end_stretch(candidate, false, store);
        } else {
            extend(candidate, next);
            is_taken = true;
        }
    }
    if (is_taken)
        return;
    sm_candidate *weaker = both[0].stretch.samples <= both[1].stretch.samples ? &both[0] : &both[1];
    if (weaker->stretch.samples > 0)
        end_stretch(weaker, false, store);
    const int64_t score = FIRST_SCORE + next->samples;
    *weaker = (sm_candidate){*next, score < SCORE_CAP ? score : SCORE_CAP, 0};
}

void sm_candidates_close(sm_candidates *candidates, sm_stretch_store *store)
{
    for (size_t i = 0; i < SM_COUNT_OF(candidates->both); i++) {
        if (candidates->both[i].stretch.samples > 0)
            end_stretch(&candidates->both[i], true, store);
    }
}
