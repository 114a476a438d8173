/* The folder that a recording goes into. */
#ifndef SM_JVM_FOLDER_H
#define SM_JVM_FOLDER_H

#include "base/error.h"
#include "base/format.h"
#include "base/memory.h"

#include <limits.h>

typedef struct sm_folder {
    const char *name;    /* as the user gave it */
    char path[PATH_MAX]; /* absolute, without links */
    int fd;
} sm_folder;

/* The files that one JVM leaves. */
typedef enum { SM_PART_PROFILE, SM_PART_GC_LOG, SM_PART_COUNTERS, SM_PART_COUNT } sm_part;

/* "gc.log" for the first JVM, "gc.2.log" for the second. */
sm_short sm_part_name(sm_part part, uint32_t jvm);
/* The JVM whose profile has that name, or 0. */
uint32_t sm_jvm_of_profile(const char *name);

/* Creates the folder, with its parents, if need be. It stays open until the program ends. */
sm_status sm_folder_open(sm_folder *folder, const char *name, sm_error *err);

/* Removes the files of an earlier recording, which would otherwise be read with the new one.
 * Fails, having removed nothing, if it is still being written or the files are someone else's. */
sm_status sm_folder_clear(const sm_folder *folder, sm_error *err);

/* The numbers of the JVMs that have a profile here, in no order. The caller releases them. */
sm_ids sm_folder_jvms(const sm_folder *folder);
/* The size of a file, or -1 if there is none. */
int64_t sm_folder_size(const sm_folder *folder, sm_part part, uint32_t jvm);

/* Whether an agent holds its lock on that JVM's profile in the open folder `folder_fd`. */
bool sm_is_being_recorded(int folder_fd, uint32_t jvm);

/* Copies `from`, a regular file, to the first JVM's file, and closes it. */
sm_status sm_folder_receive(const sm_folder *folder, sm_part part, int from, sm_error *err);

#endif
