/* A collection moves a lock, so its address holds within one dump only. Between dumps, two queues
 * are one if their locks are of one class and some thread in each asks for it in one method. */
#include "analysis/stalls/queues.h"

#include "model/names/categories.h"

/* The innermost function that is not the JDK's, or else the innermost. */
static uint32_t asker_of(const sm_stacks *stacks, uint32_t leaf)
{
    const sm_node *nodes = stacks->nodes.items;
    for (uint32_t stack = leaf; stack != SM_ROOT; stack = nodes[stack].parent) {
        const sm_frame bare = {.function = stacks->frames.items[nodes[stack].frame].function};
        if (sm_frame_category(stacks, &bare) != SM_CATEGORY_JDK)
            return bare.function;
    }
    return stacks->frames.items[nodes[leaf].frame].function;
}

static int by_lock(const void *left, const void *right, void *context)
{
    const sm_blocked *rows = context;
    const uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
    int order = SM_ORDER(rows[i].source, rows[j].source);
    order = order ? order : SM_ORDER(rows[i].dump, rows[j].dump);
    order = order ? order : SM_ORDER(rows[i].lock, rows[j].lock);
    return order ? order : SM_ORDER(i, j);
}

static bool are_in_one_dump(const sm_blocked *a, const sm_blocked *b)
{
    return a->source == b->source && a->dump == b->dump;
}

typedef struct finder {
    const sm_profile *profile;
    sm_lock_queues queues;
    SM_ARRAY(const sm_blocked *) latest; /* by queue: a waiter of the last dump that shows it */
    sm_map by_asker, twins;
    uint32_t *queue_of; /* by row; SM_NONE outside --from and --to */
} finder;

static uint64_t asker_key(const finder *f, const sm_blocked *row)
{
    return sm_pair(row->lock_class, asker_of(&f->profile->stacks, row->stack));
}

/* `waiters` are the rows of one lock in one dump. */
static void add_waiters(finder *f, const uint32_t *waiters, size_t count)
{
    const sm_blocked *rows = f->profile->incident.blocked.items, *first = &rows[waiters[0]];
    uint32_t id = SM_NONE;
    for (size_t i = 0; i < count && id == SM_NONE; i++)
        id = sm_map_get(&f->by_asker, asker_key(f, &rows[waiters[i]]));
    /* Two locks of one dump are two queues, however alike. Their holders tell them apart. */
    if (id < f->latest.count && are_in_one_dump(f->latest.items[id], first)) {
        uint32_t *twin = sm_map_at(&f->twins, sm_pair(id, first->holder));
        if (*twin >= f->latest.count || are_in_one_dump(f->latest.items[*twin], first))
            *twin = (uint32_t)f->queues.count;
        id = *twin;
    }
    id = id != SM_NONE ? id : (uint32_t)f->queues.count;
    SM_EXTEND(&f->queues, (size_t)id + 1);
    SM_EXTEND(&f->latest, (size_t)id + 1);
    f->latest.items[id] = first;
    sm_lock_queue *queue = &f->queues.items[id];
    queue->dumps++;
    if ((int64_t)count > queue->threads)
        *queue = (sm_lock_queue){first, (int64_t)count, queue->dumps};
    for (size_t i = 0; i < count; i++) {
        uint32_t *known = sm_map_at(&f->by_asker, asker_key(f, &rows[waiters[i]]));
        *known = *known == SM_NONE ? id : *known;
        f->queue_of[waiters[i]] = id;
    }
}

/* The caller releases `queues` and frees `queue_of`. */
static finder find_queues(const sm_profile *profile)
{
    const sm_blocked *rows = profile->incident.blocked.items;
    finder f = {.profile = profile, .queue_of = SM_NEW(uint32_t, profile->incident.blocked.count)};
    sm_ids order = {0};
    for (uint32_t i = 0; i < profile->incident.blocked.count; i++) {
        f.queue_of[i] = SM_NONE;
        if (sm_profile_keeps(profile, rows[i].clock, rows[i].time))
            SM_PUSH(&order, i);
    }
    sm_sort(order.items, order.count, sizeof *order.items, by_lock, (void *)rows);
    for (size_t start = 0, end = 0; start < order.count; start = end) {
        const sm_blocked *first = &rows[order.items[start]];
        while (end < order.count && are_in_one_dump(first, &rows[order.items[end]]) &&
               first->lock == rows[order.items[end]].lock)
            end++;
        add_waiters(&f, order.items + start, end - start);
    }
    SM_RELEASE(&order);
    SM_RELEASE(&f.latest);
    sm_map_free(&f.by_asker);
    sm_map_free(&f.twins);
    return f;
}

