/* Users' patterns: PCRE2, unanchored, with a limit on the work of a match. */
#ifndef SM_MODEL_NAMES_PATTERNS_H
#define SM_MODEL_NAMES_PATTERNS_H

#include "base/error.h"
#include "base/memory.h"

/* Any of several patterns. Empty when zeroed. One thread at a time may use it. */
typedef SM_ARRAY(struct sm_pattern *) sm_patterns;

/* The error says where the pattern is wrong, but does not repeat it. */
sm_status sm_patterns_add(sm_patterns *patterns, const char *pattern, sm_error *err);
/* Sets `*matches` to whether any pattern is found in `text`. */
sm_status sm_patterns_match(const sm_patterns *patterns, sm_bytes text, bool *matches,
                            sm_error *err);
/* As it was given. */
const char *sm_pattern_text(const struct sm_pattern *pattern);
void sm_patterns_free(sm_patterns *patterns);

#endif
