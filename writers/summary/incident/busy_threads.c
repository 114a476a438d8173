/* The threads that top shows on the CPU. */
#include "analysis/incident/busy_threads.h"
#include "writers/summary/stacks.h"

enum { ROWS_SHOWN = 10, STACKS_SHOWN = 3, PERCENT_FOR_STACK = 10 };

static bool is_present(const sm_job *job)
{
    return job->profile->incident.loads.count > 0;
}

static const char *name_of(const sm_job *job, const sm_busy_thread *busy, sm_buffer *text)
{
    text->size = 0;
    sm_add_busy_thread_name(text, job->profile, busy);
    return sm_buffer_text(text);
}

static sm_status add_json(const sm_job *job, json_t *root, sm_error *err)
{
    (void)err;
    sm_busy_threads threads = sm_busy_threads_of(job->profile);
    sm_buffer text = {0};
    json_t *list = sm_json_set(root, "busy_threads", json_array());
    for (const sm_busy_thread *busy = threads.items; busy && busy < threads.items + threads.count;
         busy++) {
        json_t *entry = sm_json_push(list, json_object());
        sm_json_set(entry, "thread", sm_json_text(name_of(job, busy, &text)));
        sm_json_set(entry, "native_id", sm_json_int(busy->load.native_id));
        sm_json_set(entry, "cpu_percent",
                    sm_json_fixed((int64_t)(busy->load.percent * 10 + 0.5), 1));
        sm_json_set(entry, "frames",
                    busy->dumps > 0 ? sm_json_frames(job, busy->stack) : json_null());
    }
    sm_buffer_free(&text);
    SM_RELEASE(&threads);
    return SM_OK;
}

static void describe_threads(const sm_job *job, const sm_busy_threads *threads,
                             sm_document *document)
{
    static const sm_table_column columns[] = {{"Of a core", SM_COLUMN_NUMBER},
                                              {"Id", SM_COLUMN_NUMBER},
                                              {"Thread", SM_COLUMN_CODE},
                                              {"In", SM_COLUMN_CODE}};
    const bool has_dump = job->profile->incident.native_threads.count > 0;
    sm_buffer text = {0};
    sm_document_table(document, columns, SM_COUNT_OF(columns) - !has_dump);
    for (size_t i = 0; i < threads->count && i < sm_job_rows(job, ROWS_SHOWN); i++) {
        const sm_busy_thread *busy = &threads->items[i];
        sm_document_cell(document, sm_format_percent(busy->load.percent).text);
        sm_document_cell(document, sm_format_fixed(busy->load.native_id, 0).text);
        sm_document_cell(document, name_of(job, busy, &text));
        if (has_dump && busy->stack != SM_ROOT)
            sm_document_cell_bytes(document, sm_leaf_text(job, busy->stack, &text));
        else if (has_dump)
            sm_document_cell(document, busy->dumps > 0 ? "(no Java frames)" : "(in no dump)");
    }
    for (size_t i = 0; i < threads->count && i < STACKS_SHOWN; i++) {
        const sm_busy_thread *busy = &threads->items[i];
        if (busy->stack == SM_ROOT || busy->load.percent < PERCENT_FOR_STACK)
            continue;
        sm_document_paragraph(document, "\"%s\", in %lld of %s:", name_of(job, busy, &text),
                              (long long)busy->dumps_in_stack,
                              sm_format_counted(busy->dumps, "thread dump").text);
        sm_describe_stack(job, busy->stack, document);
    }
    if (!has_dump)
        sm_document_paragraph(document, "A thread dump of that time would show their stacks.");
    sm_buffer_free(&text);
}

static sm_status describe(const sm_job *job, sm_document *document, sm_error *err)
{
    (void)err;
    sm_busy_threads threads = sm_busy_threads_of(job->profile);
    sm_document_heading(document, "busy-threads", "Busy threads");
    if (threads.count > 0)
        describe_threads(job, &threads, document);
    else
        sm_document_paragraph(document, "top shows no thread on the CPU.");
    SM_RELEASE(&threads);
    return SM_OK;
}

const sm_section sm_section_busy_threads = {
    .is_present = is_present, .add_json = add_json, .describe = describe};
