/* Carries events from the program's threads to the agent's, which writes them.
 *
 * A program's thread can be held up for any time within a call into the JVM, so the end of a
 * recording waits for none. The inbox is never freed, and what comes late is told by its number. */
#ifndef SM_AGENT_EVENTS_INBOX_H
#define SM_AGENT_EVENTS_INBOX_H

#include "agent/events/holders.h"
#include "agent/events/live.h"

/* How every message starts. */
typedef struct sm_message {
    sm_hpl_record_tag tag;
    uint32_t recording; /* see sm_inbox_recording */
    int tid;            /* 0 for a virtual thread that may have changed its carrier */
    int64_t time_ns;    /* on the monotonic clock */
} sm_message;

/* An allocation or a finished wait, with the stack of the thread that posted it. */
typedef struct sm_sample_message {
    sm_message head;
    int64_t value;
    sm_hpl_state state;
    jobject type;          /* a global reference to the class of the object or lock, or NULL */
    sm_live_object object; /* an allocated object to follow, if it is not all zero */
    sm_holder holder;
    int64_t duration_ns; /* of a wait */
    jint depth;
    bool truncated;
    jvmtiFrameInfo frames[];
} sm_sample_message;

/* For any thread. */

/* The number of the recording under way, or 0. */
uint32_t sm_inbox_recording(void);

/* Room for a message of `size` bytes that starts with `head`, to be passed to sm_queue_commit with
 * no call into the JVM in between. NULL if the inbox is full, which is counted. */
void *sm_inbox_reserve(const sm_message *head, size_t size);

/* For messages that can come in floods and are not thinned. It leaves room for the others, but
 * waits only briefly, and only once, for an agent that is held up. */
void sm_inbox_await_room(void);

/* Adds the calling thread's stack, and takes over the references. Returns the stack's depth. */
jint sm_inbox_post_sample(JNIEnv *jni, const sm_sample_message *sample);

/* Counts an event that could not be posted. */
void sm_inbox_lose(sm_hpl_record_tag tag);

/* For the agent's own thread. */

/* False if there is no memory. */
bool sm_inbox_open(int max_frames);
void sm_inbox_close(void);

/* Passes on each message, late ones too, and notes the losses in the log. Returns their bytes. */
size_t sm_inbox_drain(JNIEnv *jni, void (*take)(JNIEnv *jni, const sm_message *message));

void sm_sample_message_release(JNIEnv *jni, const sm_sample_message *sample);

/* The log's id of a message's thread; 0 if it is unknown. */
int64_t sm_message_thread(JNIEnv *jni, const sm_message *message);

/* The log's text of a class; 0 for NULL. */
uint32_t sm_class_text(jclass type);

#endif
