/* OpenJ9's javacore, each line of which starts with a tag. The environment and the arguments in it
 * can hold secrets, and only tuning flags are taken from them. */
#include "readers/dumps/locks.h"
#include "readers/incident/out_of_memory.h"
#include "readers/text/line_reader.h"
#include "readers/text/order.h"

typedef struct javacore {
    const sm_position *at;
    sm_dump dump;
    bool is_open;       /* between its first section and its last line */
    bool is_in_current; /* the thread that caused the dump, which the list repeats */
    sm_death death;     /* its source is SM_NONE unless an OutOfMemoryError caused the dump */
} javacore;

/* Takes the text between the first quote and the last one before `mark`. */
static sm_bytes take_quoted(sm_bytes *text, const char *mark)
{
    sm_bytes_take_until(text, '"');
    const size_t quote = sm_bytes_find_last(sm_bytes_head(*text, sm_bytes_find(*text, mark)), '"');
    const sm_bytes quoted = sm_bytes_head(*text, quote);
    *text = sm_bytes_from(*text, quote);
    return quoted;
}

static sm_bytes after(sm_bytes text, const char *mark)
{
    const size_t at = sm_bytes_find(text, mark);
    return sm_bytes_from(text, at != SM_NOT_FOUND ? at + strlen(mark) : text.size);
}

static void end_current_thread(javacore *j)
{
    if (j->is_in_current)
        j->death.stack = sm_frame_parser_stack(&j->dump.frames, j->death.stack);
    j->is_in_current = false;
}

static sm_status end_core(javacore *j, sm_error *err)
{
    end_current_thread(j);
    if (j->death.source != SM_NONE)
        SM_PUSH(&j->dump.out->profile->incident.deaths, j->death);
    j->death = (sm_death){.source = SM_NONE};
    j->is_open = false;
    return sm_dump_end(&j->dump, err);
}

/* Dump Event "systhrow" (00040000) Detail "java/lang/OutOfMemoryError" "Java heap space" received
 */
static sm_status read_cause(javacore *j, sm_bytes text, sm_error *err)
{
    (void)err;
    sm_stacks *stacks = j->dump.frames.stacks;
    const sm_death caused = {.source = j->dump.out->source, .line = j->at->line, .count = 1};
    if (sm_bytes_contains(text, "java/lang/OutOfMemoryError")) {
        j->death = caused;
        j->death.reason = sm_out_of_memory_reason(stacks, after(text, "OutOfMemoryError\" \""));
    } else if (sm_bytes_contains(text, "\"gpf\"") || sm_bytes_contains(text, "\"abort\"")) {
        j->death = caused;
        j->death.kind = SM_DEATH_CRASH;
        j->death.ends_jvm = true;
        j->death.reason = sm_stacks_string(stacks, take_quoted(&text, " ("));
    }
    return SM_OK;
}

/* Date: 2021/04/23 at 14:02:44:017, and for 1TIDATETIMEUTC " (UTC)" after it. */
static sm_status read_date(javacore *j, sm_bytes text, sm_error *err)
{
    (void)err;
    const bool is_zoned = sm_bytes_contains(text, "UTC");
    sm_bytes_take_word(&text);
    sm_buffer iso = {0};
    sm_buffer_add_replacing(&iso, sm_bytes_take_word(&text), '/', '-');
    sm_bytes_take_word(&text);
    const sm_bytes clock = sm_bytes_take_word(&text);
    sm_buffer_printf(&iso, "T%.*s.%.*s0", SM_SHOW(sm_bytes_head(clock, 8)),
                     SM_SHOW(sm_bytes_from(clock, 9)));
    sm_bytes date = sm_buffer_bytes(&iso);
    int64_t time;
    bool unused;
    if ((is_zoned || j->dump.time == SM_UNKNOWN) && sm_take_date(&date, &time, &unused)) {
        j->dump.time = time;
        j->dump.is_zoned = is_zoned;
    }
    sm_buffer_free(&iso);
    return SM_OK;
}

static sm_status read_fact(javacore *j, sm_bytes text, sm_error *err)
{
    (void)err;
    sm_sink *out = j->dump.out;
    if (sm_bytes_skip(&text, "Process ID: "))
        sm_take_int(&text, &sm_sink_jvm(out)->pid);
    else if (sm_bytes_skip(&text, "JRE "))
        sm_dump_note_version(&j->dump, sm_bytes_take_word(&text));
    else if (sm_bytes_skip(&text, "-Dsun.java.command="))
        sm_jvm_set_main(out->profile, sm_sink_jvm(out), text);
    else if (sm_bytes_starts(text, "-X"))
        sm_jvm_add_flags(out->profile, sm_sink_jvm(out), sm_bytes_take_word(&text));
    return SM_OK;
}

