/* The agent's own thread. It owns the recording, and other threads hand it their requests, so a
 * slow disk can hold up no thread of the program for long. */
#ifndef SM_AGENT_CONTROL_SERVICE_H
#define SM_AGENT_CONTROL_SERVICE_H

#include "agent/control/port_commands.h"
#include "agent/hotspot/vm.h"

typedef struct sm_request {
    bool (*run)(JNIEnv *jni, struct sm_request *request); /* false after filling in `error` */
    sm_agent_options options;
    char text[SM_CONTROL_TEXT_SIZE]; /* a command of the control port, and then its answer */
    sm_agent_error error;
} sm_request;

/* Starts the thread unless it runs. Call on a Java thread. */
bool sm_service_start(JNIEnv *jni, sm_agent_error *err);

/* Has the agent's thread run a copy of `request`, and copies the result back. Gives up with
 * SM_AGENT_NO_ANSWER after `patience_ns`. */
bool sm_service_call(sm_request *request, int64_t patience_ns);

/* For a request's `run`: the thread does nothing more after it, as the JVM is ending. */
void sm_service_retire(void);

#endif
