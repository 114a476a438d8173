#include "readers/jfr/format/values.h"

#include <math.h>

sm_jfr_fields sm_jfr_fields_of(const sm_jfr_chunk *chunk, const sm_jfr_record *record)
{
    const sm_jfr_step *first = chunk->types.steps.items + record->type->first_step;
    return (sm_jfr_fields){
        first, first + record->type->step_count, {record->start, record->end, false}};
}

bool sm_jfr_take_value(const sm_jfr_chunk *chunk, sm_jfr_fields *fields, sm_jfr_value *value)
{
    if (fields->next == fields->end)
        return false;
    const uint64_t bits = sm_jfr_take_step(&chunk->types, fields->next, &fields->cursor);
    *value = (sm_jfr_value){fields->next++, bits, fields->cursor.end};
    return true;
}

sm_jfr_value sm_jfr_named(const sm_jfr_chunk *chunk, const sm_jfr_record *record, const char *name)
{
    const sm_bytes wanted = sm_bytes_of(name);
    sm_jfr_fields fields = sm_jfr_fields_of(chunk, record);
    for (sm_jfr_value value; sm_jfr_take_value(chunk, &fields, &value);) {
        if (sm_bytes_equal(sm_string(&chunk->types.names, value.step->name), wanted))
            return value;
    }
    return (sm_jfr_value){0};
}

int64_t sm_jfr_integer(const sm_jfr_chunk *chunk, sm_jfr_value value)
{
    if (value.step && value.step->form == SM_JFR_AS_BYTE)
        return (int8_t)value.bits;
    if (!value.step || value.step->form != SM_JFR_AS_VARINT)
        return SM_UNKNOWN;
    /* A negative number is written without its sign extended. */
    const sm_bytes type = chunk->types.list.items[value.step->type].name;
    if (sm_bytes_is(type, "int"))
        return (int32_t)value.bits;
    return sm_bytes_is(type, "short") ? (int16_t)value.bits : (int64_t)value.bits;
}

double sm_jfr_real(const sm_jfr_chunk *chunk, sm_jfr_value value)
{
    if (value.step && value.step->form == SM_JFR_AS_FLOAT) {
        const uint32_t bits = (uint32_t)value.bits;
        float real;
        memcpy(&real, &bits, sizeof real);
        return real;
    }
    if (value.step && value.step->form == SM_JFR_AS_DOUBLE) {
        double real;
        memcpy(&real, &value.bits, sizeof real);
        return real;
    }
    const int64_t integer = sm_jfr_integer(chunk, value);
    return integer != SM_UNKNOWN ? (double)integer : NAN;
}

bool sm_jfr_open_value(const sm_jfr_chunk *chunk, sm_jfr_value key, sm_jfr_record *record)
{
    if (!key.step || key.step->form != SM_JFR_AS_KEY)
        return false;
    const sm_jfr_type *pool = &chunk->types.list.items[key.step->type];
    const sm_jfr_entry *entry = sm_jfr_find(chunk, pool, key.bits);
    if (entry)
        sm_jfr_open(chunk, pool, entry, record);
    return entry != NULL;
}
