/* jcmd PerfCounter.print and jstat -snap: lines of name=value, with no units or kinds. */
#include "base/text/utf8.h"
#include "readers/counters/columns.h"
#include "readers/counters/jvm_snapshot.h"

enum { LINES_TO_CONVINCE = 3 };

/* What an hsperfdata file says of these names. The first row that fits counts. */
static const struct rule {
    const char *start, *part; /* the name starts with the one, and then holds the other */
    sm_jvm_unit unit;
    bool is_cumulative;
} rules[] = {
    {"java.threads.started", "", SM_JVM_EVENTS, true},
    {"java.cls.", "", SM_JVM_EVENTS, true},
    {"java.ci.", "Time", SM_JVM_TICKS, true},
    {"sun.ci.last", "Size", SM_JVM_BYTES, false},
    {"sun.ci.", "ype", SM_JVM_PLAIN, false},
    {"sun.ci.threads", "", SM_JVM_PLAIN, false},
    {"sun.ci.", "ime", SM_JVM_TICKS, true},
    {"sun.ci.", "Bytes", SM_JVM_BYTES, true},
    {"sun.ci.", "Size", SM_JVM_BYTES, true},
    {"sun.ci.", "", SM_JVM_EVENTS, true},
    {"sun.cls.methodBytes", "", SM_JVM_BYTES, false},
    {"sun.cls.", "Bytes", SM_JVM_BYTES, true},
    {"sun.cls.", "ime", SM_JVM_TICKS, true},
    {"sun.cls.", "", SM_JVM_EVENTS, true},
    {"sun.gc.collector.", ".last", SM_JVM_TICKS, false},
    {"sun.gc.collector.", ".time", SM_JVM_TICKS, true},
    {"sun.gc.collector.", ".invocations", SM_JVM_EVENTS, true},
    {"sun.gc.policy.", "Time", SM_JVM_TICKS, false},
    {"sun.gc.policy.", "Threshold", SM_JVM_PLAIN, false},
    {"sun.gc.policy.", "Cost", SM_JVM_TICKS, false},
    {"sun.gc.policy.avg", "", SM_JVM_BYTES, false},
    {"sun.gc.policy.", "Size", SM_JVM_BYTES, false},
    {"sun.gc.policy.", "Space", SM_JVM_BYTES, false},
    {"sun.gc.policy.promoted", "", SM_JVM_BYTES, false},
    {"sun.gc.policy.survived", "", SM_JVM_BYTES, false},
    {"sun.gc.tlab.", "Waste", SM_JVM_BYTES, false},
    {"sun.gc.tlab.allocThreads", "", SM_JVM_PLAIN, false},
    {"sun.gc.tlab.alloc", "", SM_JVM_BYTES, false},
    {"sun.gc.", "apacity", SM_JVM_BYTES, false},
    {"sun.gc.", ".used", SM_JVM_BYTES, false},
    {"sun.gc.", ".bytes.", SM_JVM_BYTES, false},
    {"sun.os.hrt.frequency", "", SM_JVM_HERTZ, false},
    {"sun.os.hrt.ticks", "", SM_JVM_TICKS, true},
    {"sun.rt.safepoints", "", SM_JVM_EVENTS, true},
    {"sun.rt.safepoint", "Time", SM_JVM_TICKS, true},
    {"sun.rt.applicationTime", "", SM_JVM_TICKS, true},
    {"sun.rt._sync_MonExtant", "", SM_JVM_EVENTS, false},
    {"sun.rt._sync_", "", SM_JVM_EVENTS, true},
    {"sun.rt.", "nterrupt", SM_JVM_EVENTS, true},
    {"sun.threads.", "ime", SM_JVM_TICKS, true},
};

/* A name that no rule knows is a gauge, as that enters no sum. */
static sm_jvm_counter counter_named(sm_bytes name)
{
    for (size_t i = 0; i < SM_COUNT_OF(rules); i++) {
        sm_bytes rest = name;
        if (sm_bytes_skip(&rest, rules[i].start) &&
            (!*rules[i].part || sm_bytes_contains(rest, rules[i].part)))
            return (sm_jvm_counter){.unit = rules[i].unit, .is_cumulative = rules[i].is_cumulative};
    }
    return (sm_jvm_counter){.unit = SM_JVM_PLAIN};
}

