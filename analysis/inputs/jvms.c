/* Each input notes its JVM apart. The notes are joined in three steps, each a union of sets:
 *
 * 1. Companions, the files of one folder with the same number in their names, as `record` writes
 *    them, are of one JVM if nothing in them says otherwise.
 * 2. Notes with a start join the nearest one that agrees with them.
 * 3. Notes without one join those that say exactly the same, or the only JVM with their process
 *    id. */
#include "analysis/inputs/jvms.h"

/* Two formats take a JVM's start at different moments. In one format it differs by rounding. */
#define SAME_START_WITH_PID (2 * SM_SECOND)
#define SAME_START_BESIDE SM_SECOND
#define SAME_START (250 * SM_MILLISECOND)
#define SAME_START_IN_ONE_FORMAT (2 * SM_MILLISECOND)

enum { NEIGHBOURS_TRIED = 64 };

typedef struct notes {
    sm_profile *profile;
    sm_jvm *jvms;
    uint32_t *leader; /* the first of a note's set, which gathers what the others say */
} notes;

static void note_unnamed_jvms(sm_profile *profile)
{
    for (uint32_t i = 0; i < profile->clocks.count; i++) {
        sm_clock *clock = &profile->clocks.items[i];
        const bool is_uptime = clock->kind == SM_CLOCK_UPTIME && !clock->is_ambiguous;
        if (clock->jvm == SM_NONE && (clock->jvm_start != SM_UNKNOWN || is_uptime))
            profile->sources.items[clock->source].jvm = clock->jvm =
                sm_jvm_add(profile, clock->source);
        if (clock->jvm != SM_NONE && profile->jvms.items[clock->jvm].start == SM_UNKNOWN)
            profile->jvms.items[clock->jvm].start = clock->jvm_start;
    }
    for (uint32_t i = 0; i < profile->sources.count; i++) {
        sm_source *source = &profile->sources.items[i];
        const char *version = sm_source_fact_named(source, "jvm_version");
        if (version && source->jvm == SM_NONE)
            source->jvm = sm_jvm_add(profile, i);
        if (version && !profile->jvms.items[source->jvm].version)
            profile->jvms.items[source->jvm].version = version;
    }
}

static uint32_t leader_of(notes *all, uint32_t note)
{
    while (all->leader[note] != note)
        note = all->leader[note] = all->leader[all->leader[note]];
    return note;
}

static void unite(notes *all, uint32_t a, uint32_t b)
{
    a = leader_of(all, a);
    b = leader_of(all, b);
    const uint32_t first = a < b ? a : b, second = a < b ? b : a;
    sm_jvm *jvm = &all->jvms[first];
    sm_jvm_complete(jvm, &all->jvms[second], &all->profile->arena);
    if (all->jvms[second].start != SM_UNKNOWN && all->jvms[second].start < jvm->start)
        jvm->start = all->jvms[second].start;
    all->leader[second] = first;
}

static int64_t distance(int64_t a, int64_t b)
{
    return llabs(sm_add_clamped(a, -b));
}

static const sm_source *source_of(const notes *all, const sm_jvm *jvm)
{
    return &all->profile->sources.items[jvm->source];
}

/* `tolerance` is for the starts of two formats that do not both tell a process id. */
static bool agree(const notes *all, const sm_jvm *a, const sm_jvm *b, int64_t tolerance)
{
    const bool have_pids = a->pid != SM_UNKNOWN && b->pid != SM_UNKNOWN;
    const int releases[] = {sm_jvm_release(a), sm_jvm_release(b)};
    if ((have_pids && a->pid != b->pid) ||
        (releases[0] && releases[1] && releases[0] != releases[1]))
        return false;
    if (a->start == SM_UNKNOWN || b->start == SM_UNKNOWN)
        return true;
    /* In containers, many JVMs have one process id. */
    if (strcmp(source_of(all, a)->format, source_of(all, b)->format) == 0)
        tolerance = SAME_START_IN_ONE_FORMAT;
    else if (have_pids)
        tolerance = SAME_START_WITH_PID;
    return distance(a->start, b->start) <= tolerance;
}

