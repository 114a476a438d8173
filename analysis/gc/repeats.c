/* Two logs, or two recordings, that hold the same GC events: a partial copy, a log with other
 * decorators, a console log beside the file.
 *
 * Where two parts overlap, the overlap begins with the first collection of one of them. So each
 * part's first collection is looked for in the others, and from a match both are walked side by
 * side until one ends. If they agree throughout, the part that began later loses what it repeats.
 * Each event is thus kept by the earliest part that holds it. */
#include "analysis/gc/finish.h"
#include "base/map.h"

/* Two outputs of one JVM stamp a line alike, but may round or write it a moment apart. */
#define SAME_TIME (SM_SECOND / 10)

enum {
    HEADS_TRIED = 16,  /* of the parts that begin with collections alike */
    WALKS_TRIED = 16,  /* for each part, in vain */
    LINES_MISSED = 3,  /* in a row, as when the application's output garbles a console log */
    UNTIMED_TWINS = 3, /* fewer could be chance, unless their times agree too */
};

/* A part's pauses, or its cycles. */
typedef struct sequence {
    sm_ids events;
    uint32_t next_alike; /* the next part whose first event has the same fingerprint */
    int vain_walks;
} sequence;

typedef struct finder {
    sm_profile *profile;
    sequence *sequences; /* by part */
    bool *is_repeated;   /* by event */
    unsigned *types;     /* by part: a bit for each type of event that it has */
    unsigned *told;      /* by part: the same of the parts that it repeats */
    sm_map settled;      /* the pairs of parts that are known to overlap */
} finder;

static uint64_t fingerprint(const sm_gc_event *event)
{
    return sm_hash_word(sm_hash_word(event->id) ^ (uint64_t)(event->duration / SM_MICROSECOND));
}

static bool may_agree(int64_t a, int64_t b, int64_t slack)
{
    return a == SM_UNKNOWN || b == SM_UNKNOWN || llabs(sm_add_clamped(a, -b)) <= slack;
}

/* When the event began on a clock of that kind, as its own file tells; or SM_UNKNOWN. */
static int64_t start_on(const sm_profile *profile, const sm_gc_event *event, sm_clock_kind kind)
{
    const uint32_t id = profile->gc.parts.items[event->part].clock;
    if (id == SM_NONE || event->start == SM_UNKNOWN)
        return SM_UNKNOWN;
    const sm_clock *clock = &profile->clocks.items[id];
    if (clock->kind == kind)
        return event->start;
    return kind == SM_CLOCK_WALL && clock->kind == SM_CLOCK_UPTIME && clock->jvm_start != SM_UNKNOWN
               ? sm_add_clamped(clock->jvm_start, event->start)
               : SM_UNKNOWN;
}

static bool share_clock(const sm_profile *profile, const sm_gc_event *a, const sm_gc_event *b,
                        sm_clock_kind kind)
{
    return start_on(profile, a, kind) != SM_UNKNOWN && start_on(profile, b, kind) != SM_UNKNOWN;
}

static bool are_twins(const sm_profile *profile, const sm_gc_event *a, const sm_gc_event *b)
{
    if (fingerprint(a) != fingerprint(b) || !may_agree(a->heap.before, b->heap.before, 0) ||
        !may_agree(a->heap.after, b->heap.after, 0))
        return false;
    for (sm_clock_kind kind = SM_CLOCK_WALL; kind <= SM_CLOCK_OWN; kind++) {
        /* Wall time drifts against uptime over a long life. */
        const int64_t uptime = start_on(profile, a->start > b->start ? b : a, SM_CLOCK_UPTIME);
        const int64_t drift = kind == SM_CLOCK_WALL && uptime != SM_UNKNOWN ? uptime / 1000 : 0;
        if (!may_agree(start_on(profile, a, kind), start_on(profile, b, kind), SAME_TIME + drift))
            return false;
    }
    return true;
}

/* A place in each of two sequences. */
typedef struct walk {
    const sm_ids *events[2];
    size_t at[2];
} walk;

