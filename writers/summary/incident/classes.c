/* Class histograms. */
#include "analysis/incident/classes.h"
#include "writers/summary/stacks.h"

enum { ROWS_SHOWN = 10, ROWS_IN_JSON = 100 };

static bool is_present(const sm_job *job)
{
    return job->profile->incident.classes.count > 0;
}

static json_t *json_classes(const sm_job *job, const sm_class_list *classes)
{
    json_t *list = sm_must(json_array());
    for (size_t i = 0; i < classes->count && i < sm_job_rows(job, ROWS_IN_JSON); i++) {
        const sm_class_figures *figures = &classes->items[i];
        json_t *entry = sm_json_push(list, json_object());
        sm_json_set(entry, "class", sm_json_string(job, figures->name));
        sm_json_set(entry, "instances", sm_json_int(figures->instances));
        sm_json_set(entry, "bytes", sm_json_int(figures->bytes));
        sm_json_set(entry, "more_instances", sm_json_int(figures->more_instances));
        sm_json_set(entry, "more_bytes", sm_json_int(figures->more_bytes));
    }
    return list;
}

static sm_status add_json(const sm_job *job, json_t *root, sm_error *err)
{
    (void)err;
    const sm_profile *profile = job->profile;
    sm_snapshots_by_jvm all = sm_class_histograms(profile);
    json_t *jvms = sm_json_set(root, "class_histograms", json_array());
    for (const sm_snapshots *of = all.items; of < all.items + all.count; of++) {
        json_t *jvm = sm_json_push(jvms, json_object());
        json_t *list = sm_json_set(jvm, "histograms", json_array());
        for (size_t i = 0; i < of->count; i++) {
            json_t *entry = sm_json_push(list, json_object());
            sm_json_set(entry, "input",
                        sm_json_text(profile->sources.items[of->items[i].source].name));
            sm_json_set(entry, "bytes", sm_json_int(sm_histogram_total(profile, &of->items[i])));
        }
        sm_class_census census = sm_take_census(profile, of);
        sm_json_set(jvm, "largest", json_classes(job, &census.largest));
        if (of->count > 1)
            sm_json_set(jvm, "grown", json_classes(job, &census.grown));
        sm_census_free(&census);
    }
    sm_snapshots_free(&all);
    return SM_OK;
}

static void describe_classes(const sm_job *job, const sm_class_list *classes, bool shows_growth,
                             sm_document *document)
{
    static const sm_table_column columns[] = {{"Class", SM_COLUMN_CODE},
                                              {"Size", SM_COLUMN_NUMBER},
                                              {"Instances", SM_COLUMN_NUMBER},
                                              {"Grew by", SM_COLUMN_NUMBER},
                                              {"More instances", SM_COLUMN_NUMBER}};
    sm_document_table(document, columns, SM_COUNT_OF(columns) - (shows_growth ? 0 : 2));
    for (size_t i = 0; i < classes->count && i < sm_job_rows(job, ROWS_SHOWN); i++) {
        const sm_class_figures *figures = &classes->items[i];
        sm_document_cell_bytes(document, sm_stacks_text(&job->profile->stacks, figures->name));
        sm_document_cell(document, sm_format_size(figures->bytes).text);
        sm_document_cell(document, sm_format_count(figures->instances).text);
        if (shows_growth) {
            sm_document_cell(document, sm_format_size(figures->more_bytes).text);
            sm_document_cell(document, sm_format_count(figures->more_instances).text);
        }
    }
}

static void describe_jvm(const sm_job *job, const sm_snapshots *histograms, sm_document *document)
{
    const sm_profile *profile = job->profile;
    sm_class_census census = sm_take_census(profile, histograms);
    const char *last = sm_snapshot_name(profile, &SM_LAST(histograms), &document->arena);
    if (histograms->count > 1) {
        sm_document_paragraph(
            document,
            "%s from %s to %s. Histograms hold no time, so these %zu stand in the order of their "
            "files' names.",
            census.grown.count > 0 ? "The classes that grew most" : "No class grew",
            sm_snapshot_name(profile, histograms->items, &document->arena), last,
            histograms->count);
    }
    if (census.grown.count > 0)
        describe_classes(job, &census.grown, true, document);
    const int64_t total = sm_histogram_total(profile, &SM_LAST(histograms));
    sm_document_paragraph(
        document, "The largest classes in %s%s. A size leaves out what the objects refer to.", last,
        total != SM_UNKNOWN ? sm_format(", of %s in all", sm_format_size(total).text).text : "");
    describe_classes(job, &census.largest, false, document);
    sm_census_free(&census);
}

static sm_status describe(const sm_job *job, sm_document *document, sm_error *err)
{
    (void)err;
    sm_snapshots_by_jvm all = sm_class_histograms(job->profile);
    sm_document_heading(document, "histograms", "Class histograms");
    for (size_t i = 0; i < all.count; i++)
        describe_jvm(job, &all.items[i], document);
    sm_snapshots_free(&all);
    return SM_OK;
}

const sm_section sm_section_histograms = {
    .is_present = is_present, .add_json = add_json, .describe = describe};
