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

static bool is_long_enough(const sm_profile *profile, const sm_stretch *stretch)
{
    const int64_t length = sm_range_length(stretch->range);
    return length >= sm_stall_threshold(profile) &&
           (stretch->on_cpu == SM_UNKNOWN || stretch->on_cpu >= length / LEAST_CPU_PART);
}

static void add_stall(sm_profile *profile, const sm_stretch *stretch)
{
    const sm_weight *weight = &profile->weights.items[stretch->weight];
    const sm_label_set *set = &profile->labels.sets.items[weight->labels];
    const sm_span stall = {
        .kind = SM_SPAN_STALL,
        .name = sm_stacks_string(&profile->stacks, SM_BYTES("stall")),
        .thread = set->thread,
        .state = set->state,
        .stack = weight->stack,
        .start = sm_add_clamped(stretch->range.first, -profile->clocks.items[stretch->clock].shift),
        .duration = sm_range_length(stretch->range)};
    sm_span_label labels[2];
    labels[0] = sm_number_label(&profile->stacks, SM_LABEL_SAMPLES, stretch->samples);
    labels[1] = sm_number_label(&profile->stacks, SM_LABEL_STRAYS, stretch->strays);
    sm_spans_add(&profile->spans, stretch->clock, stall, labels, SM_COUNT_OF(labels));
}

/* A recorded wait for a lock is a stall too, unless samples have shown one of that thread. */
static void add_long_waits(sm_profile *profile, size_t first_stall)
{
    sm_spans *spans = &profile->spans;
    sm_map stalled = {0};
    for (size_t i = first_stall; i < spans->list.count; i++)
        *sm_map_at(&stalled, spans->list.items[i].thread) = 0;
    for (size_t i = 0; i < first_stall; i++) {
        sm_span wait = spans->list.items[i];
        if (wait.kind != SM_SPAN_LOCK || wait.duration < sm_stall_threshold(profile) ||
            sm_map_get(&stalled, wait.thread) != SM_NONE)
            continue;
        const sm_span_label *holder =
            sm_span_label_named(spans, &profile->stacks, &wait, SM_LABEL_HOLDER);
        sm_span_label labels[2] = {
            {sm_stacks_string(&profile->stacks, SM_BYTES(SM_LABEL_LOCK)), wait.name, SM_UNKNOWN}};
        if (holder)
            labels[1] = *holder;
        wait.kind = SM_SPAN_STALL;
        wait.name = sm_stacks_string(&profile->stacks, SM_BYTES("stall"));
        if (wait.stack == SM_ROOT)
            wait.stack = sm_stacks_unknown(&profile->stacks);
        sm_spans_add(spans, wait.clock, wait, labels, holder ? 2 : 1);
    }
    sm_map_free(&stalled);
}

sm_status sm_stalls_find(sm_profile *profile, sm_error *err)
{
    sm_stretches stretches;
    const sm_status status = sm_track_threads(profile, &stretches, err);
    const size_t first_stall = profile->spans.list.count;
    bool *is_named = NULL, *fails = NULL;
    for (size_t i = 0; i < stretches.count; i++) {
        const sm_stretch *stretch = &stretches.items[i];
        const uint32_t stack = profile->weights.items[stretch->weight].stack;
        if (!is_long_enough(profile, stretch) ||
            sm_is_idle(&profile->stacks, stack, stretch->state))
            continue;
        if (!is_named) {
            is_named = find_named_stacks(&profile->stacks);
            fails = sm_failed_stacks(&profile->stacks);
        }
        if (is_named[stack] && !fails[stack])
            add_stall(profile, stretch);
    }
    add_long_waits(profile, first_stall);
    free(is_named);
    free(fails);
    SM_RELEASE(&stretches);
    return status;
}

static int compare_stalls(const void *a, const void *b, void *context)
{
    const sm_span *spans = context;
    const uint32_t i = *(const uint32_t *)a, j = *(const uint32_t *)b;
    const int order = SM_ORDER(spans[j].duration, spans[i].duration);
    return order ? order : SM_ORDER(i, j);
}

void sm_stalls_rank(sm_profile *profile)
{
    sm_ids *list = &profile->stalls.list;
    for (uint32_t i = 0; i < profile->spans.list.count; i++) {
        if (profile->spans.list.items[i].kind == SM_SPAN_STALL)
            SM_PUSH(list, i);
    }
    sm_sort(list->items, list->count, sizeof *list->items, compare_stalls,
            profile->spans.list.items);
}
