/* Turns samples into the records of the log. For the agent's own thread. */
#ifndef SM_AGENT_LOG_RECORDER_H
#define SM_AGENT_LOG_RECORDER_H

#include "agent/log/logfile.h"
#include "agent/sampling/sampler.h"

/* Writes the facts that begin a recording. `log` must outlast it. */
void sm_recorder_start(sm_log *log, const sm_agent_options *options);

/* Writes `sample` as often as its weight says, after whatever it needs defined. */
void sm_recorder_write(JNIEnv *jni, sm_thread *thread, const sm_sample *sample);

void sm_recorder_dropped(int64_t count);
void sm_recorder_stop(void);

#endif
