/* Another process, as /proc shows it. */
#ifndef SM_JVM_ATTACH_PROCESS_H
#define SM_JVM_ATTACH_PROCESS_H

#include "base/error.h"
#include "base/text/buffer.h"

#include <sys/types.h>

typedef struct sm_process {
    int pid;
    int fd; /* its folder in /proc, which never comes to mean a later process with the same id */
    /* As of the last sm_process_refresh. */
    int own_pid;   /* in its own namespace */
    int group_pid; /* not `pid` if that is one of its threads */
    uid_t uid;     /* effective */
    gid_t gid;
    char state;
    char name[32];
    bool catches_quit;
} sm_process;

/* Returns false with errno set. On success, close it. */
bool sm_process_open(sm_process *process, int pid);
void sm_process_close(sm_process *process);
/* Returns false once the process has ended. */
bool sm_process_refresh(sm_process *process);

/* Replaces `text` by a file such as "cmdline". Returns false with errno set. */
bool sm_process_read(const sm_process *process, const char *file, sm_buffer *text);

/* Replaces `path` by that of the first mapped file whose path holds `part`, as the process sees
 * it. Returns false with errno set, to ENOENT if there is none. */
bool sm_process_find_mapping(const sm_process *process, const char *part, sm_buffer *path);

bool sm_process_has_thread(const sm_process *process, const char *name);
/* Nanoseconds since it started. */
int64_t sm_process_age(const sm_process *process);
/* The name of its user, or the number. It lasts until the next call. */
const char *sm_process_user(const sm_process *process);

/* Opens an absolute path as the process would, so links stay within its container. */
int sm_process_open_path(const sm_process *process, const char *path, int flags);

/* Root acts as the process's user between these two, so that it can do nothing in that user's
 * folders that the user could not. They do not nest, and keep errno. */
bool sm_process_become(const sm_process *process);
void sm_process_revert(void);

bool sm_process_signal(const sm_process *process, int number);

#endif
