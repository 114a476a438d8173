/* The types that a chunk's metadata describes, and decoding by them.
 *
 * Ids, and the order and presence of fields, differ between recorders and versions. So types and
 * fields are known by name only, and each type is flattened to a list of steps. */
#ifndef SM_READERS_JFR_FORMAT_TYPES_H
#define SM_READERS_JFR_FORMAT_TYPES_H

#include "base/error.h"
#include "base/intern.h"
#include "base/map.h"
#include "readers/jfr/format/cursor.h"
#include "readers/jfr/format/roles.h"

typedef enum sm_jfr_form {
    SM_JFR_AS_VARINT,
    SM_JFR_AS_KEY, /* a varint, into the pool of its type */
    SM_JFR_AS_BYTE,
    SM_JFR_AS_FLOAT,
    SM_JFR_AS_DOUBLE,
    SM_JFR_AS_STRING,
    SM_JFR_AS_ARRAY, /* a count, and that many of its type */
    SM_JFR_AS_KEYS,  /* a count, and that many keys */
    SM_JFR_AS_FIELDS /* of a type only: it is its fields */
} sm_jfr_form;

typedef struct sm_jfr_step {
    uint32_t type;
    uint32_t name; /* of its field, among the types' `names` */
    uint8_t form;  /* an sm_jfr_form */
    uint8_t field; /* an sm_jfr_field */
} sm_jfr_step;

typedef struct sm_jfr_type {
    uint64_t id;
    uint32_t index; /* in the list of types */
    sm_bytes name;
    sm_jfr_role role;
    uint32_t first_step, step_count;
    uint64_t fields; /* bit f: it has field f */
    bool is_all_varints;
} sm_jfr_type;

/* Empty when zeroed. */
typedef struct sm_jfr_types {
    SM_ARRAY(sm_jfr_type) list;
    SM_ARRAY(sm_jfr_step) steps;
    sm_strings names;
    sm_map by_id;
    sm_jfr_type *by_small_id[512];           /* events are looked up here first */
    sm_jfr_type *by_role[SM_JFR_ROLE_COUNT]; /* NULL for one that the chunk lacks */
} sm_jfr_types;

/* A decoded value. Only the fields that its type has are set: a string or an array to how far
 * before `end` it starts, a float to its bits, and any other to its number. */
typedef struct sm_jfr_record {
    const sm_jfr_type *type;
    const char *start, *end;
    uint64_t values[SM_JFR_FIELD_COUNT];
} sm_jfr_record;

/* Reads the metadata record's content, from its table of strings on. */
sm_status sm_jfr_read_types(sm_jfr_types *types, sm_jfr_cursor metadata, sm_position where,
                            sm_error *err);
void sm_jfr_types_free(sm_jfr_types *types);

/* NULL if there is none. */
static inline sm_jfr_type *sm_jfr_type_of(const sm_jfr_types *types, uint64_t id)
{
    if (id < SM_COUNT_OF(types->by_small_id))
        return types->by_small_id[id];
    const uint32_t index = sm_map_get(&types->by_id, id);
    return index != SM_NONE ? &types->list.items[index] : NULL;
}

/* The step that reads a field, or NULL if the type has no such field. */
const sm_jfr_step *sm_jfr_step_of(const sm_jfr_types *types, const sm_jfr_type *type,
                                  sm_jfr_field field);

/* Takes one value of `type`. The cursor fails if that is not what follows. */
void sm_jfr_decode(const sm_jfr_types *types, const sm_jfr_type *type, sm_jfr_cursor *cursor,
                   sm_jfr_record *record);

/* Takes the value of one step, as a record would hold it. */
uint64_t sm_jfr_take_step(const sm_jfr_types *types, const sm_jfr_step *step,
                          sm_jfr_cursor *cursor);

static inline bool sm_jfr_has(const sm_jfr_record *record, sm_jfr_field field)
{
    return record->type->fields >> field & 1;
}

/* 0 if the record has no such field. */
static inline uint64_t sm_jfr_get(const sm_jfr_record *record, sm_jfr_field field)
{
    return sm_jfr_has(record, field) ? record->values[field] : 0;
}

/* A cursor on a field that is a string or an array. */
static inline sm_jfr_cursor sm_jfr_cursor_at(const sm_jfr_record *record, sm_jfr_field field)
{
    return (sm_jfr_cursor){record->end - record->values[field], record->end, false};
}

#endif