/* "run/" and 2 for "run/profile.2.hpl". A name without a number has 1. */
static uint32_t companions_key(sm_strings *keys, const sm_source *source)
{
    const sm_bytes path = sm_bytes_of(source->path);
    sm_bytes name = sm_path_name(path);
    int64_t number;
    sm_bytes_take_until(&name, '.');
    if (!sm_take_int(&name, &number) || !sm_bytes_starts(name, "."))
        number = 1;
    sm_buffer key = {0};
    sm_buffer_add(&key, sm_path_folder(path));
    sm_buffer_add_int(&key, number);
    const uint32_t id = sm_intern(keys, sm_buffer_bytes(&key));
    sm_buffer_free(&key);
    return id;
}

static bool tells_much(const sm_jvm *jvm)
{
    return jvm->start != SM_UNKNOWN || jvm->pid != SM_UNKNOWN;
}

/* A group whose starts lie apart holds several JVMs, and a note without a start could be of any. */
static void join_companions(notes *all, size_t count)
{
    typedef struct group {
        uint32_t first; /* the note that tells most */
        sm_range starts, pids;
    } group;
    group *groups = SM_NEW(group, count);
    uint32_t group_count = 0;
    sm_strings keys = {0};
    uint32_t *group_of = SM_NEW(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        const sm_jvm *jvm = &all->jvms[i];
        group_of[i] = companions_key(&keys, source_of(all, jvm)) - 1;
        if (group_of[i] == group_count)
            groups[group_count++] = (group){i, SM_EMPTY_RANGE, SM_EMPTY_RANGE};
        group *of = &groups[group_of[i]];
        if (tells_much(jvm) && !tells_much(&all->jvms[of->first]))
            of->first = i;
        if (jvm->start != SM_UNKNOWN)
            sm_range_cover(&of->starts, jvm->start);
        if (jvm->pid != SM_UNKNOWN)
            sm_range_cover(&of->pids, jvm->pid);
    }
    for (uint32_t i = 0; i < count; i++) {
        const group *of = &groups[group_of[i]];
        const bool is_one_jvm =
            sm_range_length(of->starts) <= SAME_START_BESIDE && sm_range_length(of->pids) == 0;
        if (is_one_jvm &&
            agree(all, &all->jvms[leader_of(all, of->first)], &all->jvms[i], SAME_START))
            unite(all, of->first, i);
    }
    free(group_of);
    sm_strings_free(&keys);
    free(groups);
}

static int compare_starts(const void *a, const void *b, void *context)
{
    const sm_jvm *jvms = context;
    const uint32_t i = *(const uint32_t *)a, j = *(const uint32_t *)b;
    const int order = SM_ORDER(jvms[i].start, jvms[j].start);
    return order ? order : SM_ORDER(i, j);
}

/* Whether two sets hold notes that cannot be of one JVM, among the notes near `at`. */
static bool clash(notes *all, const sm_jvm *said, const sm_ids *order, size_t at, size_t other)
{
    const uint32_t own = order->items[at], set = leader_of(all, order->items[other]);
    for (size_t i = at > NEIGHBOURS_TRIED ? at - NEIGHBOURS_TRIED : 0;
         i < order->count && i < at + NEIGHBOURS_TRIED; i++) {
        if (leader_of(all, order->items[i]) == set &&
            !agree(all, &said[own], &said[order->items[i]], SAME_START_WITH_PID))
            return true;
    }
    return false;
}

/* `said` is the notes as their inputs made them. */
static void join_by_start(notes *all, const sm_jvm *said, size_t count)
{
    sm_ids order = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (said[i].start != SM_UNKNOWN)
            SM_PUSH(&order, i);
    }
    sm_sort(order.items, order.count, sizeof *order.items, compare_starts, (void *)said);
    for (size_t at = 1; at < order.count; at++) {
        const uint32_t own = order.items[at];
        for (size_t i = at; i-- > 0 && at - i <= NEIGHBOURS_TRIED;) {
            const uint32_t other = order.items[i];
            const int64_t pids[] = {all->jvms[leader_of(all, own)].pid,
                                    all->jvms[leader_of(all, other)].pid};
            const bool may_join =
                pids[0] == pids[1] || pids[0] == SM_UNKNOWN || pids[1] == SM_UNKNOWN;
            if (may_join && agree(all, &said[own], &said[other], SAME_START) &&
                !clash(all, said, &order, at, i) && !clash(all, said, &order, i, at)) {
                unite(all, own, other);
                break;
            }
        }
    }
    SM_RELEASE(&order);
}

