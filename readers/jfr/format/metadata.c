/* A chunk's metadata: a table of strings, then a tree of elements that describes every type. */
#include "base/text/number.h"
#include "readers/jfr/format/types.h"

/* Far above what recorders write: about 300 types of at most 40 steps, nested 2 deep. */
enum {
    TYPES_MAX = 1 << 16,
    NESTING_MAX = 32,
    STEPS_OF_TYPE_MAX = 4096,
    STEPS_PER_BYTE = 16 /* of the metadata, so that flattening cannot multiply it */
};

#define TEXT(name, text) text,
static const char *const role_names[] = {"", SM_JFR_ROLES(TEXT)};
static const char *const field_names[] = {"", SM_JFR_FIELDS(TEXT)};
_Static_assert(SM_JFR_FIELD_COUNT <= 64, "a type's fields are bits of one word");

/* The attributes that matter, of a class or of a field. */
typedef struct element {
    sm_bytes tag, name, id, type, parent;
    bool is_pooled, is_array;
} element;

typedef struct declared_field {
    uint64_t type_id;
    uint32_t name;
    sm_jfr_field field;
    bool is_pooled, is_array;
} declared_field;

typedef struct declared_type {
    sm_jfr_form form;
    size_t first_field, field_count;
} declared_type;

typedef struct parser {
    sm_jfr_types *types;
    sm_jfr_cursor cursor;
    sm_position where;
    sm_arena arena;
    SM_ARRAY(sm_bytes) strings;
    SM_ARRAY(declared_type) declared; /* as `types->list` */
    SM_ARRAY(declared_field) fields;
    int64_t work_left;
} parser;

static sm_status fail(const parser *p, const char *cause, sm_error *err)
{
    return sm_fail(err, SM_MALFORMED, p->where, "the metadata %s", cause);
}

/* 0 if it is none of them. */
static int index_in(sm_bytes name, const char *const *names, int count)
{
    for (int i = 1; i < count; i++) {
        if (sm_bytes_is(name, names[i]))
            return i;
    }
    return 0;
}

static sm_jfr_form form_of(sm_bytes name)
{
    static const char *const names[] = {"",    "boolean", "byte",  "char",   "short",
                                        "int", "long",    "float", "double", "java.lang.String"};
    static const sm_jfr_form forms[] = {
        SM_JFR_AS_FIELDS, SM_JFR_AS_BYTE,   SM_JFR_AS_BYTE,  SM_JFR_AS_VARINT, SM_JFR_AS_VARINT,
        SM_JFR_AS_VARINT, SM_JFR_AS_VARINT, SM_JFR_AS_FLOAT, SM_JFR_AS_DOUBLE, SM_JFR_AS_STRING};
    return forms[index_in(name, names, SM_COUNT_OF(names))];
}

static void read_strings(parser *p)
{
    sm_buffer text = {0};
    for (size_t left = sm_jfr_count(&p->cursor); left > 0 && !p->cursor.has_failed; left--) {
        uint64_t unused;
        text.size = 0;
        sm_jfr_string(&p->cursor, &text, &unused);
        SM_PUSH(&p->strings,
                (sm_bytes){sm_arena_copy(&p->arena, sm_buffer_bytes(&text)), text.size});
    }
    sm_buffer_free(&text);
}

static sm_bytes take_string(parser *p)
{
    const uint64_t index = sm_jfr_varint(&p->cursor);
    if (index < p->strings.count)
        return p->strings.items[index];
    sm_jfr_fail(&p->cursor);
    return SM_BYTES("");
}

static element take_element(parser *p)
{
    const sm_bytes none = SM_BYTES("");
    element read = {take_string(p), none, none, none, none, false, false};
    for (size_t left = sm_jfr_count(&p->cursor); left > 0 && !p->cursor.has_failed; left--) {
        const sm_bytes key = take_string(p);
        const sm_bytes value = sm_bytes_head(take_string(p), 256); /* no name of ours is longer */
        if (sm_bytes_is(key, "name"))
            read.name = value;
        else if (sm_bytes_is(key, "id"))
            read.id = value;
        else if (sm_bytes_is(key, "class"))
            read.type = value;
        else if (sm_bytes_is(key, "superType"))
            read.parent = value;
        else if (sm_bytes_is(key, "constantPool"))
            read.is_pooled = !sm_bytes_is(value, "false");
        else if (sm_bytes_is(key, "dimension"))
            read.is_array = !sm_bytes_is(value, "0");
    }
    return read;
}

static sm_jfr_role role_of(const element *type)
{
    const sm_jfr_role role = index_in(type->name, role_names, SM_JFR_CUSTOM);
    const bool is_recorders = sm_bytes_starts(type->name, "jdk.") ||
                              sm_bytes_starts(type->name, "profiler.") ||
                              sm_bytes_starts(type->name, "datadog.");
    /* Another profiler's samples are no spans. */
    const bool is_custom = sm_bytes_is(type->parent, "jdk.jfr.Event") && !is_recorders &&
                           !sm_bytes_ends(type->name, "Sample");
    return is_custom ? SM_JFR_CUSTOM : role;
}

