/* What both versions of the log say alike. */
#ifndef SM_READERS_HPL_COMMON_H
#define SM_READERS_HPL_COMMON_H

#include "readers/reader.h"
#include "schema/hpl.h"

/* Joined logs of several JVMs have a clock each, so that no other file ties to the wrong one. */
void sm_hpl_set_jvm_start(sm_sink *out, int64_t start);

/* Says, among the source's facts, what an attach means for its samples. */
void sm_hpl_note_attach(sm_sink *out);

/* "java/lang/String" for "Ljava/lang/String;". Other texts stay as they are. */
sm_bytes sm_hpl_class_name(sm_bytes signature);

/* Reads the zeros in which a log ends if it was given its space in advance. */
sm_status sm_hpl_read_unwritten_space(sm_input *in, sm_error *err);

#endif
