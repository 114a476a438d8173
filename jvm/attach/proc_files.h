/* The texts of a process's files in /proc. */
#ifndef SM_JVM_ATTACH_PROC_FILES_H
#define SM_JVM_ATTACH_PROC_FILES_H

#include "jvm/attach/process.h"

/* Sets the fields of `process` that its `status` gives. */
void sm_parse_proc_status(sm_bytes status, sm_process *process);

/* The path of the first file in `maps` whose path holds `part`, or nothing. `root` is the folder
 * that the process has as /, or "". */
sm_bytes sm_parse_proc_maps(sm_bytes maps, const char *part, const char *root);

/* Nanoseconds from boot to the start of the process, or 0 if its `stat` does not say. */
int64_t sm_parse_proc_start(sm_bytes stat, int64_t ticks_a_second);

#endif
