/* top -H -b: each thread's share of a core, averaged over the rounds.
 *
 * The first round measures a moment only, so it counts only if there is no other. No column tells a
 * thread's process, but those of one process have one resident size. */
#include "readers/text/line_reader.h"
#include "readers/text/order.h"

#include <math.h>

/* What is read of a row. Users can choose and order the columns, but COMMAND is always last. */
typedef enum column { PID, RES, STATE, CPU, TIME, COMMAND, COLUMNS } column;

typedef struct row {
    int64_t id;
    uint32_t name;
    bool is_running, is_of_jvm; /* the latter by its name alone */
    double percent;
    int64_t time;     /* of the CPU so far, in hundredths of a second */
    int64_t resident; /* or SM_UNKNOWN */
} row;

typedef struct rounds {
    const sm_position *at;
    sm_sink *out;
    int places[COLUMNS]; /* in the header at hand; -1 for a column that it lacks */
    bool is_in_table;
    bool lists_processes; /* it was run without -H */
    SM_ARRAY(row) round;
    SM_ARRAY(sm_thread_load) sums;
    sm_map sum_ids;
    int64_t count;    /* of the rounds that have ended */
    int64_t resident; /* in the last */
} rounds;

static bool parse_header(sm_bytes line, int *places)
{
    static const char *const names[COLUMNS] = {"PID", "RES", "S", "%CPU", "TIME+", "COMMAND"};
    for (column c = 0; c < COLUMNS; c++)
        places[c] = -1;
    sm_bytes word;
    for (int at = 0; (word = sm_bytes_take_word(&line)).size > 0; at++) {
        for (column c = 0; c < COLUMNS; c++) {
            if (sm_bytes_is(word, names[c]))
                places[c] = at;
        }
    }
    return places[PID] >= 0 && places[CPU] >= 0 && places[COMMAND] > places[CPU];
}

/* KiB, or a number with m, g or t. */
static int64_t parse_resident(sm_bytes word)
{
    static const char units[] = "kmgt";
    const char *unit = word.size > 0 && word.data[word.size - 1] != '\0'
                           ? strchr(units, word.data[word.size - 1])
                           : NULL;
    int64_t bytes;
    return sm_take_scaled(&word, INT64_C(1024) << (unit ? 10 * (unit - units) : 0), &bytes)
               ? bytes
               : SM_UNKNOWN;
}

/* "M:SS.hh" */
static int64_t parse_time(sm_bytes word)
{
    int64_t minutes = 0, hundredths = 0;
    if (!sm_take_int(&word, &minutes) || minutes < 0 || minutes > INT32_MAX)
        return 0;
    if (sm_bytes_skip(&word, ":"))
        sm_take_scaled(&word, 100, &hundredths);
    return sm_add_clamped(minutes * 6000, hundredths);
}

/* A thread's name has at most 15 bytes. With -c it is a command line, which can hold secrets. */
static sm_bytes thread_name(sm_bytes command)
{
    command = sm_bytes_trim(command);
    if (command.size > 15 || sm_bytes_starts(command, "/") || sm_bytes_starts(command, "java ") ||
        sm_bytes_contains(command, " -"))
        return sm_bytes_head(sm_path_name(sm_bytes_take_word(&command)), 15);
    return command;
}

static bool is_jvm_name(sm_bytes name)
{
    static const char *const starts[] = {"java", "VM ", "GC ", "G1 ", "C1 Comp", "C2 Comp", "jsvc"};
    for (size_t i = 0; i < SM_COUNT_OF(starts); i++) {
        if (sm_bytes_starts(name, starts[i]))
            return true;
    }
    return false;
}

static bool read_row(rounds *r, sm_bytes line)
{
    row read = {.id = SM_UNKNOWN, .percent = NAN, .resident = SM_UNKNOWN};
    for (int at = 0; at < r->places[COMMAND]; at++) {
        sm_bytes word = sm_bytes_take_word(&line);
        int64_t tenths;
        if (at == r->places[PID] && !sm_parse_int(word, &read.id))
            return false;
        if (at == r->places[RES])
            read.resident = parse_resident(word);
        if (at == r->places[STATE])
            read.is_running = sm_bytes_is(word, "R");
        if (at == r->places[TIME])
            read.time = parse_time(word);
        if (at == r->places[CPU] && sm_take_scaled(&word, 10, &tenths))
            read.percent = (double)tenths / 10;
    }
    if (isnan(read.percent) || read.id == SM_UNKNOWN)
        return false;
    read.name = sm_stacks_string(&r->out->profile->stacks, thread_name(line));
    read.is_of_jvm = is_jvm_name(thread_name(line));
    SM_PUSH(&r->round, read);
    return true;
}

/* With -p, some versions give the process's first thread, which only waits, the sum of them all. */
static const row *find_sum_row(const rounds *r)
{
    const row *first = r->round.items;
    double others = 0;
    for (const row *at = r->round.items; at < r->round.items + r->round.count; at++) {
        first = at->id < first->id ? at : first;
        others += (double)at->time;
    }
    others -= (double)first->time;
    const bool holds_all = others > 0 && (double)first->time >= 0.9 * others;
    return holds_all && first->is_of_jvm && !first->is_running ? first : NULL;
}

static bool are_near(int64_t a, int64_t b)
{
    return a == SM_UNKNOWN || b == SM_UNKNOWN || llabs(a - b) <= a / 8;
}

