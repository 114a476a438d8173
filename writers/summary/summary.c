/* The summary as JSON, text, Markdown and CSV. */
#include "writers/summary/summary.h"

enum { SCHEMA_VERSION = 1 };

#define LIST(name) &sm_section_##name,
const sm_section *const sm_sections[] = {SM_SECTION_TABLE(LIST) NULL};

static sm_status add_sections(const sm_job *job, json_t *root, sm_error *err)
{
    sm_json_set(root, "schema", json_integer(SCHEMA_VERSION));
    if (job->label)
        sm_json_set(root, "label", sm_json_text(job->label));
    for (const sm_section *const *section = sm_sections; *section; section++) {
        if ((*section)->is_present(job))
            SM_TRY((*section)->add_json(job, root, err));
    }
    return SM_OK;
}

static sm_status write_json(const sm_job *job, sm_output *out, sm_error *err)
{
    json_t *root = sm_must(json_object());
    const sm_status status = add_sections(job, root, err);
    if (status == SM_OK) {
        sm_json_write(root, JSON_INDENT(2), out);
        sm_output_text(out, "\n");
    }
    json_decref(root);
    return status;
}

static sm_status write_document(const sm_job *job, void (*write)(const sm_document *, sm_output *),
                                sm_output *out, sm_error *err)
{
    sm_document document = {0};
    sm_status status = SM_OK;
    for (const sm_section *const *section = sm_sections; *section && status == SM_OK; section++) {
        if ((*section)->is_present(job))
            status = (*section)->describe(job, &document, err);
    }
    if (status == SM_OK)
        write(&document, out);
    sm_document_free(&document);
    return status;
}

static sm_status write_text(const sm_job *job, sm_output *out, sm_error *err)
{
    return write_document(job, job->is_brief ? sm_document_write_brief : sm_document_write_text,
                          out, err);
}

static sm_status write_markdown(const sm_job *job, sm_output *out, sm_error *err)
{
    sm_job discreet = *job; /* it is published as a build's summary */
    discreet.query.naming.no_folders = true;
    return write_document(&discreet, sm_document_write_markdown, out, err);
}

static bool is_table_wanted(const sm_job *job, const sm_section *section)
{
    if (!section->table || !section->is_present(job))
        return false;
    if (job->table)
        return strcmp(section->table, job->table) == 0;
    /* A GC log or a counter dump alone gives its own table, not that of the tree made from it. */
    return section != &sm_section_metrics || job->metric_is_named ||
           !sm_metric_is_derived(&job->profile->metrics.items[job->query.metric]);
}

/* The table that the job names, or else the first that is present. */
static sm_status write_csv(const sm_job *job, sm_output *out, sm_error *err)
{
    sm_csv csv = {.out = out};
    for (const sm_section *const *section = sm_sections; *section; section++) {
        if (is_table_wanted(job, *section))
            return (*section)->write_table(job, &csv, err);
    }
    return sm_fail(err, SM_USAGE, SM_NOWHERE, "the inputs hold nothing for %s%s",
                   job->table ? "--table " : "a table", job->table ? job->table : "");
}

const sm_writer sm_writer_json = {
    .name = "json", .endings = {".json"}, .needs_stalls = true, .write = write_json};
const sm_writer sm_writer_text = {
    .name = "text", .needs_stalls = true, .hides_idle = true, .write = write_text};
const sm_writer sm_writer_markdown = {.name = "md",
                                      .endings = {".md"},
                                      .needs_stalls = true,
                                      .hides_idle = true,
                                      .write = write_markdown};
const sm_writer sm_writer_csv = {.name = "csv", .endings = {".csv"}, .write = write_csv};