static int by_length(const void *left, const void *right, void *context)
{
    (void)context;
    const sm_lock_queue *a = left, *b = right;
    int order = SM_ORDER(b->threads, a->threads);
    order = order ? order : SM_ORDER(b->dumps, a->dumps);
    return order ? order : SM_ORDER(a->first, b->first);
}

sm_lock_queues sm_lock_queues_of(const sm_profile *profile)
{
    finder f = find_queues(profile);
    free(f.queue_of);
    sm_sort(f.queues.items, f.queues.count, sizeof(sm_lock_queue), by_length, NULL);
    while (f.queues.count > 0 && SM_LAST(&f.queues).threads < 2)
        f.queues.count--;
    return f.queues;
}

static sm_range placed_range(const sm_profile *profile, const sm_span *span, uint32_t *timeline)
{
    const int64_t start = sm_span_place(profile, span, timeline);
    return (sm_range){start, sm_add_clamped(start, span->duration)};
}

static bool is_during(const sm_profile *profile, const sm_span *span, uint32_t clock,
                      sm_range range)
{
    if (clock == SM_NONE)
        return false;
    uint32_t timeline;
    const sm_range stall = placed_range(profile, span, &timeline);
    const sm_clock *on = &profile->clocks.items[clock];
    const sm_range other = {sm_clock_place(on, range.first), sm_clock_place(on, range.last)};
    return on->timeline == timeline && !sm_range_is_empty(sm_range_overlap(stall, other));
}

static uint32_t label_text(const sm_profile *profile, const sm_span *span, const char *key)
{
    const sm_span_label *label = sm_span_label_named(&profile->spans, &profile->stacks, span, key);
    return label ? label->text : 0;
}

static sm_stall_entry entry_of(const sm_profile *profile, const sm_span *span,
                               const sm_blocked *wait)
{
    if (wait)
        return (sm_stall_entry){span, wait, wait->lock_class,
                                profile->labels.threads.items[wait->holder].name, 1};
    return (sm_stall_entry){span, NULL, label_text(profile, span, SM_LABEL_LOCK),
                            label_text(profile, span, SM_LABEL_HOLDER), 1};
}

sm_stall_entries sm_stall_entries_of(const sm_profile *profile, const sm_ids *ranks)
{
    const sm_blocked *rows = profile->incident.blocked.items;
    finder f = find_queues(profile);
    /* Two linked lists: each thread's rows, and each queue's entries. */
    sm_map last_row = {0}, last_entry = {0};
    sm_ids row_before = {0}, entry_before = {0};
    for (uint32_t i = 0; i < profile->incident.blocked.count; i++) {
        uint32_t *last = sm_map_at(&last_row, rows[i].thread);
        SM_PUSH(&row_before, *last);
        *last = i;
    }
    sm_stall_entries entries = {0};
    for (size_t i = 0; i < ranks->count; i++) {
        const sm_span *span = sm_stall_at(profile, ranks->items[i]);
        uint32_t row = sm_map_get(&last_row, span->thread);
        while (row < row_before.count && !is_during(profile, span, rows[row].clock,
                                                    (sm_range){rows[row].time, rows[row].time}))
            row = row_before.items[row];
        const sm_stall_entry entry =
            entry_of(profile, span, row < row_before.count ? &rows[row] : NULL);
        const uint64_t queue =
            entry.wait ? sm_pair(SM_NONE, f.queue_of[row]) : sm_pair(entry.lock, entry.holder);
        uint32_t *last = sm_map_at(&last_entry, queue);
        uint32_t at = entry.wait || entry.holder != 0 ? *last : SM_NONE;
        while (at < entries.count && !is_during(profile, entries.items[at].span, span->clock,
                                                (sm_range){span->start, sm_span_end(span)}))
            at = entry_before.items[at];
        if (at < entries.count) {
            entries.items[at].threads++;
            continue;
        }
        SM_PUSH(&entry_before, *last);
        *last = (uint32_t)entries.count;
        SM_PUSH(&entries, entry);
    }
    SM_RELEASE(&row_before);
    SM_RELEASE(&entry_before);
    sm_map_free(&last_row);
    sm_map_free(&last_entry);
    SM_RELEASE(&f.queues);
    free(f.queue_of);
    return entries;
}
