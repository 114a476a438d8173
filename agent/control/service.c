#include "agent/control/service.h"

#include <errno.h>
#include <pthread.h>
#include <sys/prctl.h>

#include "agent/hotspot/references.h"
#include "agent/hotspot/thread_roles.h"
#include "agent/session.h"
#include "agent/watchdog/watchdog.h"

typedef enum { ABSENT, STARTING, READY, RETIRED } thread_state;
typedef enum { EMPTY, POSTED, RUNNING, ABANDONED, ANSWERED } mailbox_state;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed;
static thread_state state;
static mailbox_state mailbox;
static sm_request letter;
static bool succeeded, retiring;

/* Returns false at the deadline. */
static bool wait_until(int64_t deadline_ns)
{
    if (deadline_ns == SM_NEVER)
        return pthread_cond_wait(&changed, &lock) == 0;
    const struct timespec deadline = sm_timespec(deadline_ns);
    return pthread_cond_timedwait(&changed, &lock, &deadline) != ETIMEDOUT;
}

static void set_state(thread_state new_state)
{
    pthread_mutex_lock(&lock);
    state = new_state;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

static void answer_request(JNIEnv *jni, int64_t deadline_ns)
{
    pthread_mutex_lock(&lock);
    while (mailbox != POSTED && wait_until(deadline_ns))
        continue;
    if (mailbox == POSTED) {
        mailbox = RUNNING;
        pthread_mutex_unlock(&lock);
        const bool result = letter.run(jni, &letter);
        pthread_mutex_lock(&lock);
        succeeded = result;
        mailbox = mailbox == ABANDONED ? EMPTY : ANSWERED;
        pthread_cond_broadcast(&changed);
    }
    pthread_mutex_unlock(&lock);
}

static void *serve(void *group)
{
    JavaVMAttachArgs arguments = {JNI_VERSION_1_6, SM_AGENT_THREAD_NAME, group};
    JNIEnv *jni;
    if ((*sm_vm.java)->AttachCurrentThreadAsDaemon(sm_vm.java, (void **)&jni, &arguments) != 0) {
        set_state(ABSENT);
        return NULL;
    }
    prctl(PR_SET_NAME, SM_AGENT_THREAD_NAME);
    set_state(READY);
    for (int64_t due_ns = SM_NEVER; !retiring;) {
        /* This thread never returns to Java, which is what frees local references. */
        const bool framed = (*jni)->PushLocalFrame(jni, 64) == JNI_OK;
        answer_request(jni, due_ns);
        if (retiring)
            break;
        const int64_t watchdog_due_ns = sm_watchdog_tick(jni);
        due_ns = sm_session_tick();
        if (watchdog_due_ns < due_ns)
            due_ns = watchdog_due_ns;
        if (framed)
            (*jni)->PopLocalFrame(jni, NULL);
    }
    set_state(RETIRED);
    /* The JVM waits up to 300 ms at its end for threads that are attached and in native code. */
    (*sm_vm.java)->DetachCurrentThread(sm_vm.java);
    return NULL;
}

/* In the group "main" we would be counted by programs that wait for their threads to end. */
static jobject system_group(JNIEnv *jni)
{
    jint count = 0;
    jthreadGroup *groups = NULL;
    (*sm_vm.jvmti)->GetTopThreadGroups(sm_vm.jvmti, &count, &groups);
    jobject group = count > 0 ? sm_global_reference(jni, groups[0]) : NULL;
    sm_vm_free(groups);
    return group;
}

static void prepare_condition(void)
{
    static bool prepared;
    if (prepared)
        return;
    prepared = true;
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&changed, &attributes);
    pthread_condattr_destroy(&attributes);
}

bool sm_service_start(JNIEnv *jni, sm_agent_error *err)
{
    static jobject group;
    if (!group)
        group = system_group(jni);
    pthread_mutex_lock(&lock);
    prepare_condition();
    if (state == ABSENT && sm_start_thread(serve, group))
        state = STARTING;
    const int64_t deadline_ns = sm_now_ns() + 30 * SM_SECOND;
    while (state == STARTING && wait_until(deadline_ns))
        continue;
    const bool started = state != ABSENT;
    pthread_mutex_unlock(&lock);
    return started || sm_agent_fail(err, SM_AGENT_NO_RESOURCES, "cannot start the agent's thread");
}

bool sm_service_call(sm_request *request, int64_t patience_ns)
{
    const int64_t deadline_ns = sm_now_ns() + patience_ns;
    bool answered = false, result = false;
    pthread_mutex_lock(&lock);
    prepare_condition();
    while (state == READY && mailbox != EMPTY && wait_until(deadline_ns))
        continue;
    if (state == READY && mailbox == EMPTY) {
        letter = *request;
        mailbox = POSTED;
        pthread_cond_broadcast(&changed);
        while (state == READY && mailbox != ANSWERED && wait_until(deadline_ns))
            continue;
        answered = mailbox == ANSWERED;
        if (answered) {
            *request = letter;
            result = succeeded;
        }
        mailbox = mailbox == RUNNING ? ABANDONED : EMPTY;
        pthread_cond_broadcast(&changed);
    }
    pthread_mutex_unlock(&lock);
    return answered ? result
                    : sm_agent_fail(&request->error, SM_AGENT_NO_ANSWER,
                                    "the agent's thread does not answer; its disk may hang");
}

void sm_service_retire(void)
{
    retiring = true;
}
