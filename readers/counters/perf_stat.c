/* perf stat: plain, CSV and JSON, with or without intervals, alone or amid a program's output. */
#include "readers/counters/columns.h"
#include "readers/counters/perf_stat_lines.h"

static const char title[] = "Performance counter stats for";

/* A round is one interval, or one run without intervals: each event has one value in it. */
typedef struct perf {
    sm_counter_table table;
    sm_row cells;
    sm_buffer key;
    sm_strings keys;   /* part and event */
    sm_ids series;     /* by key; 0 if not open yet, else one more than the id */
    sm_ids round;      /* its series */
    sm_buffer opening; /* the key that it started with */
    int64_t time, elapsed;
    bool has_intervals; /* so a table of totals after them would count everything twice */
    bool is_in_block;   /* between the plain form's title and its elapsed time */
    bool has_records;
} perf;

static bool parse_record(sm_bytes line, bool is_in_block, sm_row *cells, sm_perf_stat_line *parsed)
{
    return sm_perf_stat_parse_json(line, parsed) || sm_perf_stat_parse_csv(line, cells, parsed) ||
           ((is_in_block || sm_perf_stat_has_stamp(line)) &&
            sm_perf_stat_parse_plain(line, cells, parsed));
}

/* A cheap test, so that long logs of other kinds are passed over quickly. */
static bool may_be_record(sm_bytes line)
{
    line = sm_bytes_trim_start(line);
    sm_bytes_skip(&line, "\"");
    return line.size > 0 && (sm_is_digit(line.data[0]) || strchr("<{CSN", line.data[0]));
}

static bool is_interval_header(sm_bytes line)
{
    return sm_bytes_starts(line, "#") && sm_bytes_contains(line, " counts ") &&
           sm_bytes_contains(line, " events");
}

static bool has_known_event(const sm_perf_stat_line *parsed)
{
    static const char *const words[] = {"clock",  "cycles", "instructions", "faults", "switches",
                                        "branch", "cache",  "migrations",   "_time",  "miss",
                                        NULL};
    return sm_bytes_contains_any(parsed->event, words) || sm_bytes_starts(parsed->value, "<not ");
}

static bool is_heading(sm_bytes line)
{
    return is_interval_header(line) || sm_bytes_starts(sm_bytes_trim_start(line), title);
}

static bool begins_table(sm_bytes line)
{
    if (is_heading(line))
        return true;
    sm_row cells = {0};
    sm_perf_stat_line parsed;
    const bool found = may_be_record(line) && parse_record(line, false, &cells, &parsed);
    SM_RELEASE(&cells);
    return found;
}

/* Other tables can have the shape of perf's CSV, but hardly with its events or its "100.00". */
static bool is_convincing(sm_bytes line, sm_row *cells)
{
    sm_perf_stat_line parsed;
    if (is_heading(line))
        return true;
    return (may_be_record(line) || sm_bytes_contains(line, "100.00")) &&
           parse_record(line, false, cells, &parsed) &&
           (has_known_event(&parsed) || sm_bytes_contains(line, "counter-value") ||
            sm_bytes_contains(line, "100.00") || sm_bytes_contains(line, "100,00"));
}

static sm_bid perf_stat_bid(sm_bytes head)
{
    if (!sm_may_be_log(head))
        return SM_BID_NO;
    sm_row cells = {0};
    sm_bid bid = SM_BID_NO;
    int64_t lines = 0;
    for (sm_bytes line; bid == SM_BID_NO && sm_bytes_take_line(&head, &line);) {
        if (is_convincing(line, &cells))
            bid = sm_table_bid(lines);
        lines += !sm_is_empty_row(line) && !sm_bytes_starts(line, "# started on");
    }
    SM_RELEASE(&cells);
    return bid;
}

static sm_series *series_at(const perf *p, uint32_t id)
{
    return &p->table.out->profile->counters.series.items[id];
}

