/* Sends every library's calls to the hooks that a recording needs, also as new libraries come. */
#ifndef SM_AGENT_CALLS_REDIRECTION_H
#define SM_AGENT_CALLS_REDIRECTION_H

#include "agent/session.h"

/* Redirects lookups by name from now on, even between recordings: a program keeps what it has
 * found. Call it once, when the JVM is live. */
void sm_redirection_prepare(void);

/* Before the sampler sends its first signal, and after its last. */
void sm_redirection_start(const sm_agent_options *options);
void sm_redirection_stop(void);

/* Keeps up with new libraries in between. */
extern const sm_session_task sm_redirection_task;

#endif
