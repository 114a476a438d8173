/* GC events. A collection is told in pieces, in any order and in any chunks, so the pieces are
 * gathered by GC id until the JVM's run ends. */
#ifndef SM_READERS_JFR_GC_GC_H
#define SM_READERS_JFR_GC_GC_H

#include "readers/jfr/context.h"

/* Empty when zeroed. */
typedef struct sm_jfr_gc {
    SM_ARRAY(struct sm_jfr_collection) collections;
    sm_map collection_of_id;
    SM_ARRAY(struct sm_jfr_interval) intervals; /* pauses, their phases, and the like */
    /* The cycles of ZGC or Shenandoah that ended in the chunk at hand, in that order. */
    sm_ids cycles;
    sm_ids ended;         /* all collections that did, until the first pass is over */
    int64_t allocated;    /* by the samples since the last cycle's end */
    bool is_watched;      /* a collection would have been recorded */
    bool has_pauses;      /* as events of their own */
    bool is_generational; /* if it is Shenandoah */
} sm_jfr_gc;

/* For the first pass. */
void sm_jfr_gather_gc(sm_jfr_gc *gc, sm_jfr_chunk *chunk, const sm_jfr_record *event);
void sm_jfr_end_gc_survey(sm_jfr_gc *gc, sm_jfr_context *context);
/* For the second: notes an allocation sample. */
void sm_jfr_gc_note_allocation(sm_jfr_gc *gc, int64_t time, int64_t bytes);
/* Adds what was gathered as one part on the sink's clock, and empties `gc`. `allocated` is all that
 * the JVM allocated meanwhile, or SM_UNKNOWN. */
void sm_jfr_finish_gc(sm_jfr_gc *gc, sm_sink *out, int64_t allocated);

#endif
