#include "analysis/stalls/stretches.h"

/* A sample earns 1 and a stray costs 9, so one in ten may stray, and the first after three. */
enum { STRAY_COST = 9, FIRST_CREDIT = 6 };
/* Three may stray in a row, and one more for each 36 samples of the run. */
enum { CREDIT_CAP = 3 * STRAY_COST, SAMPLES_PER_CAP = 4 };
/* Short runs are kept only in case samples come out of order, and so only up to this many. */
enum { SHORT_RUNS_KEPT = 1 << 17 };

static const sm_frame *leaf_frame(const sm_stacks *stacks, uint32_t stack)
{
    return &stacks->frames.items[stacks->nodes.items[stack].frame];
}

/* A loop that calls System.nanoTime, or that is interrupted, is there only part of the time. */
uint32_t sm_run_stack(const sm_stacks *stacks, uint32_t stack)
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

bool sm_runs_match(const sm_stacks *stacks, const sm_run *a, const sm_run *b)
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
bool sm_run_has_worked(const sm_stacks *stacks, const sm_run *earlier, const sm_run *later)
{
    if (earlier->cpu_last == SM_UNKNOWN || later->cpu_first == SM_UNKNOWN)
        return false;
    const int64_t between = sm_add_clamped(later->range.first, -earlier->range.last);
    return later->cpu_first - earlier->cpu_last > 2 * SM_MILLISECOND + between / 100 &&
           later->state != 0 && !sm_bytes_is(sm_stacks_text(stacks, later->state), "RUNNABLE");
}

void sm_run_join(sm_run *run, const sm_run *more)
{
    run->votes += more->weight == run->weight ? more->votes : -more->votes;
    if (run->votes < 0) {
        run->weight = more->weight;
        run->votes = -run->votes;
    }
    if (more->range.last >= run->range.last) {
        run->cpu_last = more->cpu_last;
        run->is_open_after = more->is_open_after;
    }
    sm_range_cover(&run->range, more->range.first);
    sm_range_cover(&run->range, more->range.last);
    run->samples += more->samples;
    run->strays += more->strays;
    run->on_cpu = run->on_cpu == SM_UNKNOWN || more->on_cpu == SM_UNKNOWN
                      ? SM_UNKNOWN
                      : sm_add_clamped(run->on_cpu, more->on_cpu);
}

static void end_run(sm_contender *contender, bool is_open, sm_run_store *store)
{
    sm_run *run = &contender->run;
    run->is_open_after = is_open;
    const bool may_grow =
        (is_open || run->is_open_before) && run->samples > 1 && store->runs.count < SHORT_RUNS_KEPT;
    if (may_grow || (run->samples > 1 && sm_range_length(run->range) >= store->threshold))
        SM_PUSH(&store->runs, *run);
    run->samples = 0;
}

static void extend(sm_contender *contender, const sm_run *next)
{
    sm_run_join(&contender->run, next);
    contender->run.strays += contender->pending;
    contender->pending = 0;
    const int64_t cap = CREDIT_CAP + contender->run.samples / SAMPLES_PER_CAP;
    contender->credit += next->samples;
    contender->credit = contender->credit < cap ? contender->credit : cap;
}

static void charge(sm_contender *contender, const sm_run *stray, sm_run_store *store)
{
    if (stray->range.last < contender->run.range.first) /* it came late, from before the run */
        return;
    contender->pending += stray->samples;
    contender->credit -= STRAY_COST * stray->samples;
    if (contender->credit < 0)
        end_run(contender, false, store);
}

void sm_contest_add(sm_contest *contest, const sm_run *next, sm_run_store *store)
{
    sm_contender *both = contest->contenders;
    bool is_taken = false;
    for (sm_contender *contender = both; contender < both + 2; contender++) {
        if (contender->run.samples == 0)
            continue;
        if (!sm_runs_match(store->stacks, &contender->run, next)) {
            charge(contender, next, store);
        } else if (sm_run_has_worked(store->stacks, &contender->run, next)) {
            end_run(contender, false, store);
        } else {
            extend(contender, next);
            is_taken = true;
        }
    }
    if (is_taken)
        return;
    sm_contender *weaker = both[0].run.samples <= both[1].run.samples ? &both[0] : &both[1];
    if (weaker->run.samples > 0)
        end_run(weaker, false, store);
    const int64_t credit = FIRST_CREDIT + next->samples;
    *weaker = (sm_contender){*next, credit < CREDIT_CAP ? credit : CREDIT_CAP, 0};
}

void sm_contest_close(sm_contest *contest, sm_run_store *store)
{
    for (size_t i = 0; i < SM_COUNT_OF(contest->contenders); i++) {
        if (contest->contenders[i].run.samples > 0)
            end_run(&contest->contenders[i], true, store);
    }
}
