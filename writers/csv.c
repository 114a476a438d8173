#include "writers/csv.h"

#include "base/text/format.h"
#include "base/text/number.h"
#include "base/text/utf8.h"

#include <math.h>

static void start_cell(sm_csv *csv)
{
    if (csv->is_in_row)
        sm_output_text(csv->out, ",");
    csv->is_in_row = true;
}

void sm_csv_bytes(sm_csv *csv, sm_bytes text)
{
    sm_buffer printable = {0};
    sm_utf8_add_printable(&printable, text);
    /* Some locales' spreadsheets split at ";", so that is quoted too. */
    const char *quote = strpbrk(sm_buffer_text(&printable), ",;\"") ? "\"" : "";
    sm_bytes rest = sm_buffer_bytes(&printable);
    const sm_bytes start = sm_bytes_trim_start(rest);
    start_cell(csv);
    sm_output_text(csv->out, quote);
    if (start.size > 0 && strchr("=+-@", start.data[0]))
        sm_output_text(csv->out, "'");
    for (size_t at; (at = sm_bytes_find_char(rest, '"')) != SM_NOT_FOUND;) {
        sm_output_write(csv->out, sm_bytes_head(rest, at + 1));
        sm_output_text(csv->out, "\"");
        rest = sm_bytes_from(rest, at + 1);
    }
    sm_output_write(csv->out, rest);
    sm_output_text(csv->out, quote);
    sm_buffer_free(&printable);
}

void sm_csv_text(sm_csv *csv, const char *text)
{
    sm_csv_bytes(csv, sm_bytes_of(text));
}

void sm_csv_number(sm_csv *csv, int64_t value, int decimals)
{
    start_cell(csv);
    if (value != SM_UNKNOWN)
        sm_output_text(csv->out, sm_format_fixed(value, decimals).text);
}

void sm_csv_real(sm_csv *csv, double value)
{
    start_cell(csv);
    if (isfinite(value))
        sm_output_printf(csv->out, "%.15g", value);
}

void sm_csv_end_row(sm_csv *csv)
{
    sm_output_text(csv->out, "\n");
    csv->is_in_row = false;
}

void sm_csv_header(sm_csv *csv, const char *const *titles, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sm_csv_text(csv, titles[i]);
    sm_csv_end_row(csv);
}
