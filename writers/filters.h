/* The filters that were applied, as every output for people names them at its top. */
#ifndef SM_WRITERS_FILTERS_H
#define SM_WRITERS_FILTERS_H

#include "writers/writer.h"

/* Adds them as they could be typed: "--exclude 'a|b' --from 1.5s". False if there is none. */
bool sm_add_filters(sm_buffer *out, const sm_job *job);
/* Adds a sentence on what the inputs hold and those filters leave whole, if there is any. */
void sm_add_unfiltered(sm_buffer *out, const sm_job *job);
/* Whether a filter picks threads, frames or spans, which GC figures and counters cannot follow. */
bool sm_filters_pick_stacks(const sm_job *job);

#endif
