/* Joining the parts of rotated logs into JVMs' lives, whatever order they were given in. */
#include "analysis/gc/finish.h"

/* Files of one JVM may disagree on its start by this much. */
#define SAME_START (5 * SM_SECOND)

/* Files from many lives can lie side by side; this bounds the search for the one to continue. */
enum { LIVES_TRIED = 64 };

static const sm_clock *clock_of(const sm_profile *profile, const sm_gc_part *part)
{
    const sm_clock *clock = part->clock == SM_NONE ? NULL : &profile->clocks.items[part->clock];
    return clock && !sm_range_is_empty(clock->range) ? clock : NULL;
}

static bool is_first_of_source(const sm_gc *gc, uint32_t part)
{
    return part == 0 || gc->parts.items[part - 1].source != gc->parts.items[part].source;
}

static bool is_last_of_source(const sm_gc *gc, uint32_t part)
{
    return part + 1 == gc->parts.count || is_first_of_source(gc, part + 1);
}

/* When a part ends: in wall time if it tells, else on its clock, else by GC id. */
static int64_t rank_of(const sm_profile *profile, const sm_gc_part *part)
{
    const sm_clock *clock = clock_of(profile, part);
    if (!clock)
        return part->first_id;
    const bool is_dated = clock->kind == SM_CLOCK_UPTIME && clock->jvm_start != SM_UNKNOWN;
    return sm_add_clamped(clock->range.last, is_dated ? clock->jvm_start : 0);
}

static int compare_parts(const void *a, const void *b, void *context)
{
    const sm_profile *profile = context;
    const uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    const sm_gc_part *x = &profile->gc.parts.items[left], *y = &profile->gc.parts.items[right];
    int order = SM_ORDER(rank_of(profile, x), rank_of(profile, y));
    if (order == 0)
        order = SM_ORDER(x->first_id, y->first_id);
    if (order == 0)
        order =
            strcmp(profile->sources.items[x->source].path, profile->sources.items[y->source].path);
    return order != 0 ? order : SM_ORDER(left, right);
}

/* A file's path without the digits and endings that rotation and compression add. */
static sm_bytes series_of(const sm_source *source)
{
    static const char *const endings[] = {".gz",  ".zst", ".xz",  ".bz2", ".lz4", ".current",
                                          ".txt", ".log", ".xml", ".",    "-",    "_"};
    sm_bytes path = sm_bytes_of(source->path);
    for (size_t before = 0; before != path.size;) {
        before = path.size;
        while (path.size > 0 && sm_is_digit(path.data[path.size - 1]))
            path.size--;
        for (size_t i = 0; i < SM_COUNT_OF(endings); i++)
            sm_bytes_drop(&path, endings[i]);
    }
    return path;
}

/* The digits that rotation added, as "3" of "gc.log.3.current". A date has too many. */
static sm_bytes file_number(const sm_source *source)
{
    enum { DIGITS_MAX = 3 };
    sm_bytes ending = sm_bytes_from(sm_bytes_of(source->path), series_of(source).size);
    sm_bytes number = SM_BYTES("");
    while (ending.size > 0) {
        const sm_bytes word = sm_bytes_take_until(&ending, '.');
        int64_t value;
        if (word.size == 0 || (!sm_is_digit(word.data[0]) && word.data[0] != '-'))
            continue;
        if (number.size > 0 || word.size > DIGITS_MAX || !sm_is_digit(word.data[0]) ||
            !sm_parse_int(word, &value))
            return SM_BYTES("");
        number = word;
    }
    return number;
}

/* The JVM's numbers rise and start again, at 0 or J9's 001. Those of logrotate fall. */
static bool skips_file(const sm_source *last, const sm_source *next)
{
    int64_t before, after;
    return sm_bytes_equal(series_of(last), series_of(next)) &&
           sm_parse_int(file_number(last), &before) && sm_parse_int(file_number(next), &after) &&
           llabs(after - before) > 1 && after != 0 && !sm_bytes_is(file_number(next), "001");
}

