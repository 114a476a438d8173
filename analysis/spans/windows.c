#include "analysis/spans/windows.h"

sm_window sm_window_at(const sm_profile *profile, uint32_t clock, sm_range range, uint32_t thread)
{
    if (clock == SM_NONE || range.first == SM_UNKNOWN)
        return (sm_window){.timeline = SM_NONE};
    const sm_clock *of = &profile->clocks.items[clock];
    /* Where there is one JVM, inputs that do not name theirs are of that one. */
    return (sm_window){.timeline = of->timeline,
                       .jvm = profile->jvms.count > 1 ? of->jvm : 0,
                       .thread = thread,
                       .range = {sm_clock_place(of, range.first), sm_clock_place(of, range.last)}};
}

sm_window sm_span_window(const sm_profile *profile, const sm_span *span, uint32_t thread)
{
    return sm_window_at(profile, span->clock, (sm_range){span->start, sm_span_end(span)}, thread);
}

sm_window sm_sample_window(const sm_profile *profile, const sm_logged_sample *sample,
                           uint32_t thread)
{
    return sm_window_at(profile, profile->measurements.items[sample->measurement].clock,
                        (sm_range){sample->time, sample->time}, thread);
}

void sm_windows_add(sm_windows *windows, sm_window window, uint32_t owner)
{
    window.owner = owner;
    if (window.timeline != SM_NONE)
        SM_PUSH(windows, window);
}

static int compare_threads(const sm_window *a, const sm_window *b)
{
    const int order = SM_ORDER(sm_pair(a->timeline, a->jvm), sm_pair(b->timeline, b->jvm));
    return order ? order : SM_ORDER(a->thread, b->thread);
}

static int compare_windows(const void *left, const void *right, void *context)
{
    (void)context;
    const sm_window *a = left, *b = right;
    int order = compare_threads(a, b);
    order = order ? order : SM_ORDER(a->range.first, b->range.first);
    return order ? order : SM_ORDER(a->owner, b->owner);
}

void sm_windows_sort(sm_windows *windows)
{
    sm_window *items = windows->items;
    sm_sort(items, windows->count, sizeof *items, compare_windows, NULL);
    for (size_t i = 0; i < windows->count; i++) {
        items[i].reach = items[i].range.last;
        if (i > 0 && compare_threads(&items[i - 1], &items[i]) == 0 &&
            items[i - 1].reach > items[i].reach)
            items[i].reach = items[i - 1].reach;
    }
}

int64_t sm_windows_join(sm_windows *windows)
{
    sm_windows_sort(windows);
    size_t count = 0;
    for (size_t i = 0; i < windows->count; i++) {
        const sm_window next = windows->items[i];
        sm_window *last = &windows->items[count > 0 ? count - 1 : 0];
        if (count > 0 && compare_threads(last, &next) == 0 && next.range.first <= last->reach)
            last->range.last = last->reach = next.reach;
        else
            windows->items[count++] = next;
    }
    windows->count = count;
    int64_t covered = 0;
    for (size_t i = 0; i < count; i++)
        covered = sm_add_clamped(covered, sm_range_length(windows->items[i].range));
    return covered;
}

/* How many windows start no later than `other` ends. */
static size_t count_before(const sm_windows *windows, const sm_window *other)
{
    size_t low = 0, high = windows->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        const sm_window *at = &windows->items[middle];
        const int order = compare_threads(at, other);
        if (order < 0 || (order == 0 && at->range.first <= other->range.last))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Goes back from there for as long as any earlier window reaches `other`. */
const sm_window *sm_windows_next(const sm_windows *windows, sm_window other, const sm_window *last)
{
    for (size_t i = last ? (size_t)(last - windows->items) : count_before(windows, &other);
         i-- > 0;) {
        const sm_window *at = &windows->items[i];
        if (compare_threads(at, &other) != 0 || at->reach < other.range.first)
            break;
        if (at->range.last >= other.range.first)
            return at;
    }
    return NULL;
}

int64_t sm_windows_next_start(const sm_windows *windows, sm_window other)
{
    const size_t at = count_before(windows, &other);
    return at < windows->count && compare_threads(&windows->items[at], &other) == 0
               ? windows->items[at].range.first
               : INT64_MAX;
}

int64_t sm_windows_overlap(const sm_windows *windows, sm_window other)
{
    int64_t sum = 0;
    for (const sm_window *at = NULL; (at = sm_windows_next(windows, other, at));)
        sum = sm_add_clamped(sum, sm_range_length(sm_range_overlap(at->range, other.range)));
    return sum;
}
