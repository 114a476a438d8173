#include "analysis/stalls/stalls.h"

#include "analysis/stalls/idle.h"
#include "analysis/stalls/tracking.h"
#include "model/names/failed_walks.h"
#include "model/names/names.h"

/* A timer's task is on the CPU in one stack each time, but for less than this part of the time.
 * A loop gets more even on a crowded machine. */
enum { LEAST_CPU_PART = 20 };

/* For each stack, whether it holds code of the program's, and not only markers or a native
 * thread's name. The caller frees it. */
static bool *find_named_stacks(const sm_stacks *stacks)
{
    bool *is_named = SM_NEW(bool, stacks->nodes.count);
    for (uint32_t i = 1; i < stacks->nodes.count; i++) {
        const sm_function *leaf = sm_stacks_leaf(stacks, i);
        const sm_bytes start = sm_stacks_text(stacks, leaf->owner ? leaf->owner : leaf->name);
        is_named[i] = is_named[stacks->nodes.items[i].parent] ||
                      ((leaf->code == SM_CODE_JAVA || leaf->code == SM_CODE_OTHER) &&
                       !sm_bytes_starts(start, "["));
    }
    return is_named;
}

static bool is_long_enough(const sm_profile *profile, const sm_run *run)
{
    const int64_t length = sm_range_length(run->range);
    return length >= sm_stall_threshold(profile) &&
           (run->on_cpu == SM_UNKNOWN || run->on_cpu >= length / LEAST_CPU_PART);
}

static void list_stalls(sm_profile *profile, const sm_runs *runs)
{
    bool *is_named = NULL, *fails = NULL;
    for (size_t i = 0; i < runs->count; i++) {
        const sm_run *run = &runs->items[i];
        const uint32_t stack = profile->weights.items[run->weight].stack;
        if (!is_long_enough(profile, run) || sm_is_idle(&profile->stacks, stack, run->state))
            continue;
        is_named = is_named ? is_named : find_named_stacks(&profile->stacks);
        fails = fails ? fails : sm_failed_stacks(&profile->stacks);
        if (is_named[stack] && !fails[stack])
            SM_PUSH(&profile->stalls.list,
                    (sm_stall){run->weight, run->timeline, run->range.first,
                               sm_range_length(run->range), run->samples, run->strays});
    }
    free(is_named);
    free(fails);
}

static int compare_stalls(const void *a, const void *b, void *context)
{
    const sm_profile *profile = context;
    const sm_stall *x = a, *y = b;
    const sm_thread *s = &profile->labels.threads.items[sm_stall_labels(profile, x)->thread];
    const sm_thread *t = &profile->labels.threads.items[sm_stall_labels(profile, y)->thread];
    int order = SM_ORDER(y->duration, x->duration);
    order = order ? order : SM_ORDER(x->timeline, y->timeline);
    order = order ? order : SM_ORDER(x->start, y->start);
    order = order ? order
                  : sm_bytes_compare(sm_stacks_text(&profile->stacks, s->name),
                                     sm_stacks_text(&profile->stacks, t->name));
    order = order ? order : SM_ORDER(s->id, t->id);
    return order ? order : SM_ORDER(x->weight, y->weight);
}

void sm_stalls_finish(sm_profile *profile)
{
    sm_stalls *stalls = &profile->stalls;
    if (!stalls->tracking)
        return;
    sm_runs runs = sm_tracking_collect(profile);
    list_stalls(profile, &runs);
    SM_RELEASE(&runs);
    sm_sort(stalls->list.items, stalls->list.count, sizeof(sm_stall), compare_stalls, profile);
}
