/* jcmd Thread.dump_to_file -format=json, and Spring Boot's /actuator/threaddump.
 *
 * A dump can list millions of virtual threads, so it is never held whole: a scanner finds each
 * thread's object, and jansson parses that. A file that is cut off keeps its earlier threads. */
#include "base/limit.h"
#include "base/text/utf8.h"
#include "readers/dumps/json_threads.h"
#include "readers/dumps/lines.h"

/* How deep the scanner is inside "threadDump", inside a container's "threads", and inside the
 * actuator's "threads". */
enum { DUMP_DEPTH = 2, THREADS_DEPTH = 5, ACTUATOR_DEPTH = 2 };

typedef struct scanner {
    sm_input *in;
    sm_dump dump;
    int64_t depth;
    sm_buffer key; /* the last */
    bool is_in_threads;
} scanner;

/* Buffers the string or object that the input starts with, and gives it without consuming it. */
static sm_status peek_value(sm_input *in, sm_bytes *value, sm_error *err)
{
    int64_t depth = 0;
    bool is_in_string = false;
    sm_bytes held = sm_input_peek(in, 1);
    size_t at = 0;
    do {
        if (at >= held.size) {
            SM_TRY(sm_limit_check(SM_LIMIT_LINE, at, sm_input_position(in), err));
            held = sm_input_peek(in, at + 1);
        }
        if (at >= held.size)
            return sm_fail(err, SM_TRUNCATED, sm_input_position(in), "the dump is cut off");
        const char c = held.data[at++];
        if (c == '"')
            is_in_string = !is_in_string;
        else if (is_in_string)
            at += c == '\\';
        else
            depth += (c == '{') - (c == '}');
    } while (is_in_string || depth > 0);
    *value = sm_bytes_head(held, at);
    return SM_OK;
}

static sm_status read_thread(scanner *s, sm_error *err)
{
    sm_bytes text;
    SM_TRY(peek_value(s->in, &text, err));
    sm_buffer valid = {0}; /* a file that was saved in another encoding loses only those letters */
    sm_utf8_add_valid(&valid, text);
    json_error_t problem;
    json_t *thread = json_loadb(valid.data, valid.size, JSON_ALLOW_NUL, &problem);
    sm_buffer_free(&valid);
    sm_status status = SM_OK;
    if (thread)
        status = sm_dump_add_json_thread(&s->dump, thread, sm_input_position(s->in), err);
    else
        sm_sink_damage(s->dump.out, sm_input_position(s->in),
                       "a thread is not valid JSON, and is left out");
    json_decref(thread);
    sm_input_consume(s->in, text.size);
    return status;
}

static void note_fact(scanner *s, sm_bytes value)
{
    const sm_bytes key = sm_buffer_bytes(&s->key);
    if (sm_bytes_is(key, "time") && !sm_parse_zoned_date(value, &s->dump.time))
        s->dump.time = SM_UNKNOWN;
    else if (sm_bytes_is(key, "runtimeVersion"))
        sm_dump_note_version(&s->dump, value);
    else if (sm_bytes_is(key, "processId"))
        s->dump.process = sm_stacks_string(s->dump.frames.stacks, sm_bytes_head(value, 64));
}

/* Every string is taken for a key: only the one just before a value is ever looked at. */
static sm_status read_string(scanner *s, sm_error *err)
{
    sm_bytes text;
    SM_TRY(peek_value(s->in, &text, err));
    const sm_bytes content = {text.data + 1, text.size - 2};
    if (s->depth == DUMP_DEPTH)
        note_fact(s, content);
    s->key.size = 0;
    sm_buffer_add(&s->key, sm_bytes_head(content, 64));
    sm_input_consume(s->in, text.size);
    return SM_OK;
}

static bool starts_with_object(sm_input *in)
{
    return sm_bytes_starts(sm_bytes_trim_start(sm_input_peek(in, 64)), "{");
}

static sm_status read_mark(scanner *s, char mark, sm_error *err)
{
    sm_input_consume(s->in, 1);
    if (mark == ',')
        s->key.size = 0;
    if (mark == '[' && s->depth == 0 &&
        starts_with_object(s->in)) { /* Spring Boot 1 gives a bare list */
        s->depth++;
        s->is_in_threads = true;
    } else if (mark == '{' || (mark == '[' && s->depth > 0)) {
        s->depth++;
        s->is_in_threads = mark == '[' &&
                           (s->depth == THREADS_DEPTH || s->depth == ACTUATOR_DEPTH) &&
                           sm_bytes_is(sm_buffer_bytes(&s->key), "threads");
    } else if ((mark == '}' || mark == ']') && s->depth > 0) {
        s->is_in_threads = false;
        if (--s->depth == 0)
            return sm_dump_end(&s->dump, err);
    }
    return SM_OK;
}

static sm_status scan(scanner *s, sm_error *err)
{
    for (sm_bytes held; (held = sm_input_peek(s->in, 1)).size > 0;) {
        const char next = held.data[0];
        if (next == '\0' && s->depth > 0)
            return sm_fail(err, SM_DAMAGED, sm_input_position(s->in),
                           "a zero byte stands in the dump; if it was appended as UTF-16, give it "
                           "as a file of its own");
        if (next == '"' && s->depth > 0)
            SM_TRY(read_string(s, err));
        else if (next == '{' && s->is_in_threads)
            SM_TRY(read_thread(s, err));
        else
            SM_TRY(read_mark(s, next, err));
    }
    return s->depth > 0
               ? sm_fail(err, SM_TRUNCATED, sm_input_position(s->in), "the dump is cut off")
               : SM_OK;
}

static sm_status json_read(sm_input *in, sm_sink *out, sm_error *err)
{
    scanner s = {.in = in};
    sm_dump_init(&s.dump, out);
    s.dump.is_zoned = true;
    sm_status status = scan(&s, err);
    if (sm_is_recoverable(status) && sm_dump_end(&s.dump, err) != SM_OK)
        status = err->status;
    if ((status == SM_OK || sm_is_recoverable(status)) && s.dump.count == 0)
        status = sm_fail(err, SM_MALFORMED, SM_IN_FILE(in->path), "it holds no whole thread");
    sm_dump_close(&s.dump);
    sm_buffer_free(&s.key);
    return status;
}

/* A prompt, jcmd's own lines or a response's headers may come first. */
static sm_bid json_bid(sm_bytes head)
{
    const size_t brace = sm_bytes_find_char(sm_bytes_head(head, 4096), '{');
    if (brace == SM_NOT_FOUND)
        return SM_BID_NO;
    const sm_bytes inside = sm_bytes_trim_start(sm_bytes_from(head, brace + 1));
    const bool is_list = sm_bytes_starts(inside, "\"threads\"") ||
                         sm_bytes_ends(sm_bytes_trim_end(sm_bytes_head(head, brace)), "[");
    const bool is_dump = sm_bytes_starts(inside, "\"threadDump\"") ||
                         (is_list && sm_bytes_contains(inside, "\"threadState\"") &&
                          sm_bytes_contains(inside, "\"stackTrace\""));
    return is_dump ? SM_BID_CERTAIN : SM_BID_NO;
}

const sm_reader sm_reader_thread_dump_json = {
    .name = "thread-dump-json",
    .description = "Thread.dump_to_file -format=json, Spring Boot's threaddump",
    .bid = json_bid,
    .read = json_read};
