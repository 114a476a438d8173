/* The JVM that we are in: its interfaces, and what HotSpot knows of a thread. */
#ifndef SM_AGENT_HOTSPOT_VM_H
#define SM_AGENT_HOTSPOT_VM_H

#include <jvmti.h>

#include "agent/system.h"

/* AsyncGetCallTrace's types, which no header declares. */
typedef struct sm_call_frame {
    jint bci;
    jmethodID method; /* may be null or stale: only methods.h may look into it */
} sm_call_frame;

typedef struct sm_call_trace {
    JNIEnv *jni;
    jint depth; /* zero or less: why the walk failed */
    sm_call_frame *frames;
} sm_call_trace;

/* HotSpot's JavaThread. */
typedef struct sm_vm_thread sm_vm_thread;

typedef struct sm_jvm {
    JavaVM *java;
    jvmtiEnv *jvmti;
    jclass thread_type; /* java.lang.Thread */
    void *library;      /* libjvm, for dlsym */
    void (*get_call_trace)(sm_call_trace *trace, jint depth, void *context);
    bool attached;    /* we came into a running JVM */
    bool starting;    /* VMInit is under way, so the program has not begun */
    int64_t start_ns; /* the epoch time of uptime 0; known once the JVM is live */
    char version[128];
} sm_jvm;

extern sm_jvm sm_vm;

/* The first step, possible before the JVM is live. */
bool sm_vm_connect(JavaVM *java, bool attached, sm_agent_error *err);

/* The second step, on a Java thread of a live JVM. */
bool sm_vm_inspect(JNIEnv *jni, sm_agent_error *err);

void sm_vm_set_event(jvmtiEvent event, bool on);

/* Says that JVMTI has just made this many local references, or -Xcheck:jni would warn. */
void sm_vm_expect_references(JNIEnv *jni, jint count);

/* Frees what JVMTI allocated. `memory` may be NULL. */
void sm_vm_free(void *memory);

/* A thread's name in modified UTF-8, for sm_vm_free, or NULL. */
char *sm_vm_thread_name(JNIEnv *jni, jthread thread);

/* The name of the java.lang.Thread.State within a JVMTI thread state; "" if it is not alive. */
const char *sm_vm_state_name(jint state);

/* Finds a live thread's JavaThread and kernel id. */
bool sm_vm_identify(JNIEnv *jni, jthread thread, sm_vm_thread **vm_thread, int *tid);

/* These are safe in a signal handler. The calling thread is NULL unless the JVM knows it. */
sm_vm_thread *sm_vm_current_thread(void);
JNIEnv *sm_vm_thread_jni(sm_vm_thread *thread);

/* One of the JVM's own long counters, such as "sun.gc.collector.0.invocations", which stays at
 * this address. NULL if there is none, as with -XX:-UsePerfData. */
const volatile int64_t *sm_vm_perf_counter(const char *name);

#endif
