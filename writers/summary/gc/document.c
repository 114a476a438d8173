#include "writers/summary/gc/gc.h"

#include <math.h>

enum { GROUPS_SHOWN = 12 };

static sm_short format_rate(double bytes_a_second)
{
    return sm_format("%s/s", sm_format_size((int64_t)fmin(fabs(bytes_a_second), 0x1p62)).text);
}

static void describe_pauses(const sm_profile *profile, sm_document *document)
{
    const sm_gc_figures *figures = profile->gc.figures;
    const sm_gc_stats *pauses = &figures->pauses;
    const int64_t runs = sm_gc_count_lives(&profile->gc);
    sm_document_figure(document, "Collector", figures->collector ? figures->collector : "unknown",
                       runs > 1 ? sm_format_counted(runs, "JVM run").text : NULL);
    sm_document_figure(document, "GC pauses", sm_format_count(pauses->count).text,
                       pauses->longest
                           ? sm_format("%s in all, mean %s", sm_format_duration(pauses->total).text,
                                       sm_format_duration(pauses->mean).text)
                                 .text
                           : NULL);
    sm_buffer note = {0};
    if (pauses->longest) {
        sm_buffer_printf(&note, "%s%s", sm_gc_file_of(profile, pauses->longest),
                         sm_gc_format_line(pauses->longest).text);
        sm_document_figure(document, "Longest pause", sm_format_duration(pauses->max).text,
                           sm_buffer_text(&note));
        note.size = 0;
        sm_buffer_printf(&note, "p90 %s, p95 %s, p99 %s, p99.9 %s",
                         sm_format_duration(pauses->p90).text, sm_format_duration(pauses->p95).text,
                         sm_format_duration(pauses->p99).text,
                         sm_format_duration(pauses->p999).text);
        sm_document_figure(document, "Median pause", sm_format_duration(pauses->p50).text,
                           sm_buffer_text(&note));
    }
    sm_buffer_free(&note);
}

static void describe_stats(sm_document *document, const char *label, const sm_gc_stats *stats,
                           const char *noun)
{
    if (stats->longest)
        sm_document_figure(document, label, sm_format_duration(stats->total).text,
                           sm_format("%s, longest %s", sm_format_counted(stats->count, noun).text,
                                     sm_format_duration(stats->max).text)
                               .text);
    else if (stats->count > 0)
        sm_document_figure(document, label, sm_format_count(stats->count).text, NULL);
}

static void describe_times(const sm_gc_figures *figures, sm_document *document)
{
    describe_stats(document, "Stopped time", &figures->stopped, "safepoint");
    describe_stats(document, "Reaching safepoints", &figures->to_safepoint, "wait");
    const bool has_throughput = !isnan(figures->throughput);
    sm_document_figure(
        document, "Throughput", sm_format_percent(figures->throughput).text,
        has_throughput ? sm_format("of %s", sm_format_duration(figures->elapsed).text).text : NULL);
    if (figures->intervals.longest)
        sm_document_figure(
            document, "Between pauses", sm_format_duration(figures->intervals.mean).text,
            sm_format("on average; median %s", sm_format_duration(figures->intervals.p50).text)
                .text);
    describe_stats(document, "Concurrent work", &figures->concurrent, "phase");
    describe_stats(document, "Concurrent cycles", &figures->cycles, "cycle");
    describe_stats(document, "Allocation stalls", &figures->stalls, "stall");
}

static void describe_flow(sm_document *document, const char *label, int64_t bytes, double rate)
{
    if (bytes != SM_UNKNOWN)
        sm_document_figure(document, label, sm_format_size(bytes).text,
                           isnan(rate) ? NULL : format_rate(rate).text);
}

static void describe_trend(sm_document *document, const char *label, const sm_gc_trend *trend)
{
    if (trend->count == 0)
        return;
    sm_buffer note = {0};
    if (trend->count > 1)
        sm_buffer_printf(&note, "on average; %s to %s", sm_format_size(trend->min).text,
                         sm_format_size(trend->max).text);
    if (!isnan(trend->slope))
        sm_buffer_printf(&note, ", trend %s%s", trend->slope <= -1 ? "-" : "+",
                         format_rate(trend->slope).text);
    sm_document_figure(document, label, sm_format_size(trend->mean).text, sm_buffer_text(&note));
    sm_buffer_free(&note);
}

static void describe_memory(const sm_gc_figures *figures, sm_document *document)
{
    describe_flow(document, "Allocated", figures->allocated, figures->allocation_rate);
    describe_flow(document, "Promoted", figures->promoted, figures->promotion_rate);
    describe_flow(document, "Freed", figures->freed, NAN);
    if (figures->footprint != SM_UNKNOWN)
        sm_document_figure(
            document, "Heap footprint", sm_format_size(figures->footprint).text,
            sm_format("at most %s in use", sm_format_size(figures->heap_peak).text).text);
    describe_trend(document, "Heap after GC", &figures->heap_after);
    describe_trend(document, "Live set", &figures->live_set);
    describe_flow(document, "Metaspace peak", figures->metaspace_peak, NAN);
}

