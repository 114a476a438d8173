/* What events mean, where metrics and spans must agree on it. */
#ifndef SM_READERS_JFR_DETAILS_H
#define SM_READERS_JFR_DETAILS_H

#include "readers/jfr/context.h"

/* The stack of so many `events`. If no chunk has it, they are counted as lacking one. */
uint32_t sm_jfr_stack_or_root(sm_jfr_context *context, uint64_t key, int64_t events);
/* The list of `class_label`, which may be 0, and then another label, unless its `text` is 0. Lists
 * are in the order of their keys, as they are when read back from pprof. */
uint32_t sm_jfr_with_label(sm_profile *profile, uint32_t class_label, const char *key,
                           uint32_t text);

/* The bytes that an allocation event stands for. */
int64_t sm_jfr_allocated_bytes(const sm_jfr_chunk *chunk, const sm_jfr_record *event);
/* Whether an event is a park for something other than a lock, such as a queue's next task. */
bool sm_jfr_is_idle_park(sm_jfr_chunk *chunk, const sm_jfr_record *event);
bool sm_jfr_is_timed_park(const sm_jfr_record *event);

/* The string id of an I/O call's peer or file, or of an exception's message. 0 for other events,
 * and for all unless --sensitive is given. */
uint32_t sm_jfr_sensitive_text(sm_jfr_context *context, const sm_jfr_record *event);

#endif
