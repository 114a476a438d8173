/* Tells the JVM's own threads by their names. */
#ifndef SM_AGENT_ROLES_H
#define SM_AGENT_ROLES_H

#include "agent/threads.h"

#define SM_AGENT_THREAD_NAME "stackmill-agent"
#define SM_CONTROL_THREAD_NAME "stackmill-port"

/* `is_java` says that JVMTI shows the thread. */
sm_thread_role sm_role_of(const char *name, bool is_java);

/* The kernel keeps 15 bytes of a name. Returns the whole name if it is known, or else `name`,
 * from which a character that was cut in two is removed. */
const char *sm_complete_kernel_name(char *name);

#endif
