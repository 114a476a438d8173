#include "writers/filters.h"
#include "writers/summary/summary.h"

enum { STALLS_LISTED = 20, STACKS_SHOWN = 5, FRAMES_SHOWN = 25 };

static bool is_present(const sm_job *job)
{
    const sm_stalls *stalls = &job->profile->stalls;
    return stalls->can_show_stalls || stalls->list.count > 0 || stalls->deadlocks.count > 0;
}

sm_status sm_select_stalls(const sm_job *job, sm_ids *ids, sm_error *err)
{
    const sm_profile *profile = job->profile;
    if (profile->stalls.list.count == 0)
        return SM_OK;
    bool *kept = SM_NEW(bool, profile->spans.list.count);
    const sm_status status =
        sm_filter_spans(job->query.filter, profile, job->query.naming, kept, err);
    for (uint32_t i = 0; i < profile->stalls.list.count && status == SM_OK; i++) {
        if (kept[profile->stalls.list.items[i]])
            SM_PUSH(ids, i);
    }
    free(kept);
    return status;
}

/* The name of a stack's leaf. It lasts until `name` next changes. */
static sm_bytes leaf_name(const sm_job *job, uint32_t stack, sm_naming naming, sm_buffer *name)
{
    name->size = 0;
    sm_add_leaf_name(name, &job->profile->stacks, stack, naming);
    return sm_buffer_bytes(name);
}

static json_t *json_frames(const sm_job *job, uint32_t stack)
{
    sm_ids path = {0};
    for (; stack != SM_ROOT; stack = job->profile->stacks.nodes.items[stack].parent)
        SM_PUSH(&path, stack);
    json_t *frames = sm_must(json_array());
    sm_buffer name = {0};
    for (size_t i = path.count; i-- > 0;)
        sm_json_push(frames,
                     sm_json_bytes(leaf_name(job, path.items[i], job->query.naming, &name)));
    sm_buffer_free(&name);
    SM_RELEASE(&path);
    return frames;
}

static sm_bytes state_of(const sm_profile *profile, const sm_span *stall)
{
    return sm_stacks_text(&profile->stacks, stall->state);
}

static int64_t number_of(const sm_profile *profile, const sm_span *stall, const char *label)
{
    return sm_span_number(&profile->spans, &profile->stacks, stall, label);
}

static void add_stall(const sm_job *job, const sm_span *stall, json_t *entry)
{
    const sm_profile *profile = job->profile;
    const sm_bytes state = state_of(profile, stall);
    sm_buffer thread = {0};
    sm_add_span_thread(&thread, profile, stall);
    sm_json_set(entry, "thread", sm_json_bytes(sm_buffer_bytes(&thread)));
    sm_buffer_free(&thread);
    sm_json_set(entry, "state", state.size > 0 ? sm_json_bytes(state) : json_null());
    sm_json_set(entry, "start_s", sm_json_scaled(sm_span_place(profile, stall, NULL), SM_SECOND));
    sm_json_set(entry, "duration_s", sm_json_scaled(stall->duration, SM_SECOND));
    sm_json_set(entry, "samples", sm_json_int(number_of(profile, stall, SM_LABEL_SAMPLES)));
    sm_json_set(entry, "stray_samples", sm_json_int(number_of(profile, stall, SM_LABEL_STRAYS)));
    sm_json_set(entry, "frames", json_frames(job, stall->stack));
}

static void add_deadlock(const sm_job *job, const sm_deadlock *deadlock, json_t *entry)
{
    sm_json_set(entry, "dumps", sm_json_int(deadlock->dumps));
    json_t *list = sm_json_set(entry, "threads", json_array());
    const sm_wait *waits = deadlock->waits.items;
    for (size_t i = 0; i < deadlock->waits.count; i++) {
        json_t *wait = sm_json_push(list, json_object());
        sm_json_set(wait, "thread", sm_json_text(waits[i].thread));
        sm_json_set(wait, "waits_for", sm_json_text(waits[i].lock));
        sm_json_set(wait, "held_by", sm_json_text(waits[(i + 1) % deadlock->waits.count].thread));
        sm_json_set(wait, "frames", json_frames(job, waits[i].stack));
    }
}

static sm_status add_json(const sm_job *job, json_t *root, sm_error *err)
{
    const sm_stalls *stalls = &job->profile->stalls;
    sm_ids ids = {0};
    const sm_status status = sm_select_stalls(job, &ids, err);
    json_t *list = stalls->can_show_stalls ? sm_json_set(root, "stalls", json_array()) : NULL;
    for (size_t i = 0; list && i < ids.count; i++)
        add_stall(job, sm_stall_at(job->profile, ids.items[i]), sm_json_push(list, json_object()));
    SM_RELEASE(&ids);
    list = stalls->deadlocks.count > 0 ? sm_json_set(root, "deadlocks", json_array()) : NULL;
    for (size_t i = 0; i < stalls->deadlocks.count; i++)
        add_deadlock(job, &stalls->deadlocks.items[i], sm_json_push(list, json_object()));
    return status;
}

