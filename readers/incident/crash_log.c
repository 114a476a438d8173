/* hs_err_pidN.log, and the head of it that a dying JVM prints on its console.
 *
 * Its arguments, environment, registers and paths can hold secrets. Only the lines that are named
 * here are read, and none is ever quoted. */
#include "readers/dumps/frames.h"
#include "readers/incident/out_of_memory.h"
#include "readers/text/line_reader.h"
#include "readers/text/order.h"

enum { LONGEST_NAME = 256 };

typedef enum place { OUTSIDE, IN_HEAD, AT_PROBLEMATIC_FRAME, IN_BODY, IN_FRAMES } place;

typedef struct crash_log {
    const sm_position *at;
    sm_sink *out;
    sm_frame_parser frames;
    place place;
    sm_death death; /* its count is 0 outside a report */
    int64_t reports;
    int64_t cpu_quota;
} crash_log;

static uint32_t keep(crash_log *log, sm_bytes text)
{
    return sm_stacks_string(log->frames.stacks, sm_bytes_head(sm_bytes_trim(text), LONGEST_NAME));
}

/* Moves `text` past `mark`, if that is anywhere in it. */
static bool skip_to(sm_bytes *text, const char *mark)
{
    const size_t at = sm_bytes_find(*text, mark);
    if (at != SM_NOT_FOUND)
        *text = sm_bytes_from(*text, at + strlen(mark));
    return at != SM_NOT_FOUND;
}

/* The two lists of frames overlap, so the later one that has any Java frame stands. */
static void end_frames(crash_log *log)
{
    if (log->frames.pending.count > 0)
        log->death.stack = sm_frame_parser_stack(&log->frames, SM_ROOT);
}

static void end_report(crash_log *log)
{
    end_frames(log);
    if (log->death.count > 0)
        SM_PUSH(&log->out->profile->incident.deaths, log->death);
    log->death.count = 0;
    log->place = OUTSIDE;
}

static bool is_first_line(sm_bytes line)
{
    return sm_bytes_starts(line, "# A fatal error has been detected by the Java Runtime") ||
           sm_bytes_starts(line, "# An unexpected error has been detected by") ||
           sm_bytes_starts(line, "# There is insufficient memory for the Java Runtime");
}

static void start_report(crash_log *log, sm_bytes line)
{
    end_report(log);
    if (log->reports++ > 0)
        sm_sink_next_jvm(log->out);
    log->death = (sm_death){.source = log->out->source,
                            .kind = SM_DEATH_CRASH,
                            .ends_jvm = true,
                            .pid = SM_UNKNOWN,
                            .line = log->at->line,
                            .count = 1};
    if (sm_bytes_contains(line, "insufficient memory")) {
        log->death.kind = SM_DEATH_OUT_OF_MEMORY;
        log->death.reason =
            sm_out_of_memory_reason(log->frames.stacks, SM_BYTES("native memory exhausted"));
    }
    log->place = IN_HEAD;
}

/* "pkg.Class.method" from `j  pkg.Class.method(I)V+5` or `J 12 c2 pkg.Class.method(I)V ...`. */
static sm_bytes java_method_in(sm_bytes line)
{
    if (!sm_bytes_starts(line, "j ") && !sm_bytes_starts(line, "J ") &&
        !sm_bytes_starts(line, "A "))
        return sm_bytes_head(line, 0);
    line = sm_bytes_head(line, sm_bytes_find_char(line, '('));
    return sm_bytes_from(line, sm_bytes_find_last(line, ' ') + 1);
}

/* A Java method, or from `C  [libz.so+0x1f]  deflate+0x2` the library's name and the symbol. */
static void read_problematic_frame(crash_log *log, sm_bytes line)
{
    sm_buffer name = {0};
    sm_buffer_add(&name, java_method_in(line));
    if (name.size == 0 && skip_to(&line, " [")) {
        const sm_bytes library = sm_bytes_take_until(&line, ']');
        sm_buffer_add(&name, sm_path_name(sm_bytes_head(library, sm_bytes_find(library, "+0x"))));
        sm_buffer_add_char(&name, ' ');
        sm_buffer_add(&name, sm_bytes_trim(sm_bytes_head(line, sm_bytes_find(line, "+0x"))));
    } else if (name.size == 0 && skip_to(&line, " ~")) {
        sm_buffer_add(&name, sm_bytes_take_word(&line));
    }
    log->death.frame = keep(log, sm_buffer_bytes(&name));
    sm_buffer_free(&name);
}

