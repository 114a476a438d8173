/* A recorder names one holder for a wait, though the lock may pass through many hands meanwhile,
 * and JFR names the last. So the holder that matters is taken to be the one that was seen at work
 * for longest during the waits that name it. */
#include "analysis/findings/threads/holders.h"

#include "analysis/findings/threads/meanwhile.h"

/* What the holder did explains the waits if it fills this share of the time that anyone waited. */
#define EXPLAINS 0.15
/* Less still tells where the holder was, as on a busy machine, if it is a few samples. */
#define HINTS (30 * SM_MILLISECOND)

typedef struct queue {
    sm_windows any, by_holder;
    sm_portions holders; /* each wait, with its holder's name in place of a class */
    sm_map waiters;      /* by name */
    int64_t waited;      /* the time during which any thread did */
    uint32_t owner;      /* the waiting method's class */
} queue;

static void gather(sm_survey *survey, const char *waiter, queue *q)
{
    const sm_profile *profile = survey->profile;
    for (size_t i = 0; i < profile->spans.list.count; i++) {
        const sm_span *span = &profile->spans.list.items[i];
        if (span->kind != SM_SPAN_LOCK || !survey->kept_spans[i] ||
            sm_culprit_name(survey, span->stack) != waiter)
            continue;
        const sm_span_label *holder =
            sm_span_label_named(&profile->spans, &profile->stacks, span, SM_LABEL_HOLDER);
        sm_windows_add(&q->any, sm_span_window(profile, span, 0), 0);
        *sm_map_at(&q->waiters, profile->labels.threads.items[span->thread].name) = 0;
        q->owner = sm_stacks_leaf(&profile->stacks, sm_culprit(survey, span->stack))->owner;
        if (!holder || holder->text == 0)
            continue;
        sm_windows_add(&q->by_holder, sm_span_window(profile, span, holder->text), 0);
        sm_portions_add(&q->holders,
                        (sm_portion){.class_name = holder->text, .value = span->duration});
    }
    q->waited = sm_windows_join(&q->any);
    sm_windows_join(&q->by_holder);
}

static bool explains(sm_survey *survey, const sm_portions *doing, const queue *q)
{
    const sm_ranked top = sm_rank(survey, doing, SM_BY_METHOD, NULL).rows[0];
    return top.name && sm_share_of(top.value, q->waited) >= EXPLAINS;
}

static bool hints(sm_survey *survey, const sm_portions *doing)
{
    const sm_ranked top = sm_rank(survey, doing, SM_BY_METHOD, NULL).rows[0];
    return top.share > 0.5 && top.value >= HINTS;
}

static const char *doubt(sm_survey *survey)
{
    if (sm_timed_wall(survey))
        return "";
    return " The holder was seldom seen running, so it may sleep, or wait for I/O or a processor: "
           "--event wall would tell.";
}

static sm_holder with_doubt(sm_survey *survey, sm_holder holder)
{
    holder.story = sm_say(survey, "%s%s", holder.story, doubt(survey));
    return holder;
}

/* "\"a\"", or "\"a\" and 3 other threads" where none stands out. */
static const char *name_threads(sm_survey *survey, const sm_ranking *threads)
{
    if (!threads->rows[0].name)
        return "a thread with no name";
    if (threads->rows[0].share > 0.66 || threads->count < 2)
        return sm_say(survey, "\"%s\"", threads->rows[0].name);
    return sm_say(survey, "\"%s\" and %s", threads->rows[0].name,
                  sm_format_counted((int64_t)threads->count - 1, "other thread").text);
}

static sm_holder tell(sm_survey *survey, const sm_portions *doing, const char *lead)
{
    const char *method = sm_rank(survey, doing, SM_BY_METHOD, NULL).rows[0].name;
    const sm_ranking threads = sm_rank(survey, doing, SM_BY_THREAD, method);
    return (sm_holder){.story =
                           sm_say(survey, "%s %s, in %s.", lead, name_threads(survey, &threads),
                                  sm_method_and_callee(survey, doing, method)),
                       .method = method};
}

/* Whether a frame of `stack` is that method or, without one, of that class. */
static bool passes_through(sm_survey *survey, uint32_t stack, const char *method, uint32_t owner)
{
    const sm_stacks *stacks = &survey->profile->stacks;
    for (; stack != SM_ROOT; stack = stacks->nodes.items[stack].parent) {
        if (sm_stacks_leaf(stacks, stack)->owner == owner &&
            (!method || sm_leaf_name(survey, stack) == method))
            return true;
    }
    return false;
}

