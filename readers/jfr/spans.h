/* The events that become spans. */
#ifndef SM_READERS_JFR_SPANS_H
#define SM_READERS_JFR_SPANS_H

#include "readers/jfr/context.h"

bool sm_jfr_makes_spans(sm_jfr_role role);
void sm_jfr_add_span(sm_jfr_context *context, const sm_jfr_record *event);

#endif