/* Leaves the value in `*line`. The name is empty if the line is no counter's. */
static sm_bytes take_name(sm_bytes *line)
{
    const size_t equals = sm_bytes_find_char(*line, '=');
    const sm_bytes name = sm_bytes_trim(sm_bytes_head(*line, equals));
    if (equals == SM_NOT_FOUND || sm_bytes_find_char(name, '.') == SM_NOT_FOUND)
        return SM_BYTES("");
    for (size_t i = 0; i < name.size; i++) {
        const char c = name.data[i];
        if (!sm_is_digit(c) && ((c | ' ') < 'a' || (c | ' ') > 'z') && c != '.' && c != '_' &&
            c != '-')
            return SM_BYTES("");
    }
    *line = sm_bytes_trim(sm_bytes_from(*line, equals + 1));
    return name;
}

static bool names_counter(sm_bytes line)
{
    line = sm_bytes_trim(line);
    return (sm_bytes_starts(line, "java.") || sm_bytes_starts(line, "sun.")) &&
           take_name(&line).size > 0;
}

static sm_bid perfcounter_bid(sm_bytes head)
{
    if (!sm_may_be_log(head))
        return SM_BID_NO;
    int64_t lines = 0, first = 0, known = 0, value;
    for (sm_bytes line; known < LINES_TO_CONVINCE && sm_bytes_take_line(&head, &line);) {
        line = sm_bytes_trim(line);
        const bool is_jvms = sm_bytes_starts(line, "java.") || sm_bytes_starts(line, "sun.");
        if (is_jvms && counter_named(take_name(&line)).unit != SM_JVM_PLAIN &&
            sm_parse_int(line, &value))
            first = known++ == 0 ? lines : first;
        lines += line.size > 0 && !is_jvms && !sm_bytes_ends(line, ":"); /* jcmd prints "PID:" */
    }
    return known == LINES_TO_CONVINCE ? sm_table_bid(first) : SM_BID_NO;
}

static sm_status read_lines(sm_input *in, sm_jvm_snapshot *snapshot, sm_buffer *cleaned,
                            sm_error *err)
{
    bool is_in_text = false; /* a command line may hold line breaks */
    for (sm_bytes line; sm_input_take_line(in, &line);) {
        line = sm_bytes_trim(sm_utf8_as_seen(cleaned, line));
        if (is_in_text) {
            is_in_text = !sm_bytes_ends(line, "\"");
            continue;
        }
        const sm_bytes name = take_name(&line);
        if (name.size == 0)
            continue;
        sm_jvm_counter counter = counter_named(name);
        counter.line = (uint32_t)in->line;
        if (sm_bytes_skip(&line, "\"")) {
            is_in_text = !sm_bytes_drop(&line, "\"");
            sm_jvm_snapshot_add_text(snapshot, name, line);
        } else if (sm_parse_int(line, &counter.value)) {
            SM_TRY(sm_jvm_snapshot_add(snapshot, name, counter, err));
        } else {
            sm_sink_unparsed(snapshot->out, sm_input_line_position(in), name);
        }
    }
    return is_in_text
               ? sm_fail(err, SM_TRUNCATED, sm_input_line_position(in), "it ends within a text")
               : SM_OK;
}

static sm_status perfcounter_read(sm_input *in, sm_sink *out, sm_error *err)
{
    sm_jvm_snapshot snapshot = {.out = out};
    sm_buffer cleaned = {0};
    const sm_status status = read_lines(in, &snapshot, &cleaned, err);
    sm_buffer_free(&cleaned);
    return sm_jvm_snapshot_close(&snapshot, status, err);
}

const sm_reader sm_reader_perfcounter = {.name = "perfcounter",
                                         .description = "jcmd PerfCounter.print",
                                         .bid = perfcounter_bid,
                                         .read = perfcounter_read,
                                         .may_begin = names_counter};
