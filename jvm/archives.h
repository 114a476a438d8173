/* Telling whether a command has a JVM write a class-data archive. Such a JVM refuses -agentpath. */
#ifndef SM_JVM_ARCHIVES_H
#define SM_JVM_ARCHIVES_H

#include "base/memory.h"

/* Looks for the JVM's options in the command's words, in small files that those name, such as a
 * script or an @file, and in variables such as JAVA_OPTS. */
bool sm_command_writes_archive(const sm_texts *command);

#endif
