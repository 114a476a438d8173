/* The .hpl file: choosing and claiming its name, and writing whole records to it. */
#ifndef SM_AGENT_LOG_LOGFILE_H
#define SM_AGENT_LOG_LOGFILE_H

#include <limits.h>

#include "agent/system.h"

typedef enum sm_log_mode {
    SM_LOG_REPLACE, /* whatever is there */
    SM_LOG_CREATE,  /* only where nothing is */
    SM_LOG_APPEND,  /* only to an .hpl log */
    SM_LOG_NUMBERED /* the first of NAME.hpl, NAME.2.hpl, ... that is free, with its companions */
} sm_log_mode;

typedef struct sm_log {
    char path[PATH_MAX];
    int number; /* 1 unless the name was numbered */
    int fd;     /* -1 when closed */
    int error;  /* the errno of the first failure, after which nothing more is written */
    int64_t size_on_disk;
    unsigned char *pending;
    size_t pending_size, pending_capacity;
    /* For encoding.h. */
    size_t fields_at;
    int64_t last_time_us;
} sm_log;

/* Opens `path` and holds an flock on it until it is closed. */
bool sm_log_open(sm_log *log, const char *path, sm_log_mode mode, sm_agent_error *err);
void sm_log_close(sm_log *log);

/* Drops what an open log holds. */
void sm_log_empty(sm_log *log);

/* Whether a file that starts with these bytes is an .hpl log. */
bool sm_log_is_head(const unsigned char *head, size_t size);

/* Whether SM_LOG_CREATE would accept `path` now. */
bool sm_log_may_create(const char *path, sm_agent_error *err);

/* The path of a file beside the log that bears its number: "gc.log" gives DIR/gc.2.log. */
bool sm_log_companion(const sm_log *log, const char *name, char path[PATH_MAX]);

/* Opens such a file to append to it, emptied unless `resumed`. Returns -1 with errno set. */
int sm_log_open_companion(const char *path, bool resumed);

/* Copies `pattern` with each %p replaced by `prefix` and the process id. */
bool sm_expand_pid(const char *pattern, const char *prefix, char path[PATH_MAX]);

/* Adds to the pending bytes. */
void sm_log_bytes(sm_log *log, const void *data, size_t size);

/* Call between records. If the write fails, the file is cut back to the last flush. */
bool sm_log_flush(sm_log *log);

/* After a failure, drops what is pending and allows writing again. False unless the file ends with
 * its last flush. */
bool sm_log_retry(sm_log *log);

#endif
