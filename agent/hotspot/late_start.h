/* Starting from -Xrun, for a JVM that writes a class-data archive and so refuses -agentpath. */
#ifndef SM_AGENT_HOTSPOT_LATE_START_H
#define SM_AGENT_HOTSPOT_LATE_START_H

#include <jni.h>

/* For JVM_OnLoad, where JVMTI is not to be had yet. Has this thread call `start` once it is, before
 * the program begins. A JVM that runs no program never calls it. */
void sm_start_when_live(JavaVM *java, void (*start)(JavaVM *java, JNIEnv *jni));

#endif
