/* GC events. A collection is told in pieces, in any order and in any chunks, so the pieces are
 * gathered by GC id until the JVM's run ends. */
#ifndef SM_READERS_JFR_GC_H
#define SM_READERS_JFR_GC_H

#include "model/sink.h"
#include "readers/jfr/chunk.h"

/* Empty when zeroed. */
typedef struct sm_jfr_gc {
    SM_ARRAY(struct sm_jfr_collection) collections;
    sm_map collection_of_id;
    SM_ARRAY(struct sm_jfr_interval) intervals; /* pauses, their phases, and the like */
    bool is_jdk_8;
} sm_jfr_gc;

/* For an event of the role SM_JFR_COLLECTION or a later one. */
void sm_jfr_gather_gc(sm_jfr_gc *gc, sm_jfr_chunk *chunk, const sm_jfr_record *event);
/* Adds what was gathered as one part on the sink's clock, and empties `gc`. */
void sm_jfr_finish_gc(sm_jfr_gc *gc, sm_sink *out);

#endif
