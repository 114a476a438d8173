#include "model/inputs/source.h"

#include "base/limit.h"
#include "base/text/utf8.h"
#include "model/profile.h"

enum { WARNINGS_KEPT = 20, LINES_QUOTED = 5, QUOTED_CHARACTERS = 120, NAME_PARTS_MAX = 16 };

static const char *keep_printable(sm_profile *profile, sm_bytes text)
{
    sm_buffer printable = {0};
    sm_utf8_add_printable(&printable, text);
    const char *kept = sm_arena_copy(&profile->arena, sm_buffer_bytes(&printable));
    sm_buffer_free(&printable);
    return kept;
}

SM_PRINTF(5, 0)
static void add_warning(sm_profile *profile, sm_source *source, sm_position where, bool is_damage,
                        const char *format, va_list arguments)
{
    const bool first_damage = is_damage && !source->damage;
    if (source->warnings.count >= WARNINGS_KEPT && !first_damage) {
        source->more_warnings++;
        return;
    }
    sm_buffer cause = {0};
    sm_buffer_vprintf(&cause, format, arguments);
    sm_error placed;
    where.file = NULL;
    sm_error_set(&placed, SM_OK, where, "%s", sm_buffer_text(&cause));
    sm_buffer_free(&cause);
    SM_PUSH(&source->warnings, keep_printable(profile, sm_bytes_of(placed.message)));
    if (first_damage)
        source->damage = SM_LAST(&source->warnings);
}

void sm_source_warn(sm_profile *profile, uint32_t source, sm_position where, const char *format,
                    ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_warning(profile, &profile->sources.items[source], where, false, format, arguments);
    va_end(arguments);
}

void sm_source_damage(sm_profile *profile, uint32_t source, sm_position where, const char *format,
                      ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_warning(profile, &profile->sources.items[source], where, true, format, arguments);
    va_end(arguments);
}

/* A shell's prompt, or a title: a first line of words, with no figure that could be lost. */
static bool surrounds_data(sm_position where, sm_bytes line)
{
    const sm_bytes user = sm_bytes_head(line, sm_bytes_find_char(line, '$'));
    if (user.size < line.size && !sm_bytes_contains(user, ";") &&
        (user.size == 0 || (sm_bytes_contains(user, "@") && sm_bytes_contains(user, ":"))) &&
        (line.size == user.size + 1 || line.data[user.size + 1] == ' '))
        return true;
    for (size_t i = 0; i < line.size; i++) {
        if (sm_is_digit(line.data[i]) || line.data[i] == ';')
            return false;
    }
    return where.line == 1 && sm_bytes_contains(line, " ");
}

void sm_source_unparsed(sm_profile *profile, uint32_t source, sm_position where, sm_bytes line)
{
    sm_source *of = &profile->sources.items[source];
    const size_t warnings = of->warnings.count;
    if (surrounds_data(where, line))
        return;
    if (++of->unparsed_lines <= LINES_QUOTED)
        sm_source_damage(profile, source, where, "not understood");
    if (of->warnings.count == warnings)
        return;
    line = sm_bytes_trim(line);
    const sm_bytes shown = sm_utf8_head(line, QUOTED_CHARACTERS);
    const char *quote =
        sm_arena_printf(&profile->arena, "%s: %s%s", SM_LAST(&of->warnings),
                        keep_printable(profile, shown), shown.size < line.size ? "…" : "");
    SM_PUSH(&of->quotes, (sm_quote){SM_LAST(&of->warnings), quote});
}

const char *sm_source_with_quote(const sm_source *source, const char *warning)
{
    for (size_t i = 0; i < source->quotes.count; i++) {
        if (source->quotes.items[i].warning == warning)
            return source->quotes.items[i].with_line;
    }
    return warning;
}

void sm_source_fact(sm_profile *profile, uint32_t source, const char *name, sm_bytes value)
{
    sm_source *of = &profile->sources.items[source];
    size_t at = 0;
    while (at < of->facts.count && strcmp(of->facts.items[at].name, name) != 0)
        at++;
    if (at < of->facts.count && sm_bytes_is(value, of->facts.items[at].value))
        return;
    SM_EXTEND(&of->facts, at + 1);
    of->facts.items[at] = (sm_fact){name, keep_printable(profile, value)};
}

