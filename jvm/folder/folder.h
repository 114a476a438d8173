/* The folder that a recording goes into. */
#ifndef SM_JVM_FOLDER_FOLDER_H
#define SM_JVM_FOLDER_FOLDER_H

#include "base/error.h"
#include "base/memory.h"
#include "base/text/format.h"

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
/* Whether some JVM's file has that name. */
bool sm_is_part_name(const char *name);

/* Creates the folder, with its parents, if need be. It stays open until the program ends. */
sm_status sm_folder_open(sm_folder *folder, const char *name, sm_error *err);

/* `folder_fd` is an open folder in these. */

/* The numbers of the JVMs that have a profile there, in order. The caller releases them. */
sm_ids sm_folder_jvms(int folder_fd);
/* The size of a file, or -1 if there is none. A link is not followed. */
int64_t sm_part_size(int folder_fd, sm_part part, uint32_t jvm);
/* Opens a regular file for reading, or returns -1. */
int sm_part_open(int folder_fd, sm_part part, uint32_t jvm);

/* Whether an agent holds its lock on that JVM's profile. */
bool sm_is_being_recorded(int folder_fd, uint32_t jvm);

/* Copies `from`, a regular file, to the first JVM's file, which must be new, and closes it. */
sm_status sm_folder_receive(const sm_folder *folder, sm_part part, int from, sm_error *err);

#endif
