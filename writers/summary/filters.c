/* The filters, which lead a summary that has any. */
#include "writers/filters.h"

#include "writers/summary/summary.h"

static bool is_present(const sm_job *job)
{
    sm_buffer text = {0};
    const bool has_filters = sm_add_filters(&text, job);
    sm_buffer_free(&text);
    return has_filters;
}

static sm_status add_json(const sm_job *job, json_t *root, sm_error *err)
{
    (void)err;
    sm_buffer text = {0};
    sm_add_filters(&text, job);
    sm_json_set(root, "filters", sm_json_bytes(sm_buffer_bytes(&text)));
    sm_buffer_free(&text);
    return SM_OK;
}

static sm_status describe(const sm_job *job, sm_document *document, sm_error *err)
{
    (void)err;
    sm_buffer text = {0};
    sm_add_filters(&text, job);
    sm_document_heading(document, "filters", "Filters");
    sm_document_lines(document);
    sm_document_cell_bytes(document, sm_buffer_bytes(&text));
    text.size = 0;
    sm_add_unfiltered(&text, job);
    if (text.size > 0)
        sm_document_paragraph(document, "%s", sm_buffer_text(&text));
    sm_buffer_free(&text);
    return SM_OK;
}

const sm_section sm_section_filters = {
    .is_present = is_present, .add_json = add_json, .describe = describe};
