/* One recording, from start to stop. For the agent's own thread. */
#ifndef SM_AGENT_SESSION_H
#define SM_AGENT_SESSION_H

#include "agent/hotspot/vm.h"
#include "agent/log/logfile.h"
#include "agent/options.h"

typedef struct sm_session {
    JNIEnv *jni;
    sm_agent_options options;
    sm_log *log;      /* name a file beside it with sm_log_companion */
    bool resumed;     /* the log is being continued, so files beside it should be too */
    int64_t start_ns; /* on the monotonic clock */
} sm_session;

/* Something that runs during every recording: a row of `tasks` in session.c. The registry of
 * threads (threads.h) is open from before `start` until after `stop`. */
typedef struct sm_session_task {
    /* Returns the time of the first tick, or SM_NEVER. A task reports its own troubles with
     * sm_agent_say: they never stop the recording. */
    int64_t (*start)(const sm_session *session);
    /* Returns the time of the next tick. A tick is late if the JVM is paused. */
    int64_t (*tick)(const sm_session *session, int64_t now_ns);
    /* May be NULL. */
    void (*stop)(const sm_session *session);
} sm_session_task;

/* Starts to record into an open log, which is closed when the recording ends or cannot start. */
bool sm_session_start(JNIEnv *jni, const sm_agent_options *options, sm_log *log,
                      sm_agent_error *err);

/* Does what is due, which may end the recording. Returns when to call again. */
int64_t sm_session_tick(void);

/* Writes every sample that is left, and closes the log. */
void sm_session_stop(void);

bool sm_session_is_running(void);

#endif
