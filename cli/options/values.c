#include "cli/options/values.h"

#include "base/limit.h"
#include "cli/options/options.h"
#include "cli/options/suggest.h"
#include "writers/summary/summary.h"

/* cairo draws no image wider than 32,767 pixels. */
enum { NARROWEST = 100, WIDEST = 32000 };

static sm_status expected(const char *what, sm_error *err)
{
    return sm_fail(err, SM_USAGE, SM_NOWHERE, "expected %s", what);
}

sm_status sm_set_flag(void *field, const char *value, sm_error *err)
{
    (void)value, (void)err;
    *(bool *)field = true;
    return SM_OK;
}

sm_status sm_set_text(void *field, const char *value, sm_error *err)
{
    (void)err;
    *(const char **)field = value;
    return SM_OK;
}

sm_status sm_add_text(void *field, const char *value, sm_error *err)
{
    if (value[0] == '\0')
        return expected("a name", err);
    SM_PUSH((sm_texts *)field, value);
    return SM_OK;
}

sm_status sm_set_positive_duration(void *field, const char *value, sm_error *err)
{
    int64_t *nanos = field;
    if (!sm_parse_duration(sm_bytes_of(value), nanos) || *nanos <= 0)
        return expected("a duration above zero with a unit, such as 10ms, 30s or 1m30s", err);
    return SM_OK;
}

sm_status sm_set_rows(void *field, const char *value, sm_error *err)
{
    int64_t rows = INT64_MAX;
    if (strcmp(value, "all") != 0 && (!sm_parse_int(sm_bytes_of(value), &rows) || rows < 1))
        return expected("a number above zero, or 'all'", err);
    *(size_t *)field = (size_t)rows;
    return SM_OK;
}

sm_status sm_set_core_count(void *field, const char *value, sm_error *err)
{
    int64_t count;
    if (!sm_parse_int(sm_bytes_of(value), &count) || count < 1 || count > 1024)
        return expected("a number from 1 to 1024", err);
    *(int *)field = (int)count;
    return SM_OK;
}

sm_status sm_set_width(void *field, const char *value, sm_error *err)
{
    sm_bytes text = sm_bytes_of(value);
    int64_t width;
    sm_bytes_drop(&text, "px");
    if (!sm_parse_int(text, &width) || width < NARROWEST || width > WIDEST)
        return sm_fail(err, SM_USAGE, SM_NOWHERE, "expected %d to %d pixels", NARROWEST, WIDEST);
    sm_picture_options *picture = field;
    picture->width = (int)width;
    picture->keeps_width = true;
    return SM_OK;
}

sm_status sm_set_min_width(void *field, const char *value, sm_error *err)
{
    sm_picture_options *picture = field;
    sm_bytes text = sm_bytes_of(value);
    picture->min_width_is_percent = !sm_bytes_drop(&text, "px") && sm_bytes_drop(&text, "%");
    if (!sm_parse_double(text, &picture->min_width) || picture->min_width < 0 ||
        (picture->min_width_is_percent && picture->min_width > 100))
        return expected("pixels or a percentage, such as 0.5 or 0.1%", err);
    return SM_OK;
}

/* A time with no zone is UTC, so that a command means the same everywhere. */
sm_status sm_set_bound(void *field, const char *value, sm_error *err)
{
    sm_bound *bound = field;
    sm_bytes text = sm_bytes_of(value);
    bool zoned;
    if (sm_parse_duration(text, &bound->nanos))
        bound->kind = SM_BOUND_AFTER_START;
    else if (sm_take_date(&text, &bound->nanos, &zoned) && text.size == 0)
        bound->kind = SM_BOUND_WALL;
    else
        return expected("a duration such as 90s or 1m30s, or a time such as 2026-01-31T12:00:00Z",
                        err);
    return SM_OK;
}

sm_status sm_add_offset(void *field, const char *value, sm_error *err)
{
    const char *equals = strrchr(value, '=');
    if (!equals || equals == value)
        return expected("FILE=TIME", err);
    const bool is_before = equals[1] == '-';
    sm_offset offset = {.file = {value, (size_t)(equals - value)}};
    SM_TRY(sm_set_bound(&offset.time, equals + 1 + (is_before || equals[1] == '+'), err));
    if (is_before && offset.time.kind == SM_BOUND_AFTER_START)
        offset.time.nanos = -offset.time.nanos;
    SM_PUSH(&((sm_time_options *)field)->offsets, offset);
    return SM_OK;
}

sm_status sm_add_pattern(void *field, const char *value, sm_error *err)
{
    return sm_patterns_add(field, value, err);
}

