/* A thread dump that another format holds as a text. */
#ifndef SM_READERS_DUMPS_TEXT_H
#define SM_READERS_DUMPS_TEXT_H

#include "model/sink.h"

/* Adds its samples and deadlocks at `time` on the sink's clock, whatever date it bears. `where` is
 * for messages. SM_MALFORMED if it is no dump. */
sm_status sm_read_dump_text(sm_sink *out, sm_bytes dump, int64_t time, sm_position where,
                            sm_error *err);

#endif
