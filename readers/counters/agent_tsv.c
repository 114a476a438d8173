/* counters.tsv, which our agent writes. schema/counters.h describes it. */
#include "base/limit.h"
#include "readers/counters/columns.h"
#include "schema/counters.h"

typedef struct declared {
    uint32_t name, unit; /* strings of the model */
    sm_counter_kind kind;
    size_t column; /* SM_NOT_FOUND until the names of the columns come */
} declared;

/* Later threads are known only by their kind, so that memory does not follow thread churn. */
enum { THREADS_NAMED = 20000, KINDS_NAMED = 5000 };

enum { UPTIME, SPAN, TID, ROLE, THREAD, FIXED_COUNT };

static const char *const fixed_names[FIXED_COUNT] = {
    SM_COUNTERS_UPTIME, SM_COUNTERS_SPAN, SM_COUNTERS_TID, SM_COUNTERS_ROLE, SM_COUNTERS_THREAD};

typedef struct tsv {
    sm_counter_table table;
    sm_bytes separator;
    sm_row row;
    sm_buffer text, kind;
    bool has_version, has_columns;
    int64_t jvm_start, pid;
    sm_map threads, kinds; /* of sm_labels, by a hash of the cells */
    SM_ARRAY(declared) counters;
    size_t fixed[FIXED_COUNT];
    sm_map series; /* by thread and counter, since the last head */
} tsv;

static bool is_version_line(sm_bytes line)
{
    line = sm_bytes_trim_start(line);
    sm_bytes_skip(&line, "\"");
    return sm_bytes_starts(line, SM_COUNTERS_MAGIC);
}

static sm_bid tsv_bid(sm_bytes head)
{
    head = sm_bytes_head(head, 4096);
    if (!sm_may_be_log(head))
        return SM_BID_NO;
    for (sm_bytes line; sm_bytes_take_line(&head, &line);) {
        if (is_version_line(line))
            return SM_BID_CERTAIN;
    }
    return SM_BID_NO;
}

static sm_bytes cell_at(const tsv *t, size_t column)
{
    return column < t->row.count ? t->row.items[column] : SM_BYTES("");
}

/* The model's string for a name with %XX escapes. */
static uint32_t decode(tsv *t, sm_bytes name)
{
    t->text.size = 0;
    for (size_t at = 0; at < name.size; at++) {
        sm_bytes hex = sm_bytes_head(sm_bytes_from(name, at + 1), 2);
        uint64_t byte = (unsigned char)name.data[at];
        if (byte == '%' && hex.size == 2 && sm_is_hex_digit(hex.data[1]) &&
            sm_take_hex(&hex, &byte))
            at += 2;
        sm_buffer_add_char(&t->text, (char)byte);
    }
    return sm_stacks_string(&t->table.out->profile->stacks, sm_buffer_bytes(&t->text));
}

static sm_status start_head(tsv *t, sm_bytes line, sm_error *err)
{
    t->separator = sm_usual_separator(line);
    sm_row_split(&t->row, line, t->separator);
    sm_decimal version;
    sm_parse_cell(cell_at(t, 1), SM_MARK_GROUPS, &version);
    if (version.digits != SM_COUNTERS_VERSION || version.decimals != 0)
        return sm_fail(err, SM_MALFORMED, sm_input_line_position(t->table.in),
                       "its version is not %d, the only one that this stackmill reads",
                       SM_COUNTERS_VERSION);
    t->has_version = true;
    t->has_columns = false;
    t->jvm_start = t->pid = SM_UNKNOWN;
    t->counters.count = 0;
    sm_map_free(&t->series);
    return SM_OK;
}

static sm_status read_fact(tsv *t, sm_bytes line, sm_error *err)
{
    sm_bytes value = cell_at(t, 1);
    bool is_zoned;
    if (sm_bytes_is(cell_at(t, 0), SM_COUNTERS_JVM_START) &&
        !sm_take_date(&value, &t->jvm_start, &is_zoned)) {
        t->jvm_start = SM_UNKNOWN;
        sm_table_unparsed(&t->table, line);
    }
    if (sm_bytes_is(cell_at(t, 0), SM_COUNTERS_PID) &&
        !sm_parse_time_cell(cell_at(t, 1), SM_MARK_GROUPS, 1, &t->pid))
        t->pid = SM_UNKNOWN;
    if (!sm_bytes_is(cell_at(t, 0), SM_COUNTERS_COUNTER))
        return SM_OK;
    const bool is_gauge = sm_bytes_is(cell_at(t, 3), SM_COUNTERS_GAUGE);
    if (!is_gauge && !sm_bytes_is(cell_at(t, 3), SM_COUNTERS_DELTA)) {
        sm_table_unparsed(&t->table, line);
        return SM_OK;
    }
    const bool is_time = sm_bytes_is(cell_at(t, 2), SM_COUNTERS_NANOSECONDS);
    const uint32_t unit = decode(t, is_time ? SM_BYTES(SM_UNIT_NANOSECONDS) : cell_at(t, 2));
    SM_PUSH(&t->counters, (declared){decode(t, value), unit,
                                     is_gauge ? SM_COUNTER_GAUGE : SM_COUNTER_DELTA, SM_NOT_FOUND});
    return sm_limit_check(SM_LIMIT_COUNTERS, t->counters.count, sm_input_line_position(t->table.in),
                          err);
}

