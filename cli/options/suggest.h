/* Suggestions for a mistyped word. */
#ifndef SM_CLI_OPTIONS_SUGGEST_H
#define SM_CLI_OPTIONS_SUGGEST_H

#include "base/error.h"

/* The choice that `typed` was most likely meant to be, or NULL if none is near. */
const char *sm_nearest(sm_bytes typed, const char *const *choices, size_t count);

/* Fails with a message that suggests a choice and lists them all. */
sm_status sm_refuse_choice(sm_bytes typed, const char *const *choices, size_t count, sm_error *err);

#endif
