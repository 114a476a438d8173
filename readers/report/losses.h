/* A report keeps the losses of the inputs that it was made from. */
#ifndef SM_READERS_REPORT_LOSSES_H
#define SM_READERS_REPORT_LOSSES_H

#include "model/sink.h"

#include <jansson.h>

/* Gives the sink's source the losses that a summary.json tells of. */
void sm_read_reported_losses(sm_sink *out, const json_t *summary);

#endif
