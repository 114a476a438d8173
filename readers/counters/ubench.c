/* java-ubench-agent's result tables, alone or amid a benchmark's output. */
#include "readers/counters/columns.h"
#include "readers/counters/ubench_layout.h"
#include "schema/counters.h"

enum { TYPE_START = -1, TYPE_STOP = -2, LONGEST_HEADER = 1 << 20, HEAD_SIZE = 16 << 20 };

/* A row of units, or a line of the program's, may stand between a header and its first row. */
enum { HEADER_REACH = 3 };

typedef struct column {
    uint32_t series;    /* SM_NONE for a TYPE column, or one of text */
    size_t type_column; /* SM_NOT_FOUND unless it holds raw readings */
    bool is_started;    /* of a TYPE column: a start has come, and no stop since */
    sm_point_role role; /* of a TYPE column: that of the present row */
} column;

typedef struct ubench {
    sm_counter_table table;
    bool needs_events; /* only a header that names an event starts a table */
    sm_buffer header;  /* the line that may be the next header */
    int64_t header_age;
    sm_ubench_layout layout, candidate;
    sm_row row;
    SM_ARRAY(column) columns;
} ubench;

/* A test that spares most of a program's own lines the search for a layout. */
static bool may_be_row(sm_bytes line)
{
    const sm_bytes text = sm_bytes_trim(line);
    if (text.size == 0 || text.size > LONGEST_HEADER)
        return false;
    const sm_bytes ends[] = {sm_bytes_head(text, 4),
                             sm_bytes_from(text, text.size - (text.size > 1 ? 2 : 1))};
    for (size_t i = 0; i < SM_COUNT_OF(ends); i++) {
        for (size_t at = 0; at < ends[i].size; at++) {
            if (sm_is_digit(ends[i].data[at]))
                return true;
        }
    }
    return false;
}

static bool names_events(sm_bytes line)
{
    return line.size <= LONGEST_HEADER && sm_ubench_event_at(line) != SM_NOT_FOUND;
}

/* How many lines stand before the first header that names an event; negative if there is none. */
static int64_t find_header(sm_bytes head)
{
    sm_ubench_layout layout = {0};
    sm_row names = {0};
    sm_bytes header = SM_BYTES("");
    int64_t lines = 0, header_at = -1, found = -1;
    for (sm_bytes line; found < 0 && sm_bytes_take_line(&head, &line);) {
        if (sm_is_empty_row(line))
            continue;
        if (names_events(line)) {
            header = line;
            header_at = lines;
        } else if (header_at >= 0 && lines - header_at <= HEADER_REACH && may_be_row(line) &&
                   sm_ubench_find_layout(&layout, header, line, &names)) {
            found = header_at;
        }
        lines++;
    }
    SM_RELEASE(&layout.ends);
    SM_RELEASE(&names);
    return found;
}

static bool are_whole_numbers(const sm_row *row)
{
    for (size_t i = 0; i < row->count; i++) {
        sm_decimal value;
        if (sm_parse_cell(row->items[i], SM_MARK_GROUPS, &value) == SM_CELL_TEXT ||
            value.decimals > 0)
            return false;
    }
    return row->count > 1;
}

/* Whether there is nothing but rows of whole numbers, under a title at most. A header that names
 * no event shows that the table is someone else's. */
static bool is_bare_table(sm_bytes head)
{
    sm_ubench_layout layout = {0};
    sm_row row = {0};
    sm_bytes title = SM_BYTES("");
    int64_t rows = 0, titles = 0;
    bool fits = true;
    head = sm_bytes_head(head, 64 << 10);
    for (sm_bytes line; fits && sm_bytes_take_line(&head, &line) && (head.size > 0 || rows < 2);) {
        if (sm_is_empty_row(line))
            continue;
        if (rows == 0 && title.size > 0 && sm_ubench_find_layout(&layout, title, line, &row)) {
            fits = false;
        } else if (rows == 0 && !sm_ubench_find_layout(&layout, SM_BYTES(""), line, &row)) {
            title = line;
            fits = ++titles <= HEADER_REACH;
        } else {
            fits = sm_ubench_split(&layout, line, &row) && are_whole_numbers(&row) &&
                   (titles == 0 || layout.separator_size > 0);
            rows++;
        }
    }
    SM_RELEASE(&layout.ends);
    SM_RELEASE(&row);
    return fits && rows >= 2;
}

static sm_bid ubench_bid(sm_bytes head)
{
    /* Our own counters.tsv may have the same events. */
    if (!sm_may_be_log(head) || sm_bytes_contains(sm_bytes_head(head, 4096), SM_COUNTERS_MAGIC))
        return SM_BID_NO;
    const int64_t lines_before = find_header(head);
    return lines_before >= 0     ? sm_table_bid(lines_before)
           : is_bare_table(head) ? SM_BID_WEAK
                                 : SM_BID_NO;
}

