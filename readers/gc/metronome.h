/* OpenJ9's metronome policy pauses in short quanta, and logs only a summary of each second's. */
#ifndef SM_READERS_GC_METRONOME_H
#define SM_READERS_GC_METRONOME_H

#include "readers/gc/log.h"

typedef struct sm_gc_quanta {
    int64_t count, mean, max;
    int64_t max_offset; /* of the longest from `range.first`, or SM_UNKNOWN */
    sm_range range;     /* in which they lie; either end may be SM_UNKNOWN */
    uint32_t kind;
} sm_gc_quanta;

/* Adds a pause for each. False if the figures cannot be true. */
bool sm_gc_add_quanta(sm_gc_log *log, const sm_gc_quanta *quanta);

#endif
