#include "readers/counters/perf_stat_lines.h"

#include "base/times.h"

enum { LONGEST_LINE = 4096, STAMP_DECIMALS = 9, FEWEST_CELLS = 5 };

static sm_perf_stat_line empty_line(void)
{
    const sm_bytes none = SM_BYTES("");
    return (sm_perf_stat_line){SM_UNKNOWN, none, none, none, none, none};
}

/* From the start of `first` to the end of `last`. */
static sm_bytes spanning(sm_bytes first, sm_bytes last)
{
    return (sm_bytes){first.data, (size_t)(last.data - first.data) + last.size};
}

static size_t count_digits(sm_bytes text)
{
    size_t count = 0;
    while (count < text.size && sm_is_digit(text.data[count]))
        count++;
    return count;
}

static bool is_digits(sm_bytes text, size_t least, size_t most)
{
    return text.size >= least && text.size <= most && count_digits(text) == text.size;
}

static bool is_number(sm_bytes cell)
{
    return sm_is_number_cell(sm_cell_kind_of(cell));
}

static bool is_value(sm_bytes cell)
{
    return is_number(cell) || sm_bytes_starts(cell, "<not");
}

static bool parse_stamp(sm_bytes cell, int64_t *time)
{
    return sm_parse_time_cell(cell, SM_MARK_IS_DECIMAL, SM_SECOND, time);
}

bool sm_perf_stat_has_stamp(sm_bytes line)
{
    line = sm_bytes_trim_start(line);
    const size_t whole = count_digits(line);
    line = sm_bytes_from(line, whole);
    return whole > 0 && sm_bytes_skip(&line, ".") && count_digits(line) == STAMP_DECIMALS;
}

static bool is_unit(sm_bytes word)
{
    static const char *const units[] = {"msec",  "ns",    "us",    "ms",  "sec", "Joules",
                                        "MiB",   "Bytes", "bytes", "KiB", "MB",  "mWatts",
                                        "Watts", "uJ",    "V",     "rpm", "MHz", "C"};
    for (size_t i = 0; i < SM_COUNT_OF(units); i++) {
        if (sm_bytes_is(word, units[i]))
            return true;
    }
    return false;
}

/* Drops the derived metric, the variance, and the share of the time that the counter ran. */
static sm_bytes without_remarks(sm_bytes line)
{
    line = sm_bytes_trim(sm_bytes_head(line, sm_bytes_find(line, " # ")));
    while (sm_bytes_ends(line, ")") || sm_bytes_ends(line, "%]")) {
        const size_t open = sm_bytes_find_last(line, sm_bytes_ends(line, ")") ? '(' : '[');
        if (open == SM_NOT_FOUND || !sm_bytes_contains(sm_bytes_from(line, open), "%"))
            break;
        line = sm_bytes_trim_end(sm_bytes_head(line, open));
    }
    return line;
}

/* Where the value that ends with word `last` starts: spaces may group its digits. */
static size_t start_of_value(const sm_bytes *words, size_t first, size_t last)
{
    if (last > first && sm_bytes_is(words[last - 1], "<not"))
        return last - 1;
    size_t start = last;
    while (start > first && count_digits(words[start]) == 3 && is_digits(words[start - 1], 1, 3) &&
           words[start - 1].data + words[start - 1].size + 1 == words[start].data)
        start--;
    return start;
}

/* A core, socket or node is followed by its number of processors. */
static void take_part(const sm_bytes *cells, size_t first, size_t end, sm_perf_stat_line *parsed)
{
    if (end - first > 1 && is_digits(cells[end - 1], 1, 5))
        end--;
    if (end > first)
        parsed->part = spanning(cells[first], cells[end - 1]);
}

bool sm_perf_stat_parse_plain(sm_bytes line, sm_row *cells, sm_perf_stat_line *parsed)
{
    *parsed = empty_line();
    if (line.size > LONGEST_LINE)
        return false;
    sm_row_split(cells, without_remarks(line), SM_BYTES(""));
    const sm_bytes *words = cells->items;
    const size_t first =
        cells->count > 0 && sm_perf_stat_has_stamp(line) && parse_stamp(words[0], &parsed->time);
    size_t after = cells->count;
    while (after > first && !is_number(words[after - 1]) &&
           !sm_bytes_is(words[after - 1], "supported>") &&
           !sm_bytes_is(words[after - 1], "counted>"))
        after--;
    if (after == first || after == cells->count)
        return false;
    const size_t start = start_of_value(words, first, after - 1);
    parsed->value = spanning(words[start], words[after - 1]);
    take_part(words, first, start, parsed);
    if (cells->count - after == 3 || (cells->count - after == 2 && is_unit(words[after])))
        parsed->unit = words[after++];
    parsed->event = words[after++];
    if (after < cells->count)
        parsed->cgroup = words[after++];
    return after == cells->count;
}

/* The cells before the unit: [time] [part [processors]] value. With a decimal comma as well as
 * "-x,", a value in a unit is two cells. */