static bool holds_nocase(sm_bytes name, const char *part)
{
    for (; name.size > 0; name = sm_bytes_from(name, 1)) {
        if (sm_bytes_is_nocase(sm_bytes_head(name, strlen(part)), part))
            return true;
    }
    return false;
}

static bool is_wall_clock(sm_bytes name)
{
    return holds_nocase(name, "SYS:wall") || holds_nocase(name, "SYS_WALL");
}

static const char *unit_of(sm_bytes name)
{
    static const char *const times[] = {"SYS:thr", "::TASK-CL", "::CPU-CL", "_TASK_CLOCK",
                                        "_CPU_CLOCK"};
    bool is_time = is_wall_clock(name);
    for (size_t i = 0; i < SM_COUNT_OF(times); i++)
        is_time |= holds_nocase(name, times[i]);
    return is_time ? "nanoseconds" : "count";
}

static bool is_type_column(sm_bytes name)
{
    if (sm_bytes_is_nocase(name, "TYPE"))
        return true;
    return sm_bytes_drop(&name, "TYPE") && sm_ubench_event_at(name) == SM_NOT_FOUND;
}

static sm_bytes prefix_of(sm_bytes name)
{
    const size_t at = sm_ubench_event_at(name);
    return sm_bytes_head(name, at != SM_NOT_FOUND ? at : 0);
}

/* A row has no time, but the wall clock with the same prefix says how long it took. */
static void attach_stopwatches(ubench *u, const sm_row *names)
{
    sm_strings prefixes = {0};
    sm_map stopwatches = {0};
    for (size_t i = names->count; i-- > 0;) {
        if (is_wall_clock(names->items[i]))
            *sm_map_at(&stopwatches, sm_intern(&prefixes, prefix_of(names->items[i]))) =
                u->columns.items[i].series;
    }
    for (size_t i = 0; i < names->count; i++) {
        const uint32_t series = u->columns.items[i].series;
        if (series != SM_NONE && !is_wall_clock(names->items[i]))
            u->table.out->profile->counters.series.items[series].stopwatch =
                sm_map_get(&stopwatches, sm_intern(&prefixes, prefix_of(names->items[i])));
    }
    sm_strings_free(&prefixes);
    sm_map_free(&stopwatches);
}

/* A TYPE column serves the columns before it, and the last one those after it too. */
static void find_type_columns(ubench *u, const sm_row *names)
{
    size_t type_column = SM_NOT_FOUND;
    for (size_t i = 0; i < names->count; i++)
        type_column = is_type_column(names->items[i]) ? i : type_column;
    for (size_t i = u->columns.count; i-- > 0;) {
        type_column = i < names->count && is_type_column(names->items[i]) ? i : type_column;
        u->columns.items[i] = (column){.series = SM_NONE, .type_column = type_column};
    }
}

/* `names` is empty for a table without a header. `u->row` is the first row. */
static sm_status open_columns(ubench *u, const sm_row *names, sm_error *err)
{
    u->columns.count = 0;
    SM_EXTEND(&u->columns, u->layout.width);
    find_type_columns(u, names);
    sm_table_forget_names(&u->table);
    for (size_t i = 0; i < u->columns.count; i++) {
        column *made = &u->columns.items[i];
        const sm_short number = sm_format("#%zu", i + 1);
        const bool is_named = i < names->count && names->items[i].size > 0;
        const sm_bytes name = is_named ? names->items[i] : sm_bytes_of(number.text);
        const bool is_text =
            is_named && !names_events(name) && sm_cell_kind_of(u->row.items[i]) == SM_CELL_TEXT;
        const sm_counter_type type = {sm_table_unique_name(&u->table, name), unit_of(name),
                                      made->type_column != SM_NOT_FOUND ? SM_COUNTER_CUMULATIVE
                                                                        : SM_COUNTER_DELTA};
        if (made->type_column != i && !is_text)
            SM_TRY(sm_series_open(u->table.out, type, 0, &made->series, err));
    }
    attach_stopwatches(u, names);
    return SM_OK;
}

static void note_lone_stop(ubench *u)
{
    sm_sink *out = u->table.out;
    sm_sink_warn(out, sm_input_line_position(u->table.in),
                 "this stop has no start, so it enters no total");
    sm_source_lose(out->profile, out->source,
                   (sm_loss){.subjects = SM_LOST_COUNTERS, .cause = "a stop has no start"});
}

