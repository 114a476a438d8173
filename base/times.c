#include "base/times.h"

#include <time.h>

static bool take_duration_part(sm_bytes *text, int64_t *nanos)
{
    /* Longer names first, so that "ms" is not read as minutes. */
    static const struct {
        const char *name;
        int64_t nanos;
    } units[] = {
        {"ns", 1},          {"us", SM_MICROSECOND}, {"µs", SM_MICROSECOND}, {"ms", SM_MILLISECOND},
        {"min", SM_MINUTE}, {"s", SM_SECOND},       {"m", SM_MINUTE},       {"h", SM_HOUR},
        {"d", SM_DAY}};
    sm_bytes rest = *text;
    if (!sm_take_scaled(&rest, 1, nanos))
        return false;
    for (size_t i = 0; i < SM_COUNT_OF(units); i++) {
        if (sm_bytes_skip(&rest, units[i].name)) {
            const bool fits = sm_take_scaled(text, units[i].nanos, nanos);
            *text = rest;
            return fits;
        }
    }
    return false;
}

bool sm_parse_duration(sm_bytes text, int64_t *nanos)
{
    *nanos = 0;
    if (sm_bytes_is(text, "0"))
        return true;
    /* "1,500ms" could mean either of two things. */
    if (sm_bytes_find_char(text, ',') != SM_NOT_FOUND)
        return false;
    do {
        int64_t part;
        if (!take_duration_part(&text, &part) || !sm_add_checked(nanos, part))
            return false;
    } while (text.size > 0);
    return true;
}

/* Takes exactly `digits` digits whose value is at most `most`. */
static bool take_field(sm_bytes *text, size_t digits, int most, int *value)
{
    if (text->size < digits)
        return false;
    *value = 0;
    for (size_t i = 0; i < digits; i++) {
        if (!sm_is_digit(text->data[i]))
            return false;
        *value = *value * 10 + (text->data[i] - '0');
    }
    *text = sm_bytes_from(*text, digits);
    return *value <= most;
}

/* Takes "2026-01-31" and gives its start. Nanoseconds fit 64 bits until 2262. */
static bool take_day(sm_bytes *text, int64_t *epoch_nanos)
{
    int year, month, day;
    if (!take_field(text, 4, 2261, &year) || !sm_bytes_skip(text, "-") ||
        !take_field(text, 2, 12, &month) || !sm_bytes_skip(text, "-") ||
        !take_field(text, 2, 31, &day) || year < 1900 || month < 1 || day < 1)
        return false;
    /* A log repeats its day on every line, and timegm takes a lock that all threads share. */
    static _Thread_local struct tm last;
    static _Thread_local time_t last_start;
    if (last.tm_mday != day || last.tm_mon != month - 1 || last.tm_year != year - 1900) {
        last = (struct tm){.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
        last_start = timegm(&last);
    }
    *epoch_nanos = last_start * SM_SECOND;
    return last.tm_mday == day; /* timegm makes 30 February a day in March */
}

static bool take_time_of_day(sm_bytes *text, int64_t *nanos)
{
    int hour, minute, whole_seconds;
    if (!take_field(text, 2, 23, &hour) || !sm_bytes_skip(text, ":") ||
        !take_field(text, 2, 59, &minute))
        return false;
    int64_t seconds = 0;
    sm_bytes rest = *text;
    if (sm_bytes_skip(&rest, ":")) {
        *text = rest;
        if (!take_field(&rest, 2, 60, &whole_seconds) ||
            !sm_take_scaled(text, SM_SECOND, &seconds) || seconds > 61 * SM_SECOND)
            return false;
    }
    *nanos = hour * SM_HOUR + minute * SM_MINUTE + seconds;
    return true;
}

static bool take_zone(sm_bytes *text, int64_t *ahead_of_utc)
{
    if (sm_bytes_skip(text, "Z"))
        return true;
    sm_bytes rest = *text;
    const bool west = sm_bytes_skip(&rest, "-");
    int hours, minutes;
    if (!(west || sm_bytes_skip(&rest, "+")) || !take_field(&rest, 2, 18, &hours))
        return false;
    *text = rest;
    sm_bytes_skip(&rest, ":");
    if (take_field(&rest, 2, 59, &minutes))
        *text = rest;
    else
        minutes = 0;
    *ahead_of_utc = (west ? -1 : 1) * (hours * SM_HOUR + minutes * SM_MINUTE);
    return true;
}

bool sm_take_date(sm_bytes *text, int64_t *epoch_nanos, bool *zoned)
{
    sm_bytes rest = *text;
    int64_t day, time_of_day, ahead_of_utc = 0;
    if (!take_day(&rest, &day) || !(sm_bytes_skip(&rest, "T") || sm_bytes_skip(&rest, " ")) ||
        !take_time_of_day(&rest, &time_of_day))
        return false;
    *zoned = take_zone(&rest, &ahead_of_utc);
    *epoch_nanos = day + time_of_day - ahead_of_utc;
    *text = rest;
    return true;
}
