/* The event live: follows sampled objects by weak references, and writes those that have outlived a
 * collection. Each set replaces the one before, so a JVM that is killed leaves a recent one. */
#ifndef SM_AGENT_EVENTS_LIVE_H
#define SM_AGENT_EVENTS_LIVE_H

#include "agent/log/recorder.h"

/* What must be known of the garbage collector. */
typedef struct sm_collector {
    const volatile uint32_t *collections; /* that have begun */
    bool is_concurrent;
    /* Generational ZGC frees what a weak reference leads to only in a major collection. */
    bool judges_seldom;
    int64_t heap_limit;
} sm_collector;

typedef struct sm_live_object {
    jweak reference;    /* NULL if it has `identity` instead */
    uintptr_t identity; /* see humongous.h */
    int64_t size;
    int64_t stamp; /* the number of collections before it, or as in witnesses.h */
    jweak witness; /* mostly NULL */
} sm_live_object;

/* These two are for any thread, after sm_live_start. */
sm_live_object sm_live_object_of(JNIEnv *jni, jobject object, int64_t size);
void sm_live_object_release(JNIEnv *jni, sm_live_object object);

/* The rest is for the agent's own thread. */

/* False if this JVM does not show it. */
bool sm_collector_inspect(sm_collector *collector);

void sm_live_start(const sm_collector *collector);

/* Takes over `object`. */
void sm_live_follow(JNIEnv *jni, const sm_log_sample *allocation, sm_live_object object);

void sm_live_tick(JNIEnv *jni, int64_t now_ns);

/* Writes the last set. Returns NULL, or why the recording has none. */
const char *sm_live_stop(JNIEnv *jni);

#endif
