#include "writers/timed/otlp_dictionary.h"

#include "schema/otlp.h"

/* `key` and `unit` are of the dictionary's strings, and `text` is of its values. */
typedef struct sm_otlp_attribute {
    int64_t number;
    uint32_t key, text, unit, unused;
} attribute;

void sm_otlp_pack(sm_buffer *out, const void *message)
{
    char *room = sm_buffer_room(out, protobuf_c_message_get_packed_size(message));
    out->size += protobuf_c_message_pack(message, (uint8_t *)room);
}

#define ADD_ENTRY(dictionary, table, entry)              \
    do {                                                 \
        Otlp__Dictionary part_ = OTLP__DICTIONARY__INIT; \
        __typeof__(*part_.table) entry_ = (entry);       \
        part_.n_##table = 1;                             \
        part_.table = &entry_;                           \
        sm_otlp_pack(&(dictionary)->packed, &part_);     \
    } while (0)

Otlp__AnyValue sm_otlp_value(sm_bytes text, int64_t number)
{
    Otlp__AnyValue value = OTLP__ANY_VALUE__INIT;
    if (number != SM_UNKNOWN) {
        value.value_case = OTLP__ANY_VALUE__VALUE_INT_VALUE;
        value.int_value = number;
    } else {
        value.value_case = OTLP__ANY_VALUE__VALUE_STRING_VALUE;
        value.string_value = sm_otlp_bytes(text);
    }
    return value;
}

void sm_otlp_dictionary_init(sm_otlp_dictionary *dictionary, const sm_view *view)
{
    *dictionary = (sm_otlp_dictionary){.view = view,
                                       .locations = sm_locations_of(view, true),
                                       .stacks = SM_NEW(uint32_t, view->nodes.count)};
    static uint8_t zeros[16];
    Otlp__Link link = OTLP__LINK__INIT;
    link.trace_id = (ProtobufCBinaryData){16, zeros};
    link.span_id = (ProtobufCBinaryData){8, zeros};
    ADD_ENTRY(dictionary, link_table, &link);
    ADD_ENTRY(dictionary, mapping_table, &(Otlp__Mapping)OTLP__MAPPING__INIT);
    ADD_ENTRY(dictionary, location_table, &(Otlp__Location)OTLP__LOCATION__INIT);
    ADD_ENTRY(dictionary, function_table, &(Otlp__Function)OTLP__FUNCTION__INIT);
    ADD_ENTRY(dictionary, attribute_table, &(Otlp__Attribute)OTLP__ATTRIBUTE__INIT);
    ADD_ENTRY(dictionary, stack_table, &(Otlp__Stack)OTLP__STACK__INIT);
}

int32_t sm_otlp_string(sm_otlp_dictionary *dictionary, const char *text)
{
    return (int32_t)sm_intern(&dictionary->strings, sm_bytes_of(text));
}

int32_t sm_otlp_stack(sm_otlp_dictionary *dictionary, uint32_t node)
{
    if (dictionary->stacks[node] == 0) {
        sm_locations_of_node(&dictionary->locations, node);
        dictionary->indexes.count = 0;
        for (size_t i = 0; i < dictionary->locations.stack.count; i++)
            SM_PUSH(&dictionary->indexes, (int32_t)dictionary->locations.stack.items[i]);
        Otlp__Stack stack = OTLP__STACK__INIT;
        stack.n_location_indices = dictionary->indexes.count;
        stack.location_indices = dictionary->indexes.items;
        ADD_ENTRY(dictionary, stack_table, &stack);
        dictionary->stacks[node] = ++dictionary->stack_count;
    }
    return (int32_t)dictionary->stacks[node];
}

static int32_t index_of_attribute(sm_otlp_dictionary *dictionary, const char *key, sm_bytes text,
                                  int64_t number, const char *unit)
{
    const attribute wanted = {number, (uint32_t)sm_otlp_string(dictionary, key),
                              sm_intern(&dictionary->values, text),
                              (uint32_t)sm_otlp_string(dictionary, unit), 0};
    const size_t known = dictionary->attributes.count;
    uint32_t id;
    SM_INTERN(id, &dictionary->attributes, &dictionary->attribute_index, wanted, sizeof wanted);
    if (id == known) {
        Otlp__AnyValue value = sm_otlp_value(text, number);
        Otlp__Attribute entry = OTLP__ATTRIBUTE__INIT;
        entry.key_strindex = (int32_t)wanted.key;
        entry.value = &value;
        entry.unit_strindex = (int32_t)wanted.unit;
        ADD_ENTRY(dictionary, attribute_table, &entry);
    }
    return (int32_t)id + 1;
}

/* No key may stand twice in a sample, so the first stays. */
static void add_attribute(sm_otlp_dictionary *dictionary, const char *key, sm_bytes text,
                          int64_t number, const char *unit)
{
    const uint32_t key_id = (uint32_t)sm_otlp_string(dictionary, key);
    for (size_t i = 0; i < dictionary->indexes.count; i++) {
        if (dictionary->attributes.items[dictionary->indexes.items[i] - 1].key == key_id)
            return;
    }
    SM_PUSH(&dictionary->indexes, index_of_attribute(dictionary, key, text, number, unit));
}

