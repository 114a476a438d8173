/* Keeps the cost of an event within a budget, whatever its rate, and its totals unbiased.
 *
 * An event is worth some bytes or nanoseconds. One that is worth the step or more is kept as it is.
 * The others are laid end to end on a line, which has one random point in each step's length. An
 * event that covers a point is kept, and stands for a whole step. */
#ifndef SM_AGENT_EVENTS_THINNING_H
#define SM_AGENT_EVENTS_THINNING_H

#include <stdatomic.h>

#include "agent/system.h"

/* Doubles a step while more is spent than the budget allows, and halves it when there is room. A
 * unit of cost is one frame to walk and to write, about half a microsecond. */
typedef struct sm_budget {
    _Atomic int64_t step;
    _Atomic int64_t spent; /* any thread adds to it */
    int64_t least_step, largest_step, savings, adjusted_step, adjusted_at_ns;
} sm_budget;

/* For the agent's own thread. The steps are powers of two. `largest_step` may be changed later. */
void sm_budget_start(sm_budget *budget, int64_t least_step, int64_t largest_step, int64_t now_ns);
void sm_budget_adjust(sm_budget *budget, int64_t now_ns);

enum { SM_THINNING_LINES = 256 };

typedef struct sm_thinning {
    sm_budget budget;
    /* The total of the events on one line is right to within a step or two. */
    struct {
        _Alignas(64) _Atomic uint64_t length;
    } lines[SM_THINNING_LINES];
} sm_thinning;

void sm_thinning_start(sm_thinning *thinning, int64_t least_step, int64_t now_ns);

/* The rest is for any thread. */

/* What an event stands for, or 0 if it is left out. `*length` should start at random. */
int64_t sm_thin(_Atomic uint64_t *length, int64_t step, int64_t value);

/* The same with the present step. `line` is any number, such as the calling thread's id. */
int64_t sm_thinning_offer(sm_thinning *thinning, int64_t line, int64_t value);

/* Charges for an event that was kept with a stack of this depth. */
void sm_thinning_pay(sm_thinning *thinning, int depth);

#endif
