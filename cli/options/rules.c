#include "cli/options/rules.h"

#include "base/text/utf8.h"
#include "cli/options/options.h"
#include "cli/options/suggest.h"
#include "cli/output_files.h"
#include "readers/io/layer.h"

#include <errno.h>
#include <stdio.h>

#define RULE_SETTER(name, kind)                                   \
    sm_status name(void *field, const char *value, sm_error *err) \
    {                                                             \
        return sm_rules_add(field, kind, value, err);             \
    }

RULE_SETTER(sm_add_max_pause, SM_RULE_MAX_PAUSE)
RULE_SETTER(sm_add_max_pause_p99, SM_RULE_MAX_PAUSE_P99)
RULE_SETTER(sm_add_min_throughput, SM_RULE_MIN_THROUGHPUT)
RULE_SETTER(sm_add_max_share, SM_RULE_MAX_SHARE)
RULE_SETTER(sm_add_max_counter, SM_RULE_MAX_COUNTER)
RULE_SETTER(sm_add_no_stalls, SM_RULE_NO_STALLS)
RULE_SETTER(sm_add_max_regression, SM_RULE_MAX_REGRESSION)
RULE_SETTER(sm_add_max_increase, SM_RULE_MAX_INCREASE)

/* A file says what to check and how to measure it, but names no files. */
static bool is_allowed(const sm_option *option)
{
    const unsigned groups =
        SM_OPTIONS_RULES | SM_OPTIONS_FILTER | SM_OPTIONS_NAMING | SM_OPTIONS_INPUT;
    return (option->group & groups) && option->set != sm_read_rules;
}

static sm_status find_option(sm_bytes name, const sm_option **found, sm_error *err)
{
    sm_texts rules = {0};
    for (*found = sm_option_table; (*found)->name; ++*found) {
        if (is_allowed(*found) && sm_bytes_is(name, (*found)->name))
            break;
        if (is_allowed(*found) && (*found)->group == SM_OPTIONS_RULES)
            SM_PUSH(&rules, (*found)->name);
    }
    sm_error cause;
    if (!(*found)->name) {
        sm_refuse_choice(name, rules.items, rules.count, &cause);
        sm_error_set(err, SM_USAGE, SM_NOWHERE, "unknown rule '%.*s'; %s",
                     SM_SHOW(sm_bytes_head(name, 100)), cause.message);
    }
    SM_RELEASE(&rules);
    return (*found)->name ? SM_OK : SM_USAGE;
}

static sm_bytes without_comment(sm_bytes line)
{
    for (size_t i = 0; i < line.size; i++) {
        if (line.data[i] == '#' && (i == 0 || sm_is_blank(line.data[i - 1])))
            return sm_bytes_head(line, i);
    }
    return line;
}

/* Rules are often copied from a shell. Kept in a pattern, its quotes would match nothing. */
static const char *unquote(sm_arena *arena, sm_bytes value)
{
    const bool is_quoted = sm_bytes_starts(value, "'") || sm_bytes_starts(value, "\"");
    const size_t end = is_quoted ? sm_bytes_find_last(value, value.data[0]) : 0;
    if (end == 0)
        return sm_arena_copy(arena, value);
    const sm_bytes inner = sm_bytes_from(sm_bytes_head(value, end), 1);
    const sm_bytes rest = sm_bytes_from(value, end + 1);
    return sm_arena_printf(arena, "%.*s%.*s", SM_SHOW(inner), SM_SHOW(rest));
}

/* "name value", "name=value" or "name = value", with or without dashes. */
static sm_status apply_line(sm_options *options, sm_bytes line, sm_error *err)
{
    if (sm_bytes_find_char(line, '\0') != SM_NOT_FOUND)
        return sm_fail(err, SM_USAGE, SM_NOWHERE, "it is not text");
    sm_bytes_skip(&line, "--");
    size_t size = 0;
    while (size < line.size && !sm_is_blank(line.data[size]) && line.data[size] != '=')
        size++;
    const sm_option *option;
    SM_TRY(find_option(sm_bytes_head(line, size), &option, err));
    sm_bytes rest = sm_bytes_trim(sm_bytes_from(line, size));
    sm_bytes_skip(&rest, "=");
    if ((rest.size > 0) != (option->value != NULL))
        return sm_fail(err, SM_USAGE, SM_NOWHERE, "%s %s%s", option->name,
                       option->value ? "needs a value: " : "takes no value",
                       option->value ? option->value : "");
    const char *value = option->value ? unquote(&options->rules.arena, sm_bytes_trim(rest)) : NULL;
    sm_error cause;
    if (option->set((char *)options + option->field, value, &cause) != SM_OK)
        return sm_fail(err, SM_USAGE, SM_NOWHERE, "%s '%s': %s", option->name, value ? value : "",
                       cause.message);
    return SM_OK;
}

static sm_status apply_lines(sm_options *options, sm_input *in, sm_error *err)
{
    sm_bytes text;
    SM_TRY(sm_input_take_rest(in, &text, err));
    if (in->failure.status != SM_OK)
        return sm_fail(err, SM_USAGE, SM_NOWHERE, "%s", in->failure.message + in->failure.cause_at);
    sm_bytes_skip(&text, SM_UTF8_MARK);
    size_t number = 1;
    size_t applied = 0;
    for (sm_bytes line; sm_bytes_take_line(&text, &line); number++) {
        sm_error cause;
        line = sm_bytes_trim(without_comment(line));
        applied += line.size > 0;
        if (line.size > 0 && apply_line(options, line, &cause) != SM_OK)
            return sm_fail(err, SM_USAGE, SM_NOWHERE, "line %zu: %s", number, cause.message);
    }
    return applied > 0 ? SM_OK : sm_fail(err, SM_USAGE, SM_NOWHERE, "it holds no rule");
}

static size_t read_file(void *file, char *into, size_t room, sm_error *err)
{
    const size_t given = fread(into, 1, room, file);
    if (ferror((FILE *)file))
        sm_error_set(err, SM_SYSTEM, SM_NOWHERE, "cannot read: %s", strerror(errno));
    return given;
}

sm_status sm_read_rules(void *field, const char *value, sm_error *err)
{
    sm_files_guard_signals(); /* it may be a pipe, and keep us waiting */
    FILE *file = fopen(value, "rb");
    if (!file)
        return sm_fail(err, SM_SYSTEM, SM_NOWHERE, "cannot open: %s", strerror(errno));
    sm_input in;
    sm_input_open(&in, value, (sm_feed){read_file, file});
    sm_status status;
    if (sm_layer_unicode.recognises(sm_input_peek(&in, SM_LAYER_HEAD))) {
        const sm_feed feed = sm_layer_unicode.open(&in);
        sm_input decoded;
        sm_input_open(&decoded, value, feed);
        status = apply_lines(field, &decoded, err);
        sm_input_close(&decoded);
        sm_layer_unicode.close(feed);
    } else {
        status = apply_lines(field, &in, err);
    }
    sm_input_close(&in);
    fclose(file);
    return status;
}
