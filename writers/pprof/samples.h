/* The samples of a pprof file: one per stack and set of labels, in an order of their own. */
#ifndef SM_WRITERS_PPROF_SAMPLES_H
#define SM_WRITERS_PPROF_SAMPLES_H

#include "writers/pprof/columns.h"
#include "writers/pprof/locations.h"

void sm_pack_samples(sm_packer *packer, sm_locations *locations, const sm_columns *columns);

#endif
