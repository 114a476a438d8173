/* An OutOfMemoryError in a program's output, with its thread and stack. */
#include "readers/dumps/frames.h"
#include "readers/incident/out_of_memory.h"
#include "readers/text/line_reader.h"

#define ERROR_NAME "java.lang.OutOfMemoryError"

/* Errors of more kinds than this in one file are counted with the last. */
enum { KINDS_KEPT = 100 };

typedef struct errors {
    const sm_position *at;
    sm_sink *out;
    sm_frame_parser frames;
    SM_ARRAY(sm_death) seen;
    sm_death open; /* its count is 0 unless its frames may follow */
    bool
        is_wrapped; /* `open` stands in another exception's message, whose frames are not its own */
} errors;

/* Whether the line reports the error, and does not only name the class as a histogram does. */
static bool parse_error(sm_bytes line, sm_bytes *before, sm_bytes *after)
{
    const size_t at = sm_bytes_find(line, ERROR_NAME);
    if (at == SM_NOT_FOUND)
        return false;
    *before = sm_bytes_trim(sm_bytes_head(line, at));
    *after = sm_bytes_trim_end(sm_bytes_from(line, at + strlen(ERROR_NAME)));
    if (sm_bytes_skip(after, ": ") ||
        sm_bytes_starts(*after, " thrown from the UncaughtExceptionHandler"))
        return true;
    return after->size == 0 && (before->size == 0 || sm_bytes_ends(*before, "Caused by:") ||
                                sm_bytes_contains(*before, "Exception in thread \""));
}

/* The name after the last `in thread "`; empty if there is none. */
static sm_bytes thread_in(sm_bytes text)
{
    sm_bytes name = sm_bytes_head(text, 0);
    for (size_t at; (at = sm_bytes_find(text, "in thread \"")) != SM_NOT_FOUND;)
        name = text = sm_bytes_from(text, at + strlen("in thread \""));
    return sm_bytes_head(name, sm_bytes_find_last(name, '"'));
}

static bool are_alike(const sm_death *a, const sm_death *b)
{
    return a->reason == b->reason && a->stack == b->stack && a->thread_name == b->thread_name &&
           a->ends_jvm == b->ends_jvm;
}

static void end_error(errors *e)
{
    if (e->open.count == 0)
        return;
    e->open.stack = sm_frame_parser_stack(&e->frames, SM_ROOT);
    size_t at = 0;
    while (at < e->seen.count && !are_alike(&e->seen.items[at], &e->open))
        at++;
    if (at < e->seen.count || (at >= KINDS_KEPT && !e->open.ends_jvm))
        e->seen.items[at < e->seen.count ? at : at - 1].count++;
    else
        SM_PUSH(&e->seen, e->open);
    e->open.count = 0;
}

static void start_error(errors *e, sm_bytes before, sm_bytes after)
{
    sm_stacks *stacks = e->frames.stacks;
    const bool is_from_handler = sm_bytes_starts(after, " thrown from");
    const sm_bytes thread = thread_in(is_from_handler ? after : before);
    static const char *const wrappers[] = {"Exception:", "Error:", "nested exception",
                                           "threw exception", NULL};
    /* Its cause follows a wrapper, and is the same error. */
    const sm_death wrapper = e->open;
    e->is_wrapped = sm_bytes_contains_any(before, wrappers);
    e->open = (sm_death){.source = e->out->source,
                         .kind = SM_DEATH_OUT_OF_MEMORY,
                         .pid = SM_UNKNOWN,
                         .line = e->at->line,
                         .count = 1};
    e->open.reason = sm_out_of_memory_reason(stacks, after);
    e->open.ends_thread = is_from_handler || sm_bytes_contains(before, "Exception in thread \"");
    if (e->open.ends_thread)
        e->open.thread_name = sm_stacks_string(stacks, sm_bytes_head(thread, 256));
    if (wrapper.count > 0 && wrapper.ends_thread) {
        e->open.ends_thread = true;
        e->open.thread_name = wrapper.thread_name;
    }
    e->open.ends_jvm =
        sm_bytes_ends(before, "Terminating due to") || sm_bytes_ends(before, "Aborting due to");
}

static bool continues_trace(sm_bytes line)
{
    return line.size == 0 || sm_bytes_starts(line, "at ") || sm_bytes_starts(line, "... ") ||
           sm_bytes_starts(line, "Caused by:") || sm_bytes_starts(line, ERROR_NAME);
}

static sm_status errors_read(void *state, sm_line *line, sm_error *err)
{
    errors *e = state;
    sm_bytes text = sm_bytes_trim(line->text), before = text, after = text;
    const bool awaits_cause = e->open.count > 0 && e->is_wrapped;
    if (e->open.count > 0 && !awaits_cause && sm_bytes_skip(&text, "at ")) {
        /* Logback and Log4j add the jar: "a.B.m(B.java:1) ~[app.jar:1.0]". */
        text = sm_bytes_head(text, sm_bytes_find_char(text, ')') + 1);
        return sm_frame_parser_add(&e->frames, text, *e->at, &line->is_taken, err);
    }
    line->is_taken = parse_error(text, &before, &after);
    if (!awaits_cause || !continues_trace(text))
        end_error(e);
    if (line->is_taken)
        start_error(e, before, after);
    return SM_OK;
}

static void *errors_open(const sm_position *at, sm_sink *out)
{
    errors *e = SM_NEW(errors, 1);
    *e = (errors){.at = at, .out = out, .frames = {.stacks = &out->profile->stacks}};
    return e;
}

static sm_status errors_close(void *state, sm_error *err)
{
    errors *e = state;
    end_error(e);
    for (size_t i = 0; i < e->seen.count; i++)
        SM_PUSH(&e->out->profile->incident.deaths, e->seen.items[i]);
    const sm_status status = e->seen.count > 0 ? SM_OK
                                               : sm_fail(err, SM_MALFORMED, SM_IN_FILE(e->at->file),
                                                         "it holds no OutOfMemoryError");
    sm_frame_parser_free(&e->frames);
    SM_RELEASE(&e->seen);
    free(e);
    return status;
}

extern const sm_reader sm_reader_console_error;

/* Not certain: a table of another format may quote the error. */
static sm_offer errors_recognise(sm_bytes line, const sm_recent_lines *earlier)
{
    (void)earlier;
    sm_bytes before, after;
    return parse_error(line, &before, &after) ? (sm_offer){SM_BID_LIKELY, &sm_reader_console_error}
                                              : SM_NO_OFFER;
}

static const sm_line_reader lines = {
    .recognise = errors_recognise, .open = errors_open, .read = errors_read, .close = errors_close};

const sm_reader sm_reader_console_error = {.name = "out-of-memory",
                                           .description = "An OutOfMemoryError in a console log",
                                           .lines = &lines};