static void end_round(perf *p)
{
    for (size_t i = 0; i < p->round.count && p->time == SM_UNKNOWN; i++) {
        sm_series *series = series_at(p, p->round.items[i]);
        const int64_t before = series->points.count > 1 ? series->elapsed : 0;
        series->elapsed = before == SM_UNKNOWN || p->elapsed == SM_UNKNOWN
                              ? SM_UNKNOWN
                              : sm_add_clamped(before, p->elapsed);
    }
    p->round.count = 0;
    p->elapsed = SM_UNKNOWN;
    sm_table_forget_names(&p->table);
}

/* Rounds without a time are told apart by their first event coming again. */
static void choose_round(perf *p, int64_t time)
{
    const bool repeats = time == SM_UNKNOWN && !p->is_in_block &&
                         sm_bytes_equal(sm_buffer_bytes(&p->key), sm_buffer_bytes(&p->opening));
    if (time == p->time && !repeats && p->round.count > 0)
        return;
    end_round(p);
    if (time != SM_UNKNOWN && (!p->has_intervals || time < p->time)) {
        sm_sink_start_clock(p->table.out, SM_CLOCK_OWN);
        sm_sink_cover(p->table.out, 0);
        p->series.count = 0;
    }
    p->has_intervals = time != SM_UNKNOWN;
    p->time = time;
    p->opening.size = 0;
    sm_buffer_add(&p->opening, sm_buffer_bytes(&p->key));
}

static const char *unit_of(sm_stacks *stacks, sm_bytes unit)
{
    static const char *const spellings[][2] = {{"", "count"},          {"msec", "milliseconds"},
                                               {"ms", "milliseconds"}, {"ns", "nanoseconds"},
                                               {"us", "microseconds"}, {"sec", "seconds"},
                                               {"Bytes", "bytes"}};
    for (size_t i = 0; i < SM_COUNT_OF(spellings); i++) {
        if (sm_bytes_is(unit, spellings[i][0]))
            return spellings[i][1];
    }
    return sm_stacks_text(stacks, sm_stacks_string(stacks, unit)).data;
}

/* The key is the part, a line break, and the event's name. */
static void make_key(sm_buffer *key, const sm_perf_stat_line *parsed)
{
    key->size = 0;
    int64_t processor;
    if (sm_parse_int(parsed->part, &processor))
        sm_buffer_add_text(key, "CPU");
    sm_buffer_add(key, parsed->part);
    /* Only a cgroup's own name: the rest is a path of the machine. */
    if (parsed->cgroup.size > 0) {
        sm_buffer_add_text(key, key->size > 0 ? " cgroup " : "cgroup ");
        sm_buffer_add(key, sm_path_name(parsed->cgroup));
    }
    sm_buffer_add_char(key, '\n');
    sm_buffer_add(key, parsed->event);
}

static sm_status find_series(perf *p, sm_bytes unit, uint32_t *series, sm_error *err)
{
    sm_profile *profile = p->table.out->profile;
    sm_bytes key = sm_table_unique_name(&p->table, sm_buffer_bytes(&p->key));
    const uint32_t id = sm_intern(&p->keys, key);
    SM_EXTEND(&p->series, (size_t)id + 1);
    if (p->series.items[id] == 0) {
        const uint32_t part = sm_stacks_string(&profile->stacks, sm_bytes_take_until(&key, '\n'));
        const sm_counter_type type = {key, unit_of(&profile->stacks, unit), SM_COUNTER_DELTA};
        SM_TRY(sm_series_open(p->table.out, type,
                              sm_labels_thread(&profile->labels, SM_UNKNOWN, part), series, err));
        series_at(p, *series)->start = p->has_intervals ? 0 : SM_UNKNOWN;
        p->series.items[id] = *series + 1;
    }
    *series = p->series.items[id] - 1;
    return SM_OK;
}

