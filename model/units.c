#include "model/units.h"

#include "base/times.h"

#include <math.h>

static const struct unit {
    const char *name;
    int64_t nanos, bytes;
} units[] = {
    {"nanoseconds", 1, 0},
    {"microseconds", SM_MICROSECOND, 0},
    {"milliseconds", SM_MILLISECOND, 0},
    {"seconds", SM_SECOND, 0},
    {"bytes", 0, 1},
    {"KiB", 0, 1 << 10},
    {"MiB", 0, 1 << 20},
};

static struct unit unit_named(const char *name)
{
    for (size_t i = 0; i < SM_COUNT_OF(units); i++) {
        if (strcmp(units[i].name, name) == 0)
            return units[i];
    }
    return (struct unit){0};
}

int64_t sm_unit_nanos(const char *name)
{
    return unit_named(name).nanos;
}

int64_t sm_unit_bytes(const char *name)
{
    return unit_named(name).bytes;
}

sm_short sm_unit_format(const char *name, double real)
{
    const struct unit unit = unit_named(name);
    const double scaled = real * (double)(unit.nanos + unit.bytes);
    if (!isfinite(real))
        return sm_format_real(real);
    if (unit.name && fabs(scaled) < 9e18)
        return (unit.nanos ? sm_format_duration : sm_format_size)(llround(scaled));
    if (strcmp(name, "percent") == 0 && fabs(real) < 1e9)
        return sm_format_percent(real);
    if (strcmp(name, "ratio") == 0 && fabs(real) < 1e7)
        return sm_format_percent(100 * real);
    const bool is_whole = fabs(real) < 1e15 && real == floor(real);
    const sm_short number = is_whole ? sm_format_count(llround(real)) : sm_format_real(real);
    const bool is_plain = !*name || strcmp(name, "count") == 0;
    return is_plain ? number : sm_format("%s %s", number.text, name);
}
