/* What a log says of its JVM: which one it is, how it was started, and what it may use.
 *
 * Logs get shared, so nothing here holds a path, a command, a property or a program's argument. */
#ifndef SM_AGENT_LOG_JVM_FACTS_H
#define SM_AGENT_LOG_JVM_FACTS_H

#include "agent/log/encoding.h"

void sm_jvm_facts_write(sm_log *log);

/* Whether an argument of the JVM is an -X or -XX flag that can hold no text of the user's. */
bool sm_is_plain_flag(const char *argument);

/* The main class, or the jar's file name, within the property sun.java.command. */
sm_bytes sm_main_of(const char *command, const char *class_path);

/* The least limit of a control group and those above it, or SM_NO_VALUE. `groups` is the text of
 * /proc/self/cgroup, and `root` is where the groups are mounted. */
int64_t sm_container_memory(const char *root, const char *groups);
int64_t sm_container_millicores(const char *root, const char *groups);

#endif
