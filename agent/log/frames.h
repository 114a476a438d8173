/* Turns a walked stack into the log's frames: names its methods, finds their lines, and marks where
 * frames are missing. For the agent's own thread. */
#ifndef SM_AGENT_LOG_FRAMES_H
#define SM_AGENT_LOG_FRAMES_H

#include "agent/log/dictionary.h"
#include "agent/sampling/samples.h"

/* Leaf first. It lasts until the next call of a function below. */
typedef struct sm_log_frames {
    const sm_log_frame *items;
    size_t count;
} sm_log_frames;

/* Call at the start of a recording. */
void sm_frames_start(const sm_agent_options *options);

/* A sample from the signal handler. `thread` has been named, so that its role is known. */
sm_log_frames sm_frames_of_sample(JNIEnv *jni, sm_thread *thread, const sm_sample *sample);

/* A stack as JVMTI gives it. */
sm_log_frames sm_frames_of_trace(JNIEnv *jni, const jvmtiFrameInfo *trace, jint depth,
                                 bool truncated);

#endif
