/* Numbers as short texts. The result is a value, so a call can stand in an argument list:
 *
 *     printf("%s of %s", sm_format_size(used).text, sm_format_size(limit).text);
 *
 * SM_UNKNOWN and NaN read "unknown". */
#ifndef SM_BASE_TEXT_FORMAT_H
#define SM_BASE_TEXT_FORMAT_H

#include "base/text/number.h"

typedef struct sm_short {
    char text[64];
} sm_short;

sm_short sm_format(const char *format, ...) SM_PRINTF(1, 2);

/* "16,735" */
sm_short sm_format_count(int64_t value);
/* "1 sample", "16,735 samples". `noun` takes a plain "s". */
sm_short sm_format_counted(int64_t value, const char *noun);
/* `value` over 10 to the `decimals`, exactly, with no grouping and no trailing zeros: "2.5" */
sm_short sm_format_fixed(int64_t value, int decimals);
/* At least three significant digits, grouped: "0.0123", "12.3", "12,345" */
sm_short sm_format_real(double value);
/* "850 µs", "30.5 ms", "6.47 s", "2 min 5 s", "3 h 20 min" */
sm_short sm_format_duration(int64_t nanos);
/* "512 B", "1.50 KiB", "31.0 MiB" */
sm_short sm_format_size(int64_t bytes);
/* "62.3%"; below 1 it has two decimals, and what is not 0 or 100 never reads so. */
sm_short sm_format_percent(double percent);
/* "2026-01-31T12:00:00.123Z" */
sm_short sm_format_date(int64_t epoch_nanos);

#endif
