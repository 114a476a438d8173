/* Writes one recording into the log, from its magic number to its end record. For the agent's own
 * thread. */
#ifndef SM_AGENT_LOG_RECORDER_H
#define SM_AGENT_LOG_RECORDER_H

#include "agent/log/frames.h"

/* A sample's record. schema/hpl.h says what the fields mean for each tag. */
typedef struct sm_log_sample {
    sm_hpl_record_tag tag;
    int64_t time_ns; /* since the epoch */
    int64_t thread;  /* from sm_recorder_thread */
    sm_log_frames frames;
    int64_t value;
    sm_hpl_state state;
    uint32_t class_name; /* from sm_dictionary_text */
    int64_t holder, wait_number, duration_ns;
} sm_log_sample;

/* Begins a recording, whose facts about the JVM should come next. `log` must outlast it. A failure
 * is in `log->error`. */
void sm_recorder_start(sm_log *log, const sm_agent_options *options);

/* Writes the end record, also after a failed write if there is room, and closes the log. `problem`
 * is NULL, or what else ended the recording before its time. */
void sm_recorder_stop(const char *problem);

/* Defines the thread if it is new or renamed, and returns its id. */
int64_t sm_recorder_thread(JNIEnv *jni, sm_thread *thread);

/* The same for a virtual thread, and for the one thread that stands for all others of those. */
int64_t sm_recorder_virtual_thread(JNIEnv *jni, jthread thread, int64_t java_id);
int64_t sm_recorder_virtual_threads(void);

sm_hpl_state sm_log_state(jint jvmti_state);

/* For records that have no function here. */
sm_log *sm_recorder_log(void);

void sm_recorder_add(const sm_log_sample *sample);

/* Writes a cpu or wall sample, after whatever it needs defined. */
void sm_recorder_write(JNIEnv *jni, sm_thread *thread, const sm_sample *sample);

/* Notes records that were lost, and samples of the signal handler's that were. */
void sm_recorder_lost(sm_hpl_record_tag tag, int64_t count);
void sm_recorder_dropped(int64_t count);

/* Notes the time and the process's CPU time, if that is due, and writes what is pending. */
void sm_recorder_flush(int64_t now_ns);

#endif