/* `line` is without its "#". */
static void read_head(crash_log *log, sm_bytes line)
{
    sm_bytes rest = line;
    if (log->place == AT_PROBLEMATIC_FRAME) {
        read_problematic_frame(log, line);
        log->place = IN_HEAD;
    } else if (sm_bytes_starts(line, "Problematic frame:")) {
        log->place = AT_PROBLEMATIC_FRAME;
    } else if (skip_to(&rest, "OutOfMemory encountered: ")) {
        log->death.kind = SM_DEATH_OUT_OF_MEMORY;
        log->death.reason = sm_out_of_memory_reason(log->frames.stacks, rest);
    } else if (sm_bytes_starts(line, "JRE version:") && skip_to(&rest, "(build ")) {
        sm_jvm_set_version(log->out->profile, sm_sink_jvm(log->out),
                           sm_bytes_take_until(&rest, ')'));
    } else if (skip_to(&rest, ", pid=")) {
        sm_take_int(&rest, &log->death.pid);
        sm_sink_jvm(log->out)->pid = log->death.pid;
        if (log->death.reason == 0)
            log->death.reason = keep(log, sm_bytes_head(line, sm_bytes_find(line, " (")));
    }
}

static sm_status read_frame(crash_log *log, sm_bytes line, sm_error *err)
{
    const sm_bytes method = java_method_in(line);
    const size_t dot = sm_bytes_find_last(method, '.');
    if (dot == SM_NOT_FOUND)
        return SM_OK;
    return sm_frame_parser_add_parts(&log->frames, sm_bytes_head(method, dot),
                                     sm_bytes_from(method, dot + 1), SM_BYTES(""), 0, *log->at,
                                     err);
}

/* "512", "1024 k" or "32M" as bytes; SM_UNKNOWN for "unlimited" or -1. */
static int64_t size_in(sm_bytes text)
{
    const sm_bytes number = sm_bytes_take_word(&text);
    int64_t size;
    if (!sm_parse_size(number, &size) || size <= 0)
        return SM_UNKNOWN;
    return sm_bytes_is(sm_bytes_take_word(&text), "k") && size < INT64_MAX / 1024 ? size * 1024
                                                                                  : size;
}

static void read_limit(crash_log *log, sm_bytes line)
{
    sm_jvm *jvm = sm_sink_jvm(log->out);
    int64_t number;
    if (sm_bytes_skip(&line, "Heap Max Capacity: ")) {
        jvm->heap_limit = size_in(line);
    } else if (sm_bytes_skip(&line, "memory_limit_in_bytes: ") ||
               sm_bytes_skip(&line, "memory_limit: ")) {
        jvm->memory_limit = size_in(line);
    } else if (sm_bytes_skip(&line, "Resident Set Size: ") &&
               (number = size_in(line)) != SM_UNKNOWN) {
        SM_PUSH(&log->out->profile->incident.residents, (sm_resident){log->out->source, number});
    } else if (sm_bytes_skip(&line, "cpu_quota: ")) {
        log->cpu_quota = size_in(line);
    } else if (sm_bytes_skip(&line, "cpu_period: ") && sm_parse_int(line, &number) && number > 0) {
        if (log->cpu_quota > 0 && log->cpu_quota < INT64_MAX / 1000)
            jvm->cpu_quota = log->cpu_quota * 1000 / number;
    } else if (sm_bytes_starts(line, "CPU:") && skip_to(&line, "(initial active ")) {
        sm_take_int(&line, &jvm->processors);
    }
}

