/* Decoding values by their types' steps. Every step takes at least a byte, so time is linear. */
#include "readers/jfr/format/types.h"

/* Real arrays hold no arrays, but a type may name itself as its items. */
enum { ARRAY_NESTING_MAX = 16 };

__attribute__((always_inline)) static inline uint64_t take_plain(sm_jfr_cursor *cursor,
                                                                 sm_jfr_form form)
{
    const uint64_t start = sm_jfr_left(cursor);
    uint64_t key;
    switch (form) {
    case SM_JFR_AS_BYTE:
        return sm_jfr_fixed(cursor, 1);
    case SM_JFR_AS_FLOAT:
        return sm_jfr_fixed(cursor, 4);
    case SM_JFR_AS_DOUBLE:
        return sm_jfr_fixed(cursor, 8);
    case SM_JFR_AS_STRING:
        sm_jfr_string(cursor, NULL, &key);
        return start;
    case SM_JFR_AS_KEYS:
        sm_jfr_skip_varints(cursor, sm_jfr_count(cursor));
        return start;
    default:
        return sm_jfr_varint(cursor);
    }
}

static void skip_array(const sm_jfr_types *types, const sm_jfr_step *array, sm_jfr_cursor *cursor)
{
    struct {
        const sm_jfr_type *type;
        uint64_t steps_left; /* over all its items */
    } open[ARRAY_NESTING_MAX];
    size_t depth = 0;
    for (const sm_jfr_step *step = array; !cursor->has_failed;) {
        if (step->form != SM_JFR_AS_ARRAY) {
            take_plain(cursor, step->form);
        } else {
            const sm_jfr_type *items = &types->list.items[step->type];
            const uint64_t steps = (uint64_t)sm_jfr_count(cursor) * items->step_count;
            if (items->is_all_varints) {
                sm_jfr_skip_varints(cursor, steps);
            } else if (depth == ARRAY_NESTING_MAX) {
                sm_jfr_fail(cursor);
            } else {
                open[depth].type = items;
                open[depth++].steps_left = steps;
            }
        }
        while (depth > 0 && open[depth - 1].steps_left == 0)
            depth--;
        if (depth == 0)
            return;
        const sm_jfr_type *type = open[depth - 1].type;
        const uint64_t from_end = --open[depth - 1].steps_left % type->step_count;
        step = &types->steps.items[type->first_step + type->step_count - 1 - from_end];
    }
}

uint64_t sm_jfr_take_step(const sm_jfr_types *types, const sm_jfr_step *step, sm_jfr_cursor *cursor)
{
    if (step->form != SM_JFR_AS_ARRAY)
        return take_plain(cursor, step->form);
    const uint64_t start = sm_jfr_left(cursor);
    skip_array(types, step, cursor);
    return start;
}

void sm_jfr_decode(const sm_jfr_types *types, const sm_jfr_type *type, sm_jfr_cursor *cursor,
                   sm_jfr_record *record)
{
    record->type = type;
    record->start = cursor->at;
    record->end = cursor->end;
    const sm_jfr_step *step = types->steps.items + type->first_step;
    const sm_jfr_step *const end = step + type->step_count;
    if (type->is_all_varints) {
        sm_jfr_cursor own = *cursor; /* so that it can stay in registers */
        for (; step < end; step++)
            record->values[step->field] = sm_jfr_varint(&own);
        *cursor = own;
    }
    for (; step < end; step++)
        record->values[step->field] = sm_jfr_take_step(types, step, cursor);
}

const sm_jfr_step *sm_jfr_step_of(const sm_jfr_types *types, const sm_jfr_type *type,
                                  sm_jfr_field field)
{
    for (uint32_t i = 0; i < type->step_count; i++) {
        if (types->steps.items[type->first_step + i].field == field)
            return &types->steps.items[type->first_step + i];
    }
    return NULL;
}