static const char *java_state(sm_bytes letters)
{
    if (sm_bytes_is(letters, "R"))
        return "RUNNABLE";
    if (sm_bytes_is(letters, "B") || sm_bytes_is(letters, "MW"))
        return "BLOCKED";
    return sm_bytes_is(letters, "CW") || sm_bytes_is(letters, "P") ? "WAITING" : "";
}

/* "main" J9VMThread:0xA00100, omrthread_t:0x7F, java/lang/Thread:0xFF, state:CW, prio=5 */
static sm_status read_thread(javacore *j, sm_bytes text, sm_error *err)
{
    if (!sm_bytes_starts(text, "\"")) { /* "Anonymous native thread" */
        sm_dump_end_thread(&j->dump, false);
        return SM_OK;
    }
    const sm_bytes name = take_quoted(&text, " J9VMThread:");
    if (j->is_in_current) {
        j->death.thread_name = sm_stacks_string(j->dump.frames.stacks, name);
        return SM_OK;
    }
    sm_bytes address = after(text, "J9VMThread:"), state = after(text, "state:");
    SM_TRY(
        sm_dump_start_thread(&j->dump, name, SM_UNKNOWN, sm_bytes_take_until(&address, ','), err));
    sm_dump_set_state(&j->dump, sm_bytes_of(java_state(sm_bytes_take_until(&state, ','))));
    return SM_OK;
}

static void take_hex_after(sm_bytes text, const char *mark, int64_t *number)
{
    sm_bytes digits = after(text, mark);
    uint64_t hex;
    if (sm_take_hex(&digits, &hex) && hex <= INT64_MAX)
        *number = (int64_t)hex;
}

static sm_status read_thread_detail(javacore *j, sm_bytes text, sm_error *err)
{
    (void)err;
    if (!j->dump.is_in_thread)
        return SM_OK;
    sm_dump_thread *thread = &SM_LAST(&j->dump.threads);
    take_hex_after(text, "getId:0x", &thread->id);
    take_hex_after(text, "native thread ID:0x", &thread->native_id);
    if (sm_bytes_skip(&text, "CPU usage total: "))
        sm_take_scaled(&text, SM_SECOND, &thread->sighting.cpu);
    if (sm_bytes_skip(&text, "(entered lock: "))
        sm_dump_add_object_lock(&j->dump, SM_LOCK_HELD, sm_bytes_take_until(&text, ','));
    return SM_OK;
}

/* Blocked on: java/lang/Object@0x2222 Owned by: "right" (J9VMThread:0xA01600, ...) */
static sm_status read_block(javacore *j, sm_bytes text, sm_error *err)
{
    (void)err;
    if (!j->dump.is_in_thread)
        return SM_OK;
    sm_bytes object = after(text, " on: "), owner = after(text, "Owned by: ");
    sm_dump_add_object_lock(&j->dump,
                            sm_bytes_starts(text, "Waiting") ? SM_LOCK_RELEASED : SM_LOCK_WANTED,
                            sm_bytes_take_word(&object));
    if (sm_bytes_starts(owner, "\""))
        SM_LAST(&j->dump.threads).owner_name =
            sm_stacks_string(j->dump.frames.stacks, take_quoted(&owner, " (J9VMThread:"));
    return SM_OK;
}

/* at java/lang/X.m(X.java:486(Compiled Code)) */
static sm_status read_frame(javacore *j, sm_bytes text, sm_error *err)
{
    sm_bytes_skip(&text, "at ");
    const sm_bytes name = sm_bytes_take_until(&text, '(');
    const size_t dot = sm_bytes_find_last(name, '.');
    if (!j->dump.is_in_thread && !j->is_in_current)
        return SM_OK;
    if (dot == SM_NOT_FOUND) {
        sm_sink_unparsed(j->dump.out, *j->at, name);
        return SM_OK;
    }
    int64_t line = sm_bytes_starts(text, "Native Method") ? SM_NATIVE_LINE : 0;
    sm_bytes file = sm_bytes_take_until(&text, ':');
    if (!sm_take_int(&text, &line) || sm_bytes_starts(file, "Bytecode PC")) {
        file.size = 0;
        line = line == SM_NATIVE_LINE ? line : 0;
    }
    return sm_frame_parser_add_parts(&j->dump.frames, sm_bytes_head(name, dot),
                                     sm_bytes_from(name, dot + 1), file, line, *j->at, err);
}

