/* Makes global references, in a way that is safe beside JFR. Use these in place of JNI's own. */
#ifndef SM_AGENT_HOTSPOT_REFERENCES_H
#define SM_AGENT_HOTSPOT_REFERENCES_H

#include "agent/hotspot/vm.h"

/* Call once the JVM is live. */
void sm_references_prepare(void);

/* Each new thread calls this before it runs any Java. */
void sm_references_on_thread_start(JNIEnv *jni);

/* NULL if `object` is, or there is no memory. */
jobject sm_global_reference(JNIEnv *jni, jobject object);
jweak sm_weak_reference(JNIEnv *jni, jobject object);

#endif
