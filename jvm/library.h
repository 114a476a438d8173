/* The agent's library, and the options to give it. */
#ifndef SM_JVM_LIBRARY_H
#define SM_JVM_LIBRARY_H

#include "base/error.h"
#include "base/text/buffer.h"
#include "jvm/settings.h"
#include "schema/agent.h"

#include <limits.h>

typedef struct sm_library {
    char path[PATH_MAX]; /* absolute, without links */
    const sm_agent_services *services;
} sm_library;

/* Finds the library from this program's own place, and loads it for good. */
sm_status sm_library_load(sm_library *library, sm_error *err);

/* Adds ",name=value" with the value escaped, and no comma to an empty list. */
void sm_add_agent_option(sm_buffer *options, const char *name, const char *value);

/* Adds all that `settings` say but the folder, and has the agent check it. */
sm_status sm_add_agent_settings(sm_buffer *options, const sm_recording_settings *settings,
                                const sm_library *library, sm_error *err);

bool sm_gc_log_is(const sm_recording_settings *settings, const char *choice);

#endif
