#include "readers/dumps/frames.h"

#include "base/limit.h"
#include "base/text/number.h"

/* The loader and module end in a slash. So does a hidden class's name, but digits follow that. */
static sm_bytes without_module(sm_bytes owner)
{
    for (size_t at = owner.size; at-- > 1;) {
        if (owner.data[at - 1] == '/' && !sm_is_digit(owner.data[at]))
            return sm_bytes_from(owner, at);
    }
    return owner;
}

static uint32_t frame_of_parts(sm_stacks *stacks, sm_bytes owner, sm_bytes name, sm_bytes file,
                               int64_t line)
{
    const uint32_t function = sm_stacks_java_function(stacks, owner, name, SM_BYTES(""), file);
    return sm_stacks_frame(stacks, function, line,
                           line == SM_NATIVE_LINE ? SM_KIND_NATIVE : SM_KIND_UNKNOWN);
}

static uint32_t parse_debugger_frame(sm_stacks *stacks, sm_bytes text)
{
    const sm_bytes name = sm_bytes_head(text, sm_bytes_find_char(text, '('));
    const size_t dot = sm_bytes_find_last(name, '.');
    if (dot == SM_NOT_FOUND || dot == 0)
        return SM_NONE;
    sm_bytes rest = sm_bytes_from(text, sm_bytes_find(text, ", line="));
    int64_t line = 0;
    if (sm_bytes_skip(&rest, ", line="))
        sm_take_int(&rest, &line);
    return frame_of_parts(stacks, sm_bytes_head(name, dot), sm_bytes_from(name, dot + 1),
                          SM_BYTES(""), line);
}

/* SM_NONE if the text is no frame. */
static uint32_t parse_frame(sm_stacks *stacks, sm_bytes text)
{
    if (sm_bytes_contains(text, ") @bci="))
        return parse_debugger_frame(stacks, text);
    const size_t open = sm_bytes_find_last(text, '(');
    if (open == SM_NOT_FOUND || !sm_bytes_drop(&text, ")"))
        return SM_NONE;
    const sm_bytes name = sm_bytes_trim_end(sm_bytes_head(text, open));
    const size_t dot = sm_bytes_find_last(name, '.');
    if (dot == SM_NOT_FOUND || dot == 0 || dot + 1 == name.size)
        return SM_NONE;
    /* Kotlin allows spaces in a method's name, and so in the names of its lambdas' classes. */
    const sm_bytes owner = without_module(sm_bytes_head(name, dot));
    if (sm_bytes_find_char(owner, ' ') < sm_bytes_find_char(owner, '$'))
        return SM_NONE;
    sm_bytes file = sm_path_name(sm_bytes_from(text, open + 1));
    const bool is_native = sm_bytes_is(file, "Native Method");
    const size_t colon = sm_bytes_find_last(file, ':');
    int64_t line = 0;
    if (colon != SM_NOT_FOUND && sm_parse_int(sm_bytes_from(file, colon + 1), &line))
        file = sm_bytes_head(file, colon);
    if (is_native || sm_bytes_is(file, "Unknown Source"))
        file.size = 0;
    return frame_of_parts(stacks, owner, sm_bytes_from(name, dot + 1), file,
                          is_native ? SM_NATIVE_LINE : line);
}

sm_status sm_frame_parser_add_parts(sm_frame_parser *parser, sm_bytes owner, sm_bytes name,
                                    sm_bytes file, int64_t line, sm_position where, sm_error *err)
{
    SM_TRY(sm_limit_check(SM_LIMIT_NAME, owner.size + name.size, where, err));
    SM_PUSH(&parser->pending, frame_of_parts(parser->stacks, owner, name, file, line));
    return sm_limit_check(SM_LIMIT_DEPTH, parser->pending.count, where, err);
}

sm_status sm_frame_parser_add(sm_frame_parser *parser, sm_bytes text, sm_position where,
                              bool *is_frame, sm_error *err)
{
    *is_frame = false;
    if (!sm_bytes_ends(text, ")"))
        return SM_OK;
    uint32_t id = sm_strings_find(&parser->texts, text);
    if (id == SM_NONE) {
        SM_TRY(sm_limit_check(SM_LIMIT_NAME, text.size, where, err));
        const uint32_t frame = parse_frame(parser->stacks, text);
        if (frame == SM_NONE)
            return SM_OK;
        id = sm_intern(&parser->texts, text);
        SM_EXTEND(&parser->frames, (size_t)id + 1);
        parser->frames.items[id] = frame;
    }
    *is_frame = true;
    SM_PUSH(&parser->pending, parser->frames.items[id]);
    return sm_limit_check(SM_LIMIT_DEPTH, parser->pending.count, where, err);
}

uint32_t sm_frame_parser_stack(sm_frame_parser *parser, uint32_t base)
{
    while (parser->pending.count > 0)
        base =
            sm_stacks_child(parser->stacks, base, parser->pending.items[--parser->pending.count]);
    return base;
}

bool sm_is_thread_state(sm_bytes word)
{
    static const char *const states[] = {"RUNNABLE", "WAITING", "TIMED_WAITING",
                                         "BLOCKED",  "NEW",     "TERMINATED"};
    for (size_t i = 0; i < SM_COUNT_OF(states); i++) {
        if (sm_bytes_is(word, states[i]))
            return true;
    }
    return false;
}

void sm_frame_parser_free(sm_frame_parser *parser)
{
    SM_RELEASE(&parser->pending);
    SM_RELEASE(&parser->frames);
    sm_strings_free(&parser->texts);
}
