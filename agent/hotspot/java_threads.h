/* More of what HotSpot knows of a Java thread, without a safepoint. */
#ifndef SM_AGENT_HOTSPOT_JAVA_THREADS_H
#define SM_AGENT_HOTSPOT_JAVA_THREADS_H

#include "agent/hotspot/vm.h"

typedef struct sm_stack_range {
    uintptr_t low, high;
} sm_stack_range;

/* Call once, after sm_vm_inspect. */
void sm_vm_inspect_threads(JNIEnv *jni);

/* The JDK's number, such as 8 or 21. */
int sm_vm_release(void);

/* Whether JVMTI takes another thread's stack without a safepoint, which would hold all threads
 * until the longest counted loop has ended. */
bool sm_vm_has_stack_handshakes(void);

/* A global reference to a class of the boot loader, or NULL. FindClass would run Java code. */
jclass sm_vm_boot_class(JNIEnv *jni, const char *name);

/* As Thread.getId; 0 if it is unknown. */
int64_t sm_vm_java_id(JNIEnv *jni, jthread thread);

/* A thread's JVMTI state, or 0. The thread may be ending. */
jint sm_vm_thread_state(jthread thread);

bool sm_vm_is_virtual(JNIEnv *jni, jthread thread);

/* Whether the program has ever made a virtual thread. */
bool sm_vm_has_virtual_threads(void);

/* These two are for a thread that cannot end meanwhile. */
int sm_vm_thread_tid(const sm_vm_thread *thread);
sm_stack_range sm_vm_thread_stack(const sm_vm_thread *thread);

/* The bytes that the calling thread has allocated, or SM_NO_VALUE. */
int64_t sm_vm_allocated_bytes(JNIEnv *jni);

#endif
