#include "agent/events/thinning.h"

/* What is not spent is saved, so that a short run or a burst loses little. */
enum {
    COST_OF_A_SAMPLE = 8,
    BUDGET_PER_SECOND = 3000,
    MOST_SAVINGS = 16000,
    MS_TO_SPEND_SAVINGS = 500,
    FLOOD = 4096
};

#define ADJUSTMENT_GAP (90 * SM_MILLISECOND)
#define LARGEST_STEP (INT64_C(1) << 40)

void sm_budget_start(sm_budget *budget, int64_t least_step, int64_t largest_step, int64_t now_ns)
{
    budget->step = budget->adjusted_step = budget->least_step = least_step;
    budget->largest_step = largest_step;
    budget->spent = 0;
    budget->savings = MOST_SAVINGS;
    budget->adjusted_at_ns = now_ns;
}

void sm_budget_adjust(sm_budget *budget, int64_t now_ns)
{
    if (now_ns - budget->adjusted_at_ns < ADJUSTMENT_GAP)
        return;
    const int64_t elapsed_ms = (now_ns - budget->adjusted_at_ns) / SM_MILLISECOND;
    budget->adjusted_at_ns = now_ns;
    const int64_t rate = BUDGET_PER_SECOND + budget->savings * 1000 / MS_TO_SPEND_SAVINGS;
    const int64_t allowed = rate * elapsed_ms / 1000;
    const int64_t spent = atomic_exchange(&budget->spent, 0);

    int64_t step = budget->adjusted_step;
    for (int64_t expected = spent; expected > allowed && step < budget->largest_step; expected /= 2)
        step *= 2;
    step = sm_greater(step, budget->step); /* which a flood may have raised meanwhile */
    if (spent < allowed / 2 && step > budget->least_step)
        step /= 2;
    budget->step = budget->adjusted_step = sm_lesser(step, budget->largest_step);

    budget->savings += BUDGET_PER_SECOND * elapsed_ms / 1000 - spent;
    if (budget->savings < 0)
        budget->savings = 0;
    if (budget->savings > MOST_SAVINGS)
        budget->savings = MOST_SAVINGS;
}

void sm_thinning_start(sm_thinning *thinning, int64_t least_step, int64_t now_ns)
{
    uint64_t random = (uint64_t)now_ns;
    for (size_t i = 0; i < SM_THINNING_LINES; i++)
        thinning->lines[i].length = (uint64_t)sm_random_between(&random, 0, INT64_MAX / 2);
    sm_budget_start(&thinning->budget, least_step, LARGEST_STEP, now_ns);
}

/* Points at even distances would keep hitting the same part of a program that repeats itself. */
static uint64_t points_before(uint64_t place, uint64_t step)
{
    uint64_t hash = place / step * SM_SCRAMBLER;
    hash = (hash ^ hash >> 32) * UINT64_C(0xD6E8FEB86659FD93);
    return place / step + (place % step > (hash >> 20) % step);
}

int64_t sm_thin(_Atomic uint64_t *length, int64_t step, int64_t value)
{
    if (value >= step)
        return value;
    const uint64_t start = atomic_fetch_add(length, (uint64_t)value);
    const uint64_t points = points_before(start + (uint64_t)value, (uint64_t)step) -
                            points_before(start, (uint64_t)step);
    return (int64_t)points * step;
}

int64_t sm_thinning_offer(sm_thinning *thinning, int64_t line, int64_t value)
{
    const int64_t step = thinning->budget.step;
    return sm_thin(&thinning->lines[(uint64_t)line % SM_THINNING_LINES].length, step, value);
}

void sm_thinning_pay(sm_thinning *thinning, int depth)
{
    /* A sudden flood would fill the inbox before the next adjustment. */
    sm_budget *budget = &thinning->budget;
    const int64_t cost = COST_OF_A_SAMPLE + depth, before = atomic_fetch_add(&budget->spent, cost);
    const int64_t step = budget->step;
    if (before / FLOOD != (before + cost) / FLOOD && step < budget->largest_step)
        budget->step = step * 4;
}
