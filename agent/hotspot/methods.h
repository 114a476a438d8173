/* Gives every method a jmethodID, and looks into one only while its class cannot be unloaded.
 *
 * Asking JVMTI about a method whose class is being unloaded crashes several JVMs. So each id is
 * filed under a weak reference to its class, and one that is not on file is never touched. */
#ifndef SM_AGENT_HOTSPOT_METHODS_H
#define SM_AGENT_HOTSPOT_METHODS_H

#include "agent/hotspot/vm.h"

/* Modified UTF-8 from JVMTI. A missing part is NULL. */
typedef struct sm_method_names {
    char *file, *owner, *generic_owner, *name, *signature, *generic_signature;
    bool is_of_thread; /* its class is java.lang.Thread, or extends it */
} sm_method_names;

typedef enum sm_continuation_part {
    SM_CONTINUATION_NONE,
    SM_CONTINUATION_MOUNT, /* the carrier's last frame */
    SM_CONTINUATION_FIRST  /* the virtual thread's first frame */
} sm_continuation_part;

/* Whether the JVM calls a method with no Java frame under it. */
typedef enum sm_root_kind {
    SM_ROOT_NONE,
    SM_ROOT_LIFELONG, /* main, or a Thread's run */
    SM_ROOT_FINAL     /* what a thread runs after that */
} sm_root_kind;

typedef struct sm_method {
    uint32_t logged;                   /* the recorder's: its frame in the log, or 0 */
    sm_continuation_part continuation; /* the recorder's */
    sm_root_kind root;                 /* the recorder's */
    jint line_count;
    jvmtiLineNumberEntry *lines;
    int64_t lines_read_at_ns;
} sm_method;

/* JVMTI's callback. */
void JNICALL sm_methods_on_class_prepare(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass type);

/* The rest is for the agent's own thread. */
void sm_methods_start(JNIEnv *jni);
void sm_methods_stop(JNIEnv *jni);

/* Files new classes and forgets unloaded ones. */
void sm_methods_tick(JNIEnv *jni, int64_t now_ns);

/* What is known of a method, until the next tick; NULL if it is unknown or gone. */
sm_method *sm_methods_find(JNIEnv *jni, jmethodID id, int64_t now_ns);

/* Reads the names of a method that is on file. Free them if this succeeds. */
bool sm_methods_names(JNIEnv *jni, jmethodID id, sm_method_names *names);
void sm_method_names_free(sm_method_names *names);

/* The source line of a bytecode index, or 0. */
jint sm_method_line(const jvmtiLineNumberEntry *lines, jint count, jlocation bci);

#endif