static size_t column_of(const sm_map *columns, uint32_t name)
{
    const uint32_t column = sm_map_get(columns, name);
    return column != SM_NONE ? column : SM_NOT_FOUND;
}

static sm_status read_columns(tsv *t, sm_error *err)
{
    sm_sink *out = t->table.out;
    const sm_position where = sm_input_line_position(t->table.in);
    sm_map columns = {0};
    for (uint32_t i = 0; i < t->row.count; i++)
        *sm_map_at(&columns, decode(t, t->row.items[i])) = i;
    for (size_t i = 0; i < FIXED_COUNT; i++)
        t->fixed[i] = column_of(&columns, decode(t, sm_bytes_of(fixed_names[i])));
    size_t kept = 0;
    for (size_t i = 0; i < t->counters.count; i++) {
        declared counter = t->counters.items[i];
        counter.column = column_of(&columns, counter.name);
        if (counter.column != SM_NOT_FOUND)
            t->counters.items[kept++] = counter;
        else
            sm_sink_warn(out, where, "the counter %s has no column",
                         sm_stacks_text(&out->profile->stacks, counter.name).data);
    }
    t->counters.count = kept;
    sm_map_free(&columns);
    if (t->fixed[UPTIME] == SM_NOT_FOUND || t->fixed[ROLE] == SM_NOT_FOUND)
        return sm_fail(err, SM_DAMAGED, where, "the names of the columns lack %s or %s",
                       SM_COUNTERS_UPTIME, SM_COUNTERS_ROLE);
    t->has_columns = true;
    return SM_OK;
}

/* "pool-*-thread-*" for "pool-3-thread-12". */
static uint32_t kind_of_thread(tsv *t, sm_bytes name)
{
    sm_buffer *kind = &t->kind;
    kind->size = 0;
    for (size_t at = 0; at < name.size; at++) {
        const bool is_escaped =
            (at > 0 && name.data[at - 1] == '%') || (at > 1 && name.data[at - 2] == '%');
        if (!sm_is_digit(name.data[at]) || is_escaped)
            sm_buffer_add_char(kind, name.data[at]);
        else if (kind->size == 0 || kind->data[kind->size - 1] != '*')
            sm_buffer_add_char(kind, '*');
    }
    if (t->kinds.entries.count == 0)
        sm_sink_fact(t->table.out, "threads",
                     sm_bytes_of(sm_format("after the first %s are added up by name",
                                           sm_format_count(THREADS_NAMED).text)
                                     .text));
    sm_bytes text = sm_buffer_bytes(kind);
    if (t->kinds.entries.count >= KINDS_NAMED &&
        sm_map_get(&t->kinds, sm_hash_bytes(text.data, text.size)) == SM_NONE)
        text = SM_BYTES("*");
    uint32_t *thread = sm_map_at(&t->kinds, sm_hash_bytes(text.data, text.size));
    if (*thread == SM_NONE)
        *thread = sm_labels_thread(&t->table.out->profile->labels, 0, decode(t, text));
    return *thread;
}

static uint32_t find_thread(tsv *t, int64_t id, sm_bytes name)
{
    const uint64_t key = sm_hash_bytes(name.data, name.size) ^ sm_hash_word((uint64_t)id);
    const uint32_t known = sm_map_get(&t->threads, key);
    if (known != SM_NONE)
        return known;
    if (t->threads.entries.count >= THREADS_NAMED)
        return kind_of_thread(t, name);
    const uint32_t thread = sm_labels_thread(&t->table.out->profile->labels, id, decode(t, name));
    return *sm_map_at(&t->threads, key) = thread;
}

