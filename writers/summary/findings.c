#include "analysis/findings/coverage.h"
#include "writers/summary/summary.h"

/* The JSON always has the list, so that a script can count it. */
static bool is_present(const sm_job *job)
{
    (void)job;
    return true;
}

static void add_stake(json_t *stake, const sm_finding *finding)
{
    const int64_t tenths = (int64_t)(finding->stake * 1000 + 0.5);
    sm_json_set(stake, "percent", sm_json_fixed(tenths > 0 ? tenths : SM_UNKNOWN, 1));
    sm_json_set(stake, "ms",
                sm_json_scaled(finding->nanos > 0 ? finding->nanos : SM_UNKNOWN, SM_MILLISECOND));
    sm_json_set(stake, "bytes", sm_json_int(finding->bytes > 0 ? finding->bytes : SM_UNKNOWN));
}

static sm_status add_json(const sm_job *job, json_t *root, sm_error *err)
{
    (void)err;
    const sm_findings *findings = &job->findings;
    json_t *list = sm_json_set(root, "findings", json_array());
    for (size_t i = 0; i < findings->list.count; i++) {
        const sm_finding *finding = &findings->list.items[i];
        json_t *entry = sm_json_push(list, json_object());
        sm_json_set(entry, "id", sm_json_text(finding->id));
        sm_json_set(entry, "severity", sm_json_text(sm_severity_name(finding->severity)));
        sm_json_set(entry, "message", sm_json_text(finding->message));
        sm_json_set(entry, "evidence", sm_json_text(finding->evidence));
        sm_json_set(entry, "next_step", sm_json_text(finding->next_step));
        sm_json_set(entry, "method", sm_json_text(finding->method));
        sm_json_set(entry, "metric", sm_json_text(finding->metric));
        sm_json_set(entry, "thread", sm_json_text(finding->thread));
        add_stake(sm_json_set(entry, "stake", json_object()), finding);
        sm_json_set(entry, "unfiltered", json_boolean(finding->is_unfiltered));
        sm_buffer link = {0};
        sm_buffer_add_char(&link, '#');
        sm_add_finding_view(&link, finding);
        sm_json_set(entry, "link", sm_json_bytes(sm_buffer_bytes(&link)));
        sm_buffer_free(&link);
    }
    json_t *coverage = sm_json_set(root, "coverage", json_object());
    for (const sm_topic *topic = sm_topics; topic->key; topic++)
        sm_json_set(coverage, topic->key, json_boolean(sm_topic_is_covered(topic, job->profile)));
    return SM_OK;
}

static void describe_skipped(const sm_profile *profile, sm_document *document)
{
    const sm_source *first = NULL;
    int64_t count = 0;
    for (size_t i = 0; i < profile->sources.count; i++) {
        if (!profile->sources.items[i].format && count++ == 0)
            first = &profile->sources.items[i];
    }
    if (first)
        sm_document_paragraph(
            document, "Not read: %s%s. Inputs, below, says why.", first->name,
            count > 1 ? sm_format(" and %s", sm_format_counted(count - 1, "other file").text).text
                      : "");
}

void sm_describe_findings(const sm_job *job, sm_document *document, bool follows_warning)
{
    const sm_findings *findings = &job->findings;
    for (size_t i = 0; i < findings->list.count; i++)
        sm_document_finding(document, &findings->list.items[i]);
    const bool warns =
        findings->list.count > 0 && findings->list.items[0].severity != SM_SEVERITY_INFO;
    if (!warns && !follows_warning) {
        sm_buffer text = {0};
        sm_buffer_add_text(&text, findings->list.count == 0 ? "No findings." : "No warnings.");
        sm_add_coverage(&text, job->profile);
        sm_document_paragraph(document, "%s", sm_buffer_text(&text));
        sm_buffer_free(&text);
    }
    describe_skipped(job->profile, document);
}

static sm_status describe(const sm_job *job, sm_document *document, sm_error *err)
{
    (void)err;
    sm_document_heading(document, "findings", "Findings");
    sm_describe_findings(job, document, false);
    return SM_OK;
}

const sm_section sm_section_findings = {
    .is_present = is_present, .add_json = add_json, .describe = describe};
