/* What a log's method and thread ids stand for, and from them its stacks and label sets. */
#ifndef SM_READERS_HPL_V1_SYMBOLS_H
#define SM_READERS_HPL_V1_SYMBOLS_H

#include "base/map.h"
#include "model/profile.h"
#include "readers/hpl/v1/record.h"

/* Zero it and set `profile`. */
typedef struct sm_hpl_symbols {
    sm_profile *profile;
    sm_map functions; /* by method id */
    sm_map undefined; /* the functions among those that still read [unknown], as its keys */
    sm_map threads;   /* by thread id: an index into `thread_labels` */
    SM_ARRAY(struct sm_hpl_thread {
        sm_label_set set;
        uint32_t id; /* of that set */
    })
    thread_labels;
    sm_ids frames;
} sm_hpl_symbols;

/* Forgets every id. It can then be used again. */
void sm_hpl_symbols_clear(sm_hpl_symbols *symbols);

/* An id that had another meaning takes the new one from here on. True if it had. */
bool sm_hpl_define_method(sm_hpl_symbols *symbols, const sm_hpl_record *method);
void sm_hpl_define_thread(sm_hpl_symbols *symbols, const sm_hpl_record *thread);

/* The stack of whole frame records, leaf first. */
uint32_t sm_hpl_stack(sm_hpl_symbols *symbols, sm_bytes frames);
/* The stack of a failed walk, whose depth is zero or less. */
uint32_t sm_hpl_failed_stack(sm_hpl_symbols *symbols, int32_t depth);
/* `state` is a string id, or 0. */
uint32_t sm_hpl_labels(sm_hpl_symbols *symbols, uint64_t thread, uint32_t state);

#endif
