/* Splitting a title such as "Young (Normal) (G1 Evacuation Pause)" into a kind and a cause. */
#ifndef SM_READERS_GC_TITLES_H
#define SM_READERS_GC_TITLES_H

#include "readers/gc/log.h"

typedef struct sm_gc_title {
    uint32_t kind, cause;
    uint16_t flags;
    sm_gc_collector collector; /* that its words point to */
    bool opens_collection;     /* it is the first pause of its GC id */
    bool is_subphase;          /* one ZGC thread's share of a phase */
} sm_gc_title;

/* The titles seen so far. Empty when zeroed. */
typedef struct sm_gc_titles {
    sm_strings texts;
    SM_ARRAY(sm_gc_title) meanings; /* by the id of the text */
    sm_buffer scratch;
} sm_gc_titles;

/* `generation` is the letter that generational ZGC puts before a message, or 0. */
sm_gc_title sm_gc_read_title(sm_gc_titles *titles, sm_gc_log *log, sm_bytes text, char generation);
void sm_gc_titles_free(sm_gc_titles *titles);

/* The cause that a Shenandoah "Trigger:" message gives, without its figures. */
uint32_t sm_gc_cause_of_trigger(sm_gc_log *log, sm_bytes text);

#endif