static sm_status add_record(perf *p, const sm_perf_stat_line *parsed, sm_error *err)
{
    p->has_records = true;
    if (parsed->time == SM_UNKNOWN && p->has_intervals)
        return SM_OK;
    make_key(&p->key, parsed);
    choose_round(p, parsed->time);
    uint32_t series;
    SM_TRY(find_series(p, parsed->unit, &series, err));
    SM_PUSH(&p->round, series);
    if (sm_bytes_starts(parsed->event, "duration_time") && sm_bytes_is(parsed->unit, "ns") &&
        !sm_parse_time_cell(parsed->value, SM_MARK_GROUPS, 1, &p->elapsed))
        p->elapsed = SM_UNKNOWN;
    return sm_table_add_cell(&p->table, series, parsed->value, SM_MARK_GROUPS,
                             (sm_point){.time = parsed->time}, err);
}

/* Lines that hold only a derived metric, and the measured program's own, are no damage. */
static bool is_broken_record(const perf *p, sm_bytes line)
{
    if (sm_bytes_starts(line, "{"))
        return sm_bytes_contains(line, "counter-value");
    static const char *const empty_cells[] = {",,,", ";;;", "\t\t\t", NULL};
    if (sm_bytes_contains_any(line, empty_cells))
        return false;
    sm_bytes rest = line;
    if (sm_perf_stat_has_stamp(line))
        return sm_bytes_take_word(&rest).size == line.size ||
               !sm_bytes_starts(sm_bytes_trim_start(rest), "#");
    size_t separators = 0;
    const sm_bytes separator = sm_usual_separator(line);
    for (size_t i = 0; separator.size > 0 && i < line.size; i++)
        separators += line.data[i] == separator.data[0];
    return p->is_in_block ||
           (p->has_records && separators >= (may_be_record(line) && line.data[0] < 'A' ? 1 : 4));
}

static sm_status read_line(perf *p, sm_bytes line, sm_error *err)
{
    sm_bytes text = sm_bytes_trim(line);
    sm_perf_stat_line parsed;
    if (sm_bytes_starts(text, title) || sm_bytes_starts(text, "# started on")) {
        end_round(p);
        p->is_in_block = text.data[0] != '#';
        p->has_intervals &= p->is_in_block;
    } else if (sm_bytes_contains(text, " seconds time elapsed")) {
        if (!sm_parse_time_cell(sm_bytes_take_word(&text), SM_MARK_IS_DECIMAL, SM_SECOND,
                                &p->elapsed))
            p->elapsed = SM_UNKNOWN;
        end_round(p);
        p->is_in_block = false;
    } else if (sm_bytes_starts(text, "#") || sm_bytes_ends(text, " seconds user") ||
               sm_bytes_ends(text, " seconds sys")) {
        return SM_OK;
    } else if (parse_record(line, p->is_in_block, &p->cells, &parsed)) {
        return add_record(p, &parsed, err);
    } else if (is_broken_record(p, text)) {
        sm_table_unparsed(&p->table, line);
    }
    return SM_OK;
}

static sm_status perf_stat_read(sm_input *in, sm_sink *out, sm_error *err)
{
    perf p = {.table = {.in = in, .out = out}, .time = SM_UNKNOWN, .elapsed = SM_UNKNOWN};
    sm_status status = SM_OK;
    for (sm_bytes line; status == SM_OK && sm_table_take_line(&p.table, &line);)
        status = read_line(&p, line, err);
    end_round(&p);
    if (p.is_in_block)
        sm_sink_damage(out, sm_input_line_position(in), "it ends before perf's elapsed time");
    SM_RELEASE(&p.cells);
    SM_RELEASE(&p.series);
    SM_RELEASE(&p.round);
    sm_buffer_free(&p.key);
    sm_buffer_free(&p.opening);
    sm_strings_free(&p.keys);
    return sm_table_close(&p.table, status, "count of perf stat's", err);
}

const sm_reader sm_reader_perf_stat = {.name = "perf-stat",
                                       .description = "perf stat: plain, CSV or JSON",
                                       .bid = perf_stat_bid,
                                       .read = perf_stat_read,
                                       .may_begin = begins_table};
