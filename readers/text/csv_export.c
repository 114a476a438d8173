#include "readers/text/csv_export.h"

#include "base/limit.h"
#include "readers/text/json_entry.h"

static void start_row(sm_csv_export *export)
{
    export->cells.size = export->ends.count = 0;
    export->is_in_quotes = false;
}

/* Adds a line to the row, as RFC 4180 says. The row is whole unless it is left in quotes. */
static void add_line(sm_csv_export *export, sm_bytes line)
{
    for (size_t at = 0; at < line.size; at++) {
        const char c = line.data[at];
        const bool starts_cell = at == 0 || line.data[at - 1] == export->separator;
        if (export->is_in_quotes && sm_bytes_starts(sm_bytes_from(line, at), "\"\""))
            sm_buffer_add_char(&export->cells, line.data[at++]);
        else if (c == '"' && (export->is_in_quotes || starts_cell))
            export->is_in_quotes = !export->is_in_quotes;
        else if (c == export->separator && !export->is_in_quotes)
            SM_PUSH(&export->ends, export->cells.size);
        else
            sm_buffer_add_char(&export->cells, c);
    }
    if (export->is_in_quotes)
        sm_buffer_add_char(&export->cells, '\n');
    else
        SM_PUSH(&export->ends, export->cells.size);
}

/* Empty if the row has no such cell. */
static sm_bytes cell_at(const sm_csv_export *export, size_t column)
{
    if (column >= export->ends.count)
        return SM_BYTES("");
    const sm_bytes to_end =
        sm_bytes_head(sm_buffer_bytes(&export->cells), export->ends.items[column]);
    return sm_bytes_from(to_end, column > 0 ? export->ends.items[column - 1] : 0);
}

static bool find_column(const sm_csv_export *export, const char *name, size_t *column)
{
    for (*column = 0; name && *column < export->ends.count; ++*column) {
        if (sm_bytes_is_nocase(sm_bytes_trim(cell_at(export, *column)), name))
            return true;
    }
    return false;
}

static const sm_wrapping *wrapping_of_header(sm_csv_export *export, sm_bytes line)
{
    for (const char *separator = ",;\t"; *separator; separator++) {
        export->separator = *separator;
        start_row(export);
        add_line(export, line);
        for (const sm_wrapping *row = sm_wrappings; row->name; row++) {
            if (find_column(export, row->message, &export->message_column) &&
                find_column(export, row->time, &export->time_column))
                return row;
        }
    }
    return NULL;
}

const sm_wrapping *sm_csv_export_recognise(sm_csv_export *export, sm_bytes head)
{
    enum { LINES_TRIED = 5 }; /* a title may stand above it */
    const sm_wrapping *wrapping = NULL;
    for (sm_bytes line;
         !wrapping && export->header_line < LINES_TRIED && sm_bytes_take_line(&head, &line);
         export->header_line++)
        wrapping = wrapping_of_header(export, line);
    return wrapping;
}

bool sm_csv_export_take(sm_csv_export *export, sm_input *in, sm_entry *entry, sm_error *err)
{
    start_row(export);
    sm_position start = SM_NOWHERE;
    for (sm_bytes line; (int64_t) export->cells.size <= sm_limit_value(SM_LIMIT_LINE) &&
                        sm_input_take_line(in, &line);) {
        if (!export->is_in_quotes) {
            if (in->line <= export->header_line || line.size == 0)
                continue;
            start = sm_input_line_position(in);
        }
        add_line(export, line);
        if (!export->is_in_quotes) {
            *entry = (sm_entry){.text = cell_at(export, export->message_column),
                                .time = sm_entry_time(cell_at(export, export->time_column))};
            return true;
        }
    }
    if (export->is_in_quotes)
        sm_error_set(err, SM_DAMAGED, start,
                     "a quote opens in this row and never closes, so the rest was not read");
    return false;
}

void sm_csv_export_free(sm_csv_export *export)
{
    sm_buffer_free(&export->cells);
    SM_RELEASE(&export->ends);
}