static bool ids_follow(const sm_gc_part *last, const sm_gc_part *next)
{
    /* Cycles that are under way when the file changes end in the next with their lower ids. */
    return last->last_id != SM_NONE && next->first_id != SM_NONE &&
           next->first_id <= last->last_id + 1 && next->last_id >= last->last_id &&
           next->first_id >= last->first_id && next->last_id > last->first_id;
}

/* How far `next` is from carrying on where `last` ends; SM_UNKNOWN if it cannot be the same life.
 */
static int64_t distance(const sm_profile *profile, const sm_gc_part *last, const sm_gc_part *next)
{
    const sm_source *from = &profile->sources.items[last->source];
    const sm_source *to = &profile->sources.items[next->source];
    const sm_clock *before = clock_of(profile, last), *after = clock_of(profile, next);
    if (last->is_recording || last->is_contained || from == to ||
        strcmp(from->format, to->format) != 0 || !before != !after ||
        (before && before->kind != after->kind))
        return SM_UNKNOWN;
    const bool has_ids = last->last_id != SM_NONE && next->last_id != SM_NONE;
    if (has_ids && next->last_id < last->first_id)
        return SM_UNKNOWN;
    const bool is_series = sm_bytes_equal(series_of(from), series_of(to));
    if (!before)
        return ids_follow(last, next) || (is_series && has_ids && next->first_id > last->last_id)
                   ? llabs((int64_t)next->first_id - last->last_id)
                   : SM_UNKNOWN;
    if (next->first_stamp < last->last_stamp &&
        last->last_stamp - next->first_stamp > SM_SECOND / 10)
        return SM_UNKNOWN;
    const int64_t gap = llabs(sm_add_clamped(next->first_stamp, -last->last_stamp));
    if (before->jvm_start != SM_UNKNOWN && after->jvm_start != SM_UNKNOWN) {
        /* Wall time drifts against uptime over a long life. */
        const int64_t drift = llabs(sm_add_clamped(after->jvm_start, -before->jvm_start));
        return drift <= SAME_START + sm_range_length(before->range) / 1000 ? gap : SM_UNKNOWN;
    }
    return is_series || ids_follow(last, next) ? gap : SM_UNKNOWN;
}

/* The life that `part` carries on, or SM_NONE. `tails` holds each life's last part. */
static uint32_t life_to_continue(const sm_profile *profile, const sm_ids *tails, uint32_t part)
{
    const sm_gc *gc = &profile->gc;
    const sm_gc_part *next = &gc->parts.items[part];
    if (next->starts_jvm || next->is_recording || next->is_contained ||
        !is_first_of_source(gc, part))
        return SM_NONE;
    uint32_t best = SM_NONE;
    int64_t least = INT64_MAX;
    for (size_t life = tails->count; life-- > 0 && tails->count - life <= LIVES_TRIED;) {
        const sm_gc_part *last = &gc->parts.items[tails->items[life]];
        int64_t apart = distance(profile, last, next);
        if (apart == SM_UNKNOWN || !is_last_of_source(gc, tails->items[life]))
            continue;
        apart = ids_follow(last, next) ? apart / 2 : apart / 2 + INT64_MAX / 2;
        if (apart < least) {
            least = apart;
            best = (uint32_t)life;
        }
    }
    return best;
}

static void add_to_life(sm_gc_life *life, const sm_gc_part *part)
{
    /* Only some parts of a life may show that it is of the more specific kind. */
    if (part->collector > life->collector)
        life->collector = part->collector;
    if (part->clock < life->clock)
        life->clock = part->clock;
    life->event_count += part->event_count;
}

/* All parts of a life read on its earliest clock. */
static void share_clocks(sm_profile *profile)
{
    const sm_gc *gc = &profile->gc;
    for (uint32_t i = 0; i < gc->parts.count; i++) {
        const sm_gc_part *part = &gc->parts.items[i];
        if (part->clock == SM_NONE)
            continue;
        const uint32_t shared = gc->lives.items[part->life].clock;
        sm_clock *clock = &profile->clocks.items[part->clock];
        if (!part->is_recording)
            clock->is_ambiguous = !is_first_of_source(gc, i) || !is_last_of_source(gc, i);
        if (shared != part->clock)
            clock->same_as = shared;
    }
}

