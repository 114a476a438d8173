#include "analysis/spans/groups.h"

static int compare_durations(const void *a, const void *b, void *context)
{
    const sm_span *spans = context;
    const uint32_t i = *(const uint32_t *)a, j = *(const uint32_t *)b;
    const int order = SM_ORDER(spans[i].duration, spans[j].duration);
    return order ? order : SM_ORDER(i, j);
}

static int compare_groups(const void *left, const void *right, void *context)
{
    const sm_stacks *stacks = context;
    const sm_span_group *a = left, *b = right;
    const int order = SM_ORDER(b->total, a->total);
    return order
               ? order
               : sm_bytes_compare(sm_stacks_text(stacks, a->name), sm_stacks_text(stacks, b->name));
}

sm_status sm_group_spans(const sm_profile *profile, sm_span_kind kind, const sm_filter *filter,
                         sm_naming naming, sm_span_groups *groups, sm_error *err)
{
    *groups = (sm_span_groups){0};
    sm_span *spans = profile->spans.list.items;
    bool *kept = SM_NEW(bool, profile->spans.list.count);
    const sm_status status = sm_filter_spans(filter, profile, naming, kept, err);
    sm_map ids = {0};
    for (uint32_t i = 0; i < profile->spans.list.count && status == SM_OK; i++) {
        if (!kept[i] || spans[i].kind != kind)
            continue;
        uint32_t *id = sm_map_at(&ids, spans[i].name);
        if (*id == SM_NONE) {
            *id = (uint32_t)groups->count;
            SM_PUSH(groups, (sm_span_group){.name = spans[i].name});
        }
        sm_span_group *group = &groups->items[*id];
        SM_PUSH(&group->spans, i);
        group->total = sm_add_clamped(group->total, spans[i].duration);
    }
    for (size_t i = 0; i < groups->count; i++)
        sm_sort(groups->items[i].spans.items, groups->items[i].spans.count, sizeof(uint32_t),
                compare_durations, spans);
    sm_sort(groups->items, groups->count, sizeof *groups->items, compare_groups,
            (void *)&profile->stacks);
    sm_map_free(&ids);
    free(kept);
    return status;
}

int64_t sm_span_percentile(const sm_profile *profile, const sm_span_group *group, int percent)
{
    const size_t rank = (group->spans.count * (size_t)percent + 99) / 100;
    return profile->spans.list.items[group->spans.items[rank > 0 ? rank - 1 : 0]].duration;
}

void sm_span_groups_free(sm_span_groups *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        SM_RELEASE(&groups->items[i].spans);
    SM_RELEASE(groups);
}
