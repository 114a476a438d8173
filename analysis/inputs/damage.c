#include "analysis/inputs/damage.h"

#include "model/view/filter_text.h"
#include "model/view/omissions.h"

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

/* It is never empty, as that text is in every table of strings. */
static sm_bytes folder_key(sm_profile *profile, size_t source)
{
    const sm_bytes folder = sm_path_folder(sm_bytes_of(profile->sources.items[source].path));
    return sm_bytes_of(sm_arena_printf(&profile->arena, "%.*s/", (int)folder.size, folder.data));
}

static void forget_filters(sm_source *source)
{
    size_t kept = 0;
    for (size_t i = 0; i < source->facts.count; i++) {
        if (strcmp(source->facts.items[i].name, SM_FACT_FILTERS) != 0)
            source->facts.items[kept++] = source->facts.items[i];
    }
    source->facts.count = kept;
}

/* What a file of stacks says that it lacks is no matter where other inputs count in its place. In a
 * report, the summary tells the same losses, and names their inputs. */
static void weigh_omissions(sm_profile *profile)
{
    bool *counts = SM_NEW(bool, profile->sources.count);
    for (size_t i = 0; i < profile->measurements.count; i++)
        counts[profile->measurements.items[i].source] |=
            !profile->measurements.items[i].is_left_out;
    sm_strings reports = {0};
    for (size_t i = 0; i < profile->sources.count; i++) {
        if (profile->sources.items[i].report && profile->sources.items[i].losses.count > 0)
            sm_intern(&reports, folder_key(profile, i));
    }
    for (uint32_t i = 0; i < profile->sources.count; i++) {
        sm_source *source = &profile->sources.items[i];
        const bool is_replaced = !counts[i] && source->exclusions.count > 0;
        if (is_replaced)
            forget_filters(source);
        if (source->losses.count == 0 || !sm_is_inherited_loss(&source->losses.items[0]))
            continue;
        if (is_replaced || source->left_out ||
            sm_strings_find(&reports, folder_key(profile, i)) != SM_NONE)
            source->losses.count = 0;
        else
            sm_source_warn(profile, i, SM_NOWHERE, "%s", source->losses.items[0].cause);
    }
    sm_strings_free(&reports);
    free(counts);
}

/* A folder may hold any file, but one that is named as a recording was meant to count. A GC log is
 * empty for a while after each rotation. */
static unsigned subjects_of_skipped(const sm_source *source)
{
    const sm_bytes name = sm_path_name(sm_bytes_of(source->path));
    if (sm_bytes_ends_nocase(name, ".jfr"))
        return SM_LOST_ANYTHING;
    if (sm_bytes_ends_nocase(name, ".hpl"))
        return SM_LOST_STACKS | SM_LOST_STALLS;
    const bool is_gc_log = (sm_bytes_starts(name, "gc") && sm_bytes_contains(name, ".log")) ||
                           sm_bytes_contains(name, "gc.log");
    return is_gc_log && !strstr(source->warnings.items[0], "is empty") ? SM_LOST_PAUSES : 0;
}

void sm_weigh_damage(sm_profile *profile)
{
    weigh_omissions(profile);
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
        } else if (!source->format && source->warnings.count > 0 && subjects_of_skipped(source)) {
            sm_source_lose(profile, i,
                           (sm_loss){.subjects = subjects_of_skipped(source),
                                     .cause = source->warnings.items[0]});
        }
    }
    free(held);
}
