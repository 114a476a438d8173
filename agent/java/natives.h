/* The native methods of stackmill.Agent. stackmill/Agent.java says what each does. */
#ifndef SM_AGENT_JAVA_NATIVES_H
#define SM_AGENT_JAVA_NATIVES_H

#include "agent/hotspot/vm.h"

/* Call once the agent's thread runs. Until then the program finds no agent. */
void sm_natives_enable(void);

JNIEXPORT jboolean JNICALL Java_stackmill_Agent_isReady(JNIEnv *jni, jclass type);
JNIEXPORT jboolean JNICALL Java_stackmill_Agent_steer(JNIEnv *jni, jclass type, jboolean records);
JNIEXPORT jint JNICALL Java_stackmill_Agent_findCounter(JNIEnv *jni, jclass type, jstring name);
JNIEXPORT void JNICALL Java_stackmill_Agent_begin(JNIEnv *jni, jclass type, jthread thread,
                                                  jintArray counters, jlongArray values);
JNIEXPORT void JNICALL Java_stackmill_Agent_end(JNIEnv *jni, jclass type, jstring name,
                                                jintArray counters, jlongArray values);

#endif
