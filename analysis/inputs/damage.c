#include "analysis/inputs/damage.h"

/* For each source, the subjects of which it holds something. The caller frees it. */
static unsigned *find_subjects(const sm_profile *profile)
{
    unsigned *subjects = SM_NEW(unsigned, profile->sources.count);
    for (size_t i = 0; i < profile->measurements.count; i++) {
        const sm_measurement *measurement = &profile->measurements.items[i];
        if (!sm_metric_is_derived(&profile->metrics.items[measurement->metric]))
            subjects[measurement->source] |= SM_LOST_STACKS | SM_LOST_STALLS;
    }
    for (size_t i = 0; i < profile->gc.parts.count; i++)
        subjects[profile->gc.parts.items[i].source] |= SM_LOST_PAUSES;
    for (size_t i = 0; i < profile->counters.series.count; i++)
        subjects[profile->counters.series.items[i].source] |= SM_LOST_COUNTERS;
    return subjects;
}

static bool is_of_other_jvm(const sm_profile *profile, const sm_source *source)
{
    return source->jvm != SM_NONE && profile->jvms.items[source->jvm].is_left_out;
}

/* A file that is cut off mostly ends in a line that is not understood, which is not the cause. */
static const char *cause_of(sm_profile *profile, const sm_source *source)
{
    for (size_t i = 0; i < source->warnings.count; i++) {
        if (strstr(source->warnings.items[i], "is cut off"))
            return source->warnings.items[i];
    }
    if (source->unparsed_lines == 0)
        return source->damage;
    return sm_arena_printf(&profile->arena, "%s %s not understood",
                           sm_format_counted(source->unparsed_lines, "line").text,
                           source->unparsed_lines == 1 ? "was" : "were");
}

void sm_weigh_damage(sm_profile *profile)
{
    unsigned *held = find_subjects(profile);
    for (uint32_t i = 0; i < profile->sources.count; i++) {
        sm_source *source = &profile->sources.items[i];
        if (source->left_out || (held[i] == 0 && is_of_other_jvm(profile, source))) {
            source->losses.count = 0;
        } else if (source->damage) {
            /* The lost part of a JFR file can hold kinds of events that the rest does not. */
            const bool is_jfr = source->format && strcmp(source->format, "jfr") == 0;
            const unsigned subjects = held[i] == 0 || is_jfr ? SM_LOST_ANYTHING : held[i];
            sm_source_lose(profile, i,
                           (sm_loss){.subjects = subjects, .cause = cause_of(profile, source)});
        }
    }
    free(held);
}