void sm_gc_join_parts(sm_profile *profile)
{
    sm_gc *gc = &profile->gc;
    sm_ids order = {0}, tails = {0};
    for (uint32_t i = 0; i < gc->parts.count; i++)
        SM_PUSH(&order, i);
    sm_sort(order.items, order.count, sizeof *order.items, compare_parts, profile);
    for (uint32_t i = 0; i < order.count; i++) {
        sm_gc_part *part = &gc->parts.items[order.items[i]];
        part->rank = i;
        part->life = life_to_continue(profile, &tails, order.items[i]);
        if (part->life == SM_NONE) {
            part->life = (uint32_t)gc->lives.count;
            SM_PUSH(&gc->lives, (sm_gc_life){.clock = SM_NONE,
                                             .range = SM_EMPTY_RANGE,
                                             .is_sequel = part->repeats != SM_NONE,
                                             .is_echo = part->is_contained});
            SM_PUSH(&tails, order.items[i]);
        } else {
            sm_gc_part *last = &gc->parts.items[tails.items[part->life]];
            last->open_pause_line = 0; /* it ends in the next file */
            part->skips_file = skips_file(&profile->sources.items[last->source],
                                          &profile->sources.items[part->source]);
            tails.items[part->life] = order.items[i];
        }
        add_to_life(&gc->lives.items[part->life], part);
    }
    share_clocks(profile);
    SM_RELEASE(&order);
    SM_RELEASE(&tails);
}

static bool has_only_safepoints(const sm_gc *gc, const sm_gc_life *life)
{
    size_t count = 0;
    while (count < life->event_count && sm_gc_events_of(gc, life)[count].type == SM_GC_SAFEPOINT)
        count++;
    return count == life->event_count;
}

/* A life's range on its own clock. */
static sm_range range_of_events(const sm_gc *gc, const sm_gc_life *life)
{
    const sm_gc_event *events = sm_gc_events_of(gc, life);
    return (sm_range){events[0].start, sm_gc_end(&events[life->event_count - 1])};
}

static bool may_be_one_jvm(const sm_profile *profile, const sm_gc_life *a, const sm_gc_life *b)
{
    const sm_clock *x = &profile->clocks.items[a->clock], *y = &profile->clocks.items[b->clock];
    const sm_range first = range_of_events(&profile->gc, a),
                   second = range_of_events(&profile->gc, b);
    return x->kind == y->kind && first.first <= second.last && second.first <= first.last &&
           (x->jvm_start == SM_UNKNOWN || y->jvm_start == SM_UNKNOWN ||
            llabs(sm_add_clamped(x->jvm_start, -y->jvm_start)) <= SAME_START);
}

void sm_gc_pair_safepoint_logs(sm_profile *profile)
{
    enum { PARTNERS_TRIED = 4096 };
    sm_gc *gc = &profile->gc;
    sm_ids lone = {0}, partners = {0};
    for (uint32_t i = 0; i < gc->lives.count; i++) {
        const sm_gc_life *life = &gc->lives.items[i];
        if (life->clock == SM_NONE || life->event_count == 0)
            continue;
        if (life->hides_pauses && has_only_safepoints(gc, life))
            SM_PUSH(&lone, i);
        else if (partners.count < PARTNERS_TRIED)
            SM_PUSH(&partners, i);
    }
    for (size_t i = 0; i < lone.count; i++) {
        sm_gc_life *life = &gc->lives.items[lone.items[i]];
        const uint32_t source = gc->parts.items[sm_gc_events_of(gc, life)->part].source;
        for (size_t j = 0; j < partners.count && !life->is_echo; j++) {
            const sm_gc_life *partner = &gc->lives.items[partners.items[j]];
            life->is_echo = gc->parts.items[sm_gc_events_of(gc, partner)->part].source != source &&
                            may_be_one_jvm(profile, life, partner);
        }
        life->hides_pauses = !life->is_echo;
        life->elapsed = life->is_echo ? 0 : life->elapsed;
    }
    SM_RELEASE(&lone);
    SM_RELEASE(&partners);
}