static sm_gc_event *event_at(const finder *f, const walk *w, int side)
{
    return &f->profile->gc.events.items[w->events[side]->items[w->at[side]]];
}

static bool has_ended(const walk *w)
{
    return w->at[0] >= w->events[0]->count || w->at[1] >= w->events[1]->count;
}

/* Moves on to the nearest pair of twins, past a few events that only one side has. */
static bool find_twins(const finder *f, walk *w)
{
    for (size_t missed = 0; missed <= LINES_MISSED && !has_ended(w); missed++) {
        for (int side = 0; side < 2; side++) {
            walk tried = *w;
            tried.at[side] += missed;
            if (!has_ended(&tried) &&
                are_twins(f->profile, event_at(f, &tried, 0), event_at(f, &tried, 1))) {
                *w = tried;
                return true;
            }
        }
    }
    return false;
}

static bool agree_to_end(const finder *f, walk w)
{
    const sm_profile *profile = f->profile;
    const sm_gc_event *a = event_at(f, &w, 0), *b = event_at(f, &w, 1);
    size_t twins = 0;
    for (; find_twins(f, &w); twins++)
        w.at[0]++, w.at[1]++;
    const bool is_dated = share_clock(profile, a, b, SM_CLOCK_WALL);
    const sm_source *x = &profile->sources.items[profile->gc.parts.items[a->part].source];
    const sm_source *y = &profile->sources.items[profile->gc.parts.items[b->part].source];
    const bool may_be_repetitions = profile->options.keeps_runs && x->argument != y->argument;
    const bool is_timed =
        is_dated || (share_clock(profile, a, b, SM_CLOCK_UPTIME) && a->heap.before != SM_UNKNOWN);
    return has_ended(&w) && (is_dated || !may_be_repetitions) &&
           twins >= (is_timed ? 1 : UNTIMED_TWINS);
}

/* Of two parts that begin together, the one that tells more counts, whichever was given first. */
static bool outranks(const finder *f, uint32_t a, uint32_t b)
{
    const sm_gc_part *x = &f->profile->gc.parts.items[a], *y = &f->profile->gc.parts.items[b];
    const sm_source *s = &f->profile->sources.items[x->source];
    const sm_source *t = &f->profile->sources.items[y->source];
    int order = SM_ORDER(y->hides_pauses, x->hides_pauses);
    order = order ? order : SM_ORDER(f->sequences[a].events.count, f->sequences[b].events.count);
    order = order ? order : SM_ORDER(x->clock != SM_NONE, y->clock != SM_NONE);
    order = order ? order : SM_ORDER(!s->damage, !t->damage);
    order = order ? order : SM_ORDER(x->event_count, y->event_count);
    order = order ? order : SM_ORDER(s->bytes, t->bytes);
    order = order ? order : strcmp(t->name, s->name);
    return order ? order > 0 : a < b;
}

/* Side 1 loses its twins, and the time up to where side 0 ends. */
static void mark_repeats(finder *f, walk w)
{
    sm_profile *profile = f->profile;
    const sm_gc_event *kept = event_at(f, &w, 0), *lost = event_at(f, &w, 1);
    for (; find_twins(f, &w); w.at[0]++, w.at[1]++) {
        kept = event_at(f, &w, 0);
        lost = event_at(f, &w, 1);
        f->is_repeated[w.events[1]->items[w.at[1]]] = true;
    }
    const sm_gc_part *winner = &profile->gc.parts.items[kept->part];
    sm_gc_part *loser = &profile->gc.parts.items[lost->part];
    int64_t until = sm_gc_end(lost);
    if (until != SM_UNKNOWN && kept->start != SM_UNKNOWN && winner->clock != SM_NONE)
        until = sm_add_clamped(
            lost->start,
            sm_add_clamped(profile->clocks.items[winner->clock].range.last, -kept->start));
    if (loser->repeats == SM_NONE || until > loser->repeats_until) {
        loser->repeats = winner->source;
        loser->repeats_until = until;
    }
    f->told[lost->part] |= f->types[kept->part];
}