/* Drops the rows of other programs, and notes the JVM's resident size if there is just one JVM.
 * Where no name shows a JVM, all rows stay for a dump to claim, but only one process's keep names.
 */
static void keep_jvms(rounds *r)
{
    enum { JVMS_TOLD_APART = 32 };
    int64_t sizes[JVMS_TOLD_APART];
    size_t jvms = 0, kept = 0;
    bool is_one_process = true;
    for (const row *at = r->round.items; at < r->round.items + r->round.count; at++) {
        size_t known = 0;
        while (known < jvms && !are_near(sizes[known], at->resident))
            known++;
        if (at->is_of_jvm && known == jvms && jvms < JVMS_TOLD_APART)
            sizes[jvms++] = at->resident;
        is_one_process &= are_near(r->round.items[0].resident, at->resident);
    }
    for (size_t i = 0; i < r->round.count; i++) {
        row at = r->round.items[i];
        bool is_kept = jvms == 0;
        for (size_t known = 0; known < jvms; known++)
            is_kept |= are_near(sizes[known], at.resident);
        at.name = jvms > 0 || is_one_process ? at.name : 0;
        if (is_kept)
            r->round.items[kept++] = at;
    }
    r->round.count = kept;
    r->resident = jvms == 1 ? sizes[0] : SM_UNKNOWN;
}

static void end_round(rounds *r)
{
    r->is_in_table = false;
    if (r->round.count == 0)
        return;
    for (size_t i = 0; i < r->sums.count && r->count == 1; i++)
        r->sums.items[i].percent = 0;
    keep_jvms(r);
    const row *sum_row = find_sum_row(r);
    for (const row *at = r->round.items; at < r->round.items + r->round.count; at++) {
        if (at == sum_row || r->lists_processes)
            continue;
        uint32_t *id = sm_map_at(&r->sum_ids, (uint64_t)at->id);
        if (*id == SM_NONE) {
            *id = (uint32_t)r->sums.count;
            SM_PUSH(&r->sums, (sm_thread_load){r->out->source, at->name, at->id, 0});
        }
        r->sums.items[*id].percent += at->percent;
    }
    r->round.count = 0;
    r->count++;
}

static sm_status top_read(void *state, sm_line *offered, sm_error *err)
{
    (void)err;
    rounds *r = state;
    int places[COLUMNS];
    offered->is_taken = r->is_in_table && read_row(r, offered->text);
    if (offered->is_taken || (r->round.count == 0 && sm_bytes_trim(offered->text).size == 0))
        return SM_OK;
    end_round(r);
    if (sm_bytes_starts(offered->text, "Tasks:") || sm_bytes_starts(offered->text, "Threads:"))
        r->lists_processes = sm_bytes_starts(offered->text, "Tasks:");
    if (sm_bytes_contains(offered->text, "%CPU") && parse_header(offered->text, places)) {
        memcpy(r->places, places, sizeof places);
        r->is_in_table = offered->is_taken = true;
    }
    return SM_OK;
}

static void *top_open(const sm_position *at, sm_sink *out)
{
    rounds *r = SM_NEW(rounds, 1);
    *r = (rounds){.at = at, .out = out, .resident = SM_UNKNOWN};
    return r;
}

static sm_status top_close(void *state, sm_error *err)
{
    rounds *r = state;
    sm_incident *incident = &r->out->profile->incident;
    end_round(r);
    for (size_t i = 0; i < r->sums.count; i++) {
        r->sums.items[i].percent /= (double)(r->count > 1 ? r->count - 1 : 1);
        SM_PUSH(&incident->loads, r->sums.items[i]);
    }
    if (r->lists_processes)
        sm_sink_warn(r->out, SM_NOWHERE, "it lists processes; run top with -H to see threads");
    if (r->resident != SM_UNKNOWN)
        SM_PUSH(&incident->residents, (sm_resident){r->out->source, r->resident});
    const sm_status status = r->count > 0 ? SM_OK
                                          : sm_fail(err, SM_MALFORMED, SM_IN_FILE(r->at->file),
                                                    "it holds no row of top -H -b");
    SM_RELEASE(&r->round);
    SM_RELEASE(&r->sums);
    sm_map_free(&r->sum_ids);
    free(r);
    return status;
}

extern const sm_reader sm_reader_top;

static sm_offer top_recognise(sm_bytes line, const sm_recent_lines *before)
{
    (void)before;
    int places[COLUMNS];
    const bool is_header =
        sm_bytes_contains(line, "%CPU") && parse_header(line, places) && places[TIME] >= 0;
    return is_header ? (sm_offer){SM_BID_CERTAIN, &sm_reader_top} : SM_NO_OFFER;
}

static bool is_header(sm_bytes line)
{
    return top_recognise(line, NULL).bid != SM_BID_NO;
}

/* With the usual columns: an id first, and "M:SS.hh" further on. */
static bool is_row(sm_bytes line)
{
    int64_t id;
    return sm_parse_int(sm_bytes_take_word(&line), &id) && sm_bytes_contains(line, ":");
}

static bool is_newest_first(sm_bytes head)
{
    return sm_body_precedes_title(head, (sm_titled){"%CPU", is_header, is_row, 1});
}

static const sm_line_reader lines = {.recognise = top_recognise,
                                     .open = top_open,
                                     .read = top_read,
                                     .close = top_close,
                                     .is_newest_first = is_newest_first};

const sm_reader sm_reader_top = {.name = "top", .description = "top -H -b", .lines = &lines};
