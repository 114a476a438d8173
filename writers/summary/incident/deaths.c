/* Crashes and OutOfMemoryErrors. */
#include "analysis/incident/deaths.h"
#include "writers/summary/stacks.h"

enum { DEATHS_SHOWN = 5 };

static bool is_present(const sm_job *job)
{
    return job->profile->incident.deaths.count > 0;
}

static void add_death(const sm_job *job, const sm_death *death, json_t *entry)
{
    sm_json_set(entry, "kind",
                sm_json_text(death->kind == SM_DEATH_CRASH ? "crash" : "out-of-memory"));
    sm_json_set(entry, "reason", sm_json_string(job, death->reason));
    const char *ended = death->ends_thread ? "thread" : NULL;
    sm_json_set(entry, "ended", sm_json_text(death->ends_jvm ? "jvm" : ended));
    sm_json_set(entry, "thread", sm_json_string(job, death->thread_name));
    sm_json_set(entry, "problematic_frame", sm_json_string(job, death->frame));
    sm_json_set(entry, "frames", sm_json_frames(job, death->stack));
    sm_json_set(entry, "heap_limit_bytes", sm_json_int(sm_death_heap_limit(job->profile, death)));
    sm_json_set(entry, "count", sm_json_int(death->count));
    sm_json_set(entry, "input", sm_json_text(job->profile->sources.items[death->source].name));
    sm_json_set(entry, "line", sm_json_int(death->line));
}

static sm_status add_json(const sm_job *job, json_t *root, sm_error *err)
{
    (void)err;
    sm_deaths deaths = sm_deaths_of(job->profile);
    json_t *list = sm_json_set(root, "deaths", json_array());
    for (size_t i = 0; i < deaths.count; i++)
        add_death(job, &deaths.items[i], sm_json_push(list, json_object()));
    SM_RELEASE(&deaths);
    return SM_OK;
}

static void describe_death(const sm_job *job, const sm_death *death, sm_document *document)
{
    const sm_stacks *stacks = &job->profile->stacks;
    sm_buffer text = {0};
    sm_buffer_printf(&text, "%s, line %lld: ", job->profile->sources.items[death->source].name,
                     (long long)death->line);
    sm_add_death_name(&text, job->profile, death);
    if (death->thread_name != 0)
        sm_buffer_printf(&text, ", in thread \"%s\"",
                         sm_stacks_text(stacks, death->thread_name).data);
    if (death->frame != 0)
        sm_buffer_printf(&text, ", at %s", sm_stacks_text(stacks, death->frame).data);
    if (death->count > 1)
        sm_buffer_printf(&text, ", %s", sm_format_counted(death->count, "time").text);
    sm_document_paragraph(document, "%s.", sm_buffer_text(&text));
    sm_describe_stack(job, death->stack, document);
    sm_buffer_free(&text);
}

static sm_status describe(const sm_job *job, sm_document *document, sm_error *err)
{
    (void)err;
    sm_deaths deaths = sm_deaths_of(job->profile);
    const size_t shown = sm_job_rows(job, DEATHS_SHOWN);
    sm_document_heading(document, "deaths", "Fatal errors");
    for (size_t i = 0; i < deaths.count && i < shown; i++)
        describe_death(job, &deaths.items[i], document);
    sm_document_note_cut(document, shown, deaths.count);
    SM_RELEASE(&deaths);
    return SM_OK;
}

const sm_section sm_section_deaths = {
    .is_present = is_present, .add_json = add_json, .describe = describe};
