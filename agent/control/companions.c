#include "agent/control/companions.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "agent/hotspot/gc_log.h"
#include "agent/proc.h"
#include "schema/counters.h"
#include "schema/hpl.h"

enum { LOG_HEAD_SIZE = 16384, COMPANION_HEAD_SIZE = 256 };

/* Empty unless `path` is a regular file: merely opening a device can have effects. */
static sm_bytes read_head(const char *path, char *room, size_t size)
{
    struct stat status;
    const bool is_file = sm_stat_path(path, &status) && S_ISREG(status.st_mode);
    const int fd = is_file ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    const ssize_t count = fd >= 0 ? read(fd, room, size) : 0;
    if (fd >= 0)
        close(fd);
    return (sm_bytes){room, count > 0 ? (size_t)count : 0};
}

/* For a key and a value below 128 bytes, whose lengths are one byte each. */
static bool find_fact(sm_bytes log, const char *key, sm_bytes *value)
{
    char field[32];
    const size_t size = (size_t)snprintf(field, sizeof field, "%c%s", (int)strlen(key), key);
    const char *at = memmem(log.data, log.size, field, size);
    if (!at || !sm_bytes_starts(log, SM_HPL_MAGIC))
        return false;
    const sm_bytes rest = sm_bytes_from(log, (size_t)(at - log.data) + size);
    *value = sm_bytes_head(sm_bytes_from(rest, 1), rest.size ? (unsigned char)rest.data[0] : 0);
    return rest.size > 0;
}

static bool may_write_gc_log(const sm_log *log, sm_bytes replaced)
{
    char path[PATH_MAX], room[COMPANION_HEAD_SIZE];
    if (!sm_log_companion(log, SM_AGENT_GC_LOG, path) || sm_proc_is_writing(path))
        return true;
    const sm_bytes head = read_head(path, room, sizeof room);
    sm_bytes start;
    return head.size == 0 || (find_fact(replaced, SM_HPL_KEY_GC_LOG, &start) &&
                              sm_bytes_equal(sm_bytes_head(head, start.size), start));
}

static bool may_write_counters(const sm_log *log, sm_bytes replaced)
{
    char path[PATH_MAX], room[COMPANION_HEAD_SIZE], line[160];
    if (!sm_log_companion(log, SM_COUNTERS_FILE, path))
        return true;
    const sm_bytes head = read_head(path, room, sizeof room);
    sm_bytes pid;
    if (head.size == 0 || !find_fact(replaced, SM_HPL_KEY_PID, &pid))
        return head.size == 0;
    snprintf(line, sizeof line, "\n" SM_COUNTERS_PID "\t%.*s\n", SM_SHOW(pid));
    return memmem(head.data, head.size, line, strlen(line)) != NULL;
}

bool sm_open_with_companions(sm_log *log, const sm_agent_options *options, sm_log_mode mode,
                             sm_agent_error *err)
{
    static char room[LOG_HEAD_SIZE];
    const sm_bytes replaced =
        read_head(options->log_path, room, mode == SM_LOG_REPLACE ? sizeof room : 0);
    const int earlier_number = log->number;
    if (!sm_log_open(log, options->log_path, mode, err))
        return false;
    if (mode == SM_LOG_APPEND)
        log->number = earlier_number;
    if (mode == SM_LOG_APPEND || mode == SM_LOG_NUMBERED)
        return true;
    const bool has_gc_log = options->gc_log || *options->gc_log_from;
    while ((has_gc_log && !may_write_gc_log(log, replaced)) ||
           (*options->counters && !may_write_counters(log, replaced)))
        log->number++;
    if (log->number > 1)
        sm_agent_say("the files beside %s take the number %d, so as to replace none of another's",
                     log->path, log->number);
    return true;
}

/* The log goes last, as it keeps other JVMs from the number. */
void sm_remove_with_companions(const sm_log *log)
{
    char path[PATH_MAX];
    if (sm_gc_log_is_ours(log) && sm_log_companion(log, SM_AGENT_GC_LOG, path))
        unlink(path);
    if (sm_log_companion(log, SM_COUNTERS_FILE, path))
        unlink(path);
    unlink(log->path);
}
