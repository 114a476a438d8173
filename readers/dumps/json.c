/* jcmd Thread.dump_to_file -format=json.
 *
 * A dump can list millions of virtual threads, so it is never held whole: a scanner finds each
 * thread's object, and jansson parses that. A file that is cut off keeps its earlier threads. */
#include "base/limit.h"
#include "base/utf8.h"
#include "readers/dumps/lines.h"
#include "readers/dumps/locks.h"

#include <jansson.h>

/* How deep the scanner is inside "threadDump", and inside a container's "threads". */
enum { DUMP_DEPTH = 2, THREADS_DEPTH = 5 };

typedef struct scanner {
    sm_input *in;
    sm_dump dump;
    int64_t depth;
    sm_buffer key; /* the last */
    bool is_in_threads;
} scanner;

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static sm_bytes bytes_of(const json_t *string)
{
    return json_is_string(string)
               ? (sm_bytes){json_string_value(string), json_string_length(string)}
               : SM_BYTES("");
}

/* Ids are strings in the first version of the format, and numbers after it. */
static int64_t id_of(const json_t *value)
{
    int64_t id;
    if (json_is_integer(value))
        return json_integer_value(value);
    return sm_parse_int(bytes_of(value), &id) ? id : SM_UNKNOWN;
}

static void add_lock(sm_dump *dump, sm_lock_use use, const char *lock)
{
    if (!lock)
        return;
    sm_buffer name = {0};
    sm_buffer_printf(&name, "<%s>", lock);
    sm_dump_add_lock(dump, use, sm_buffer_bytes(&name));
    sm_buffer_free(&name);
}

static void add_locks(sm_dump *dump, const json_t *thread)
{
    const json_t *parked = json_object_get(thread, "parkBlocker");
    add_lock(dump, SM_LOCK_RELEASED, text_of(thread, "waitingOn"));
    add_lock(dump, SM_LOCK_WANTED, text_of(thread, "blockedOn"));
    add_lock(dump, SM_LOCK_WANTED, text_of(parked, "object"));
    SM_LAST(&dump->threads).owner = id_of(json_object_get(parked, "owner"));
    const json_t *owned = json_object_get(thread, "monitorsOwned");
    for (size_t i = 0; i < json_array_size(owned); i++) {
        const json_t *locks = json_object_get(json_array_get(owned, i), "locks");
        for (size_t j = 0; j < json_array_size(locks); j++)
            add_lock(dump, SM_LOCK_HELD, json_string_value(json_array_get(locks, j)));
    }
}

static sm_status add_thread(scanner *s, const json_t *thread, sm_error *err)
{
    const sm_position where = sm_input_position(s->in);
    SM_TRY(sm_dump_start_thread(&s->dump, bytes_of(json_object_get(thread, "name")),
                                id_of(json_object_get(thread, "tid")), SM_BYTES(""), err));
    sm_dump_set_state(&s->dump, bytes_of(json_object_get(thread, "state")));
    const json_t *stack = json_object_get(thread, "stack");
    for (size_t i = 0; i < json_array_size(stack); i++) {
        const sm_bytes frame = bytes_of(json_array_get(stack, i));
        bool is_frame;
        SM_TRY(sm_frame_parser_add(&s->dump.frames, frame, where, &is_frame, err));
        if (!is_frame)
            sm_sink_unparsed(s->dump.out, where, frame);
    }
    add_locks(&s->dump, thread);
    return SM_OK;
}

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
        status = add_thread(s, thread, err);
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

static sm_status read_mark(scanner *s, char mark, sm_error *err)
{
    sm_input_consume(s->in, 1);
    if (mark == ',')
        s->key.size = 0;
    if (mark == '{' || (mark == '[' && s->depth > 0)) {
        s->is_in_threads =
            ++s->depth == THREADS_DEPTH && sm_bytes_is(sm_buffer_bytes(&s->key), "threads");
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

/* A prompt or jcmd's own lines may come first. */
static sm_bid json_bid(sm_bytes head)
{
    head = sm_bytes_head(head, 1024);
    const size_t brace = sm_bytes_find_char(head, '{');
    if (brace == SM_NOT_FOUND)
        return SM_BID_NO;
    return sm_bytes_starts(sm_bytes_trim_start(sm_bytes_from(head, brace + 1)), "\"threadDump\"")
               ? SM_BID_CERTAIN
               : SM_BID_NO;
}

const sm_reader sm_reader_thread_dump_json = {.name = "thread-dump-json",
                                              .description = "Thread.dump_to_file -format=json",
                                              .bid = json_bid,
                                              .read = json_read};
