/* Tells the JVM's own threads by their names. */
#ifndef SM_AGENT_HOTSPOT_THREAD_ROLES_H
#define SM_AGENT_HOTSPOT_THREAD_ROLES_H

#include "agent/system.h"

#define SM_AGENT_THREAD_NAME "stackmill-agent"
#define SM_CONTROL_THREAD_NAME "stackmill-port"

/* What a thread is for. */
typedef enum sm_thread_role {
    SM_ROLE_JAVA,
    SM_ROLE_COMPILER,
    SM_ROLE_GC,
    SM_ROLE_VM_OPERATION,
    SM_ROLE_SERVICE,
    SM_ROLE_AGENT,
    SM_ROLE_NATIVE,
    SM_ROLE_COUNT
} sm_thread_role;

/* `is_java` says that JVMTI shows the thread. */
sm_thread_role sm_role_of(const char *name, bool is_java);

/* The kernel keeps 15 bytes of a name. Returns the whole name if it is known, or else `name`,
 * from which a character that was cut in two is removed. */
const char *sm_complete_kernel_name(char *name);

#endif