void sm_otlp_set_attributes(sm_otlp_dictionary *dictionary, uint32_t labels, Otlp__Sample *sample)
{
    const sm_profile *profile = dictionary->view->profile;
    const sm_stacks *stacks = &profile->stacks;
    const sm_label_set *set = &profile->labels.sets.items[labels];
    const sm_thread *thread = &profile->labels.threads.items[set->thread];
    dictionary->indexes.count = 0;
    if (thread->name != 0)
        add_attribute(dictionary, SM_OTLP_THREAD_NAME, sm_stacks_text(stacks, thread->name),
                      SM_UNKNOWN, "");
    if (thread->id != SM_UNKNOWN)
        add_attribute(dictionary, SM_OTLP_THREAD_ID, SM_BYTES(""), thread->id, "");
    if (set->state != 0)
        add_attribute(dictionary, SM_OTLP_THREAD_STATE, sm_stacks_text(stacks, set->state),
                      SM_UNKNOWN, "");
    for (uint32_t id = set->others; id != 0; id = profile->labels.others.items[id].next) {
        const sm_label *label = &profile->labels.others.items[id];
        add_attribute(dictionary, sm_stacks_text(stacks, label->key).data,
                      sm_stacks_text(stacks, label->text), label->number,
                      sm_stacks_text(stacks, label->unit).data);
    }
    sample->n_attribute_indices = dictionary->indexes.count;
    sample->attribute_indices = dictionary->indexes.items;
}

static int32_t index_of_function(sm_otlp_dictionary *dictionary, uint32_t symbol)
{
    const sm_function_names names =
        sm_name_function(dictionary->view, symbol, &dictionary->strings);
    const size_t known = dictionary->functions.count;
    uint32_t id;
    SM_INTERN(id, &dictionary->functions, &dictionary->function_index, names, sizeof names);
    if (id == known) {
        Otlp__Function function = OTLP__FUNCTION__INIT;
        function.name_strindex = (int32_t)names.name;
        function.system_name_strindex = (int32_t)names.system_name;
        function.filename_strindex = (int32_t)names.file;
        ADD_ENTRY(dictionary, function_table, &function);
    }
    return (int32_t)id + 1;
}

static void add_location(sm_otlp_dictionary *dictionary, uint32_t innermost)
{
    static const char *const frame_types[SM_CODE_COUNT] = {[SM_CODE_JAVA] = "jvm",
                                                           [SM_CODE_NATIVE] = "native",
                                                           [SM_CODE_VM] = "native",
                                                           [SM_CODE_KERNEL] = "kernel"};
    const sm_view *view = dictionary->view;
    const struct sm_chain *chains = dictionary->locations.chains.items;
    SM_ARRAY(Otlp__Line) lines = {0};
    SM_ARRAY(Otlp__Line *) pointers = {0};
    for (uint32_t at = innermost; at != SM_NONE; at = chains[at].outer) {
        Otlp__Line line = OTLP__LINE__INIT;
        line.function_index = index_of_function(dictionary, chains[at].symbol);
        line.line = sm_symbol_frame(view, chains[at].symbol)->line;
        SM_PUSH(&lines, line);
    }
    for (size_t i = 0; i < lines.count; i++)
        SM_PUSH(&pointers, &lines.items[i]);
    const uint32_t function = sm_symbol_frame(view, chains[innermost].symbol)->function;
    const char *type = frame_types[view->profile->stacks.functions.items[function].code];
    int32_t type_index =
        type ? index_of_attribute(dictionary, SM_OTLP_FRAME_TYPE, sm_bytes_of(type), SM_UNKNOWN, "")
             : 0;
    Otlp__Location location = OTLP__LOCATION__INIT;
    location.n_lines = pointers.count;
    location.lines = pointers.items;
    location.n_attribute_indices = type != NULL;
    location.attribute_indices = &type_index;
    ADD_ENTRY(dictionary, location_table, &location);
    SM_RELEASE(&lines);
    SM_RELEASE(&pointers);
}

void sm_otlp_dictionary_finish(sm_otlp_dictionary *dictionary)
{
    for (size_t i = 0; i < dictionary->locations.used.count; i++)
        add_location(dictionary, dictionary->locations.used.items[i]);
    for (uint32_t i = 0; i < sm_strings_count(&dictionary->strings); i++)
        ADD_ENTRY(dictionary, string_table, sm_otlp_bytes(sm_string(&dictionary->strings, i)));
}

void sm_otlp_dictionary_free(sm_otlp_dictionary *dictionary)
{
    sm_locations_free(&dictionary->locations);
    sm_strings_free(&dictionary->strings);
    sm_strings_free(&dictionary->values);
    sm_buffer_free(&dictionary->packed);
    free(dictionary->stacks);
    SM_RELEASE(&dictionary->attributes);
    SM_RELEASE(&dictionary->functions);
    SM_RELEASE(&dictionary->indexes);
    sm_index_free(&dictionary->attribute_index);
    sm_index_free(&dictionary->function_index);
}
