/* The tables that an OTLP file's profiles refer to. Entries are made as they are asked for. */
#ifndef SM_WRITERS_TIMED_OTLP_DICTIONARY_H
#define SM_WRITERS_TIMED_OTLP_DICTIONARY_H

#include "schema/otlp.pb-c.h"
#include "writers/locations.h"

typedef struct sm_otlp_dictionary {
    const sm_view *view;
    sm_locations locations;
    sm_strings strings, values;
    sm_buffer packed; /* the entries so far, each as a Dictionary of its own: those merge */
    uint32_t *stacks; /* by node; 0 until it is asked for */
    uint32_t stack_count;
    SM_ARRAY(struct sm_otlp_attribute) attributes;
    SM_ARRAY(sm_function_names) functions;
    sm_index attribute_index, function_index;
    SM_ARRAY(int32_t) indexes;
} sm_otlp_dictionary;

void sm_otlp_dictionary_init(sm_otlp_dictionary *dictionary, const sm_view *view);
int32_t sm_otlp_string(sm_otlp_dictionary *dictionary, const char *text);
int32_t sm_otlp_stack(sm_otlp_dictionary *dictionary, uint32_t node);
/* Sets the sample's attributes to those of a label set. They last until the dictionary is next
 * used. */
void sm_otlp_set_attributes(sm_otlp_dictionary *dictionary, uint32_t labels, Otlp__Sample *sample);
/* Completes `packed`. */
void sm_otlp_dictionary_finish(sm_otlp_dictionary *dictionary);
void sm_otlp_dictionary_free(sm_otlp_dictionary *dictionary);

/* Adds any message, packed. */
void sm_otlp_pack(sm_buffer *out, const void *message);

static inline ProtobufCBinaryData sm_otlp_bytes(sm_bytes bytes)
{
    return (ProtobufCBinaryData){bytes.size, (uint8_t *)bytes.data};
}

/* A text, unless `number` is known. */
Otlp__AnyValue sm_otlp_value(sm_bytes text, int64_t number);

#endif
