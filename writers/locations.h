/* Locations, as pprof and OTLP have them: a frame together with the frames inlined into it.
 *
 * Ids start at 1 and are given as stacks ask for them, so they are dense. */
#ifndef SM_WRITERS_LOCATIONS_H
#define SM_WRITERS_LOCATIONS_H

#include "model/view/view.h"

typedef struct sm_locations {
    const sm_view *view;
    struct sm_place {
        uint32_t chain;  /* the frames of the node's location, down to its own */
        uint32_t caller; /* the node above them */
    } * places;          /* by the view's nodes */
    SM_ARRAY(struct sm_chain {
        uint32_t symbol;
        uint32_t outer; /* SM_NONE for a frame that is not inlined */
        uint32_t id;    /* of its location; 0 until a sample has it */
    })
    chains;      /* the first are the view's symbols */
    sm_ids used; /* the chain of each location */
    SM_ARRAY(uint64_t) stack;
} sm_locations;

/* `keeps_inlining` is false for a reversed view, whose callers are not above their callees. */
sm_locations sm_locations_of(const sm_view *view, bool keeps_inlining);
/* Sets `stack` to the ids of a node's locations, leaf first. */
void sm_locations_of_node(sm_locations *locations, uint32_t node);
void sm_locations_free(sm_locations *locations);

/* NULL for a thread's root. */
const sm_frame *sm_symbol_frame(const sm_view *view, uint32_t symbol);

/* A function as both formats name it, in ids of the file's strings. */
typedef struct sm_function_names {
    uint32_t name, system_name, file;
} sm_function_names;

sm_function_names sm_name_function(const sm_view *view, uint32_t symbol, sm_strings *strings);

#endif
