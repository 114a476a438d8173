#include "model/stalls/stalls.h"

#include "model/names.h"
#include "model/stalls/idle.h"
#include "model/stalls/tracking.h"
#include "model/walks.h"

/* A timer's task is on the CPU in one stack each time, but for less than this part of the time.
 * A loop gets more even on a crowded machine. */
enum { LEAST_CPU_PART = 20 };

int64_t sm_stall_threshold(const sm_profile *profile)
{
    return profile->options.stall_after > 0 ? profile->options.stall_after : SM_STALL_AFTER;
}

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
    const int64_t length = sm_span_length(run->span);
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
                    (sm_stall){run->weight, run->timeline, run->span.first,
                               sm_span_length(run->span), run->samples, run->strays});
    }
    free(is_named);
    free(fails);
}

const sm_label_set *sm_stall_labels(const sm_profile *profile, const sm_stall *stall)
{
    return &profile->labels.sets.items[profile->weights.items[stall->weight].labels];
}

uint32_t sm_stall_stack(const sm_profile *profile, const sm_stall *stall)
{
    return profile->weights.items[stall->weight].stack;
}

void sm_add_stall_thread(sm_buffer *out, const sm_profile *profile, const sm_stall *stall)
{
    sm_add_thread_name(out, &profile->stacks,
                       &profile->labels.threads.items[sm_stall_labels(profile, stall)->thread]);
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

static void add_finding(sm_profile *profile)
{
    const sm_stall *longest = profile->stalls.list.items;
    sm_buffer message = {0}, evidence = {0};
    sm_buffer_add_text(&message, "Thread \"");
    sm_add_stall_thread(&message, profile, longest);
    sm_buffer_printf(&message, "\" stayed in one stack for %s, in ",
                     sm_format_duration(longest->duration).text);
    sm_add_leaf_name(&message, &profile->stacks, sm_stall_stack(profile, longest),
                     (sm_naming){.no_folders = true});
    sm_buffer_add_char(&message, '.');
    sm_buffer_printf(&evidence, "%s of %s or more; this one starts at %s.",
                     sm_format_counted((int64_t)profile->stalls.list.count, "stall").text,
                     sm_format_duration(sm_stall_threshold(profile)).text,
                     sm_format_duration(longest->start).text);
    sm_findings_add(&profile->findings,
                    (sm_finding){.id = "stall",
                                 .severity = SM_SEVERITY_WARNING,
                                 .message = sm_buffer_text(&message),
                                 .evidence = sm_buffer_text(&evidence),
                                 .next_step = "Read its stack for a loop that does not end, a lock "
                                              "that is held too long, or a call with no timeout.",
                                 .section = "stalls"});
    sm_buffer_free(&message);
    sm_buffer_free(&evidence);
}

void sm_stalls_finish(sm_profile *profile)
{
    sm_stalls *stalls = &profile->stalls;
    sm_deadlocks_find(profile);
    if (!stalls->tracking)
        return;
    sm_runs runs = sm_tracking_collect(profile);
    list_stalls(profile, &runs);
    SM_RELEASE(&runs);
    sm_sort(stalls->list.items, stalls->list.count, sizeof(sm_stall), compare_stalls, profile);
    if (stalls->list.count > 0)
        add_finding(profile);
}

void sm_stalls_free(sm_stalls *stalls)
{
    for (size_t i = 0; i < stalls->deadlocks.count; i++)
        SM_RELEASE(&stalls->deadlocks.items[i].waits);
    SM_RELEASE(&stalls->deadlocks);
    SM_RELEASE(&stalls->list);
    sm_strings_free(&stalls->deadlock_keys);
    sm_tracking_free(stalls->tracking);
}