static sm_status start_current_thread(javacore *j, sm_bytes text, sm_error *err)
{
    (void)text, (void)err;
    sm_dump_end_thread(&j->dump, false);
    j->is_in_current = true;
    return SM_OK;
}

static sm_status start_section(javacore *j, sm_bytes text, sm_error *err)
{
    end_current_thread(j);
    sm_dump_end_thread(&j->dump, false);
    if (sm_bytes_starts(text, "TITLE"))
        SM_TRY(end_core(j, err));
    j->is_open = true;
    sm_sink_sees(j->dump.out, SM_SEES_DEADLOCKS);
    return SM_OK;
}

static const struct {
    const char *tag;
    sm_status (*read)(javacore *j, sm_bytes text, sm_error *err);
} tags[] = {
    {"0SECTION", start_section},
    {"1TISIGINFO", read_cause},
    {"1TIDATETIME", read_date},
    {"1TIDATETIMEUTC", read_date},
    {"1CIJAVAVERSION", read_fact},
    {"1CIPROCESSID", read_fact},
    {"2CIUSERARG", read_fact},
    {"1XMCURTHDINFO", start_current_thread},
    {"1XMTHDINFO", start_section},
    {"3XMTHREADINFO", read_thread},
    {"3XMJAVALTHREAD", read_thread_detail},
    {"3XMTHREADINFO1", read_thread_detail},
    {"3XMCPUTIME", read_thread_detail},
    {"5XESTACKTRACE", read_thread_detail},
    {"3XMTHREADBLOCK", read_block},
    {"4XESTACKTRACE", read_frame},
};

/* A digit and capitals, such as "3XMTHREADINFO", or "NULL". */
static bool is_tag(sm_bytes word)
{
    return sm_bytes_is(word, "NULL") ||
           (word.size > 4 && sm_is_digit(word.data[0]) && word.data[1] >= 'A' &&
            word.data[1] <= 'Z' && word.data[2] >= 'A' && word.data[2] <= 'Z');
}

static sm_status core_read(void *state, sm_line *line, sm_error *err)
{
    javacore *j = state;
    sm_bytes text = line->text;
    const sm_bytes tag = sm_bytes_take_word(&text);
    line->is_taken = is_tag(tag);
    if (line->is_taken && sm_bytes_contains(text, "END OF DUMP"))
        return end_core(j, err);
    for (size_t i = 0; i < SM_COUNT_OF(tags) && line->is_taken; i++) {
        if (sm_bytes_is(tag, tags[i].tag))
            return tags[i].read(j, sm_bytes_trim(text), err);
    }
    return SM_OK;
}

static void *core_open(const sm_position *at, sm_sink *out)
{
    javacore *j = SM_NEW(javacore, 1);
    *j = (javacore){.at = at, .death = {.source = SM_NONE}};
    sm_dump_init(&j->dump, out);
    return j;
}

static sm_status core_close(void *state, sm_error *err)
{
    javacore *j = state;
    if (j->is_open) {
        sm_sink_damage(j->dump.out, SM_NOWHERE,
                       "the javacore is cut off; its threads up to there are kept");
        sm_dump_end_thread(&j->dump, true);
    }
    const bool has_death = j->death.source != SM_NONE;
    sm_status status = end_core(j, err);
    if (status == SM_OK && j->dump.count == 0 && !has_death)
        status =
            sm_fail(err, SM_MALFORMED, SM_IN_FILE(j->at->file), "it holds no thread of a javacore");
    sm_dump_close(&j->dump);
    free(j);
    return status;
}

extern const sm_reader sm_reader_javacore;

static sm_offer core_recognise(sm_bytes line, const sm_recent_lines *before)
{
    (void)before;
    if (!sm_bytes_starts(line, "0SECTION ") && !sm_bytes_starts(line, "3XMTHREADINFO "))
        return SM_NO_OFFER;
    return (sm_offer){SM_BID_CERTAIN, &sm_reader_javacore};
}

static bool is_underline(sm_bytes line)
{
    return sm_bytes_starts(line, "NULL ") && sm_bytes_ends(line, "====");
}

static bool is_newest_first(sm_bytes head)
{
    return sm_body_precedes_title(head, (sm_titled){"0SECTION ", NULL, is_underline, 1});
}

static const sm_line_reader lines = {.recognise = core_recognise,
                                     .open = core_open,
                                     .read = core_read,
                                     .close = core_close,
                                     .is_newest_first = is_newest_first};

const sm_reader sm_reader_javacore = {
    .name = "javacore", .description = "OpenJ9's javacore", .lines = &lines};
