/* Following a field through the constant pools to its text. */
#include "base/limit.h"
#include "readers/jfr/format/values.h"

/* A class leads to a symbol, and that to a pooled string. A longer chain is a cycle. */
enum { TEXT_HOPS_MAX = 6 };

/* A value on the way to a text: the string at `cursor`, or else the entry `key` of `pool`. */
typedef struct lead {
    const sm_jfr_type *pool;
    uint64_t key;
    sm_jfr_cursor cursor;
} lead;

static lead lead_of_value(const sm_jfr_chunk *chunk, sm_jfr_value value)
{
    if (value.step && value.step->form == SM_JFR_AS_STRING)
        return (lead){.cursor = {value.end - value.bits, value.end, false}};
    if (value.step && value.step->form == SM_JFR_AS_KEY)
        return (lead){&chunk->types.list.items[value.step->type], value.bits, {0}};
    return (lead){0};
}

static lead lead_of_field(const sm_jfr_chunk *chunk, const sm_jfr_record *record,
                          sm_jfr_field field)
{
    const sm_jfr_step *step = sm_jfr_step_of(&chunk->types, record->type, field);
    return lead_of_value(chunk, (sm_jfr_value){step, sm_jfr_get(record, field), record->end});
}

/* An entry's text is its name, or else its first field. */
static lead lead_of_entry(const sm_jfr_chunk *chunk, const sm_jfr_type *pool,
                          const sm_jfr_entry *entry)
{
    if (pool->fields >> SM_JFR_NAME & 1) {
        sm_jfr_record record;
        sm_jfr_open(chunk, pool, entry, &record);
        return lead_of_field(chunk, &record, SM_JFR_NAME);
    }
    const sm_jfr_step *first = chunk->types.steps.items + pool->first_step;
    if (pool->step_count == 0 || first->form != SM_JFR_AS_STRING)
        return (lead){0};
    return (lead){.cursor = {entry->start, chunk->bytes.data + chunk->bytes.size, false}};
}

static uint32_t follow(sm_jfr_chunk *chunk, lead next)
{
    sm_jfr_entry *passed[TEXT_HOPS_MAX];
    size_t hops = 0;
    uint32_t text = SM_NONE;
    while (text == SM_NONE) {
        chunk->scratch.size = 0;
        if (next.cursor.at && !sm_jfr_string(&next.cursor, &chunk->scratch, &next.key)) {
            const bool fits = sm_limit_check(SM_LIMIT_NAME, chunk->scratch.size, chunk->where,
                                             &chunk->fault) == SM_OK;
            text = fits ? sm_stacks_string(chunk->stacks, sm_buffer_bytes(&chunk->scratch)) : 0;
            break;
        }
        const sm_jfr_type *pool = next.cursor.at ? chunk->types.by_role[SM_JFR_STRING] : next.pool;
        sm_jfr_entry *entry = sm_jfr_find(chunk, pool, next.key);
        if (entry && hops == TEXT_HOPS_MAX)
            sm_error_set(&chunk->fault, SM_MALFORMED, sm_jfr_position(chunk, entry->start),
                         "constants that should be a text form a cycle");
        text = entry && hops < TEXT_HOPS_MAX ? entry->text : 0;
        if (text == SM_NONE) {
            passed[hops++] = entry;
            next = lead_of_entry(chunk, pool, entry);
        }
    }
    while (hops > 0)
        passed[--hops]->text = text;
    return text;
}

uint32_t sm_jfr_text_id(sm_jfr_chunk *chunk, const sm_jfr_record *record, sm_jfr_field field)
{
    return follow(chunk, lead_of_field(chunk, record, field));
}

uint32_t sm_jfr_entry_text(sm_jfr_chunk *chunk, const sm_jfr_type *pool, uint64_t key)
{
    return follow(chunk, (lead){pool, key, {0}});
}

uint32_t sm_jfr_value_text(sm_jfr_chunk *chunk, sm_jfr_value value)
{
    return follow(chunk, lead_of_value(chunk, value));
}

void sm_jfr_copy_text(sm_jfr_chunk *chunk, sm_jfr_value value, sm_buffer *out)
{
    lead own = lead_of_value(chunk, value);
    if (!own.cursor.at || sm_jfr_string(&own.cursor, out, &own.key))
        sm_buffer_add(out, sm_stacks_text(chunk->stacks, sm_jfr_value_text(chunk, value)));
}