/* Innermost first and with lines, as Java prints a stack. */
static void describe_stack(const sm_job *job, uint32_t stack, sm_document *document)
{
    sm_naming naming = job->query.naming;
    naming.lines = true;
    sm_buffer name = {0};
    int64_t depth = 0;
    sm_document_lines(document);
    for (; stack != SM_ROOT; stack = job->profile->stacks.nodes.items[stack].parent) {
        if (depth++ < FRAMES_SHOWN)
            sm_document_cell_bytes(document, leaf_name(job, stack, naming, &name));
    }
    if (depth > FRAMES_SHOWN)
        sm_document_cell(
            document,
            sm_format("… %s", sm_format_counted(depth - FRAMES_SHOWN, "more frame").text).text);
    sm_buffer_free(&name);
}

static void describe_deadlock(const sm_job *job, const sm_deadlock *deadlock, size_t number,
                              sm_document *document)
{
    const sm_wait *waits = deadlock->waits.items;
    const size_t count = deadlock->waits.count;
    sm_document_subheading(document, sm_format("deadlock-%zu", number).text, "Deadlock of %s%s",
                           sm_format_counted((int64_t)count, "thread").text,
                           sm_filters_pick_stacks(job) ? ", in the whole run" : "");
    for (size_t i = 0; i < count && i < STALLS_LISTED; i++) {
        sm_document_paragraph(document, "\"%s\" waits for %s, held by \"%s\".", waits[i].thread,
                              waits[i].lock, waits[(i + 1) % count].thread);
        if (waits[i].stack != SM_ROOT)
            describe_stack(job, waits[i].stack, document);
    }
}

static void describe_table(const sm_job *job, const sm_ids *ids, sm_document *document)
{
    static const sm_table_column columns[] = {{"Start", SM_COLUMN_NUMBER},
                                              {"Length", SM_COLUMN_NUMBER},
                                              {"State", SM_COLUMN_TEXT},
                                              {"Thread", SM_COLUMN_CODE},
                                              {"In", SM_COLUMN_CODE}};
    const sm_profile *profile = job->profile;
    const size_t rows = sm_job_rows(job, STALLS_LISTED);
    sm_buffer text = {0};
    sm_document_table(document, columns, SM_COUNT_OF(columns));
    for (size_t i = 0; i < ids->count && i < rows; i++) {
        const sm_span *stall = sm_stall_at(job->profile, ids->items[i]);
        sm_document_cell(document, sm_format_duration(sm_span_place(profile, stall, NULL)).text);
        sm_document_cell(document, sm_format_duration(stall->duration).text);
        sm_document_cell_bytes(document, state_of(profile, stall));
        text.size = 0;
        sm_add_span_thread(&text, profile, stall);
        sm_document_cell_bytes(document, sm_buffer_bytes(&text));
        sm_document_cell_bytes(document, leaf_name(job, stall->stack, job->query.naming, &text));
    }
    sm_buffer_free(&text);
    if (ids->count > rows)
        sm_document_paragraph(document, "The longest %zu of %s; --top all shows the rest.", rows,
                              sm_format_counted((int64_t)ids->count, "stall").text);
}

/* Threads that queue for one lock have one stack, which is shown once. */
static void describe_stacks(const sm_job *job, const sm_ids *ids, sm_document *document)
{
    const sm_profile *profile = job->profile;
    sm_map shown = {0};
    sm_buffer thread = {0};
    for (size_t i = 0; i < ids->count && shown.entries.count < STACKS_SHOWN; i++) {
        const sm_span *stall = sm_stall_at(job->profile, ids->items[i]);
        const uint32_t stack = stall->stack;
        if (sm_map_get(&shown, stack) != SM_NONE)
            continue;
        *sm_map_at(&shown, stack) = 0;
        thread.size = 0;
        sm_add_span_thread(&thread, profile, stall);
        sm_document_paragraph(document, "\"%s\", for %s from %s:", sm_buffer_text(&thread),
                              sm_format_duration(stall->duration).text,
                              sm_format_duration(sm_span_place(profile, stall, NULL)).text);
        describe_stack(job, stack, document);
    }
    sm_buffer_free(&thread);
    sm_map_free(&shown);
}

static sm_status describe(const sm_job *job, sm_document *document, sm_error *err)
{
    const sm_stalls *stalls = &job->profile->stalls;
    sm_ids ids = {0};
    const sm_status status = sm_select_stalls(job, &ids, err);
    if (stalls->list.count > 0 || stalls->deadlocks.count > 0)
        sm_document_heading(document, "stalls", "Stalls");
    if (ids.count > 0) {
        describe_table(job, &ids, document);
        describe_stacks(job, &ids, document);
    }
    if (ids.count < stalls->list.count)
        sm_document_paragraph(
            document, "The filters leave out %s.",
            sm_format_counted((int64_t)(stalls->list.count - ids.count), "stall").text);
    for (size_t i = 0; i < stalls->deadlocks.count && i < STACKS_SHOWN; i++)
        describe_deadlock(job, &stalls->deadlocks.items[i], i + 1, document);
    SM_RELEASE(&ids);
    return status;
}

const sm_section sm_section_stalls = {
    .is_present = is_present, .add_json = add_json, .describe = describe};
