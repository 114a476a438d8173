/* Findings from class histograms, native memory reports and top. */
#include "analysis/findings/rules.h"
#include "analysis/incident/account.h"
#include "analysis/incident/busy_threads.h"
#include "analysis/incident/classes.h"
#include "analysis/stalls/idle.h"

#define MIB (INT64_C(1) << 20)
#define LEAST_CLASS_GROWTH MIB
#define LEAST_NATIVE_GROWTH (32 * MIB)
#define LEAST_GROWTH_SHARE 0.1
#define LEAST_UNEXPLAINED (128 * MIB)
#define LEAST_UNEXPLAINED_SHARE 0.25
/* An application's class is named beside the one that grew most if it has this part of that. */
#define LEAST_PART_OF_GROWTH 0.01

enum { BUSY_PERCENT = 50, VERY_BUSY_PERCENT = 80 };

static const char *text_of(const sm_survey *survey, uint32_t id)
{
    return sm_stacks_text(&survey->profile->stacks, id).data;
}

static bool is_own_class(const sm_survey *survey, uint32_t name)
{
    static const char *const primitives[] = {"boolean", "byte", "char",  "short",
                                             "int",     "long", "float", "double"};
    sm_bytes element = sm_stacks_text(&survey->profile->stacks, name);
    element = sm_bytes_take_until(&element, '[');
    for (size_t i = 0; i < SM_COUNT_OF(primitives); i++) {
        if (sm_bytes_is(element, primitives[i]))
            return false;
    }
    /* JDK 7 lists its own structures, such as <constMethodKlass>. */
    return !sm_bytes_starts(element, "<") &&
           sm_class_category(element, survey->query.naming.application) != SM_CATEGORY_JDK;
}

/* Says where a class is allocated, if an input shows that, and links the finding to it. */
static void add_sites(sm_survey *survey, uint32_t class_name, sm_buffer *text, sm_finding *finding)
{
    static const char *const metrics[] = {"live", "alloc"};
    for (size_t i = 0; i < SM_COUNT_OF(metrics) && !finding->metric; i++) {
        sm_portions all = sm_portions_of(survey, sm_survey_metric(survey, metrics[i]));
        sm_portions of_class = sm_portions_like(&all);
        for (size_t at = 0; at < all.list.count; at++) {
            if (all.list.items[at].class_name == class_name)
                sm_portions_add(&of_class, all.list.items[at]);
        }
        const sm_ranking sites = sm_rank(survey, &of_class, SM_BY_METHOD, NULL);
        if (sites.count > 0) {
            sm_buffer_printf(text, " %s%s is allocated in %s.", i == 0 ? "The surviving " : "",
                             text_of(survey, class_name), sm_ranking_text(survey, &sites));
            finding->metric = metrics[i];
            finding->method = sites.rows[0].name;
        }
        SM_RELEASE(&all.list);
        SM_RELEASE(&of_class.list);
    }
}

static bool ran_out_of_heap(const sm_survey *survey)
{
    const sm_incident *incident = &survey->profile->incident;
    for (size_t i = 0; i < incident->deaths.count; i++) {
        const char *reason = text_of(survey, incident->deaths.items[i].reason);
        if (strcmp(reason, "Java heap space") == 0 ||
            strcmp(reason, "GC overhead limit exceeded") == 0)
            return true;
    }
    return false;
}

static void add_growth(sm_buffer *text, const sm_survey *survey, const sm_class_figures *figures)
{
    sm_buffer_printf(text, "%s grew by %s to %s, with %s more %s.", text_of(survey, figures->name),
                     sm_format_size(figures->more_bytes).text, sm_format_size(figures->bytes).text,
                     sm_format_count(figures->more_instances).text,
                     figures->more_instances == 1 ? "instance" : "instances");
}

static void report_growth(sm_survey *survey, const sm_snapshots *histograms,
                          const sm_class_census *census)
{
    int64_t total = 0;
    for (size_t i = 0; i < census->largest.count; i++)
        total = sm_add_clamped(total, census->largest.items[i].bytes);
    const sm_class_figures *most = NULL, *own = NULL;
    for (const sm_class_figures *at = census->grown.items;
         at && at < census->grown.items + census->grown.count && !own; at++) {
        if (at->ever_shrank)
            continue;
        most = most ? most : at;
        if (is_own_class(survey, at->name) &&
            sm_share_of(at->more_bytes, most->more_bytes) >= LEAST_PART_OF_GROWTH)
            own = at;
    }
    if (!most || most->more_bytes < LEAST_CLASS_GROWTH ||
        sm_share_of(most->more_bytes, total) < LEAST_GROWTH_SHARE)
        return;
    sm_finding finding = {
        .severity = ran_out_of_heap(survey) ? SM_SEVERITY_CRITICAL : SM_SEVERITY_WARNING,
        .next_step = "Find the collection or cache that keeps these objects. A heap dump shows the "
                     "path to them.",
        .section = "histograms",
        .stake = sm_share_of(most->more_bytes, total),
        .bytes = most->more_bytes};
    sm_buffer message = {0};
    add_growth(&message, survey, most);
    if (own && own != most) {
        sm_buffer_add_text(&message, " Outside the JDK, ");
        add_growth(&message, survey, own);
    }
    if (own)
        add_sites(survey, own->name, &message, &finding);
    add_sites(survey, most->name, &message, &finding);
    finding.message = sm_buffer_text(&message);
    finding.evidence =
        sm_say(survey,
               "From %s to %s, in the order of their names. A histogram that was taken without a "
               "collection counts garbage too.",
               sm_snapshot_name(survey->profile, histograms->items, &survey->arena),
               sm_snapshot_name(survey->profile, &SM_LAST(histograms), &survey->arena));
    sm_report(survey, finding);
    sm_buffer_free(&message);
}

