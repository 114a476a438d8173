#include "analysis/incident/classes.h"

int64_t sm_histogram_total(const sm_profile *profile, const sm_snapshot *histogram)
{
    const sm_class_count *last = &profile->incident.classes.items[histogram->end - 1];
    return last->name == 0 ? last->bytes : SM_UNKNOWN;
}

/* Each class of `list` as one histogram has it. A whole one that lacks a class has none of it. The
 * caller frees the result. */
static sm_class_count *look_up(const sm_profile *profile, const sm_snapshot *histogram,
                               const sm_class_list *list, const sm_map *places)
{
    const int64_t absent = sm_histogram_total(profile, histogram) != SM_UNKNOWN ? 0 : SM_UNKNOWN;
    sm_class_count *found = SM_NEW(sm_class_count, list->count);
    for (size_t i = 0; i < list->count; i++)
        found[i].instances = found[i].bytes = absent;
    for (size_t i = histogram->first; i < histogram->end; i++) {
        const sm_class_count *row = &profile->incident.classes.items[i];
        const uint32_t place = sm_map_get(places, row->name);
        if (place != SM_NONE)
            found[place] = *row;
    }
    return found;
}

/* Goes back in time, so that `later` is the class's size in the next histogram that tells. */
static void compare(const sm_profile *profile, const sm_snapshots *histograms, sm_class_list *list)
{
    sm_map places = {0};
    int64_t *later = SM_NEW(int64_t, list->count);
    for (uint32_t i = 0; i < list->count; i++) {
        *sm_map_at(&places, list->items[i].name) = i;
        later[i] = list->items[i].bytes;
    }
    for (size_t at = histograms->count - 1; at-- > 0;) {
        sm_class_count *then = look_up(profile, &histograms->items[at], list, &places);
        for (size_t i = 0; i < list->count; i++) {
            sm_class_figures *figures = &list->items[i];
            if (then[i].bytes == SM_UNKNOWN)
                continue;
            figures->ever_shrank |= then[i].bytes > later[i];
            later[i] = then[i].bytes;
            if (at == 0) {
                figures->more_instances = figures->instances - then[i].instances;
                figures->more_bytes = figures->bytes - then[i].bytes;
            }
        }
        free(then);
    }
    free(later);
    sm_map_free(&places);
}

static int by_bytes(const void *left, const void *right, void *context)
{
    const sm_class_figures *a = left, *b = right;
    const int order = SM_ORDER(b->bytes, a->bytes);
    return order ? order
                 : sm_bytes_compare(sm_stacks_text(context, a->name),
                                    sm_stacks_text(context, b->name));
}

static int by_growth(const void *left, const void *right, void *context)
{
    const sm_class_figures *a = left, *b = right;
    const int order = SM_ORDER(b->more_bytes, a->more_bytes);
    return order ? order : by_bytes(left, right, context);
}

/* The collector pads the heap with these; no program made them. */
static bool is_padding(sm_bytes name)
{
    return sm_bytes_starts(name, "jdk.internal.vm.Filler");
}

sm_class_census sm_take_census(const sm_profile *profile, const sm_snapshots *histograms)
{
    sm_class_census census = {0};
    const sm_snapshot *last = &SM_LAST(histograms);
    for (size_t i = last->first; i < last->end; i++) {
        const sm_class_count *row = &profile->incident.classes.items[i];
        if (row->name != 0)
            SM_PUSH(&census.largest, (sm_class_figures){row->name, row->instances, row->bytes,
                                                        SM_UNKNOWN, SM_UNKNOWN, false});
    }
    compare(profile, histograms, &census.largest);
    for (size_t i = 0; i < census.largest.count; i++) {
        const sm_class_figures *figures = &census.largest.items[i];
        if (figures->more_bytes > 0 && !is_padding(sm_stacks_text(&profile->stacks, figures->name)))
            SM_PUSH(&census.grown, *figures);
    }
    void *stacks = (void *)&profile->stacks;
    sm_sort(census.largest.items, census.largest.count, sizeof(sm_class_figures), by_bytes, stacks);
    sm_sort(census.grown.items, census.grown.count, sizeof(sm_class_figures), by_growth, stacks);
    return census;
}

void sm_census_free(sm_class_census *census)
{
    SM_RELEASE(&census->largest);
    SM_RELEASE(&census->grown);
}