/* 0 for the whole process. SM_NONE if the row is neither that nor a thread's. */
static uint32_t thread_of(tsv *t)
{
    const sm_bytes role = cell_at(t, t->fixed[ROLE]);
    const sm_bytes name = cell_at(t, t->fixed[THREAD]);
    if (sm_bytes_is_nocase(role, SM_COUNTERS_PROCESS))
        return 0;
    int64_t id;
    const bool has_id = sm_parse_time_cell(cell_at(t, t->fixed[TID]), SM_MARK_GROUPS, 1, &id);
    if (role.size == 0 || (!has_id && name.size == 0))
        return SM_NONE;
    return find_thread(t, has_id ? id : 0, name);
}

static sm_status find_series(tsv *t, uint32_t thread, uint32_t index, int64_t start,
                             uint32_t *series, sm_error *err)
{
    sm_profile *profile = t->table.out->profile;
    const declared *counter = &t->counters.items[index];
    uint32_t *known = sm_map_at(&t->series, sm_pair(thread, index));
    if (*known == SM_NONE) {
        sm_sink *out = t->table.out;
        if (out->clock == SM_NONE || profile->clocks.items[out->clock].jvm_start != t->jvm_start) {
            sm_sink_next_jvm(out);
            sm_sink_start_clock(out, SM_CLOCK_UPTIME)->jvm_start = t->jvm_start;
            sm_sink_jvm(out)->pid = t->pid;
        }
        const sm_counter_type type = {sm_stacks_text(&profile->stacks, counter->name),
                                      sm_stacks_text(&profile->stacks, counter->unit).data,
                                      counter->kind};
        SM_TRY(sm_series_open(out, type, thread, known, err));
        profile->counters.series.items[*known].start = start;
        profile->counters.series.items[*known].is_logged =
            thread != 0 && counter->kind == SM_COUNTER_DELTA;
    }
    *series = *known;
    return SM_OK;
}

static sm_status read_row(tsv *t, sm_bytes line, sm_error *err)
{
    const uint32_t thread = thread_of(t);
    int64_t time, span;
    if (thread == SM_NONE ||
        !sm_parse_time_cell(cell_at(t, t->fixed[UPTIME]), SM_MARK_GROUPS, SM_MILLISECOND, &time)) {
        sm_table_unparsed(&t->table, line);
        return SM_OK;
    }
    const bool has_span =
        sm_parse_time_cell(cell_at(t, t->fixed[SPAN]), SM_MARK_GROUPS, SM_MILLISECOND, &span);
    for (uint32_t i = 0; i < t->counters.count; i++) {
        const sm_bytes cell = cell_at(t, t->counters.items[i].column);
        /* A thread without a point counted zero, just as one without a row. */
        if (thread != 0 && (cell.size == 0 || sm_bytes_is(cell, "0")))
            continue;
        uint32_t series;
        SM_TRY(find_series(t, thread, i, has_span ? time - span : SM_UNKNOWN, &series, err));
        SM_TRY(sm_table_add_cell(&t->table, series, cell, SM_MARK_GROUPS, (sm_point){.time = time},
                                 err));
    }
    return SM_OK;
}

static sm_status read_line(tsv *t, sm_bytes line, sm_error *err)
{
    if (is_version_line(line))
        return start_head(t, line, err);
    if (!t->has_version)
        return SM_OK;
    if (!t->has_columns)
        t->separator = sm_usual_separator(line);
    sm_row_split(&t->row, line, t->separator);
    if (sm_bytes_starts(cell_at(t, 0), "#"))
        return t->has_columns ? SM_OK : read_fact(t, line, err);
    return t->has_columns ? read_row(t, line, err) : read_columns(t, err);
}

static sm_status tsv_read(sm_input *in, sm_sink *out, sm_error *err)
{
    tsv t = {.table = {.in = in, .out = out}};
    sm_status status = SM_OK;
    for (sm_bytes line; status == SM_OK && sm_table_take_line(&t.table, &line);)
        status = read_line(&t, line, err);
    if (status == SM_OK && t.has_version && !t.has_columns)
        status = sm_fail(err, SM_TRUNCATED, sm_input_line_position(in), "it ends within its head");
    SM_RELEASE(&t.row);
    SM_RELEASE(&t.counters);
    sm_buffer_free(&t.text);
    sm_buffer_free(&t.kind);
    sm_map_free(&t.threads);
    sm_map_free(&t.kinds);
    sm_map_free(&t.series);
    /* A JVM that was killed at once leaves a head and no rows, which is no fault of the file. */
    return sm_table_close(&t.table, status, t.has_version ? NULL : "line " SM_COUNTERS_MAGIC, err);
}

const sm_reader sm_reader_counters = {.name = "counters",
                                      .description = "counters.tsv of our agent",
                                      .bid = tsv_bid,
                                      .read = tsv_read};
