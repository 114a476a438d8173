#include "agent/sampling/crowding.h"

#include <stdlib.h>

#include "agent/proc.h"

#define READING_GAP (250 * SM_MILLISECOND)

/* As if one turn in ten had waited for a tick. An idle core wakes in much less. */
#define LONG_MEAN_WAIT (200 * SM_MICROSECOND)

bool sm_is_crowded(sm_crowding *crowding, int tid)
{
    const int64_t now_ns = sm_now_ns();
    char text[96]; /* the time on a core, the time in its queue, and the number of turns */
    if (now_ns - crowding->read_at_ns >= READING_GAP &&
        sm_proc_read(tid, "schedstat", text, sizeof text)) {
        char *rest;
        strtoll(text, &rest, 10);
        const int64_t queued_ns = strtoll(rest, &rest, 10), turns = strtoll(rest, NULL, 10);
        if (turns > crowding->turns) {
            const int64_t mean_ns = (queued_ns - crowding->queued_ns) / (turns - crowding->turns);
            *crowding = (sm_crowding){now_ns, queued_ns, turns, mean_ns < LONG_MEAN_WAIT};
        }
    }
    return !crowding->has_core_at_once;
}