static sm_status read_body(crash_log *log, sm_bytes line, sm_error *err)
{
    sm_profile *profile = log->out->profile;
    if (sm_bytes_starts(line, "Native frames:") || sm_bytes_starts(line, "Java frames:") ||
        line.size == 0) {
        end_frames(log);
        log->place = line.size == 0 ? IN_BODY : IN_FRAMES;
    } else if (log->place == IN_FRAMES) {
        return read_frame(log, line, err);
    } else if (sm_bytes_starts(line, "Current thread") && skip_to(&line, " \"")) {
        log->death.thread_name = keep(log, sm_bytes_head(line, sm_bytes_find_last(line, '"')));
    } else if (sm_bytes_skip(&line, "jvm_args: ")) {
        sm_jvm_add_flags(profile, sm_sink_jvm(log->out), line);
    } else if (sm_bytes_skip(&line, "java_command: ") && !sm_bytes_starts(line, "<unknown>")) {
        sm_jvm_set_main(profile, sm_sink_jvm(log->out), line);
    } else if (sm_bytes_is(line, "END.")) {
        end_report(log);
    } else {
        read_limit(log, line);
    }
    return SM_OK;
}

/* A report that was printed on the console and cut short is followed by the next JVM's output. */
static bool is_other_output(sm_bytes line)
{
    return sm_bytes_starts(line, "Full thread dump") ||
           (sm_bytes_starts(line, "[") && line.size > 1 && sm_is_digit(line.data[1]) &&
            sm_bytes_contains(line, "]["));
}

static sm_status crash_read(void *state, sm_line *offered, sm_error *err)
{
    crash_log *log = state;
    sm_bytes line = sm_bytes_trim(offered->text);
    const bool is_in_head = log->place == IN_HEAD || log->place == AT_PROBLEMATIC_FRAME;
    offered->is_taken = true;
    if (is_first_line(line))
        start_report(log, line);
    else if (is_in_head && sm_bytes_skip(&line, "#"))
        read_head(log, sm_bytes_trim(line));
    else if (is_in_head && (sm_bytes_contains(line, " S U M M A R Y ") ||
                            sm_bytes_contains(line, " T H R E A D ")))
        log->place = IN_BODY;
    else if (log->place >= IN_BODY && !is_other_output(line))
        return read_body(log, line, err);
    else
        offered->is_taken = false;
    if (log->place >= IN_BODY && !offered->is_taken)
        end_report(log);
    return SM_OK;
}

static void *crash_open(const sm_position *at, sm_sink *out)
{
    crash_log *log = SM_NEW(crash_log, 1);
    *log = (crash_log){.at = at, .out = out, .frames = {.stacks = &out->profile->stacks}};
    return log;
}

static sm_status crash_close(void *state, sm_error *err)
{
    crash_log *log = state;
    end_report(log);
    const sm_status status =
        log->reports > 0
            ? SM_OK
            : sm_fail(err, SM_MALFORMED, SM_IN_FILE(log->at->file), "it holds no crash report");
    sm_frame_parser_free(&log->frames);
    free(log);
    return status;
}

extern const sm_reader sm_reader_crash_log;

static sm_offer crash_recognise(sm_bytes line, const sm_recent_lines *before)
{
    (void)before;
    return is_first_line(sm_bytes_trim_start(line))
               ? (sm_offer){SM_BID_CERTAIN, &sm_reader_crash_log}
               : SM_NO_OFFER;
}

/* The signal, or the request that failed. */
static bool is_cause(sm_bytes line)
{
    return sm_bytes_starts(line, "#  ") || sm_bytes_starts(line, "# Native memory allocation");
}

static bool is_newest_first(sm_bytes head)
{
    return sm_body_precedes_title(head, (sm_titled){" Java Runtime", is_first_line, is_cause, 2});
}

static const sm_line_reader lines = {.recognise = crash_recognise,
                                     .open = crash_open,
                                     .read = crash_read,
                                     .close = crash_close,
                                     .is_newest_first = is_newest_first};

const sm_reader sm_reader_crash_log = {
    .name = "hs-err", .description = "HotSpot's crash log", .lines = &lines};