static sm_status declare_type(parser *p, const element *read, sm_error *err)
{
    int64_t id;
    if (!sm_parse_int(read->id, &id))
        return fail(p, "has a type without an id", err);
    if (p->declared.count == TYPES_MAX)
        return fail(p, "has too many types", err);
    *sm_map_at(&p->types->by_id, (uint64_t)id) = (uint32_t)p->declared.count;
    const sm_bytes name = sm_string(&p->types->names, sm_intern(&p->types->names, read->name));
    SM_PUSH(&p->types->list, (sm_jfr_type){.id = (uint64_t)id,
                                           .index = (uint32_t)p->declared.count,
                                           .name = name,
                                           .role = role_of(read)});
    SM_PUSH(&p->declared, (declared_type){form_of(read->name), p->fields.count, 0});
    return SM_OK;
}

static sm_status declare_field(parser *p, const element *read, sm_error *err)
{
    int64_t id;
    if (!sm_parse_int(read->type, &id) || p->declared.count == 0)
        return fail(p, "has a field without a type", err);
    SM_PUSH(&p->fields, (declared_field){(uint64_t)id, sm_intern(&p->types->names, read->name),
                                         index_in(read->name, field_names, SM_JFR_FIELD_COUNT),
                                         read->is_pooled, read->is_array});
    SM_LAST(&p->declared).field_count++;
    return SM_OK;
}

/* Elements come in preorder, so a field belongs to the last class before it. */
static sm_status read_elements(parser *p, sm_error *err)
{
    for (uint64_t due = 1; due > 0; due--) {
        const element read = take_element(p);
        due += sm_jfr_count(&p->cursor);
        if (p->cursor.has_failed)
            return fail(p, "runs past its end, or names a string that it lacks", err);
        if (sm_bytes_is(read.tag, "class"))
            SM_TRY(declare_type(p, &read, err));
        else if (sm_bytes_is(read.tag, "field"))
            SM_TRY(declare_field(p, &read, err));
    }
    return SM_OK;
}

static void add_step(sm_jfr_types *types, sm_jfr_type *type, sm_jfr_step step)
{
    if (type->fields >> step.field & 1)
        step.field = SM_JFR_UNREAD;
    type->fields |= UINT64_C(1) << step.field;
    type->is_all_varints &= step.form == SM_JFR_AS_VARINT || step.form == SM_JFR_AS_KEY;
    type->step_count++;
    SM_PUSH(&types->steps, step);
}

static sm_status flatten(parser *p, uint32_t index, sm_error *err)
{
    sm_jfr_type *type = &p->types->list.items[index];
    type->first_step = (uint32_t)p->types->steps.count;
    type->is_all_varints = true;
    declared_type open[NESTING_MAX] = {p->declared.items[index]};
    if (open[0].form != SM_JFR_AS_FIELDS) {
        add_step(p->types, type, (sm_jfr_step){index, 0, open[0].form, SM_JFR_UNREAD});
        return SM_OK;
    }
    for (size_t depth = 1; depth > 0;) {
        if (open[depth - 1].field_count-- == 0) {
            depth--;
            continue;
        }
        const declared_field *field = &p->fields.items[open[depth - 1].first_field++];
        const uint32_t of = sm_map_get(&p->types->by_id, field->type_id);
        if (of == SM_NONE)
            return fail(p, "has a field of a type that it does not describe", err);
        if (p->work_left-- == 0 || type->step_count == STEPS_OF_TYPE_MAX)
            return fail(p, "has types with too many fields", err);
        const sm_jfr_form form = field->is_array
                                     ? field->is_pooled ? SM_JFR_AS_KEYS : SM_JFR_AS_ARRAY
                                 : field->is_pooled ? SM_JFR_AS_KEY
                                                    : p->declared.items[of].form;
        if (form != SM_JFR_AS_FIELDS)
            add_step(p->types, type, (sm_jfr_step){of, field->name, form, field->field});
        else if (depth < NESTING_MAX)
            open[depth++] = p->declared.items[of];
        else
            return fail(p, "has a cycle: a type holds itself", err);
    }
    return SM_OK;
}

static sm_status parse(parser *p, sm_error *err)
{
    read_strings(p);
    SM_TRY(read_elements(p, err));
    sm_jfr_types *types = p->types;
    SM_RESERVE(&types->steps, 1);
    for (uint32_t i = 0; i < types->list.count; i++) {
        SM_TRY(flatten(p, i, err));
        sm_jfr_type *type = &types->list.items[i];
        types->by_role[type->role] = type;
        if (type->id < SM_COUNT_OF(types->by_small_id))
            types->by_small_id[type->id] = type;
    }
    return SM_OK;
}

sm_status sm_jfr_read_types(sm_jfr_types *types, sm_jfr_cursor metadata, sm_position where,
                            sm_error *err)
{
    const int64_t work = (int64_t)sm_jfr_left(&metadata) * STEPS_PER_BYTE;
    parser p = {.types = types,
                .cursor = metadata,
                .where = where,
                .work_left = work < TYPES_MAX * 64 ? work : TYPES_MAX * 64};
    const sm_status status = parse(&p, err);
    sm_arena_free(&p.arena);
    SM_RELEASE(&p.strings);
    SM_RELEASE(&p.declared);
    SM_RELEASE(&p.fields);
    return status;
}

void sm_jfr_types_free(sm_jfr_types *types)
{
    SM_RELEASE(&types->list);
    SM_RELEASE(&types->steps);
    sm_strings_free(&types->names);
    sm_map_free(&types->by_id);
    *types = (sm_jfr_types){0};
}