static sm_portions keep_within(sm_survey *survey, const sm_portions *all, const char *method,
                               uint32_t owner)
{
    sm_portions kept = sm_portions_like(all);
    for (size_t i = 0; i < all->list.count; i++) {
        if (passes_through(survey, all->list.items[i].stack, method, owner))
            sm_portions_add(&kept, all->list.items[i]);
    }
    return kept;
}

static bool is_applications(const sm_survey *survey, uint32_t stack)
{
    const sm_stacks *stacks = &survey->profile->stacks;
    const uint32_t culprit = sm_culprit(survey, stack);
    return culprit != SM_ROOT &&
           sm_frame_is_application(stacks,
                                   &stacks->frames.items[stacks->nodes.items[culprit].frame],
                                   survey->query.naming.application);
}

/* A pool's thread does other work before it takes the lock. So a stack counts only within the
 * lock's class or, for a thread that never waits there, in the application's code. */
static sm_portions keep_plausible(sm_survey *survey, const sm_portions *all, const queue *q)
{
    sm_portions kept = sm_portions_like(all);
    for (size_t i = 0; i < all->list.count; i++) {
        const sm_portion *portion = &all->list.items[i];
        const uint32_t name = survey->profile->labels.threads.items[portion->thread].name;
        const bool is_outsider = sm_map_get(&q->waiters, name) == SM_NONE;
        if ((is_outsider && is_applications(survey, portion->stack)) ||
            passes_through(survey, portion->stack, NULL, q->owner))
            sm_portions_add(&kept, *portion);
    }
    return kept;
}

/* The part of `stack` that ends in the method; SM_ROOT if it has none. */
static uint32_t cut_at(sm_survey *survey, uint32_t stack, const char *method)
{
    while (stack != SM_ROOT && sm_leaf_name(survey, stack) != method)
        stack = survey->profile->stacks.nodes.items[stack].parent;
    return stack;
}

static int64_t weight_under(sm_survey *survey, const sm_portions *doing, const char *method)
{
    int64_t sum = 0;
    for (size_t i = 0; i < doing->list.count; i++) {
        if (cut_at(survey, doing->list.items[i].stack, method) != SM_ROOT)
            sum = sm_add_clamped(sum, doing->list.items[i].value);
    }
    return sum;
}

/* Where no method has most of the weight, gives it to the nearest caller that does. */
static void focus(sm_survey *survey, sm_portions *doing)
{
    enum { CALLERS_TRIED = 8 };
    const sm_node *nodes = survey->profile->stacks.nodes.items;
    const sm_ranked top = sm_rank(survey, doing, SM_BY_METHOD, NULL).rows[0];
    uint32_t at = SM_ROOT;
    for (size_t i = 0; i < doing->list.count && at == SM_ROOT && top.share <= 0.5; i++) {
        if (sm_culprit_name(survey, doing->list.items[i].stack) == top.name)
            at = sm_culprit(survey, doing->list.items[i].stack);
    }
    for (int tried = 0; tried < CALLERS_TRIED && at != SM_ROOT; tried++) {
        const char *method = sm_leaf_name(survey, at);
        if (weight_under(survey, doing, method) > doing->total / 2) {
            for (size_t i = 0; i < doing->list.count; i++)
                doing->list.items[i].stack = cut_at(survey, doing->list.items[i].stack, method);
            return;
        }
        at = sm_culprit(survey, nodes[at].parent);
    }
}

/* With no name to go by, a thread that was in the same method without waiting had the lock. */
static sm_holder guess(sm_survey *survey, const char *waiter, const queue *q)
{
    sm_holder holder = {.story = "The inputs do not show its holder; thread dumps would."};
    sm_portions all = sm_meanwhile(survey, &q->any);
    sm_portions in_method = keep_within(survey, &all, waiter, q->owner);
    focus(survey, &in_method);
    if (explains(survey, &in_method, q)) {
        holder = tell(survey, &in_method, "To judge by the stacks it was held by");
    } else if (hints(survey, &in_method)) {
        holder =
            with_doubt(survey, tell(survey, &in_method, "To judge by the stacks it was held by"));
    }
    SM_RELEASE(&all.list);
    SM_RELEASE(&in_method.list);
    return holder;
}