void sm_find_class_growth(sm_survey *survey)
{
    sm_snapshots_by_jvm all = sm_class_histograms(survey->profile);
    for (size_t i = 0; i < all.count; i++) {
        sm_class_census census = sm_take_census(survey->profile, &all.items[i]);
        report_growth(survey, &all.items[i], &census);
        sm_census_free(&census);
    }
    sm_snapshots_free(&all);
}

static void report_native_growth(sm_survey *survey, const sm_account *account, const char *report)
{
    const sm_native_amount *most = NULL;
    for (size_t i = 0; i < account->categories.count; i++) {
        const sm_native_amount *row = &account->categories.items[i];
        if (strcmp(text_of(survey, row->name), SM_NATIVE_HEAP) != 0 &&
            (!most || row->change > most->change))
            most = row;
    }
    if (!most || most->change < LEAST_NATIVE_GROWTH ||
        sm_share_of(most->change, account->total.committed) < LEAST_GROWTH_SHARE)
        return;
    sm_report(
        survey,
        (sm_finding){
            .severity = SM_SEVERITY_WARNING,
            .message = sm_say(survey, "Outside the heap, the JVM's \"%s\" memory grew by %s to %s.",
                              text_of(survey, most->name), sm_format_size(most->change).text,
                              sm_format_size(most->committed).text),
            .evidence = sm_say(survey, "Committed memory, in %s.", report),
            .next_step =
                "\"Other\" and \"Internal\" are mostly direct buffers, \"Thread\" is stacks, and "
                "\"Class\" and \"Metaspace\" are loaded classes. Take another report later to "
                "see whether it levels off.",
            .section = "native-memory",
            .stake = sm_share_of(most->change, account->total.committed),
            .bytes = most->change});
}

static void report_unexplained(sm_survey *survey, const sm_account *account, const char *report)
{
    const double share = sm_share_of(account->unexplained, account->resident);
    if (account->unexplained < LEAST_UNEXPLAINED || share < LEAST_UNEXPLAINED_SHARE)
        return;
    sm_report(
        survey,
        (sm_finding){
            .severity = SM_SEVERITY_WARNING,
            .message = sm_say(
                survey,
                "At least %s of the %s that are resident is memory that the JVM does not track.",
                sm_format_size(account->unexplained).text, sm_format_size(account->resident).text),
            .evidence =
                sm_say(survey, "%s against %s, if both were taken at one time.",
                       survey->profile->sources.items[account->resident_source].name, report),
            .next_step =
                "Look for native libraries that allocate, such as zlib under streams that are "
                "not closed, and for mapped files. MALLOC_ARENA_MAX=2 limits what malloc keeps.",
            .section = "native-memory",
            .stake = share,
            .bytes = account->unexplained});
}

void sm_find_native_memory(sm_survey *survey)
{
    sm_snapshots_by_jvm all = sm_native_reports(survey->profile);
    for (size_t i = 0; i < all.count; i++) {
        sm_account account = sm_account_of(survey->profile, &all.items[i]);
        const char *report =
            sm_snapshot_name(survey->profile, &SM_LAST(&all.items[i]), &survey->arena);
        report_native_growth(survey, &account, report);
        report_unexplained(survey, &account, report);
        SM_RELEASE(&account.categories);
    }
    sm_snapshots_free(&all);
}

static void report_busy(sm_survey *survey, const sm_busy_thread *busy, int64_t others)
{
    const sm_profile *profile = survey->profile;
    const bool works = busy->stack != SM_ROOT && !sm_is_idle(&profile->stacks, busy->stack, 0);
    const char *method = works ? sm_culprit_name(survey, busy->stack) : NULL;
    sm_buffer message = {0};
    sm_buffer_add_text(&message, "Thread \"");
    sm_add_busy_thread_name(&message, profile, busy);
    sm_buffer_printf(&message, "\" used %s of a core.", sm_format_percent(busy->load.percent).text);
    if (method)
        sm_buffer_printf(&message, " It was in %s in %lld of %s.", method,
                         (long long)busy->dumps_in_stack,
                         sm_format_counted(busy->dumps, "thread dump").text);
    else if (busy->dumps > 0)
        sm_buffer_add_text(&message, busy->stack == SM_ROOT
                                         ? " It is the JVM's own, with no Java frames."
                                         : " The dumps show it at rest.");
    if (others > 0)
        sm_buffer_printf(&message, " %s used half a core or more.",
                         sm_format_counted(others, "other thread").text);
    sm_report(
        survey,
        (sm_finding){
            .severity =
                busy->load.percent >= VERY_BUSY_PERCENT ? SM_SEVERITY_WARNING : SM_SEVERITY_INFO,
            .message = sm_buffer_text(&message),
            .evidence = sm_say(survey, "Thread id %lld in %s.", (long long)busy->load.native_id,
                               profile->sources.items[busy->load.source].name),
            .next_step =
                "A dump shows one moment. Record a CPU profile to see where its time goes.",
            .section = "busy-threads",
            .method = method});
    sm_buffer_free(&message);
}

void sm_find_busy_thread(sm_survey *survey)
{
    sm_busy_threads threads = sm_busy_threads_of(survey->profile);
    size_t count = 0;
    while (count < threads.count && threads.items[count].load.percent >= BUSY_PERCENT)
        count++;
    if (count > 0)
        report_busy(survey, threads.items, (int64_t)count - 1);
    SM_RELEASE(&threads);
}
