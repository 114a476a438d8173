#include "readers/otlp/dictionary.h"

#include "base/limit.h"
#include "model/names/spelling.h"
#include "schema/otlp.h"

enum { DICTIONARY = 2 };
enum { MAPPINGS = 1, LOCATIONS, FUNCTIONS, STRINGS = 5, ATTRIBUTES, STACKS };

/* String ids of the model. */
typedef struct sm_otlp_function {
    uint32_t name, system_name, file;
} function;

sm_status sm_otlp_check(const sm_otlp *file, int64_t index, size_t count, const char *table,
                        sm_error *err)
{
    if (index == 0 || (index > 0 && (uint64_t)index < count))
        return SM_OK;
    return sm_fail(err, SM_MALFORMED, file->where,
                   "it names %s %lld, which does not exist; is it in the layout of another release "
                   "of OTLP than 1.11?",
                   table, (long long)index);
}

sm_status sm_otlp_text(const sm_otlp *file, int64_t index, uint32_t *id, sm_error *err)
{
    SM_TRY(sm_otlp_check(file, index, file->strings.count, "string", err));
    *id = index > 0 ? file->strings.items[index] : 0;
    return SM_OK;
}

static sm_status add_mapping(sm_otlp *file, const void *entry, sm_error *err)
{
    uint32_t name;
    SM_TRY(sm_otlp_text(file, ((const Otlp__Mapping *)entry)->filename_strindex, &name, err));
    SM_PUSH(&file->mappings, name);
    return SM_OK;
}

static sm_status add_function(sm_otlp *file, const void *entry, sm_error *err)
{
    const Otlp__Function *read = entry;
    function added;
    SM_TRY(sm_otlp_text(file, read->name_strindex, &added.name, err));
    SM_TRY(sm_otlp_text(file, read->system_name_strindex, &added.system_name, err));
    SM_TRY(sm_otlp_text(file, read->filename_strindex, &added.file, err));
    if (added.name == 0)
        added.name = added.system_name;
    SM_PUSH(&file->functions, added);
    return SM_OK;
}

static sm_status add_attribute(sm_otlp *file, const void *entry, sm_error *err)
{
    const Otlp__Attribute *read = entry;
    const Otlp__AnyValue *value = read->value;
    sm_label label = {.number = SM_UNKNOWN};
    SM_TRY(sm_otlp_text(file, read->key_strindex, &label.key, err));
    SM_TRY(sm_otlp_text(file, read->unit_strindex, &label.unit, err));
    if (value && value->value_case == OTLP__ANY_VALUE__VALUE_INT_VALUE)
        label.number = value->int_value;
    if (value && value->value_case == OTLP__ANY_VALUE__VALUE_STRING_VALUE_STRINDEX)
        SM_TRY(sm_otlp_text(file, value->string_value_strindex, &label.text, err));
    if (value && value->value_case == OTLP__ANY_VALUE__VALUE_STRING_VALUE &&
        value->string_value.len > 0)
        label.text = sm_stacks_string(
            &file->out->profile->stacks,
            (sm_bytes){(const char *)value->string_value.data, value->string_value.len});
    SM_PUSH(&file->attributes, label);
    return SM_OK;
}

/* What the location's attributes, or else its mapping, say that its code is. */
static sm_status find_hint(const sm_otlp *file, const Otlp__Location *location, sm_bytes module,
                           sm_code *hint, sm_error *err)
{
    const sm_stacks *stacks = &file->out->profile->stacks;
    *hint = module.size > 0 ? sm_module_code(module) : SM_CODE_OTHER;
    for (size_t i = 0; i < location->n_attribute_indices; i++) {
        const int32_t index = location->attribute_indices[i];
        SM_TRY(sm_otlp_check(file, index, file->attributes.count, "attribute", err));
        if (index == 0 || !sm_bytes_is(sm_stacks_text(stacks, file->attributes.items[index].key),
                                       SM_OTLP_FRAME_TYPE))
            continue;
        const sm_bytes type = sm_stacks_text(stacks, file->attributes.items[index].text);
        if (sm_bytes_is(type, "jvm"))
            *hint = SM_CODE_JAVA;
        else if (sm_bytes_is(type, "kernel"))
            *hint = SM_CODE_KERNEL;
        else if (*hint != SM_CODE_VM)
            *hint = SM_CODE_NATIVE;
    }
    return SM_OK;
}

static uint32_t frame_of(sm_stacks *stacks, const function *of, sm_code hint, int64_t line,
                         bool is_inlined)
{
    sm_function made = sm_function_spelled(stacks, sm_stacks_text(stacks, of->name), hint);
    made.file = of->file;
    if (made.code == SM_CODE_JAVA)
        made.signature = sm_signature_after_name(stacks, of->name, of->system_name);
    return sm_stacks_frame(stacks, sm_stacks_function(stacks, made), line,
                           is_inlined ? SM_KIND_INLINED : SM_KIND_UNKNOWN);
}