/* `head` is a part whose first collection may be the one at `at` of `part`. */
static void try_overlap(finder *f, uint32_t part, size_t at, uint32_t head)
{
    const sm_gc_part *parts = f->profile->gc.parts.items;
    const walk w = {{&f->sequences[part].events, &f->sequences[head].events}, {at, 0}};
    if (parts[part].source == parts[head].source ||
        parts[part].is_recording != parts[head].is_recording ||
        f->sequences[head].vain_walks >= WALKS_TRIED ||
        !are_twins(f->profile, event_at(f, &w, 0), event_at(f, &w, 1)) ||
        (at == 0 && !outranks(f, part, head)) ||
        sm_map_get(&f->settled, sm_pair(head, part)) != SM_NONE)
        return;
    if (!agree_to_end(f, w)) {
        f->sequences[head].vain_walks++;
        return;
    }
    *sm_map_at(&f->settled, sm_pair(part, head)) = 0;
    mark_repeats(f, w);
}

/* A recording's threads write their events out of order. */
static int compare_starts(const void *a, const void *b, void *context)
{
    const sm_gc_event *events = context;
    return SM_ORDER(events[*(const uint32_t *)a].start, events[*(const uint32_t *)b].start);
}

static void find_overlaps(finder *f, sm_gc_type type)
{
    const sm_gc *gc = &f->profile->gc;
    f->sequences = SM_NEW(sequence, gc->parts.count);
    for (uint32_t i = 0; i < gc->events.count; i++) {
        if (gc->events.items[i].type == type && gc->events.items[i].duration != SM_UNKNOWN)
            SM_PUSH(&f->sequences[gc->events.items[i].part].events, i);
    }
    sm_map heads = {0};
    for (uint32_t part = 0; part < gc->parts.count; part++) {
        sm_ids *events = &f->sequences[part].events;
        if (events->count == 0)
            continue;
        if (gc->parts.items[part].is_recording)
            sm_sort(events->items, events->count, sizeof *events->items, compare_starts,
                    gc->events.items);
        uint32_t *newest = sm_map_at(&heads, fingerprint(&gc->events.items[events->items[0]]));
        f->sequences[part].next_alike = *newest;
        *newest = part;
    }
    for (uint32_t part = 0; part < gc->parts.count; part++) {
        const sm_ids *events = &f->sequences[part].events;
        for (size_t at = 0; at < events->count; at++) {
            uint32_t head = sm_map_get(&heads, fingerprint(&gc->events.items[events->items[at]]));
            for (int tried = 0; head != SM_NONE && tried < HEADS_TRIED; tried++) {
                try_overlap(f, part, at, head);
                head = f->sequences[head].next_alike;
            }
        }
    }
    sm_map_free(&heads);
    for (size_t i = 0; i < gc->parts.count; i++)
        SM_RELEASE(&f->sequences[i].events);
    free(f->sequences);
}

void sm_gc_find_repeats(sm_profile *profile, bool *is_repeated)
{
    const sm_gc *gc = &profile->gc;
    finder f = {.profile = profile,
                .is_repeated = is_repeated,
                .types = SM_NEW(unsigned, gc->parts.count),
                .told = SM_NEW(unsigned, gc->parts.count)};
    for (size_t i = 0; i < gc->events.count; i++)
        f.types[gc->events.items[i].part] |= 1u << gc->events.items[i].type;
    find_overlaps(&f, SM_GC_PAUSE);
    find_overlaps(&f, SM_GC_CYCLE);
    /* A pause without a twin is one that the other part missed. Other events go by their time. */
    for (size_t i = 0; i < gc->events.count; i++) {
        const sm_gc_event *event = &gc->events.items[i];
        const int64_t until = gc->parts.items[event->part].repeats_until;
        is_repeated[i] |=
            event->type != SM_GC_PAUSE && f.told[event->part] & 1u << event->type &&
            (until == SM_UNKNOWN || sm_gc_end(event) <= sm_add_clamped(until, SM_MILLISECOND));
    }
    sm_map_free(&f.settled);
    free(f.types);
    free(f.told);
}
