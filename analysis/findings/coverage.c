#include "analysis/findings/coverage.h"

const sm_topic sm_topics[] = {
    {"code", "hot code", SM_SEES_CPU | SM_SEES_WAITING_THREADS},
    {"locks", "lock contention", SM_SEES_CONTENTION | SM_SEES_WAITING_THREADS},
    {"io", "slow I/O", SM_SEES_IO | SM_SEES_WAITING_THREADS},
    {"gc", "GC pauses", SM_SEES_PAUSES},
    {"allocation", "allocation", SM_SEES_ALLOCATION},
    {"live", "surviving objects", SM_SEES_LIVE_OBJECTS},
    {"deadlocks", "deadlocks", SM_SEES_DEADLOCKS},
    {0}};

/* Collapsed stacks do not say what they sampled, but hot code is looked for in them. */
bool sm_topic_is_covered(const sm_topic *topic, const sm_profile *profile)
{
    unsigned sights = sm_profile_sights(profile, false);
    for (size_t i = 0; i < profile->metrics.count; i++) {
        if (strcmp(profile->metrics.items[i].key, "samples") == 0)
            sights |= SM_SEES_CPU;
    }
    return (topic->sights & sights) != 0;
}

/* Adds "LEAD a, b LAST c", and returns how many topics that were. */
static size_t add_list(sm_buffer *out, const sm_profile *profile, bool are_covered,
                       const char *lead, const char *last)
{
    size_t count = 0, added = 0;
    for (const sm_topic *topic = sm_topics; topic->key; topic++)
        count += sm_topic_is_covered(topic, profile) == are_covered;
    for (const sm_topic *topic = sm_topics; topic->key; topic++) {
        if (sm_topic_is_covered(topic, profile) != are_covered)
            continue;
        const char *between = ++added == count ? last : ", ";
        sm_buffer_printf(out, "%s%s", added == 1 ? lead : between, topic->name);
    }
    return count;
}

void sm_add_coverage(sm_buffer *out, const sm_profile *profile)
{
    if (add_list(out, profile, true, " Looked at ", " and ") > 0)
        sm_buffer_add_char(out, '.');
    if (add_list(out, profile, false, " These inputs cannot show ", " or ") > 0)
        sm_buffer_add_text(out, "; 'stackmill record --event all' can.");
}
