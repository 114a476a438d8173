/* Telling the call trees of GC pauses and counters, which we wrote, from sampled stacks. */
#include "model/names/names.h"
#include "readers/pprof/file.h"

/* A counter's stacks are thread;counter, or those two reversed. See analysis/counters/tree.c. */
static bool is_stack_of_counter(const sm_stacks *stacks, uint32_t stack, const sm_metric *metric)
{
    sm_bytes counter = sm_bytes_of(metric->name);
    sm_bytes_skip(&counter, SM_COUNTER_PREFIX);
    sm_buffer name = {0};
    bool is_named = false;
    for (int depth = 0; depth < 2 && stack != SM_ROOT; depth++) {
        name.size = 0;
        sm_add_leaf_name(&name, stacks, stack, (sm_naming){0});
        is_named |= sm_bytes_equal(sm_buffer_bytes(&name), counter);
        stack = stacks->nodes.items[stack].parent;
    }
    sm_buffer_free(&name);
    return is_named && stack == SM_ROOT;
}

/* Samples can have a counter's name, as perf's `cycles` do, but they count their events. */
void sm_pprof_recognise_trees(sm_profile *profile)
{
    sm_metric *metrics = profile->metrics.items;
    bool *has_methods = SM_NEW(bool, profile->metrics.count);
    for (size_t i = 0; i < profile->weights.count; i++) {
        const sm_weight *weight = &profile->weights.items[i];
        sm_metric *metric = &metrics[weight->metric];
        if (!metric->lacks_events || has_methods[weight->metric])
            continue;
        has_methods[weight->metric] = !is_stack_of_counter(&profile->stacks, weight->stack, metric);
        metric->origin = has_methods[weight->metric] ? SM_FROM_SAMPLES : SM_FROM_SAVED_TREE;
    }
    for (size_t i = 0; i < profile->metrics.count; i++) {
        if (strcmp(metrics[i].name, "gc_pause") == 0)
            metrics[i].origin = SM_FROM_SAVED_TREE;
    }
    free(has_methods);
}
