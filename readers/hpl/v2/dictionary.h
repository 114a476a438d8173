/* What a recording's numbers stand for in the model. */
#ifndef SM_READERS_HPL_V2_DICTIONARY_H
#define SM_READERS_HPL_V2_DICTIONARY_H

#include "base/map.h"
#include "model/sink.h"
#include "readers/hpl/v2/fields.h"

struct sm_hpl_stack {
    uint32_t node, depth;
};

struct sm_hpl_text {
    uint32_t string;
    uint32_t class_label; /* 0 until it is needed */
};

/* Zero it and set `profile`. Each array holds the meaning of number N at index N - 1. */
typedef struct sm_hpl_dictionary {
    sm_profile *profile;
    sm_ids functions;
    SM_ARRAY(struct sm_hpl_stack) stacks;
    SM_ARRAY(struct sm_hpl_text) texts;
    sm_map threads; /* by id */
} sm_hpl_dictionary;

void sm_hpl_dictionary_free(sm_hpl_dictionary *dictionary);

/* These take in the record of their name. */
void sm_hpl_add_thread(sm_hpl_dictionary *dictionary, sm_hpl_fields *fields);
void sm_hpl_add_text(sm_hpl_dictionary *dictionary, sm_hpl_fields *fields);
void sm_hpl_add_method(sm_hpl_dictionary *dictionary, sm_hpl_fields *fields);
void sm_hpl_add_named_frame(sm_hpl_dictionary *dictionary, sm_hpl_fields *fields);
void sm_hpl_add_failed_walk(sm_hpl_dictionary *dictionary, sm_hpl_fields *fields);
sm_status sm_hpl_add_stacks(sm_hpl_dictionary *dictionary, sm_hpl_fields *fields, sm_position where,
                            sm_error *err);

/* These take a field, and give the model's id for it. A number that is not defined is a fault. */
uint32_t sm_hpl_take_stack(sm_hpl_dictionary *dictionary, sm_hpl_fields *fields);
uint32_t sm_hpl_take_text(sm_hpl_dictionary *dictionary, sm_hpl_fields *fields);
uint32_t sm_hpl_take_class_label(sm_hpl_dictionary *dictionary, sm_sink *out,
                                 sm_hpl_fields *fields);
uint32_t sm_hpl_take_thread(sm_hpl_dictionary *dictionary, sm_hpl_fields *fields);

#endif