static void join_alike(notes *all, size_t count)
{
    sm_strings keys = {0};
    sm_ids firsts = {0};
    sm_buffer key = {0};
    for (uint32_t i = 0; i < count; i++) {
        const sm_jvm *jvm = &all->jvms[i];
        if (all->leader[i] != i || jvm->start != SM_UNKNOWN || !sm_jvm_is_named(jvm))
            continue;
        key.size = 0;
        sm_buffer_printf(&key, "%lld %s %s", (long long)jvm->pid, jvm->version ? jvm->version : "",
                         jvm->main_class ? jvm->main_class : "");
        const uint32_t id = sm_intern(&keys, sm_buffer_bytes(&key)) - 1;
        if (id < firsts.count)
            unite(all, firsts.items[id], i);
        else
            SM_PUSH(&firsts, i);
    }
    sm_buffer_free(&key);
    SM_RELEASE(&firsts);
    sm_strings_free(&keys);
}

/* As jcmd's output does. */
static bool tells_only_pid(const sm_jvm *jvm)
{
    return jvm->start == SM_UNKNOWN && !jvm->main_class;
}

static void join_by_pid(notes *all, size_t count)
{
    /* By process id: the JVM that tells more than that, or `count` if several do. */
    sm_map fullest = {0};
    for (uint32_t i = 0; i < count; i++) {
        const sm_jvm *jvm = &all->jvms[i];
        if (all->leader[i] == i && jvm->pid != SM_UNKNOWN && !tells_only_pid(jvm)) {
            uint32_t *known = sm_map_at(&fullest, (uint64_t)jvm->pid);
            *known = *known == SM_NONE ? i : (uint32_t)count;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        const sm_jvm *jvm = &all->jvms[i];
        if (all->leader[i] != i || jvm->pid == SM_UNKNOWN || !tells_only_pid(jvm))
            continue;
        uint32_t *known = sm_map_at(&fullest, (uint64_t)jvm->pid);
        if (*known == SM_NONE)
            *known = i;
        else if (*known < count && agree(all, &all->jvms[leader_of(all, *known)], jvm, 0))
            unite(all, *known, i);
    }
    sm_map_free(&fullest);
}

static void keep_leaders(notes *all)
{
    sm_profile *profile = all->profile;
    uint32_t *new_id = SM_NEW(uint32_t, profile->jvms.count);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < profile->jvms.count; i++) {
        if (leader_of(all, i) == i) {
            new_id[i] = kept;
            all->jvms[kept++] = all->jvms[i];
        } else {
            new_id[i] = new_id[leader_of(all, i)];
            SM_RELEASE(&all->jvms[i].flags);
        }
    }
    profile->jvms.count = kept;
    for (size_t i = 0; i < profile->clocks.count; i++) {
        sm_clock *clock = &profile->clocks.items[i];
        if (clock->jvm != SM_NONE)
            clock->jvm = new_id[clock->jvm];
    }
    for (size_t i = 0; i < profile->sources.count; i++) {
        sm_source *source = &profile->sources.items[i];
        if (source->jvm != SM_NONE)
            source->jvm = new_id[source->jvm];
    }
    free(new_id);
}

void sm_jvms_identify(sm_profile *profile)
{
    note_unnamed_jvms(profile);
    const size_t count = profile->jvms.count;
    notes all = {profile, profile->jvms.items, SM_NEW(uint32_t, count)};
    sm_jvm *said = SM_NEW(sm_jvm, count);
    for (uint32_t i = 0; i < count; i++) {
        all.leader[i] = i;
        said[i] = all.jvms[i];
    }
    join_companions(&all, count);
    join_by_start(&all, said, count);
    join_alike(&all, count);
    join_by_pid(&all, count);
    keep_leaders(&all);
    free(said);
    free(all.leader);
}
