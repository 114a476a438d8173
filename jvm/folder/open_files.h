/* The files of a folder that processes are writing, as far as /proc shows them to us. */
#ifndef SM_JVM_FOLDER_OPEN_FILES_H
#define SM_JVM_FOLDER_OPEN_FILES_H

#include "base/memory.h"

#include <sys/types.h>

typedef struct sm_open_file {
    dev_t device;
    ino_t inode;
    int pid;
} sm_open_file;

typedef SM_ARRAY(sm_open_file) sm_open_files;

/* Lists the files, in any folder, whose name `is_wanted`. The caller releases them. */
sm_open_files sm_find_open_files(bool (*is_wanted)(const char *name));

/* The id of a process that has that file open for writing, or 0. */
int sm_writer_of(const sm_open_files *files, int folder_fd, const char *name);

#endif
