/* The samples of a pprof file: one per stack and set of labels, in an order of their own. */
#ifndef SM_WRITERS_PPROF_SAMPLES_H
#define SM_WRITERS_PPROF_SAMPLES_H

#include "writers/pprof/columns.h"
#include "writers/pprof/packer.h"

/* A symbol's location has the id of the symbol plus one. */
void sm_pack_samples(sm_packer *packer, const sm_view *view, const sm_columns *columns);

#endif
