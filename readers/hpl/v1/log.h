/* Version 1 of the .hpl log, which honest-profiler writes too. */
#ifndef SM_READERS_HPL_V1_LOG_H
#define SM_READERS_HPL_V1_LOG_H

#include "readers/reader.h"

sm_bid sm_hpl_bid_version_1(sm_bytes head);

/* Reads to the end of the input, or to the magic number of a later version. */
sm_status sm_hpl_read_version_1(sm_input *in, sm_sink *out, sm_error *err);

#endif
