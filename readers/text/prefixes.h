/* What docker, kubectl, journalctl and their like put around each line of a program's output. */
#ifndef SM_READERS_TEXT_PREFIXES_H
#define SM_READERS_TEXT_PREFIXES_H

#include "base/buffer.h"

/* The line as the JVM wrote it, as far as that can be told. It may lie in `scratch`. */
sm_bytes sm_gc_unwrap(sm_bytes line, sm_buffer *scratch);

/* Skips Jenkins's "[2026-01-31T12:00:00.123Z] ". It could pass for a decorator, but the JVM writes
 * its zone as a number. */
static inline bool sm_gc_skip_build_stamp(sm_bytes *line)
{
    enum { ZONE_AT = sizeof "[2026-01-31T12:00:00.123" - 1 };
    if (!sm_bytes_starts(sm_bytes_from(*line, ZONE_AT), "Z] ") || line->data[0] != '[')
        return false;
    *line = sm_bytes_from(*line, ZONE_AT + 3);
    return true;
}

/* "Full thread dump OpenJDK 64-Bit Server VM (21.0.5+10 mixed mode):" */
static inline bool sm_gc_opens_dump(sm_bytes line)
{
    return sm_bytes_ends(line, "):") && sm_bytes_contains(line, "Full thread dump ");
}

#endif
