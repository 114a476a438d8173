#include "readers/counters/columns.h"

#include "base/text/utf8.h"

bool sm_table_take_line(sm_counter_table *table, sm_bytes *line)
{
    while (sm_input_take_line(table->in, line)) {
        *line = sm_utf8_as_seen(&table->cleaned, *line);
        if (!sm_is_empty_row(*line))
            return true;
    }
    return false;
}

void sm_table_forget_names(sm_counter_table *table)
{
    sm_strings_free(&table->names);
    table->uses.count = 0;
}

sm_bytes sm_table_unique_name(sm_counter_table *table, sm_bytes name)
{
    const uint32_t id = sm_intern(&table->names, name);
    SM_EXTEND(&table->uses, (size_t)id + 1);
    if (++table->uses.items[id] == 1)
        return name;
    table->name.size = 0;
    sm_buffer_printf(&table->name, "%.*s#%u", SM_SHOW(name), table->uses.items[id]);
    return sm_buffer_bytes(&table->name);
}

sm_status sm_table_add_cell(sm_counter_table *table, uint32_t series, sm_bytes cell,
                            sm_lone_mark mark, sm_point point, sm_error *err)
{
    const sm_position where = sm_input_line_position(table->in);
    const sm_counters *counters = &table->out->profile->counters;
    const char *name = counters->list.items[counters->series.items[series].counter].name;
    sm_decimal value;
    const sm_cell_kind kind = sm_parse_cell(cell, mark, &value);
    if (kind == SM_CELL_TEXT)
        sm_sink_damage(table->out, where, "a value of %s is no number, and is taken as missing",
                       name);
    else if (kind == SM_CELL_HUGE)
        sm_sink_warn(table->out, where,
                     "%s is %.*s, which is past 63 bits: it has wrapped, and is taken as missing",
                     name, SM_SHOW(cell));
    else if (kind == SM_CELL_ROUNDED && !table->has_warned_of_rounding)
        sm_sink_warn(table->out, where,
                     "%.*s may have lost digits in a spreadsheet, and so may other values",
                     SM_SHOW(cell));
    if (kind == SM_CELL_HUGE)
        sm_source_lose(table->out->profile, table->out->source,
                       (sm_loss){.subjects = SM_LOST_COUNTERS,
                                 .cause = "a value is past 63 bits",
                                 .counter = name});
    table->has_warned_of_rounding |= kind == SM_CELL_ROUNDED;
    point.line = where.line <= UINT32_MAX ? (uint32_t)where.line : 0;
    return sm_series_add_point(table->out, series, point, value, err);
}

bool sm_table_drops_totals(sm_counter_table *table, const sm_row *row)
{
    /* Among rows that have names, only a spreadsheet's own words cannot be a benchmark's. */
    enum { SURE_LABELS = 3 };
    static const char *const labels[] = {"Total", "Totals",  "Grand total",
                                         "Sum",   "Average", "Mean"};
    sm_bytes first = row->count > 0 ? row->items[0] : SM_BYTES("");
    sm_bytes_drop(&first, ":");
    for (size_t i = 0; i < SM_COUNT_OF(labels); i++) {
        if (table->has_unnamed_rows ? sm_bytes_is_nocase(first, labels[i])
                                    : i < SURE_LABELS && sm_bytes_is(first, labels[i])) {
            sm_sink_warn(table->out, sm_input_line_position(table->in),
                         "the row \"%s\" sums up the others, and is left out", labels[i]);
            return true;
        }
    }
    table->has_unnamed_rows = first.size == 0 || sm_is_digit(first.data[0]) || first.data[0] == '-';
    return false;
}

void sm_table_unparsed(sm_counter_table *table, sm_bytes line)
{
    sm_sink_unparsed(table->out, sm_input_line_position(table->in), line);
}

sm_status sm_table_close(sm_counter_table *table, sm_status status, const char *wanted,
                         sm_error *err)
{
    sm_strings_free(&table->names);
    SM_RELEASE(&table->uses);
    sm_buffer_free(&table->name);
    sm_buffer_free(&table->cleaned);
    const sm_counters *counters = &table->out->profile->counters;
    if (status == SM_OK && wanted &&
        (counters->series.count == 0 || SM_LAST(&counters->series).source != table->out->source))
        return sm_fail(err, SM_MALFORMED, SM_IN_FILE(table->in->path), "it holds no %s", wanted);
    return status;
}

sm_bid sm_table_bid(int64_t lines_before)
{
    return lines_before == 0 ? SM_BID_CERTAIN : SM_BID_LIKELY;
}
