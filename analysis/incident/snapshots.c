#include "analysis/incident/snapshots.h"

/* -1 for a name that says it came first, 1 for one that says it came last, else 0. */
static int stage_of(sm_bytes name)
{
    static const char *const early[] = {"before", "baseline", NULL};
    static const char *const late[] = {"after", "diff", NULL};
    return sm_bytes_contains_any(name, late) - sm_bytes_contains_any(name, early);
}

/* -1 if there is none left. */
static int64_t take_next_number(sm_bytes *name)
{
    int64_t number = -1;
    while (name->size > 0 && !(sm_is_digit(name->data[0]) && sm_take_int(name, &number)))
        *name = sm_bytes_from(*name, 1);
    return number;
}

int sm_sources_order(const sm_profile *profile, uint32_t a, uint32_t b)
{
    const sm_bytes x = sm_bytes_of(profile->sources.items[a].name);
    const sm_bytes y = sm_bytes_of(profile->sources.items[b].name);
    int order = 0;
    for (sm_bytes x_rest = x, y_rest = y; order == 0 && x_rest.size + y_rest.size > 0;) {
        const int64_t left = take_next_number(&x_rest), right = take_next_number(&y_rest);
        order = SM_ORDER(left, right);
    }
    order = order ? order : stage_of(x) - stage_of(y);
    order = order ? order : sm_bytes_compare(x, y);
    return order ? order : SM_ORDER(a, b);
}

bool sm_sources_differ(const sm_profile *profile, uint32_t a, uint32_t b)
{
    const uint32_t i = profile->sources.items[a].jvm, j = profile->sources.items[b].jvm;
    if (i == j || i == SM_NONE || j == SM_NONE)
        return false;
    const sm_jvm *x = &profile->jvms.items[i], *y = &profile->jvms.items[j];
    const int releases[] = {sm_jvm_release(x), sm_jvm_release(y)};
    return (x->pid != SM_UNKNOWN && y->pid != SM_UNKNOWN && x->pid != y->pid) ||
           (x->start != SM_UNKNOWN && y->start != SM_UNKNOWN) ||
           (releases[0] && releases[1] && releases[0] != releases[1]);
}

static void add_row(sm_snapshots *list, uint32_t source, uint32_t number, size_t row)
{
    sm_snapshot *last = list->count > 0 ? &SM_LAST(list) : NULL;
    const bool is_same_source = last && last->source == source;
    if (is_same_source && last->number == number) {
        last->end = row + 1;
        return;
    }
    if (is_same_source)
        last->has_company = true;
    SM_PUSH(list, (sm_snapshot){source, number, row, row + 1, is_same_source});
}

static int compare_snapshots(const void *left, const void *right, void *context)
{
    const sm_snapshot *a = left, *b = right;
    return a->source == b->source ? SM_ORDER(a->number, b->number)
                                  : sm_sources_order(context, a->source, b->source);
}

/* Two folders may be two machines'. Only a process id, which in a container is often 1, or names
 * such as "before" and "after" show that they are of one JVM. */
static bool lie_apart(const sm_profile *profile, uint32_t a, uint32_t b)
{
    const sm_source *x = &profile->sources.items[a], *y = &profile->sources.items[b];
    const bool share_pid =
        x->jvm != SM_NONE && x->jvm == y->jvm && profile->jvms.items[x->jvm].pid > 1;
    return !share_pid && stage_of(sm_bytes_of(x->name)) == stage_of(sm_bytes_of(y->name)) &&
           !sm_bytes_equal(sm_path_folder(sm_bytes_of(x->path)),
                           sm_path_folder(sm_bytes_of(y->path)));
}

static bool fits(const sm_profile *profile, const sm_snapshots *group, uint32_t source)
{
    for (size_t i = 0; i < group->count && SM_LAST(group).source != source; i++) {
        if (sm_sources_differ(profile, group->items[i].source, source) ||
            lie_apart(profile, group->items[i].source, source))
            return false;
    }
    return true;
}

/* Each joins the first group that nothing sets it apart from. Releases `list`. */
static sm_snapshots_by_jvm sort_into_jvms(const sm_profile *profile, sm_snapshots *list)
{
    sm_sort(list->items, list->count, sizeof *list->items, compare_snapshots, (void *)profile);
    sm_snapshots_by_jvm all = {0};
    for (size_t i = 0; i < list->count; i++) {
        size_t at = 0;
        while (at < all.count && !fits(profile, &all.items[at], list->items[i].source))
            at++;
        SM_EXTEND(&all, at + 1);
        SM_PUSH(&all.items[at], list->items[i]);
    }
    SM_RELEASE(list);
    return all;
}

sm_snapshots_by_jvm sm_class_histograms(const sm_profile *profile)
{
    const sm_class_count *rows = profile->incident.classes.items;
    sm_snapshots list = {0};
    for (size_t i = 0; i < profile->incident.classes.count; i++)
        add_row(&list, rows[i].source, rows[i].histogram, i);
    return sort_into_jvms(profile, &list);
}

sm_snapshots_by_jvm sm_native_reports(const sm_profile *profile)
{
    const sm_native_amount *rows = profile->incident.native.items;
    sm_snapshots list = {0};
    for (size_t i = 0; i < profile->incident.native.count; i++)
        add_row(&list, rows[i].source, rows[i].report, i);
    return sort_into_jvms(profile, &list);
}

void sm_snapshots_free(sm_snapshots_by_jvm *all)
{
    for (size_t i = 0; i < all->count; i++)
        SM_RELEASE(&all->items[i]);
    SM_RELEASE(all);
}

const char *sm_snapshot_name(const sm_profile *profile, const sm_snapshot *snapshot,
                             sm_arena *arena)
{
    const char *file = profile->sources.items[snapshot->source].name;
    return snapshot->has_company
               ? sm_arena_printf(arena, "%s (number %u)", file, (unsigned)snapshot->number + 1)
               : file;
}
