#include "model/metric.h"

#include "base/utf8.h"

#include <math.h>

void sm_metric_note_period(sm_metric *metric, int64_t period)
{
    metric->period = !metric->has_period_said || metric->period == period ? period : SM_UNKNOWN;
    metric->has_period_said = true;
}

void sm_metric_note_sample_type(sm_metric *metric, sm_sample_type type)
{
    const sm_sample_type known = metric->original.place > 0 ? metric->original : type;
    int order = strcmp(type.period_type, known.period_type);
    order = order ? order : strcmp(type.period_unit, known.period_unit);
    metric->original = order > 0 ? type : known;
    metric->original.place = type.place > known.place ? type.place : known.place;
    if (order != 0 || type.period != known.period)
        metric->original.period = 0;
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
