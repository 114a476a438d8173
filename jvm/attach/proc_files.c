#include "jvm/attach/proc_files.h"

#include "base/times.h"

#include <limits.h>
#include <signal.h>

/* The number at `index` among the words of `text`, or the last one if there are fewer. */
static int64_t number_at(sm_bytes text, int index)
{
    int64_t number = -1;
    for (sm_bytes word; index-- >= 0 && (word = sm_bytes_take_word(&text)).size > 0;)
        sm_parse_int(word, &number);
    return number;
}

static void read_status_line(sm_process *process, sm_bytes line)
{
    const sm_bytes key = sm_bytes_take_until(&line, ':');
    sm_bytes value = sm_bytes_trim(line);
    uint64_t caught;
    if (sm_bytes_is(key, "Name"))
        *(char *)mempcpy(process->name, value.data,
                         sm_bytes_head(value, sizeof process->name - 1).size) = '\0';
    else if (sm_bytes_is(key, "State") && value.size > 0)
        process->state = value.data[0];
    else if (sm_bytes_is(key, "Tgid"))
        process->group_pid = (int)number_at(value, 0);
    else if (sm_bytes_is(key, "NStgid"))
        process->own_pid = (int)number_at(value, INT_MAX);
    else if (sm_bytes_is(key, "Uid"))
        process->uid = (uid_t)number_at(value, 1);
    else if (sm_bytes_is(key, "Gid"))
        process->gid = (gid_t)number_at(value, 1);
    else if (sm_bytes_is(key, "SigCgt"))
        process->catches_quit = sm_take_hex(&value, &caught) && (caught >> (SIGQUIT - 1) & 1);
}

void sm_parse_proc_status(sm_bytes status, sm_process *process)
{
    while (status.size > 0)
        read_status_line(process, sm_bytes_take_until(&status, '\n'));
}

sm_bytes sm_parse_proc_maps(sm_bytes maps, const char *part, const char *root)
{
    while (maps.size > 0) {
        const sm_bytes line = sm_bytes_take_until(&maps, '\n');
        sm_bytes file = sm_bytes_from(line, sm_bytes_find_char(line, '/'));
        if (!sm_bytes_contains(file, part))
            continue;
        sm_bytes_drop(&file, " (deleted)");
        /* A chroot's files are shown with the path that leads to it. */
        sm_bytes within = file;
        return sm_bytes_skip(&within, root) && sm_bytes_starts(within, "/") ? within : file;
    }
    return SM_BYTES("");
}

int64_t sm_parse_proc_start(sm_bytes stat, int64_t ticks_a_second)
{
    enum { START_TIME_AFTER_NAME = 19 };
    const int64_t ticks =
        number_at(sm_bytes_from(stat, sm_bytes_find_last(stat, ')') + 1), START_TIME_AFTER_NAME);
    int64_t nanos;
    return ticks < 0 || __builtin_mul_overflow(ticks, SM_SECOND / ticks_a_second, &nanos) ? 0
                                                                                          : nanos;
}
