/* jstat's tables, of any option. docs/counters.md describes them. */
#include "base/text/utf8.h"
#include "readers/counters/columns.h"

#include <strings.h>

static const struct meaning {
    const char *names; /* each between two spaces */
    const char *unit;  /* NULL for a column that is no counter */
    sm_counter_kind kind;
} meanings[] = {
    {" S0C S1C EC OC MC CCSC S0U S1U EU OU MU CCSU PC PU NGCMN NGCMX NGC OGCMN OGCMX OGC MCMN MCMX "
     "CCSMN CCSMX PGCMN PGCMX PGC S0CMX S1CMX ECMX DSS ",
     "KiB", SM_COUNTER_GAUGE},
    {" S0 S1 E O M CCS P ", "percent", SM_COUNTER_GAUGE},
    {" YGC FGC CGC Loaded Unloaded Compiled Failed Invalid ", "count", SM_COUNTER_CUMULATIVE},
    {" YGCT FGCT CGCT GCT Time ", "seconds", SM_COUNTER_CUMULATIVE},
    {" Bytes ", "KiB", SM_COUNTER_CUMULATIVE},
    {" TT MTT ", "count", SM_COUNTER_GAUGE},
    {" Size ", "bytes", SM_COUNTER_GAUGE},
    {" Timestamp LGCC GCC FailedType FailedMethod Type Method ", NULL, SM_COUNTER_GAUGE},
};

static const struct meaning unknown_column = {"", "count", SM_COUNTER_GAUGE};

typedef struct column {
    uint32_t series; /* SM_NONE if it is no counter */
    sm_lone_mark mark;
} column;

typedef struct jstat {
    sm_counter_table table;
    sm_buffer header;
    sm_bytes separator;
    sm_row row;
    SM_ARRAY(column) columns;
    size_t width;       /* of the header; 0 before the first */
    size_t numbers;     /* the columns up to the last counter; any after it hold text */
    size_t time_column; /* SM_NOT_FOUND if there is none */
    bool is_open;       /* the header's series exist */
    int64_t time, rows;
} jstat;

static const struct meaning *meaning_of(sm_bytes name)
{
    for (size_t i = 0; name.size > 0 && name.size < 16 && i < SM_COUNT_OF(meanings); i++) {
        sm_bytes names = sm_bytes_of(meanings[i].names);
        for (sm_bytes known; (known = sm_bytes_take_word(&names)).size > 0;) {
            if (known.size == name.size && strncasecmp(known.data, name.data, name.size) == 0)
                return &meanings[i];
        }
    }
    return &unknown_column;
}

/* Every header has one of these. Words such as Time and Size prove nothing. */
static bool has_telling_name(sm_bytes text)
{
    static const char *const names[] = {"YGC",      "ygc",      "Unloaded", "unloaded",
                                        "Compiled", "compiled", NULL};
    return sm_bytes_contains_any(text, names);
}

/* Splits the line into `row` if it is a header. */
static bool parse_header(sm_bytes line, sm_row *row, sm_bytes *separator)
{
    if (line.size > 1024 || !has_telling_name(line))
        return false;
    *separator = sm_usual_separator(line);
    sm_row_split(row, line, *separator);
    size_t known = 0;
    for (size_t i = 0; i < row->count; i++)
        known += meaning_of(row->items[i]) != &unknown_column;
    return known >= 3 && known * 4 >= row->count * 3;
}

static bool starts_like_row(sm_bytes line)
{
    line = sm_bytes_trim_start(line);
    sm_bytes_skip(&line, "\"");
    return line.size > 0 && (sm_is_digit(line.data[0]) || line.data[0] == '-');
}

static bool is_header(sm_bytes line)
{
    sm_row row = {0};
    sm_bytes separator;
    const bool found = parse_header(line, &row, &separator);
    SM_RELEASE(&row);
    return found;
}

static sm_bid jstat_bid(sm_bytes head)
{
    sm_row row = {0};
    sm_buffer cleaned = {0};
    sm_bid bid = SM_BID_NO;
    sm_bytes separator, line;
    if (!sm_may_be_log(head) || !has_telling_name(head))
        return SM_BID_NO;
    for (int64_t lines = 0; bid == SM_BID_NO && sm_bytes_take_line(&head, &line);) {
        if (parse_header(sm_utf8_as_seen(&cleaned, line), &row, &separator))
            bid = sm_table_bid(lines);
        lines += !sm_is_empty_row(line);
    }
    SM_RELEASE(&row);
    sm_buffer_free(&cleaned);
    return bid;
}

static sm_status open_series(jstat *j, sm_error *err)
{
    sm_row names = {0};
    sm_row_split(&names, sm_buffer_bytes(&j->header), j->separator);
    sm_table_forget_names(&j->table);
    j->columns.count = 0;
    j->is_open = true;
    sm_status status = SM_OK;
    for (size_t i = 0; i < j->numbers && status == SM_OK; i++) {
        const struct meaning *meaning = meaning_of(names.items[i]);
        /* Only times have three decimals, so elsewhere a spreadsheet has grouped the digits. */
        column made = {SM_NONE, meaning->unit && strcmp(meaning->unit, "seconds") == 0
                                    ? SM_MARK_IS_DECIMAL
                                    : SM_MARK_GROUPS};
        if (meaning->unit && names.items[i].size > 0) {
            const sm_counter_type type = {sm_table_unique_name(&j->table, names.items[i]),
                                          meaning->unit, meaning->kind};
            status = sm_series_open(j->table.out, type, 0, &made.series, err);
        }
        SM_PUSH(&j->columns, made);
    }
    SM_RELEASE(&names);
    return status;
}

