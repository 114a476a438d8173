/* The locations of a pprof file, with their functions and mappings.
 *
 * A location is a frame together with the frames inlined into it. Ids are given as samples ask for
 * them, so they are dense. */
#ifndef SM_WRITERS_PPROF_LOCATIONS_H
#define SM_WRITERS_PPROF_LOCATIONS_H

#include "base/map.h"
#include "model/view/view.h"
#include "writers/pprof/packer.h"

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
/* Sets the sample's locations to the stack of a node. They last until the next call. */
void sm_locations_of_node(sm_locations *locations, uint32_t node, Pprof__Sample *sample);
/* Packs all that the samples have used. */
void sm_pack_locations(sm_packer *packer, const sm_locations *locations);
void sm_locations_free(sm_locations *locations);

#endif
