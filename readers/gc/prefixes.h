/* What docker, kubectl, journalctl and their like put around each line of a program's output. */
#ifndef SM_READERS_GC_PREFIXES_H
#define SM_READERS_GC_PREFIXES_H

#include "base/buffer.h"

/* The line as the JVM wrote it, as far as that can be told. It may lie in `scratch`. */
sm_bytes sm_gc_unwrap(sm_bytes line, sm_buffer *scratch);

#endif