static void take_header(jstat *j, sm_bytes line, sm_bytes separator)
{
    if (sm_bytes_equal(sm_bytes_trim(line), sm_bytes_trim(sm_buffer_bytes(&j->header))))
        return;
    j->header.size = 0;
    sm_buffer_add(&j->header, line);
    j->separator = separator;
    j->width = j->row.count;
    j->time_column = SM_NOT_FOUND;
    j->is_open = false;
    j->numbers = 0;
    for (size_t i = 0; i < j->row.count; i++) {
        const bool is_time = sm_bytes_is_nocase(j->row.items[i], "Timestamp");
        j->time_column = is_time ? i : j->time_column;
        j->numbers = is_time || meaning_of(j->row.items[i])->unit ? i + 1 : j->numbers;
    }
}

/* Time that runs backwards is another JVM's. */
static void choose_clock(jstat *j, int64_t time)
{
    sm_sink *out = j->table.out;
    const bool restarts = time != SM_UNKNOWN && time < j->time;
    if (restarts && j->is_open)
        sm_sink_warn(out, sm_input_line_position(j->table.in),
                     "Timestamp falls, so the counters were reset: the rows from here on are "
                     "taken as another run");
    if (time != SM_UNKNOWN && (restarts || out->clock == SM_NONE)) {
        if (restarts)
            out->profile->clocks.items[out->clock].is_ambiguous = true;
        sm_sink_start_clock(out, j->time_column != SM_NOT_FOUND ? SM_CLOCK_UPTIME : SM_CLOCK_OWN)
            ->is_ambiguous = restarts;
        j->is_open = false;
    }
    j->time = time != SM_UNKNOWN ? time : j->time;
}

static bool is_row(const jstat *j)
{
    if (j->row.count < j->numbers)
        return false;
    size_t texts = 0;
    for (size_t i = 0; i < j->numbers; i++)
        texts += sm_cell_kind_of(j->row.items[i]) == SM_CELL_TEXT;
    return texts * 4 < j->numbers;
}

static sm_status read_row(jstat *j, sm_bytes line, sm_error *err)
{
    sm_row_split(&j->row, line, j->separator);
    if (is_row(j) && sm_table_drops_totals(&j->table, &j->row))
        return SM_OK;
    const int64_t interval = j->table.out->profile->options.interval;
    int64_t time = SM_UNKNOWN;
    if (!is_row(j) || (j->row.count > j->width && j->width == j->numbers) ||
        (j->time_column != SM_NOT_FOUND &&
         !sm_parse_time_cell(j->row.items[j->time_column], SM_MARK_GROUPS, SM_SECOND, &time))) {
        if (starts_like_row(line))
            sm_table_unparsed(&j->table, line);
        return SM_OK;
    }
    if (time == SM_UNKNOWN && interval > 0 && j->rows < INT64_MAX / interval)
        time = j->rows++ * interval;
    choose_clock(j, time);
    if (!j->is_open)
        SM_TRY(open_series(j, err));
    for (size_t i = 0; i < j->columns.count; i++) {
        const column *to = &j->columns.items[i];
        if (to->series != SM_NONE)
            SM_TRY(sm_table_add_cell(&j->table, to->series, j->row.items[i], to->mark,
                                     (sm_point){.time = time}, err));
    }
    return SM_OK;
}

/* As the end of a long listing has them. Their columns cannot be told. */
static bool is_headless_row(jstat *j, sm_bytes line)
{
    enum { FEWEST_NUMBERS = 4 };
    sm_row_split(&j->row, line, SM_BYTES(""));
    size_t numbers = 0;
    while (numbers < j->row.count && sm_cell_kind_of(j->row.items[numbers]) != SM_CELL_TEXT)
        numbers++;
    return numbers >= FEWEST_NUMBERS && sm_is_digit(j->row.items[0].data[0]);
}

static sm_status jstat_read(sm_input *in, sm_sink *out, sm_error *err)
{
    jstat j = {.table = {.in = in, .out = out}, .time = SM_UNKNOWN};
    sm_status status = SM_OK;
    int64_t headless = 0;
    for (sm_bytes line, separator; status == SM_OK && sm_table_take_line(&j.table, &line);) {
        if (!starts_like_row(line) && parse_header(line, &j.row, &separator))
            take_header(&j, line, separator);
        else if (j.width > 0)
            status = read_row(&j, line, err);
        else if (is_headless_row(&j, line) && headless++ == 0)
            sm_sink_damage(
                out, sm_input_line_position(in),
                "the rows before the first header are not read; copy the header above them");
    }
    if (status == SM_OK && j.width > 0 && j.columns.count == 0)
        status =
            sm_fail(err, SM_TRUNCATED, sm_input_line_position(in), "no row follows the header");
    sm_buffer_free(&j.header);
    SM_RELEASE(&j.row);
    SM_RELEASE(&j.columns);
    return sm_table_close(&j.table, status, "row of jstat's under a header", err);
}

const sm_reader sm_reader_jstat = {.name = "jstat",
                                   .description = "jstat's tables",
                                   .bid = jstat_bid,
                                   .read = jstat_read,
                                   .may_begin = is_header};
