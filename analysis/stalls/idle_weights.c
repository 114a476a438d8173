#include "analysis/stalls/idle_weights.h"

#include "analysis/stalls/activity.h"

/* The C library's frames from a call that waits to the kernel are no more than this. */
enum { WAIT_DEPTH = 4 };

static bool is_native_wait(sm_bytes name)
{
    static const char *const waits[] = {"cond_wait", "cond_timedwait", "cond_clockwait",
                                        "sem_wait",  "sem_timedwait",  "futex_abstimed_wait",
                                        "nanosleep", "epoll_wait",     "sigwait",
                                        "accept",    "__poll"};
    for (size_t i = 0; i < SM_COUNT_OF(waits); i++) {
        if (sm_bytes_contains(name, waits[i]))
            return true;
    }
    return false;
}

/* Whether a thread that has no Java frame rests, as most of the JVM's own do. */
static bool rests_outside_java(const sm_stacks *stacks, uint32_t stack)
{
    bool rests = false;
    for (int depth = 0; stack != SM_ROOT; stack = stacks->nodes.items[stack].parent) {
        const sm_function *function = sm_stacks_leaf(stacks, stack);
        const sm_bytes name = sm_stacks_text(stacks, function->name);
        if (function->code == SM_CODE_JAVA)
            return false;
        /* The agent's name for threads such as Signal Dispatcher. */
        rests |= depth == 0 && function->code == SM_CODE_VM &&
                 (sm_bytes_is(name, "service") || sm_bytes_is(name, "[JVM].service"));
        if (function->code != SM_CODE_KERNEL && depth++ < WAIT_DEPTH)
            rests |= is_native_wait(name);
    }
    return rests;
}

bool sm_metric_sees_waiting(const sm_metric *metric)
{
    return strcmp(metric->name, "wall") == 0 || strcmp(metric->name, "native") == 0;
}

void sm_mark_idle_weights(sm_profile *profile)
{
    sm_map verdicts = {0}; /* by stack and state */
    for (size_t i = 0; i < profile->weights.count; i++) {
        sm_weight *weight = &profile->weights.items[i];
        if (!sm_metric_sees_waiting(&profile->metrics.items[weight->metric]))
            continue;
        const uint32_t state = profile->labels.sets.items[weight->labels].state;
        uint32_t *verdict = sm_map_at(&verdicts, sm_pair(weight->stack, state));
        if (*verdict == SM_NONE)
            *verdict = sm_activity_of(&profile->stacks, weight->stack, state) == SM_IDLES ||
                       rests_outside_java(&profile->stacks, weight->stack);
        weight->is_idle = *verdict;
    }
    sm_map_free(&verdicts);
}
