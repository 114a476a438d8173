/* Deadlocks: each ring of threads once, however many dumps show it. */
#include "model/profile.h"

enum { FINDINGS_KEPT = 20, WAITS_NAMED = 8 };

void sm_deadlock_add(sm_profile *profile, uint32_t source, const sm_wait *waits, size_t count)
{
    sm_stalls *stalls = &profile->stalls;
    size_t first = 0;
    for (size_t i = 1; i < count; i++) {
        const int order = strcmp(waits[i].thread, waits[first].thread);
        first = order < 0 || (order == 0 && waits[i].stack < waits[first].stack) ? i : first;
    }
    /* A collection moves the locks, so only threads and stacks tell one deadlock from another. */
    sm_buffer key = {0};
    for (size_t i = 0; i < count; i++)
        sm_buffer_printf(&key, "%u %s\n", waits[(first + i) % count].stack,
                         waits[(first + i) % count].thread);
    const uint32_t id = sm_intern(&stalls->deadlock_keys, sm_buffer_bytes(&key)) - 1;
    sm_buffer_free(&key);
    SM_EXTEND(&stalls->deadlocks, (size_t)id + 1);
    sm_deadlock *deadlock = &stalls->deadlocks.items[id];
    if (deadlock->dumps++ > 0)
        return;
    deadlock->source = source;
    for (size_t i = 0; i < count; i++) {
        sm_wait wait = waits[(first + i) % count];
        wait.thread = sm_arena_copy(&profile->arena, sm_bytes_of(wait.thread));
        wait.lock = sm_arena_copy(&profile->arena, sm_bytes_of(wait.lock));
        SM_PUSH(&deadlock->waits, wait);
    }
}

static void add_finding(sm_profile *profile, const sm_deadlock *deadlock)
{
    const sm_wait *waits = deadlock->waits.items;
    const size_t count = deadlock->waits.count;
    sm_buffer message = {0}, evidence = {0};
    sm_buffer_printf(&message, "Deadlock of %s:", sm_format_counted((int64_t)count, "thread").text);
    for (size_t i = 0; i < count && i < WAITS_NAMED; i++)
        sm_buffer_printf(&message, "%s \"%s\" waits for %s, held by \"%s\"", i > 0 ? ";" : "",
                         waits[i].thread, waits[i].lock, waits[(i + 1) % count].thread);
    sm_buffer_add_text(&message, count > WAITS_NAMED ? "; and so on." : ".");
    sm_buffer_printf(&evidence, "In %s, first in %s.",
                     sm_format_counted(deadlock->dumps, "thread dump").text,
                     profile->sources.items[deadlock->source].name);
    sm_findings_add(&profile->findings,
                    (sm_finding){.id = "deadlock",
                                 .severity = SM_SEVERITY_CRITICAL,
                                 .message = sm_buffer_text(&message),
                                 .evidence = sm_buffer_text(&evidence),
                                 .next_step = "Make every thread take these locks in one order.",
                                 .section = "stalls"});
    sm_buffer_free(&message);
    sm_buffer_free(&evidence);
}

void sm_deadlocks_find(sm_profile *profile)
{
    for (size_t i = 0; i < profile->stalls.deadlocks.count && i < FINDINGS_KEPT; i++)
        add_finding(profile, &profile->stalls.deadlocks.items[i]);
}