void sm_source_note_overflow(sm_profile *profile, uint32_t source)
{
    sm_error limit;
    sm_limit_error(&limit, SM_LIMIT_NODES, SM_NOWHERE);
    sm_source_damage(profile, source, SM_NOWHERE, "further stacks end in [truncated]: %s",
                     limit.message);
}

const char *sm_source_fact_named(const sm_source *source, const char *name)
{
    for (size_t i = 0; i < source->facts.count; i++) {
        if (strcmp(source->facts.items[i].name, name) == 0)
            return source->facts.items[i].value;
    }
    return NULL;
}

void sm_source_exclude(sm_profile *profile, uint32_t source, uint32_t metric, int64_t value,
                       const char *reason)
{
    int64_t *excluded = &profile->metrics.items[metric].excluded;
    *excluded = sm_add_clamped(*excluded, value);
    sm_source *of = &profile->sources.items[source];
    for (size_t i = 0; i < of->exclusions.count; i++) {
        sm_exclusion *known = &of->exclusions.items[i];
        if (known->metric == metric && strcmp(known->reason, reason) == 0) {
            known->value = sm_add_clamped(known->value, value);
            return;
        }
    }
    SM_PUSH(&of->exclusions,
            (sm_exclusion){metric, value, sm_arena_copy(&profile->arena, sm_bytes_of(reason))});
}

bool sm_source_is_new_file(const sm_profile *profile, size_t source)
{
    const sm_source *own = &profile->sources.items[source];
    return own->format && (source == 0 || !own[-1].format || strcmp(own[-1].path, own->path) != 0);
}

/* The last `parts` parts of a path, never from the root. */
static sm_bytes path_end(const char *path, int parts)
{
    const sm_bytes whole = sm_bytes_of(path);
    size_t start = whole.size + 1;
    for (; parts > 0 && start > 1; parts--)
        start = sm_bytes_find_last(sm_bytes_head(whole, start - 1), '/') + 1;
    sm_bytes end = sm_bytes_from(whole, start);
    while (sm_bytes_skip(&end, "/")) {
    }
    return end;
}

/* Names each source still unnamed whose last `parts` parts set it apart from all other paths. */
static void name_sources(sm_profile *profile, int parts)
{
    sm_strings ends = {0};
    sm_texts owners = {0}; /* by end: the one path that has it, or "" if several do */
    for (size_t i = 0; i < profile->sources.count; i++) {
        const char *path = profile->sources.items[i].path;
        const uint32_t end = sm_intern(&ends, path_end(path, parts));
        SM_EXTEND(&owners, end + 1);
        owners.items[end] = !owners.items[end] || strcmp(owners.items[end], path) == 0 ? path : "";
    }
    for (size_t i = 0; i < profile->sources.count; i++) {
        sm_source *source = &profile->sources.items[i];
        const sm_bytes end = path_end(source->path, parts);
        const bool is_alone = owners.items[sm_intern(&ends, end)][0] != '\0';
        if (!source->name && (is_alone || parts == NAME_PARTS_MAX))
            source->name = keep_printable(profile, end);
    }
    SM_RELEASE(&owners);
    sm_strings_free(&ends);
}

void sm_sources_name(sm_profile *profile)
{
    for (int parts = 1; parts <= NAME_PARTS_MAX; parts++)
        name_sources(profile, parts);
}

void sm_sources_close_warnings(sm_profile *profile)
{
    for (size_t i = 0; i < profile->sources.count; i++) {
        sm_source *source = &profile->sources.items[i];
        if (source->unparsed_lines > LINES_QUOTED)
            SM_PUSH(&source->warnings,
                    sm_arena_printf(&profile->arena, "%s lines in all were not understood",
                                    sm_format_count(source->unparsed_lines).text));
        if (source->more_warnings > 0)
            SM_PUSH(&source->warnings,
                    sm_arena_printf(&profile->arena, "%s not shown",
                                    sm_format_counted(source->more_warnings, "more warning").text));
    }
}

void sm_source_free(sm_source *source)
{
    SM_RELEASE(&source->warnings);
    SM_RELEASE(&source->quotes);
    SM_RELEASE(&source->facts);
    SM_RELEASE(&source->exclusions);
    SM_RELEASE(&source->unread);
    SM_RELEASE(&source->losses);
    SM_RELEASE(&source->made_from);
    SM_RELEASE(&source->summarises);
    SM_RELEASE(&source->benchmarks);
    if (source->history)
        sm_history_free(source->history);
    free(source->history);
}
