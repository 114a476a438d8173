#include "model/metric.h"

#include "base/text/utf8.h"

#include <math.h>

void sm_metric_note_period(sm_metric *metric, int64_t period)
{
    metric->period = !metric->has_period_said || metric->period == period ? period : SM_UNKNOWN;
    metric->has_period_said = true;
    if (period > 0 && (metric->shortest_period == 0 || period < metric->shortest_period))
        metric->shortest_period = period;
}

void sm_metric_add_note(sm_metric *metric, const char *note)
{
    for (size_t i = 0; i < metric->notes.count; i++) {
        if (strcmp(metric->notes.items[i], note) == 0)
            return;
    }
    SM_PUSH(&metric->notes, note);
}

int64_t sm_metric_weigh(const sm_metric *metric, int64_t nanos)
{
    const int64_t scale = sm_power_of_ten(metric->decimals);
    const double part = (double)(nanos % metric->period) / (double)metric->period;
    return nanos / metric->period * scale + llround(part * (double)scale);
}

double sm_metric_real(const sm_metric *metric, int64_t value)
{
    return (double)value / (double)sm_power_of_ten(metric->decimals);
}

/* False for a unit that has no better form than a plain number. */
static bool format_scaled(const sm_metric *metric, int64_t value, sm_short *text)
{
    const bool is_size = strcmp(metric->unit, SM_UNIT_BYTES) == 0;
    const int64_t factor = is_size ? 1 : sm_unit_nanos(metric->unit);
    const double scaled = sm_metric_real(metric, value) * (double)factor;
    if (factor == 0 || fabs(scaled) >= 9e18)
        return false;
    *text = (is_size ? sm_format_size : sm_format_duration)(llround(scaled));
    return true;
}

static sm_short format_plain(const sm_metric *metric, int64_t value)
{
    return metric->decimals == 0 ? sm_format_count(value)
                                 : sm_format_fixed(value, metric->decimals);
}

sm_short sm_metric_format_cell(const sm_metric *metric, int64_t value)
{
    sm_short text;
    return format_scaled(metric, value, &text) ? text : format_plain(metric, value);
}

sm_short sm_metric_format(const sm_metric *metric, int64_t value)
{
    sm_short text;
    if (format_scaled(metric, value, &text))
        return text;
    text = format_plain(metric, value);
    if (strcmp(metric->unit, "count") == 0 || metric->unit[0] == '\0')
        return text;
    if (strcmp(metric->unit, SM_UNIT_SAMPLES) == 0 && strcmp(text.text, "1") == 0)
        return sm_format("1 sample");
    sm_bytes unit = sm_bytes_of(metric->unit);
    if (unit.size > 32) {
        unit.size = 31;
        while (unit.size > 0 && (unit.data[unit.size] & 0xC0) == 0x80) /* within a character */
            unit.size--;
    }
    return sm_format("%s %.*s", text.text, SM_SHOW(unit));
}

sm_timing sm_timing_of(const sm_metric *metric)
{
    const int64_t sampled = metric->events_bound > 0 ? metric->events_bound : metric->value_bound;
    const double whole = (double)sampled + (double)metric->unsampled;
    if (whole == 0)
        return (sm_timing){0};
    const int64_t skewed = metric->skewed < sampled ? metric->skewed : sampled;
    return (sm_timing){(double)metric->unsampled / whole, (double)skewed / whole};
}
