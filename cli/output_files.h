/* Output files that appear whole or not at all.
 *
 * Each is written beside its target, and all are renamed together once all are written.
 * Standard output, devices and pipes are written directly. */
#ifndef SM_CLI_OUTPUT_FILES_H
#define SM_CLI_OUTPUT_FILES_H

#include "base/error.h"
#include "base/os/output.h"

/* From here on a failed allocation removes the unfinished files and exits with status 2. */
void sm_files_guard_memory(void);
/* So do SIGINT, SIGTERM and SIGHUP, and a closed pipe or a size limit is an error of the write. */
void sm_files_guard_signals(void);

/* The descriptor that a name such as "-" or /dev/stdout stands for, or -1. */
int sm_descriptor_named(const char *path);
bool sm_names_stdout(const char *path);

/* Makes a folder and those above it. Those that are new go again if the files do. */
sm_status sm_files_make_folder(const char *path, sm_error *err);

/* Starts the file `path`, or standard output for "-". On success, end it with sm_file_close. */
sm_status sm_file_open(const char *path, sm_output *out, sm_error *err);
sm_status sm_file_close(const char *path, sm_output *out, sm_error *err);

/* Puts every closed file in its place if `status` is SM_OK, and else removes them all. */
sm_status sm_files_finish(sm_status status, sm_error *err);

#endif
