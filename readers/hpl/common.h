/* What both versions of the log say alike. */
#ifndef SM_READERS_HPL_COMMON_H
#define SM_READERS_HPL_COMMON_H

#include "readers/reader.h"
#include "schema/hpl.h"

/* Takes in a fact about the JVM. Any other is passed over. */
void sm_hpl_add_jvm_fact(sm_sink *out, sm_bytes key, sm_bytes value);

/* "java/lang/String" for "Ljava/lang/String;". Other texts stay as they are. */
sm_bytes sm_hpl_class_name(sm_bytes signature);

/* Reads the zeros in which a log ends if it was given its space in advance. */
sm_status sm_hpl_read_unwritten_space(sm_input *in, sm_error *err);

#endif
