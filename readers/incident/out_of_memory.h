/* What the readers of an OutOfMemoryError share. */
#ifndef SM_READERS_INCIDENT_OUT_OF_MEMORY_H
#define SM_READERS_INCIDENT_OUT_OF_MEMORY_H

#include "model/stacks.h"

/* The JVM's own reason that `message` starts with, as a string id; else 0. An application can give
 * the error any message, which may hold a secret. */
uint32_t sm_out_of_memory_reason(sm_stacks *stacks, sm_bytes message);

#endif
