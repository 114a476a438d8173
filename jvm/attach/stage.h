/* Getting the agent to a JVM, and its files back, when the JVM cannot reach our own paths.
 *
 * Both then go through a private folder in the JVM's /tmp, which belongs to the JVM's user. */
#ifndef SM_JVM_ATTACH_STAGE_H
#define SM_JVM_ATTACH_STAGE_H

#include "jvm/attach/attach.h"
#include "jvm/folder/folder.h"

typedef struct sm_stage {
    const sm_hotspot *jvm;
    sm_short path; /* as the JVM sees it; empty until the folder is needed */
    int fd;
} sm_stage;

/* Whether `path` means the same file to the JVM, and its user has that access to it. */
bool sm_jvm_can_use(const sm_hotspot *jvm, const char *path, int access_mode);

/* Creates the folder, unless that has been done. */
sm_status sm_stage_create(sm_stage *stage, sm_error *err);

/* Sets `path` to the name by which the JVM is to load the agent that we have at `library`. */
sm_status sm_stage_library(sm_stage *stage, const char *library, sm_buffer *path, sm_error *err);

/* Copies the recording into `folder`. */
sm_status sm_stage_collect(const sm_stage *stage, const sm_folder *folder, sm_error *err);

/* Removes the folder, if there is one. */
void sm_stage_remove(const sm_stage *stage);

#endif
