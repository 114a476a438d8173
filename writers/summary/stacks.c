#include "writers/summary/stacks.h"

enum { FRAMES_SHOWN = 25 };

sm_bytes sm_leaf_text(const sm_job *job, uint32_t stack, sm_buffer *text)
{
    text->size = 0;
    if (stack != SM_ROOT)
        sm_add_leaf_name(text, &job->profile->stacks, stack, job->query.naming);
    return sm_buffer_bytes(text);
}

const char *sm_thread_text(const sm_job *job, uint32_t thread, sm_buffer *text)
{
    text->size = 0;
    sm_add_thread_name(text, &job->profile->stacks, &job->profile->labels.threads.items[thread]);
    return sm_buffer_text(text);
}

json_t *sm_json_string(const sm_job *job, uint32_t id)
{
    return id != 0 ? sm_json_bytes(sm_stacks_text(&job->profile->stacks, id)) : json_null();
}

json_t *sm_json_frames(const sm_job *job, uint32_t stack)
{
    sm_ids path = {0};
    for (; stack != SM_ROOT; stack = job->profile->stacks.nodes.items[stack].parent)
        SM_PUSH(&path, stack);
    json_t *frames = sm_must(json_array());
    sm_buffer name = {0};
    for (size_t i = path.count; i-- > 0;)
        sm_json_push(frames, sm_json_bytes(sm_leaf_text(job, path.items[i], &name)));
    sm_buffer_free(&name);
    SM_RELEASE(&path);
    return frames;
}

void sm_describe_stack(const sm_job *job, uint32_t stack, sm_document *document)
{
    if (stack == SM_ROOT)
        return;
    sm_job with_lines = *job;
    with_lines.query.naming.lines = true;
    sm_buffer name = {0};
    int64_t depth = 0;
    sm_document_lines(document);
    for (; stack != SM_ROOT; stack = job->profile->stacks.nodes.items[stack].parent) {
        if (depth++ < FRAMES_SHOWN)
            sm_document_cell_bytes(document, sm_leaf_text(&with_lines, stack, &name));
    }
    if (depth > FRAMES_SHOWN)
        sm_document_cell(
            document,
            sm_format("… %s", sm_format_counted(depth - FRAMES_SHOWN, "more frame").text).text);
    sm_buffer_free(&name);
}