/* Where a thread is known to go, from the first of these metrics that has stacks of it. */
static const char *haunt_of(sm_survey *survey, const char *thread)
{
    static const char *const keys[] = {"lock", "cpu", "alloc"};
    const sm_profile *profile = survey->profile;
    const char *method = NULL;
    for (size_t k = 0; k < SM_COUNT_OF(keys) && !method; k++) {
        sm_portions all = sm_portions_of(survey, sm_survey_metric(survey, keys[k]));
        sm_portions own = sm_portions_like(&all);
        for (size_t i = 0; i < all.list.count; i++) {
            const uint32_t name = profile->labels.threads.items[all.list.items[i].thread].name;
            if (sm_bytes_is(sm_stacks_text(&profile->stacks, name), thread))
                sm_portions_add(&own, all.list.items[i]);
        }
        method = sm_rank(survey, &own, SM_BY_METHOD, NULL).rows[0].name;
        SM_RELEASE(&all.list);
        SM_RELEASE(&own.list);
    }
    return method;
}

/* A holder that is not one of the waiters is the likelier cause, even if it is named less often. */
static sm_holder tell_unseen(sm_survey *survey, const char *waiter, const queue *q)
{
    sm_portions outsiders = {0};
    for (size_t i = 0; i < q->holders.list.count; i++) {
        if (sm_map_get(&q->waiters, q->holders.list.items[i].class_name) == SM_NONE)
            sm_portions_add(&outsiders, q->holders.list.items[i]);
    }
    const bool is_outsider = outsiders.total >= q->holders.total / 10 && outsiders.total > 0;
    const sm_ranking threads =
        sm_rank(survey, is_outsider ? &outsiders : &q->holders, SM_BY_CLASS, NULL);
    SM_RELEASE(&outsiders.list);
    const char *story = sm_say(survey, "It was held by %s", name_threads(survey, &threads));
    const char *haunt = haunt_of(survey, threads.rows[0].name);
    if (haunt && haunt != waiter)
        story = sm_say(survey, "%s, seen at other times in %s", story, haunt);
    return with_doubt(survey, (sm_holder){.story = sm_say(survey, "%s.", story)});
}

sm_holder sm_holder_in_waits(sm_survey *survey, const char *waiter)
{
    queue q = {0};
    gather(survey, waiter, &q);
    sm_portions all = sm_meanwhile(survey, &q.by_holder);
    sm_portions doing = keep_plausible(survey, &all, &q);
    focus(survey, &doing);
    sm_holder holder;
    if (explains(survey, &doing, &q))
        holder = tell(survey, &doing, "It was held by");
    else if (hints(survey, &doing))
        holder = with_doubt(survey, tell(survey, &doing, "It was held by"));
    else if (sm_rank(survey, &all, SM_BY_METHOD, NULL).rows[0].value > q.waited / 2)
        holder = tell(survey, &all, "It was held by");
    else
        holder = guess(survey, waiter, &q);
    if (!holder.method && q.holders.total > 0)
        holder = tell_unseen(survey, waiter, &q);
    if (holder.method && doing.metric)
        holder.metric = doing.metric->key;
    SM_RELEASE(&all.list);
    SM_RELEASE(&doing.list);
    SM_RELEASE(&q.any);
    SM_RELEASE(&q.by_holder);
    SM_RELEASE(&q.holders.list);
    sm_map_free(&q.waiters);
    return holder;
}

sm_holder sm_holder_in_dumps(sm_survey *survey, const char *waiter)
{
    const sm_profile *profile = survey->profile;
    sm_portions doing = {0};
    for (size_t i = 0; i < profile->incident.blocked.count; i++) {
        const sm_blocked *seen = &profile->incident.blocked.items[i];
        if (sm_culprit_name(survey, seen->stack) == waiter &&
            sm_profile_keeps(profile, seen->clock, seen->time))
            sm_portions_add(&doing,
                            (sm_portion){seen->holder_stack, seen->holder, 0, seen->lock_class, 1});
    }
    sm_holder holder = {0};
    if (sm_rank(survey, &doing, SM_BY_METHOD, NULL).count > 0) {
        holder = tell(survey, &doing, "It was held by");
        holder.metric = "wall";
        holder.lock = sm_rank(survey, &doing, SM_BY_CLASS, NULL).rows[0].name;
    }
    SM_RELEASE(&doing.list);
    return holder;
}