static bool take_leading_cells(const sm_bytes *cells, size_t unit, bool splits_at_comma,
                               sm_perf_stat_line *parsed)
{
    size_t start = unit - 1;
    if (splits_at_comma && start > 0 && cells[unit].size > 0 && is_digits(cells[start], 2, 2) &&
        is_digits(cells[start - 1], 1, 20))
        start--;
    parsed->value = start + 1 < unit ? spanning(cells[start], cells[start + 1]) : cells[start];
    const size_t first = start > 0 && parse_stamp(cells[0], &parsed->time);
    if (first == 0)
        parsed->time = SM_UNKNOWN;
    take_part(cells, first, start, parsed);
    return start - first <= 2 && !is_number(parsed->part);
}

/* The cells after the unit: event [cgroup] [variance%] run-time percent-running ...
 * An event's terms, between two slashes, may hold the separator. */
static bool take_trailing_cells(const sm_row *row, size_t at, sm_perf_stat_line *parsed)
{
    const sm_bytes *cells = row->items;
    const size_t first = at;
    const size_t slash = sm_bytes_find_char(cells[at], '/');
    if (slash != SM_NOT_FOUND && slash == sm_bytes_find_last(cells[at], '/')) {
        while (++at < row->count && sm_bytes_find_char(cells[at], '/') == SM_NOT_FOUND) {
        }
        at = at < row->count ? at : first;
    }
    parsed->event = spanning(cells[first], cells[at++]);
    if (at < row->count && !is_number(cells[at]) && !sm_bytes_ends(cells[at], "%"))
        parsed->cgroup = cells[at++];
    for (size_t i = at; i < at + 2 && i < row->count; i++) {
        if (sm_bytes_ends(cells[i], "%")) {
            at = i + 1;
            break;
        }
    }
    if (at + 1 >= row->count || !is_number(cells[at]))
        return false;
    sm_decimal share;
    sm_parse_cell(cells[at + 1], SM_MARK_GROUPS, &share);
    return share.digits >= 0 && share.decimals <= 2 &&
           share.digits <= 100 * sm_power_of_ten(share.decimals);
}

static bool parse_cells(const sm_row *row, bool splits_at_comma, sm_perf_stat_line *parsed)
{
    const sm_bytes *cells = row->items;
    for (size_t unit = 1; unit <= 5 && unit + 3 < row->count; unit++) {
        *parsed = empty_line();
        const bool has_unit = cells[unit].size == 0 || is_unit(cells[unit]);
        parsed->unit = cells[unit];
        if (is_value(cells[unit - 1]) && has_unit &&
            sm_cell_kind_of(cells[unit + 1]) == SM_CELL_TEXT)
            return take_leading_cells(cells, unit, splits_at_comma, parsed) &&
                   take_trailing_cells(row, unit + 1, parsed);
    }
    return false;
}

static bool has_enough_cells(sm_bytes line, char separator)
{
    for (int cells = 1; cells < FEWEST_CELLS && line.size > 0; cells++)
        sm_bytes_take_until(&line, separator);
    return line.size > 0;
}

bool sm_perf_stat_parse_csv(sm_bytes line, sm_row *cells, sm_perf_stat_line *parsed)
{
    static const char separators[] = "\t;|,:#@!~^&";
    for (size_t i = 0; line.size <= LONGEST_LINE && i < sizeof separators - 1; i++) {
        if (!has_enough_cells(line, separators[i]))
            continue;
        sm_row_split(cells, line, (sm_bytes){separators + i, 1});
        if (parse_cells(cells, separators[i] == ',', parsed))
            return true;
    }
    return false;
}

/* With a decimal comma the line is not valid JSON, so no JSON library can be used. */
static sm_bytes json_field(sm_bytes line, const char *key)
{
    const sm_short quoted = sm_format("\"%s\"", key);
    for (size_t at; (at = sm_bytes_find(line, quoted.text)) != SM_NOT_FOUND;) {
        line = sm_bytes_trim_start(sm_bytes_from(line, at + strlen(quoted.text)));
        if (!sm_bytes_skip(&line, ":"))
            continue;
        line = sm_bytes_trim_start(line);
        if (sm_bytes_skip(&line, "\""))
            return sm_bytes_take_until(&line, '"');
        line = sm_bytes_take_until(&line, ',');
        return sm_bytes_trim(sm_bytes_take_until(&line, '}'));
    }
    return SM_BYTES("");
}

bool sm_perf_stat_parse_json(sm_bytes line, sm_perf_stat_line *parsed)
{
    static const char *const parts[] = {"cpu",     "thread", "core",   "cache",
                                        "cluster", "die",    "socket", "node"};
    *parsed = empty_line();
    line = sm_bytes_trim(line);
    sm_bytes_drop(&line, ",");
    if (line.size > LONGEST_LINE || !sm_bytes_starts(line, "{") || !sm_bytes_ends(line, "}"))
        return false;
    parsed->value = json_field(line, "counter-value");
    parsed->event = json_field(line, "event");
    if (parsed->value.size == 0 || parsed->event.size == 0)
        return false;
    parsed->unit = json_field(line, "unit");
    parsed->cgroup = json_field(line, "cgroup");
    for (size_t i = 0; i < SM_COUNT_OF(parts) && parsed->part.size == 0; i++)
        parsed->part = json_field(line, parts[i]);
    if (!parse_stamp(json_field(line, "interval"), &parsed->time) &&
        !parse_stamp(json_field(line, "timestamp"), &parsed->time))
        parsed->time = SM_UNKNOWN;
    return true;
}
