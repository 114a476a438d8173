#include "analysis/check/gate.h"

#include "analysis/compare/glue_frames.h"
#include "analysis/compare/origins.h"
#include "analysis/runs/student.h"

#include <math.h>

/* A rise of exactly the limit passes, whatever the rounding. */
#define ROUNDING 1e-9
/* The chance with which a pass may overlook a rise of twice the limit. */
#define OVERLOOKED 0.05
/* The chance with which the runs that are asked for may still fall short. */
#define SHORTFALL 0.2

typedef struct judge {
    const sm_diff *diff;
    const sm_noise *noise;
    double limit;
    size_t family;
    double margin; /* standard errors that a true rise can lie above the measured one */
    bool is_blind_to_glue;
} judge;

/* JFR and thread dumps leave glue out. */
static bool lacks_glue(const sm_diff *diff, const sm_noise *noise)
{
    for (size_t i = 0; i < noise->methods.count; i++) {
        if (noise->methods.items[i].before != 0 && sm_is_lambda_glue(&diff->after.symbols.items[i]))
            return false;
    }
    return true;
}

static bool is_method(const judge *j, size_t at)
{
    const sm_symbol *symbol = &j->diff->after.symbols.items[at];
    return symbol->category != SM_CATEGORY_FAILED && symbol->category != SM_CATEGORY_MARKER &&
           symbol->category != SM_CATEGORY_THREAD &&
           !(j->is_blind_to_glue && sm_is_lambda_glue(symbol));
}

static double rise_of(const sm_estimate *method)
{
    return method->after - method->before;
}

/* The rise that a pass rules out. Under a tiny limit, twice that would be beyond any data. */
static double ceiling(const judge *j)
{
    return j->limit + fmax(j->limit, 1);
}

static sm_verdict verdict_on(const judge *j, const sm_estimate *method)
{
    const double rise = rise_of(method);
    if (rise > j->limit + ROUNDING)
        return rise > sm_noise_allowance(method->spread, j->family) ? SM_VERDICT_FAIL
                                                                    : SM_VERDICT_INCONCLUSIVE;
    return rise + j->margin * method->spread.measured > ceiling(j) ? SM_VERDICT_INCONCLUSIVE
                                                                   : SM_VERDICT_PASS;
}

static void add_rise(sm_gate *gate, const judge *j, uint32_t symbol)
{
    const sm_estimate *method = &j->noise->methods.items[symbol];
    SM_PUSH(&gate->rises, (sm_rise){symbol, method->before, method->after,
                                    sm_noise_allowance(method->spread, j->family)});
}

static uint32_t greatest_rise(const judge *j, const bool *is_suspect)
{
    const sm_estimate *methods = j->noise->methods.items;
    uint32_t greatest = SM_NONE;
    for (uint32_t i = 0; i < j->noise->methods.count; i++) {
        if (is_suspect[i] &&
            (greatest == SM_NONE || rise_of(&methods[i]) > rise_of(&methods[greatest])))
            greatest = i;
    }
    return greatest;
}

static void name_suspects(sm_gate *gate, const judge *j, bool *is_suspect)
{
    const uint32_t greatest = greatest_rise(j, is_suspect);
    if (greatest == SM_NONE)
        return;
    const bool has_failed = gate->verdict == SM_VERDICT_FAIL;
    /* Short of a failure, the figure to show is the greatest rise, in the innermost of a chain. */
    const sm_estimate *methods = j->noise->methods.items;
    for (size_t i = 0; i < j->noise->methods.count && !has_failed; i++)
        is_suspect[i] &= rise_of(&methods[i]) >= rise_of(&methods[greatest]) - ROUNDING;
    sm_origins origins =
        sm_origins_among(j->diff, is_suspect, has_failed ? j->limit * j->noise->point : INFINITY);
    for (size_t i = 0; i < origins.count && (has_failed || i == 0); i++)
        add_rise(gate, j, origins.items[i].symbol);
    if (origins.count == 0 &&
        (gate->verdict != SM_VERDICT_PASS || rise_of(&methods[greatest]) > ROUNDING))
        add_rise(gate, j, greatest);
    SM_RELEASE(&origins);
}

/* Whether so many runs a side would decide on every suspect, if each went on as it has. */
static bool would_settle(const judge *j, const bool *is_suspect, size_t runs)
{
    const size_t freedom = sm_noise_freedom(2 * runs);
    const double luck = sm_student_critical(SHORTFALL, freedom);
    const double bar = sm_noise_allowance((sm_spread){1, freedom, INFINITY}, j->family) + luck;
    const double margin = sm_student_critical(OVERLOOKED, freedom) + luck;
    const double shrink = sqrt(
        2 / (double)runs / (1 / (double)j->noise->runs_before + 1 / (double)j->noise->runs_after));
    for (size_t i = 0; i < j->noise->methods.count; i++) {
        const sm_estimate *method = &j->noise->methods.items[i];
        const double rise = rise_of(method);
        const sm_spread spread = method->spread;
        const double error = (spread.freedom > 0 ? spread.measured : spread.usual) * shrink;
        if (is_suspect[i] &&
            (rise > j->limit + ROUNDING ? rise <= bar * error : rise + margin * error > ceiling(j)))
            return false;
    }
    return true;
}

static size_t runs_needed(const judge *j, const bool *is_suspect)
{
    const size_t before = j->noise->runs_before;
    const size_t after = j->noise->runs_after;
    for (size_t runs = (before < after ? before : after) + 1; runs <= SM_GATE_MOST_RUNS;
         runs += 1 + runs / 16) {
        if (would_settle(j, is_suspect, runs))
            return runs;
    }
    return 0;
}

sm_gate sm_gate_judge(const sm_diff *diff, const sm_noise *noise, double limit)
{
    const size_t runs = noise->runs_before + noise->runs_after;
    sm_gate gate = {.family = sm_noise_family(noise, limit)};
    const judge j = {.diff = diff,
                     .noise = noise,
                     .limit = limit,
                     .family = gate.family,
                     .margin = sm_student_critical(OVERLOOKED, sm_noise_freedom(runs)),
                     .is_blind_to_glue = lacks_glue(diff, noise)};
    bool *is_suspect = SM_NEW(bool, noise->methods.count);
    for (size_t i = 0; i < noise->methods.count; i++) {
        is_suspect[i] = is_method(&j, i);
        gate.methods += is_suspect[i];
        if (is_suspect[i] && verdict_on(&j, &noise->methods.items[i]) > gate.verdict)
            gate.verdict = verdict_on(&j, &noise->methods.items[i]);
    }
    for (size_t i = 0; i < noise->methods.count; i++)
        is_suspect[i] &= verdict_on(&j, &noise->methods.items[i]) == gate.verdict;
    if (gate.verdict == SM_VERDICT_INCONCLUSIVE)
        gate.runs_needed = runs_needed(&j, is_suspect);
    name_suspects(&gate, &j, is_suspect);
    free(is_suspect);
    return gate;
}

void sm_gate_free(sm_gate *gate)
{
    SM_RELEASE(&gate->rises);
}
