/* A JVM's command line and environment, as /proc gives them: entries that each end in a NUL. */
#ifndef SM_JVM_COMMAND_LINE_H
#define SM_JVM_COMMAND_LINE_H

#include "base/text/bytes.h"

/* Whether a program's name or path is that of the `java` launcher. */
bool sm_is_java(sm_bytes program);

/* A `java` command line from its main class or jar on; any other whole. */
sm_bytes sm_java_program(sm_bytes command);

/* Whether `option` stands on the command line, or in a variable that gives a JVM options. */
bool sm_java_has_option(sm_bytes command, sm_bytes environment, const char *option);

/* Finds the last of some blank-separated `options` that starts with `prefix`, and gives its rest.
 */
bool sm_java_last_option(sm_bytes options, const char *prefix, sm_bytes *rest);

#endif
