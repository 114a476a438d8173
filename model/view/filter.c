#include "model/view/filter.h"

static sm_status match_frame(const sm_patterns *patterns, const sm_stacks *stacks,
                             const sm_frame *frame, sm_naming naming, sm_buffer *name,
                             bool *matches, sm_error *err)
{
    name->size = 0;
    sm_add_frame_name(name, stacks, frame, (sm_naming){0});
    SM_TRY(sm_patterns_match(patterns, sm_buffer_bytes(name), matches, err));
    if (*matches || !(naming.lines || naming.signatures || naming.simple || naming.normalised))
        return SM_OK;
    naming.no_folders = false; /* some outputs set it, and all must keep the same stacks */
    name->size = 0;
    sm_add_frame_name(name, stacks, frame, naming);
    return sm_patterns_match(patterns, sm_buffer_bytes(name), matches, err);
}

sm_status sm_match_stacks(const sm_patterns *patterns, const sm_stacks *stacks, sm_naming naming,
                          bool *holds, sm_error *err)
{
    bool *matches = SM_NEW(bool, stacks->frames.count);
    sm_buffer name = {0};
    sm_status status = SM_OK;
    for (size_t i = 0; i < stacks->frames.count && status == SM_OK; i++)
        status = match_frame(patterns, stacks, &stacks->frames.items[i], naming, &name, &matches[i],
                             err);
    holds[SM_ROOT] = false;
    for (size_t i = 1; i < stacks->nodes.count; i++)
        holds[i] = holds[stacks->nodes.items[i].parent] || matches[stacks->nodes.items[i].frame];
    sm_buffer_free(&name);
    free(matches);
    return status;
}

/* Sets `kept[i]` for each stack. */
static sm_status keep_stacks(const sm_filter *filter, const sm_stacks *stacks, sm_naming naming,
                             bool *kept, sm_error *err)
{
    if (filter->include.count > 0)
        SM_TRY(sm_match_stacks(&filter->include, stacks, naming, kept, err));
    else
        memset(kept, true, stacks->nodes.count * sizeof *kept);
    if (filter->exclude.count == 0)
        return SM_OK;
    bool *holds = SM_NEW(bool, stacks->nodes.count);
    const sm_status status = sm_match_stacks(&filter->exclude, stacks, naming, holds, err);
    for (size_t i = 0; i < stacks->nodes.count; i++)
        kept[i] &= !holds[i];
    free(holds);
    return status;
}

static sm_status match_labels(const sm_filter *filter, const sm_profile *profile,
                              const sm_label_set *set, bool *matches, sm_error *err)
{
    const sm_bytes state = sm_stacks_text(&profile->stacks, set->state);
    *matches = filter->states.count == 0;
    for (size_t i = 0; i < filter->states.count; i++)
        *matches |= sm_bytes_is_nocase(state, filter->states.items[i]);
    if (!*matches || filter->threads.count == 0)
        return SM_OK;
    *matches = false;
    if (set->thread == 0)
        return SM_OK;
    sm_buffer name = {0};
    const sm_thread *thread = &profile->labels.threads.items[set->thread];
    sm_add_thread_name(&name, &profile->stacks, thread);
    sm_status status = sm_patterns_match(&filter->threads, sm_buffer_bytes(&name), matches, err);
    if (status == SM_OK && !*matches && thread->name == 0) {
        name.size = 0;
        sm_add_thread_title(&name, &profile->stacks, thread);
        status = sm_patterns_match(&filter->threads, sm_buffer_bytes(&name), matches, err);
    }
    sm_buffer_free(&name);
    return status;
}

bool sm_filter_is_set(const sm_filter *filter)
{
    return filter && (filter->include.count > 0 || filter->exclude.count > 0 ||
                      filter->threads.count > 0 || filter->states.count > 0);
}

sm_status sm_filter_pick(const sm_filter *filter, const sm_profile *profile, sm_naming naming,
                         bool *kept, sm_error *err)
{
    memset(kept, true, profile->weights.count * sizeof *kept);
    if (!sm_filter_is_set(filter))
        return SM_OK;
    bool *stacks = SM_NEW(bool, profile->stacks.nodes.count);
    bool *sets = SM_NEW(bool, profile->labels.sets.count);
    sm_status status = keep_stacks(filter, &profile->stacks, naming, stacks, err);
    for (size_t i = 0; i < profile->labels.sets.count && status == SM_OK; i++)
        status = match_labels(filter, profile, &profile->labels.sets.items[i], &sets[i], err);
    for (size_t i = 0; i < profile->weights.count; i++)
        kept[i] = stacks[profile->weights.items[i].stack] && sets[profile->weights.items[i].labels];
    free(stacks);
    free(sets);
    return status;
}

void sm_filter_hide_idle(const sm_filter *filter, const sm_profile *profile, bool *kept)
{
    if (!filter || filter->idle < SM_IDLE_HIDE)
        return;
    const sm_weight *weights = profile->weights.items;
    bool *has_others = SM_NEW(bool, profile->metrics.count);
    for (size_t i = 0; i < profile->weights.count; i++)
        has_others[weights[i].metric] |= kept[i] && !weights[i].is_idle && weights[i].value != 0;
    for (size_t i = 0; i < profile->weights.count; i++) {
        if (weights[i].is_idle && (filter->idle == SM_IDLE_HIDE || has_others[weights[i].metric]))
            kept[i] = false;
    }
    free(has_others);
}

sm_status sm_filter_apply(const sm_filter *filter, const sm_profile *profile, sm_naming naming,
                          bool *kept, sm_error *err)
{
    const sm_status status = sm_filter_pick(filter, profile, naming, kept, err);
    sm_filter_hide_idle(filter, profile, kept);
    return status;
}

sm_status sm_filter_spans(const sm_filter *filter, const sm_profile *profile, sm_naming naming,
                          bool *kept, sm_error *err)
{
    memset(kept, true, profile->spans.list.count * sizeof *kept);
    if (!sm_filter_is_set(filter))
        return SM_OK;
    bool *stacks = SM_NEW(bool, profile->stacks.nodes.count);
    sm_map verdicts = {0}; /* by thread and state */
    sm_status status = keep_stacks(filter, &profile->stacks, naming, stacks, err);
    for (size_t i = 0; i < profile->spans.list.count && status == SM_OK; i++) {
        const sm_span *span = &profile->spans.list.items[i];
        uint32_t *verdict = sm_map_at(&verdicts, sm_pair(span->thread, span->state));
        if (*verdict == SM_NONE) {
            const sm_label_set set = {.thread = span->thread, .state = span->state};
            bool matches = false;
            status = match_labels(filter, profile, &set, &matches, err);
            *verdict = matches;
        }
        /* A request that has no stack is not chosen or dropped by frames. */
        kept[i] = *verdict && (span->stack == SM_ROOT || stacks[span->stack]);
    }
    sm_map_free(&verdicts);
    free(stacks);
    return status;
}

void sm_filter_free(sm_filter *filter)
{
    sm_patterns_free(&filter->include);
    sm_patterns_free(&filter->exclude);
    sm_patterns_free(&filter->threads);
    SM_RELEASE(&filter->states);
}
