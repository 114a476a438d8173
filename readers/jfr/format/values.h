/* Any field of a record, found by its name. */
#ifndef SM_READERS_JFR_FORMAT_VALUES_H
#define SM_READERS_JFR_FORMAT_VALUES_H

#include "readers/jfr/format/chunk.h"

typedef struct sm_jfr_value {
    const sm_jfr_step *step; /* NULL if the record has no such field */
    uint64_t bits;           /* as in sm_jfr_record */
    const char *end;
} sm_jfr_value;

/* The fields of a record that have not been taken yet. */
typedef struct sm_jfr_fields {
    const sm_jfr_step *next, *end;
    sm_jfr_cursor cursor;
} sm_jfr_fields;

sm_jfr_fields sm_jfr_fields_of(const sm_jfr_chunk *chunk, const sm_jfr_record *record);
/* False after the last. */
bool sm_jfr_take_value(const sm_jfr_chunk *chunk, sm_jfr_fields *fields, sm_jfr_value *value);
sm_jfr_value sm_jfr_named(const sm_jfr_chunk *chunk, const sm_jfr_record *record, const char *name);

/* A whole number or a boolean; else SM_UNKNOWN, which is also how JFR writes "no value". */
int64_t sm_jfr_integer(const sm_jfr_chunk *chunk, sm_jfr_value value);
/* Any number; else NaN. */
double sm_jfr_real(const sm_jfr_chunk *chunk, sm_jfr_value value);
/* As sm_jfr_text_id. */
uint32_t sm_jfr_value_text(sm_jfr_chunk *chunk, sm_jfr_value value);
/* Adds a text that may be too long to be a name. */
void sm_jfr_copy_text(sm_jfr_chunk *chunk, sm_jfr_value value, sm_buffer *out);
/* Decodes the constant that a key names. False if there is none. */
bool sm_jfr_open_value(const sm_jfr_chunk *chunk, sm_jfr_value key, sm_jfr_record *record);

static inline int64_t sm_jfr_named_integer(const sm_jfr_chunk *chunk, const sm_jfr_record *record,
                                           const char *name)
{
    return sm_jfr_integer(chunk, sm_jfr_named(chunk, record, name));
}

static inline sm_bytes sm_jfr_named_text(sm_jfr_chunk *chunk, const sm_jfr_record *record,
                                         const char *name)
{
    return sm_stacks_text(chunk->stacks,
                          sm_jfr_value_text(chunk, sm_jfr_named(chunk, record, name)));
}

#endif