sm_texts sm_choices_of(sm_setter *set)
{
    static const char *const states[] = {"new",     "runnable",      "blocked",
                                         "waiting", "timed_waiting", "terminated"};
    sm_texts names = {0};
    for (size_t i = 0; set == sm_add_states && i < SM_COUNT_OF(states); i++)
        SM_PUSH(&names, states[i]);
    for (size_t i = 0; set == sm_set_limit && i < SM_LIMIT_COUNT; i++)
        SM_PUSH(&names, sm_limits[i].name);
    for (size_t i = 0; set == sm_set_reader && sm_readers[i]; i++)
        SM_PUSH(&names, sm_readers[i]->name);
    for (size_t i = 0; set == sm_set_format && sm_writers[i]; i++) {
        if (sm_writer_named(sm_writers[i]->name) == sm_writers[i])
            SM_PUSH(&names, sm_writers[i]->name);
    }
    for (size_t i = 0; set == sm_set_table && sm_sections[i]; i++) {
        if (sm_sections[i]->table)
            SM_PUSH(&names, sm_sections[i]->table);
    }
    if (set == sm_set_idle) {
        SM_PUSH(&names, "show");
        SM_PUSH(&names, "hide");
    }
    for (int i = SM_BASIS_SHARE; set == sm_set_basis && i <= SM_BASIS_PER_SECOND; i++)
        SM_PUSH(&names, sm_basis_name((sm_basis)i));
    return names;
}

/* Finds `value` among the setter's choices, without regard to case. */
static sm_status choose(sm_setter *set, sm_bytes value, const char **chosen, sm_error *err)
{
    sm_texts choices = sm_choices_of(set);
    *chosen = NULL;
    for (size_t i = 0; i < choices.count; i++) {
        if (sm_bytes_is_nocase(value, choices.items[i]))
            *chosen = choices.items[i];
    }
    if (!*chosen)
        sm_refuse_choice(value, choices.items, choices.count, err);
    SM_RELEASE(&choices);
    return *chosen ? SM_OK : SM_USAGE;
}

sm_status sm_add_states(void *field, const char *value, sm_error *err)
{
    sm_bytes rest = sm_bytes_of(value);
    do {
        const char *state;
        SM_TRY(choose(sm_add_states, sm_bytes_trim(sm_bytes_take_until(&rest, ',')), &state, err));
        SM_PUSH((sm_texts *)field, state);
    } while (rest.size > 0);
    return SM_OK;
}

sm_status sm_set_format(void *field, const char *value, sm_error *err)
{
    value = strcmp(value, "markdown") == 0 ? "md" : value;
    return choose(sm_set_format, sm_bytes_of(value), field, err);
}

sm_status sm_set_table(void *field, const char *value, sm_error *err)
{
    return choose(sm_set_table, sm_bytes_of(value), field, err);
}

sm_status sm_set_idle(void *field, const char *value, sm_error *err)
{
    SM_TRY(choose(sm_set_idle, sm_bytes_of(value), &value, err));
    *(sm_idle_choice *)field = strcmp(value, "show") == 0 ? SM_IDLE_SHOW : SM_IDLE_HIDE;
    return SM_OK;
}

sm_status sm_set_basis(void *field, const char *value, sm_error *err)
{
    SM_TRY(choose(sm_set_basis, sm_bytes_of(value), &value, err));
    for (int basis = SM_BASIS_SHARE; basis <= SM_BASIS_PER_SECOND; basis++) {
        if (strcmp(sm_basis_name((sm_basis)basis), value) == 0)
            *(sm_basis *)field = (sm_basis)basis;
    }
    return SM_OK;
}

sm_status sm_set_reader(void *field, const char *value, sm_error *err)
{
    SM_TRY(choose(sm_set_reader, sm_bytes_of(value), &value, err));
    *(const sm_reader **)field = sm_reader_named(value);
    return SM_OK;
}

sm_status sm_set_limit(void *field, const char *value, sm_error *err)
{
    (void)field;
    sm_bytes rest = sm_bytes_of(value);
    const char *name;
    SM_TRY(choose(sm_set_limit, sm_bytes_take_until(&rest, '='), &name, err));
    int64_t amount;
    if (!sm_parse_size(rest, &amount) || amount < 1 || amount > INT64_MAX / 2)
        return expected("NAME=N, with a number above zero such as 5000 or 2G", err);
    for (size_t i = 0; i < SM_LIMIT_COUNT; i++) {
        if (sm_limits[i].name == name)
            sm_limits[i].value = amount;
    }
    return SM_OK;
}
