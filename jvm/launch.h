/* Finding and running the command that `record` is given. */
#ifndef SM_JVM_LAUNCH_H
#define SM_JVM_LAUNCH_H

#include "base/error.h"
#include "base/memory.h"
#include "base/text/buffer.h"

#include <limits.h>

typedef enum { SM_JDK_UNKNOWN, SM_JDK_8, SM_JDK_9_OR_LATER } sm_jdk_age;

/* Looks `name` up as a shell would, and gives the file's real path. Sets errno if it fails. */
bool sm_find_program(const char *name, char path[PATH_MAX]);

/* The JDK of which `program` is a tool, such as java or javac. */
sm_jdk_age sm_jdk_of_program(const char *program);

/* The JDK that a command will probably start: its own, one that its arguments name, that of
 * JAVA_HOME, or that on the PATH. */
sm_jdk_age sm_jdk_of_command(const sm_texts *command);

/* Adds `text` so that a shell, or a JVM in JAVA_TOOL_OPTIONS, reads it as part of one word. */
void sm_add_quoted(sm_buffer *out, const char *text);

/* Runs `command`, which is ended by NULL, and passes signals on to it until it ends.
 * `exit_status` is what a shell would report. */
sm_status sm_run_command(const char *const *command, int *exit_status, sm_error *err);

sm_status sm_fail_to_run(const char *name, int cause, sm_error *err);

#endif
