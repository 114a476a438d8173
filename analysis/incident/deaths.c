#include "analysis/incident/deaths.h"

#include "analysis/incident/snapshots.h"

static bool are_one_death(const sm_profile *profile, const sm_death *a, const sm_death *b)
{
    if (!a->ends_jvm || !b->ends_jvm || a->kind != b->kind ||
        (a->reason != b->reason && a->reason != 0 && b->reason != 0))
        return false;
    if (a->pid != SM_UNKNOWN && b->pid != SM_UNKNOWN)
        return a->pid == b->pid && a->frame == b->frame &&
               (a->thread_name == 0 || b->thread_name == 0);
    /* One console's word against another's: only a crash report can be the same death. */
    return a->pid != b->pid && !sm_sources_differ(profile, a->source, b->source);
}

static int detail_of(const sm_death *death)
{
    return (death->stack != SM_ROOT) + (death->thread_name != 0) + (death->pid != SM_UNKNOWN);
}

static int compare_deaths(const void *left, const void *right, void *context)
{
    const sm_death *a = left, *b = right;
    int order = SM_ORDER(b->ends_jvm, a->ends_jvm);
    order = order ? order : SM_ORDER(b->ends_thread, a->ends_thread);
    order = order ? order : SM_ORDER(detail_of(b), detail_of(a));
    if (order == 0 && a->source != b->source)
        order = sm_sources_order(context, a->source, b->source);
    return order ? order : SM_ORDER(a->line, b->line);
}

sm_deaths sm_deaths_of(const sm_profile *profile)
{
    sm_deaths deaths = {0};
    for (size_t i = 0; i < profile->incident.deaths.count; i++)
        SM_PUSH(&deaths, profile->incident.deaths.items[i]);
    sm_sort(deaths.items, deaths.count, sizeof(sm_death), compare_deaths, (void *)profile);
    size_t kept = 0;
    for (size_t i = 0; i < deaths.count; i++) {
        size_t at = deaths.items[i].ends_jvm ? 0 : kept;
        while (at < kept && !are_one_death(profile, &deaths.items[at], &deaths.items[i]))
            at++;
        if (at == kept)
            deaths.items[kept++] = deaths.items[i];
    }
    deaths.count = kept;
    return deaths;
}

/* A console does not say whose it is, so its limit is known only if the JVMs that fit agree. */
int64_t sm_death_heap_limit(const sm_profile *profile, const sm_death *death)
{
    const uint32_t own = profile->sources.items[death->source].jvm;
    if (own != SM_NONE && profile->jvms.items[own].pid == death->pid &&
        profile->jvms.items[own].heap_limit != SM_UNKNOWN)
        return profile->jvms.items[own].heap_limit;
    int64_t limit = SM_UNKNOWN;
    for (uint32_t i = 0; i < profile->jvms.count; i++) {
        const sm_jvm *jvm = &profile->jvms.items[i];
        const bool have_pids = death->pid != SM_UNKNOWN && jvm->pid != SM_UNKNOWN;
        if (jvm->heap_limit == SM_UNKNOWN ||
            (have_pids ? death->pid != jvm->pid
                       : sm_sources_differ(profile, death->source, jvm->source)))
            continue;
        if (limit != SM_UNKNOWN && limit != jvm->heap_limit)
            return SM_UNKNOWN;
        limit = jvm->heap_limit;
    }
    return limit;
}

void sm_add_death_name(sm_buffer *out, const sm_profile *profile, const sm_death *death)
{
    if (death->kind == SM_DEATH_OUT_OF_MEMORY)
        sm_buffer_add_text(out, death->reason != 0 ? "OutOfMemoryError: " : "OutOfMemoryError");
    else if (death->reason == 0)
        sm_buffer_add_text(out, "a fatal error");
    sm_buffer_add(out, sm_stacks_text(&profile->stacks, death->reason));
}
