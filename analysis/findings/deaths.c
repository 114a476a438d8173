/* Findings on how a JVM, or a thread of it, died. */
#include "analysis/incident/deaths.h"
#include "analysis/findings/rules.h"

enum { FINDINGS_KEPT = 3 };

static const char *advice_for(const sm_death *death, sm_bytes reason)
{
    static const struct {
        const char *reason, *advice;
    } advices[] = {
        {"Metaspace",
         "Look for class loaders that are never freed, with jcmd VM.classloader_stats; "
         "or raise -XX:MaxMetaspaceSize."},
        {"Compressed class space", "Look for class loaders that are never freed, with jcmd "
                                   "VM.classloader_stats."},
        {"Direct buffer memory", "Look for direct buffers that are kept, or raise "
                                 "-XX:MaxDirectMemorySize."},
        {"unable to create native thread", "Count the threads in a dump, and compare that with the "
                                           "limits on processes and memory."},
        {"Requested array size exceeds VM limit", "Find where that array's size comes from."},
        {"Map failed", "Look for mapped files that are kept, and at vm.max_map_count."},
        {"native memory", "The machine or container ran out. Lower -Xmx, or find what else grows "
                          "with -XX:NativeMemoryTracking=summary."},
    };
    if (death->kind == SM_DEATH_CRASH)
        return "Check the native code or the use of Unsafe in that stack. If it is all the JVM's "
               "own, try the JDK's latest update.";
    for (size_t i = 0; i < SM_COUNT_OF(advices); i++) {
        if (sm_bytes_is(reason, advices[i].reason))
            return advices[i].advice;
    }
    return "The code that asked last need not be what filled the heap. Look for a class that grows "
           "between histograms, and raise -Xmx only if the live data is meant to be so large.";
}

static void add_what_happened(sm_buffer *text, const sm_profile *profile, const sm_death *death)
{
    const char *thread = sm_stacks_text(&profile->stacks, death->thread_name).data;
    if (death->ends_jvm)
        sm_buffer_add_text(text, death->kind == SM_DEATH_CRASH ? "The JVM crashed with "
                                                               : "The JVM died of ");
    else if (death->ends_thread)
        sm_buffer_printf(text, "Thread \"%s\" died of ", thread);
    else
        sm_buffer_add_text(text, "The JVM threw ");
    sm_add_death_name(text, profile, death);
    if (death->ends_jvm && death->thread_name != 0)
        sm_buffer_printf(text, ", in thread \"%s\"", thread);
}

static void add_where(sm_buffer *text, sm_survey *survey, const sm_death *death)
{
    const char *culprit = sm_culprit_name(survey, death->stack);
    /* An OutOfMemoryError's own frame is the JVM's code that reports it. */
    const char *frame = death->kind == SM_DEATH_CRASH && death->frame != 0
                            ? sm_stacks_text(&survey->profile->stacks, death->frame).data
                            : sm_leaf_name(survey, death->stack);
    if (frame)
        sm_buffer_printf(text, ", at %s", frame);
    if (frame && culprit && strcmp(frame, culprit) != 0)
        sm_buffer_printf(text, " under %s", culprit);
    sm_buffer_add_char(text, '.');
}

static void report_death(sm_survey *survey, const sm_death *death, int64_t count)
{
    const sm_profile *profile = survey->profile;
    sm_buffer message = {0};
    add_what_happened(&message, profile, death);
    add_where(&message, survey, death);
    const int64_t limit = sm_death_heap_limit(profile, death);
    if (limit != SM_UNKNOWN)
        sm_buffer_printf(&message, " The heap limit was %s.", sm_format_size(limit).text);
    else if (death->kind == SM_DEATH_OUT_OF_MEMORY)
        sm_buffer_add_text(&message, " No input tells the heap limit.");
    const char *evidence = sm_say(
        survey, "%s, line %lld%s.", profile->sources.items[death->source].name,
        (long long)death->line,
        count > 1 ? sm_format("; %s like it in all", sm_format_counted(count, "error").text).text
                  : "");
    sm_report(survey, (sm_finding){.id = death->kind == SM_DEATH_CRASH ? "crash" : "out-of-memory",
                                   .severity = SM_SEVERITY_CRITICAL,
                                   .message = sm_buffer_text(&message),
                                   .evidence = evidence,
                                   .next_step = advice_for(
                                       death, sm_stacks_text(&profile->stacks, death->reason)),
                                   .section = "deaths",
                                   .stake = 1,
                                   .method = sm_culprit_name(survey, death->stack)});
    sm_buffer_free(&message);
}

/* Once memory is short it fails every thread, so errors of one kind are one finding. */
static bool are_alike(const sm_death *a, const sm_death *b)
{
    if (a->kind != b->kind || (a->reason != b->reason && a->reason != 0 && b->reason != 0))
        return false;
    return a->kind == SM_DEATH_OUT_OF_MEMORY || a->frame == b->frame;
}

void sm_find_deaths(sm_survey *survey)
{
    sm_deaths deaths = sm_deaths_of(survey->profile);
    for (int reported = 0; deaths.count > 0 && reported < FINDINGS_KEPT; reported++) {
        const sm_death first = deaths.items[0];
        int64_t count = 0;
        size_t others = 0;
        for (size_t i = 0; i < deaths.count; i++) {
            if (are_alike(&first, &deaths.items[i]))
                count += deaths.items[i].count;
            else
                deaths.items[others++] = deaths.items[i];
        }
        deaths.count = others;
        report_death(survey, &first, count);
    }
    SM_RELEASE(&deaths);
}
