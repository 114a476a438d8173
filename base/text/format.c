#include "base/text/format.h"

#include "base/times.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

static const sm_short unknown = {"unknown"};

sm_short sm_format(const char *format, ...)
{
    sm_short result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

sm_short sm_format_count(int64_t value)
{
    if (value == SM_UNKNOWN)
        return unknown;
    sm_short grouped = {"-"};
    char reversed[sizeof "9,223,372,036,854,775,807"];
    size_t size = 0;
    for (int64_t rest = imaxabs(value); rest > 0 || size == 0; rest /= 10) {
        if (size % 4 == 3)
            reversed[size++] = ',';
        reversed[size++] = (char)('0' + rest % 10);
    }
    for (size_t at = (value < 0); size > 0; at++)
        grouped.text[at] = reversed[--size];
    return grouped;
}

sm_short sm_format_counted(int64_t value, const char *noun)
{
    return sm_format("%s %s%s", sm_format_count(value).text, noun, value == 1 ? "" : "s");
}

sm_short sm_format_fixed(int64_t value, int decimals)
{
    if (value == SM_UNKNOWN)
        return unknown;
    const int64_t unit = sm_power_of_ten(decimals);
    const int64_t size = value < 0 ? -value : value;
    const char *sign = value < 0 ? "-" : "";
    int64_t fraction = size % unit;
    if (fraction == 0)
        return sm_format("%s%" PRId64, sign, size / unit);
    for (; fraction % 10 == 0; fraction /= 10)
        decimals--;
    return sm_format("%s%" PRId64 ".%0*" PRId64, sign, size / unit, decimals, fraction);
}

sm_short sm_format_real(double value)
{
    const double size = fabs(value);
    if (!isfinite(value))
        return unknown;
    if (size == 0)
        return sm_format("0");
    if (size >= 1e18 || size < 1e-6)
        return sm_format("%.2e", value);
    if (size >= 99.95)
        return sm_format_count(llround(value));
    int decimals = 1;
    double threshold = 9.995;
    while (size < threshold) {
        threshold /= 10;
        decimals++;
    }
    return sm_format("%.*f", decimals, value);
}

static sm_short two_units(int64_t count, const char *large, const char *small)
{
    if (count % 60 == 0)
        return sm_format("%s %s", sm_format_count(count / 60).text, large);
    return sm_format("%s %s %d %s", sm_format_count(count / 60).text, large,
                     (int)imaxabs(count % 60), small);
}

sm_short sm_format_duration(int64_t nanos)
{
    if (nanos == SM_UNKNOWN)
        return unknown;
    const double value = (double)nanos;
    const double size = fabs(value);
    if (nanos == 0)
        return sm_format("0 s");
    if (size < 1e3)
        return sm_format("%" PRId64 " ns", nanos);
    if (size < 999.5e3)
        return sm_format("%s µs", sm_format_real(value / 1e3).text);
    if (size < 999.5e6)
        return sm_format("%s ms", sm_format_real(value / 1e6).text);
    if (size < 119.5e9)
        return sm_format("%s s", sm_format_real(value / 1e9).text);
    if (size < 3599.5e9)
        return two_units(llround(value / 1e9), "min", "s");
    return two_units(llround(value / 60e9), "h", "min");
}

sm_short sm_format_size(int64_t bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    if (bytes == SM_UNKNOWN)
        return unknown;
    if (bytes > -1024 && bytes < 1024)
        return sm_format("%" PRId64 " B", bytes);
    double value = (double)bytes / 1024;
    size_t unit = 0;
    for (; fabs(value) >= 1023.5 && unit + 1 < SM_COUNT_OF(units); unit++)
        value /= 1024;
    return sm_format("%s %s", sm_format_real(value).text, units[unit]);
}

sm_short sm_format_percent(double percent)
{
    if (!isfinite(percent))
        return unknown;
    if (percent == 0 || percent == 100)
        return sm_format("%.0f%%", percent);
    if (percent > 0 && percent < 0.005)
        return sm_format("<0.01%%");
    if (percent >= 99.995 && percent < 100)
        return sm_format(">99.99%%");
    const bool near_an_end = fabs(percent) < 0.995 || (percent >= 99.9 && percent < 100);
    return sm_format("%.*f%%", near_an_end ? 2 : 1, percent);
}

sm_short sm_format_date(int64_t epoch_nanos)
{
    if (epoch_nanos == SM_UNKNOWN)
        return unknown;
    const int64_t rest = epoch_nanos % SM_SECOND;
    const time_t seconds = (time_t)(epoch_nanos / SM_SECOND - (rest < 0));
    struct tm utc;
    if (!gmtime_r(&seconds, &utc))
        return unknown;
    return sm_format("%04d-%02d-%02dT%02d:%02d:%02d.%03dZ", utc.tm_year + 1900, utc.tm_mon + 1,
                     utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec,
                     (int)((rest < 0 ? rest + SM_SECOND : rest) / SM_MILLISECOND));
}
