/* Stands in for pthread_create, so that a thread which native code starts is sampled from its
 * birth. The JVM announces its own threads, or keeps them for long. */
#ifndef SM_AGENT_CALLS_THREAD_STARTS_H
#define SM_AGENT_CALLS_THREAD_STARTS_H

#include "agent/native/imports.h"

sm_redirect sm_thread_starts_redirect(void);

#endif