static sm_status add_location(sm_otlp *file, const void *entry, sm_error *err)
{
    const Otlp__Location *read = entry;
    sm_stacks *stacks = &file->out->profile->stacks;
    SM_TRY(sm_otlp_check(file, read->mapping_index, file->mappings.count, "mapping", err));
    const sm_bytes module = sm_stacks_text(
        stacks, read->mapping_index > 0 ? file->mappings.items[read->mapping_index] : 0);
    sm_code hint;
    SM_TRY(find_hint(file, read, module, &hint, err));
    const size_t first = file->frames.count;
    for (size_t i = read->n_lines; i-- > 0;) {
        const int32_t index = read->lines[i]->function_index;
        SM_TRY(sm_otlp_check(file, index, file->functions.count, "function", err));
        if (index > 0 && file->functions.items[index].name != 0)
            SM_PUSH(&file->frames, frame_of(stacks, &file->functions.items[index], hint,
                                            read->lines[i]->line, file->frames.count > first));
    }
    if (file->frames.count == first)
        SM_PUSH(&file->frames, sm_module_frame(stacks, module));
    SM_PUSH(&file->location_ends, file->frames.count);
    return SM_OK;
}

static sm_status add_stack(sm_otlp *file, const void *entry, sm_error *err)
{
    const Otlp__Stack *read = entry;
    uint32_t stack = SM_ROOT;
    uint64_t depth = 0;
    for (size_t i = read->n_location_indices; i-- > 0;) {
        const int32_t index = read->location_indices[i];
        SM_TRY(sm_otlp_check(file, index, file->location_ends.count, "location", err));
        if (index == 0)
            continue;
        const size_t first = file->location_ends.items[index - 1],
                     end = file->location_ends.items[index];
        SM_TRY(sm_limit_check(SM_LIMIT_DEPTH, depth += end - first, file->where, err));
        for (size_t at = first; at < end; at++)
            stack = sm_stacks_child(&file->out->profile->stacks, stack, file->frames.items[at]);
    }
    SM_PUSH(&file->stacks, stack);
    return SM_OK;
}

/* Each table refers only to those above it here. */
static const struct table {
    uint32_t field;
    const ProtobufCMessageDescriptor *type; /* NULL for strings */
    sm_status (*add)(sm_otlp *file, const void *entry, sm_error *err);
} tables[] = {
    {STRINGS, NULL, NULL},
    {MAPPINGS, &otlp__mapping__descriptor, add_mapping},
    {FUNCTIONS, &otlp__function__descriptor, add_function},
    {ATTRIBUTES, &otlp__attribute__descriptor, add_attribute},
    {LOCATIONS, &otlp__location__descriptor, add_location},
    {STACKS, &otlp__stack__descriptor, add_stack},
};

static sm_status add_entry(sm_otlp *file, const struct table *table, sm_bytes entry, sm_error *err)
{
    file->where = sm_decoder_position(&file->decoder, entry);
    if (!table->type) {
        SM_TRY(sm_limit_check(SM_LIMIT_NAME, entry.size, file->where, err));
        SM_PUSH(&file->strings, sm_stacks_string(&file->out->profile->stacks, entry));
        return SM_OK;
    }
    ProtobufCMessage *message;
    sm_decoder_release(&file->decoder);
    SM_TRY(sm_decode(&file->decoder, table->type, entry, &message, err));
    return table->add(file, message, err);
}

sm_status sm_otlp_read_dictionary(sm_otlp *file, sm_error *err)
{
    for (size_t i = 0; i < SM_COUNT_OF(tables); i++) {
        for (sm_bytes rest = file->decoder.file, part; sm_take_block(&rest, DICTIONARY, &part);) {
            if (i == 0)
                SM_TRY(sm_check_fields(&file->decoder, part, err));
            for (sm_bytes entry; sm_take_block(&part, tables[i].field, &entry);)
                SM_TRY(add_entry(file, &tables[i], entry, err));
        }
    }
    return SM_OK;
}

void sm_otlp_free(sm_otlp *file)
{
    sm_decoder_free(&file->decoder);
    SM_RELEASE(&file->strings);
    SM_RELEASE(&file->attributes);
    SM_RELEASE(&file->mappings);
    SM_RELEASE(&file->functions);
    SM_RELEASE(&file->location_ends);
    SM_RELEASE(&file->frames);
    SM_RELEASE(&file->stacks);
}