/* Only the rise from a start to the next stop was measured. */
static void take_type(ubench *u, column *type, sm_bytes cell)
{
    sm_decimal value;
    if (!sm_is_number_cell(sm_parse_cell(cell, SM_MARK_GROUPS, &value)))
        sm_sink_damage(u->table.out, sm_input_line_position(u->table.in),
                       "TYPE is no number, so the row enters no total");
    else if (value.digits == TYPE_STOP && !type->is_started)
        note_lone_stop(u);
    type->role = value.digits == TYPE_START                      ? SM_POINT_BASE
                 : value.digits == TYPE_STOP && type->is_started ? SM_POINT_STEP
                                                                 : SM_POINT_ASIDE;
    if (type->role != SM_POINT_ASIDE)
        type->is_started = type->role == SM_POINT_BASE;
}

static sm_status add_row(ubench *u, sm_error *err)
{
    column *columns = u->columns.items;
    for (size_t i = 0; i < u->columns.count; i++) {
        if (columns[i].type_column == i)
            take_type(u, &columns[i], u->row.items[i]);
    }
    for (size_t i = 0; i < u->columns.count; i++) {
        const size_t type = columns[i].type_column;
        const sm_point point = {.time = SM_UNKNOWN,
                                .role = type != SM_NOT_FOUND ? columns[type].role : SM_POINT_STEP};
        if (columns[i].series != SM_NONE)
            SM_TRY(sm_table_add_cell(&u->table, columns[i].series, u->row.items[i], SM_MARK_GROUPS,
                                     point, err));
    }
    return SM_OK;
}

/* Starts a table if `line` is the first row of one. */
static sm_status look_for_table(ubench *u, sm_bytes line, sm_error *err)
{
    const sm_bytes header = sm_buffer_bytes(&u->header);
    sm_row names = {0};
    bool is_found = header.size > 0 && u->header_age <= HEADER_REACH &&
                    sm_ubench_find_layout(&u->candidate, header, line, &names);
    if (!is_found && !u->needs_events && u->columns.count == 0) {
        is_found = sm_ubench_find_layout(&u->candidate, SM_BYTES(""), line, &names);
        names.count = 0;
    }
    sm_status status = SM_OK;
    if (is_found) {
        const sm_ubench_layout spare = u->layout;
        u->layout = u->candidate;
        u->candidate = spare;
        sm_ubench_split(&u->layout, line, &u->row);
        status = open_columns(u, &names, err);
        u->header.size = 0;
    }
    SM_RELEASE(&names);
    return status;
}

/* A program's own line may start with a number too, but it is mostly words. */
static bool is_broken_row(ubench *u, sm_bytes line)
{
    sm_row_split(&u->row, line, (sm_bytes){u->layout.separator, u->layout.separator_size});
    size_t numbers = 0;
    for (size_t i = 0; i < u->row.count; i++)
        numbers += sm_is_number_cell(sm_cell_kind_of(u->row.items[i]));
    return numbers > 0 && numbers * 2 >= u->row.count + (u->row.count != u->layout.width);
}

static void keep_header(ubench *u, sm_bytes line)
{
    u->header.size = 0;
    u->header_age = 0;
    sm_buffer_add(&u->header, sm_bytes_head(line, LONGEST_HEADER));
}

static sm_status read_line(ubench *u, sm_bytes line, sm_error *err)
{
    u->header_age++;
    if (names_events(line)) {
        keep_header(u, line);
        return SM_OK;
    }
    if (may_be_row(line))
        SM_TRY(look_for_table(u, line, err));
    if (u->columns.count == 0 && !u->needs_events)
        keep_header(u, line);
    else if (u->columns.count > 0 && sm_ubench_split(&u->layout, line, &u->row))
        return sm_table_drops_totals(&u->table, &u->row) ? SM_OK : add_row(u, err);
    else if (u->columns.count > 0 && is_broken_row(u, line))
        sm_table_unparsed(&u->table, line);
    return SM_OK;
}

static sm_status ubench_read(sm_input *in, sm_sink *out, sm_error *err)
{
    ubench u = {.table = {.in = in, .out = out},
                .needs_events =
                    find_header(sm_bytes_head(sm_input_peek(in, HEAD_SIZE), HEAD_SIZE)) >= 0};
    sm_status status = SM_OK;
    for (sm_bytes line; status == SM_OK && sm_table_take_line(&u.table, &line);)
        status = read_line(&u, line, err);
    sm_buffer_free(&u.header);
    SM_RELEASE(&u.layout.ends);
    SM_RELEASE(&u.candidate.ends);
    SM_RELEASE(&u.row);
    SM_RELEASE(&u.columns);
    return sm_table_close(&u.table, status, "table of numbers", err);
}

const sm_reader sm_reader_ubench = {.name = "ubench",
                                    .description = "java-ubench-agent's tables",
                                    .bid = ubench_bid,
                                    .read = ubench_read,
                                    .may_begin = names_events};
