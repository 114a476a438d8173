/* The locations of a pprof file, with their functions and mappings. */
#ifndef SM_WRITERS_PPROF_LOCATIONS_H
#define SM_WRITERS_PPROF_LOCATIONS_H

#include "writers/locations.h"
#include "writers/pprof/packer.h"

/* Packs all that the samples have used. */
void sm_pack_locations(sm_packer *packer, const sm_locations *locations);

#endif
