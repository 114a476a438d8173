/* One recording of a version 2 log: from a magic number to the end record. */
#ifndef SM_READERS_HPL_V2_RECORDING_H
#define SM_READERS_HPL_V2_RECORDING_H

#include "readers/hpl/common.h"

/* `in` is at a magic number. A recording that has no end record stops where another log starts. */
sm_status sm_hpl_read_recording(sm_input *in, sm_sink *out, sm_error *err);

#endif