static void describe_gaps(const sm_profile *profile, sm_document *document)
{
    sm_gc_gap gaps[SM_GC_GAPS_MAX];
    sm_buffer text = {0};
    for (size_t i = 0, count = sm_gc_find_gaps(profile, gaps); i < count; i++)
        sm_buffer_printf(&text, "%s%s (%s)", i > 0 ? "; " : "", gaps[i].words, gaps[i].flags);
    if (text.size > 0)
        sm_document_paragraph(document, "Not in the log, with the JVM flag that adds it: %s.",
                              sm_buffer_text(&text));
    sm_buffer_free(&text);
}

static void describe_groups(const sm_job *job, sm_document *document, const char *id,
                            const char *heading, const char *title, const sm_gc_groups *groups)
{
    if (groups->count == 0 || (groups->count == 1 && groups->items[0].name == 0))
        return;
    const sm_table_column columns[] = {{title, SM_COLUMN_TEXT},     {"Count", SM_COLUMN_NUMBER},
                                       {"Total", SM_COLUMN_NUMBER}, {"Mean", SM_COLUMN_NUMBER},
                                       {"p50", SM_COLUMN_NUMBER},   {"p99", SM_COLUMN_NUMBER},
                                       {"Max", SM_COLUMN_NUMBER}};
    const size_t rows = sm_job_rows(job, GROUPS_SHOWN);
    if (groups->count > rows)
        sm_document_subheading(document, id, "%s (the largest %zu of %zu)", heading, rows,
                               groups->count);
    else
        sm_document_subheading(document, id, "%s", heading);
    sm_document_table(document, columns, SM_COUNT_OF(columns));
    for (size_t i = 0; i < groups->count && i < rows; i++) {
        const sm_gc_stats *stats = &groups->items[i].stats;
        const int64_t durations[] = {stats->total, stats->mean, stats->p50, stats->p99, stats->max};
        sm_document_cell(document, groups->items[i].name
                                       ? sm_gc_text(job->profile, groups->items[i].name)
                                       : "not logged");
        sm_document_cell(document, sm_format_count(stats->count).text);
        for (size_t j = 0; j < SM_COUNT_OF(durations); j++)
            sm_document_cell(document, sm_format_duration(durations[j]).text);
    }
}

static sm_short format_when(const sm_profile *profile, const sm_gc_event *event)
{
    const int64_t time = sm_gc_place(profile, event, NULL);
    return time == SM_UNKNOWN ? (sm_short){""} : sm_format_duration(time);
}

static void describe_longest(const sm_profile *profile, sm_document *document)
{
    static const sm_table_column columns[] = {{"Pause", SM_COLUMN_NUMBER},
                                              {"After", SM_COLUMN_NUMBER},
                                              {"Kind", SM_COLUMN_TEXT},
                                              {"Cause", SM_COLUMN_TEXT},
                                              {"Where", SM_COLUMN_CODE}};
    const sm_gc_event *pauses[SM_GC_LONGEST_SHOWN];
    const size_t count = sm_gc_find_longest(&profile->gc, pauses);
    if (count < 2)
        return;
    sm_document_subheading(document, "gc-longest", "Longest pauses");
    sm_document_table(document, columns, SM_COUNT_OF(columns));
    sm_buffer place = {0};
    for (size_t i = 0; i < count; i++) {
        sm_document_cell(document, sm_format_duration(pauses[i]->duration).text);
        sm_document_cell(document, format_when(profile, pauses[i]).text);
        sm_document_cell(document, sm_gc_text(profile, pauses[i]->kind));
        sm_document_cell(document, sm_gc_text(profile, pauses[i]->cause));
        place.size = 0;
        sm_buffer_printf(&place, "%s%s", sm_gc_file_of(profile, pauses[i]),
                         sm_gc_format_line(pauses[i]).text);
        sm_document_cell(document, sm_buffer_text(&place));
    }
    sm_buffer_free(&place);
}

sm_status sm_gc_describe(const sm_job *job, sm_document *document, sm_error *err)
{
    (void)err;
    const sm_profile *profile = job->profile;
    const sm_gc_figures *figures = profile->gc.figures;
    sm_document_heading(document, "gc", "Garbage collection");
    if (figures->sampled != SM_UNKNOWN)
        sm_document_paragraph(
            document, "These figures cover %s, but stacks were sampled for only %s of that.",
            sm_format_duration(figures->elapsed).text, sm_format_duration(figures->sampled).text);
    describe_pauses(profile, document);
    describe_times(figures, document);
    describe_memory(figures, document);
    if (figures->stopped.longest)
        sm_document_paragraph(
            document,
            "Stopped time also holds the wait for threads to halt, and stops that are not for GC. "
            "Some tools report it as the pause time.");
    describe_gaps(profile, document);
    describe_groups(job, document, "gc-kinds", "Pauses by kind", "Kind", &figures->pauses_by_kind);
    describe_groups(job, document, "gc-causes", "Pauses by cause", "Cause",
                    &figures->pauses_by_cause);
    describe_groups(job, document, "gc-phases", "Phases of pauses", "Phase", &figures->phases);
    describe_longest(profile, document);
    describe_groups(job, document, "gc-cycles", "Concurrent cycles by cause", "Cause",
                    &figures->cycles_by_cause);
    describe_groups(job, document, "gc-safepoints", "Safepoints", "Operation",
                    &figures->safepoints_by_kind);
    return SM_OK;
}
