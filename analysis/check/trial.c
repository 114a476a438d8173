/* Setting a rule's verdict, and the words for it. */
#include "analysis/check/measures.h"

#include <math.h>

/* With no trailing zeros. */
static void add_number(sm_buffer *out, double value, int decimals, bool is_grouped)
{
    const sm_short number = sm_format("%.*f", decimals, value);
    sm_bytes fraction = sm_bytes_of(number.text);
    const sm_bytes whole = sm_bytes_take_until(&fraction, '.');
    int64_t count;
    if (is_grouped && sm_parse_int(whole, &count) && count != 0)
        sm_buffer_add_text(out, sm_format_count(count).text);
    else
        sm_buffer_add(out, whole);
    while (sm_bytes_drop(&fraction, "0")) {
    }
    if (fraction.size > 0)
        sm_buffer_printf(out, ".%.*s", SM_SHOW(fraction));
}

static void add_unit(sm_buffer *out, const char *unit)
{
    static const char *const symbols[][2] = {
        {"milliseconds", " ms"}, {"seconds", " s"}, {"percent", "%"}, {"count", ""}, {"", ""}};
    for (size_t i = 0; i < SM_COUNT_OF(symbols); i++) {
        if (strcmp(unit, symbols[i][0]) == 0) {
            sm_buffer_add_text(out, symbols[i][1]);
            return;
        }
    }
    sm_buffer_printf(out, " %s", unit);
}

/* The value and its limit stand side by side, so both have their digits grouped or neither has. */
static const char *format_amount(const sm_trial *trial, double value, int decimals)
{
    const sm_outcome *outcome = trial->outcome;
    sm_buffer text = {0};
    add_number(&text, value, decimals, fmax(fabs(outcome->measured), fabs(outcome->limit)) >= 1e4);
    add_unit(&text, outcome->unit);
    const char *kept = sm_arena_copy(trial->arena, sm_buffer_bytes(&text));
    sm_buffer_free(&text);
    return kept;
}

void sm_trial_settle(sm_trial *trial, double measured, bool is_floor)
{
    enum { MOST_DECIMALS = 9 };
    sm_outcome *outcome = trial->outcome;
    const double excess = is_floor ? outcome->limit - measured : measured - outcome->limit;
    outcome->measured = measured;
    /* The last bits are those of converting units. */
    outcome->verdict = excess > 1e-15 * fabs(measured) ? SM_VERDICT_FAIL : SM_VERDICT_PASS;
    /* A value past the limit must not read the same as the limit. */
    int decimals = strcmp(outcome->unit, "percent") == 0 ? 2 : 3;
    while (outcome->verdict == SM_VERDICT_FAIL && decimals < MOST_DECIMALS &&
           excess < pow(10, -decimals))
        decimals++;
    outcome->measured_text = format_amount(trial, measured, decimals);
    outcome->limit_text =
        format_amount(trial, outcome->limit, outcome->limit < 1e6 ? MOST_DECIMALS : 3);
}

void sm_trial_doubt(sm_trial *trial, const char *format, ...)
{
    sm_outcome *outcome = trial->outcome;
    sm_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    sm_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    sm_trial_note(trial, "%s", sm_buffer_text(&text));
    sm_buffer_free(&text);
    if (outcome->verdict == SM_VERDICT_FAIL)
        return;
    outcome->verdict = SM_VERDICT_INCONCLUSIVE;
    if (!outcome->reason)
        outcome->reason = SM_LAST(&outcome->notes);
}
