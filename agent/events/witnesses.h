/* Tells which objects have been through a whole cycle of a concurrent collector, such as ZGC.
 *
 * The JVM announces only the pauses, of which a cycle has several. So an object is stamped with the
 * number of pauses before it, and each stamp gets a witness: a piece of garbage that is as old.
 * Once that has been freed, so has all garbage with its stamp or a lower one. */
#ifndef SM_AGENT_EVENTS_WITNESSES_H
#define SM_AGENT_EVENTS_WITNESSES_H

#include "agent/hotspot/vm.h"

/* JVMTI's callback. */
void JNICALL sm_witnesses_on_pause(jvmtiEnv *jvmti);

/* For a thread that has just allocated. Sets `*witness` to a new one if the stamp has none yet. */
int64_t sm_witnesses_stamp(JNIEnv *jni, jweak *witness);

/* The rest is for the agent's own thread. */

/* Returns the first stamp. */
int64_t sm_witnesses_start(void);
void sm_witnesses_stop(JNIEnv *jni);

/* Takes over `witness`. */
void sm_witnesses_add(JNIEnv *jni, jweak witness, int64_t stamp);

/* Objects with a lower stamp than this have been through a cycle. */
int64_t sm_witnesses_ask(JNIEnv *jni);

#endif
