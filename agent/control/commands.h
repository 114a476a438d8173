/* What the agent can be asked to do, and the settings that last from one recording to the next.
 * Each function that takes a request is a `run` for sm_service_call. */
#ifndef SM_AGENT_CONTROL_COMMANDS_H
#define SM_AGENT_CONTROL_COMMANDS_H

#include "agent/control/service.h"

/* Takes the options of -agentpath before the JVM is live, so that a mistake shows at once. */
bool sm_agent_load(const sm_agent_options *options, sm_agent_error *err);

/* Starts what sm_agent_load prepared. */
bool sm_agent_begin(JNIEnv *jni, sm_request *request);

/* Does what the options of an attach say. */
bool sm_agent_attach(JNIEnv *jni, sm_request *request);

/* Obeys the control port's command in `text`, and leaves the answer there. */
bool sm_agent_obey(JNIEnv *jni, sm_request *request);

/* Profiler.start and Profiler.stop. The former fails unless the agent then records. */
bool sm_agent_program_starts(JNIEnv *jni, sm_request *request);
bool sm_agent_program_stops(JNIEnv *jni, sm_request *request);

/* Ends the recording for good. */
bool sm_agent_finish(JNIEnv *jni, sm_request *request);

/* The same for a JVM whose program never began. With `numbered`, it leaves no files. */
bool sm_agent_abandon(JNIEnv *jni, sm_request *request);

#endif
