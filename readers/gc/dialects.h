/* The readers of GC logs, and how a log's dialect is recognised. */
#ifndef SM_READERS_GC_DIALECTS_H
#define SM_READERS_GC_DIALECTS_H

#include "readers/reader.h"

/* Whether an input that starts so is a GC log of any dialect. */
bool sm_gc_is_log(sm_bytes head);

sm_status sm_gc_read_text(sm_input *in, sm_sink *out, sm_error *err);
sm_status sm_gc_read_vmlog(sm_input *in, sm_sink *out, sm_error *err);
sm_status sm_gc_read_j9(sm_input *in, sm_sink *out, sm_error *err);

#endif
