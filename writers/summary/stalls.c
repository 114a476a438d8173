/* Stalls, deadlocks and lock queues. */
#include "analysis/stalls/queues.h"
#include "writers/filters.h"
#include "writers/summary/stacks.h"

enum { STALLS_LISTED = 20, STACKS_SHOWN = 5 };

static bool is_present(const sm_job *job)
{
    const sm_stalls *stalls = &job->profile->stalls;
    return stalls->can_show_stalls || stalls->list.count > 0 || stalls->deadlocks.count > 0 ||
           job->profile->incident.blocked.count > 0;
}

sm_status sm_select_stalls(const sm_job *job, sm_ids *ranks, sm_error *err)
{
    const sm_profile *profile = job->profile;
    if (profile->stalls.list.count == 0)
        return SM_OK;
    bool *kept = SM_NEW(bool, profile->spans.list.count);
    const sm_status status =
        sm_filter_spans(job->query.filter, profile, job->query.naming, kept, err);
    if (status == SM_OK)
        *ranks = sm_stall_ranks(profile, kept);
    free(kept);
    return status;
}

static sm_status select_stalls(const sm_job *job, sm_stall_entries *entries, sm_error *err)
{
    sm_ids ranks = {0};
    SM_TRY(sm_select_stalls(job, &ranks, err));
    *entries = sm_stall_entries_of(job->profile, &ranks);
    SM_RELEASE(&ranks);
    return SM_OK;
}

static int64_t number_of(const sm_profile *profile, const sm_span *stall, const char *label)
{
    return sm_span_number(&profile->spans, &profile->stacks, stall, label);
}

static void add_holder(const sm_job *job, const sm_blocked *wait, json_t *entry)
{
    sm_buffer text = {0};
    sm_json_set(entry, "lock", sm_json_string(job, wait->lock_class));
    sm_json_set(entry, "held_by", sm_json_text(sm_thread_text(job, wait->holder, &text)));
    sm_json_set(entry, "holder_frames", sm_json_frames(job, wait->holder_stack));
    sm_buffer_free(&text);
}

static void add_stall(const sm_job *job, const sm_stall_entry *from, json_t *entry)
{
    const sm_profile *profile = job->profile;
    const sm_span *stall = from->span;
    sm_buffer thread = {0};
    sm_add_span_thread(&thread, profile, stall);
    sm_json_set(entry, "thread", sm_json_bytes(sm_buffer_bytes(&thread)));
    sm_buffer_free(&thread);
    sm_json_set(entry, "state", sm_json_string(job, stall->state));
    sm_json_set(entry, "start_s", sm_json_scaled(sm_span_place(profile, stall, NULL), SM_SECOND));
    sm_json_set(entry, "duration_s", sm_json_scaled(stall->duration, SM_SECOND));
    sm_json_set(entry, "samples", sm_json_int(number_of(profile, stall, SM_LABEL_SAMPLES)));
    sm_json_set(entry, "stray_samples", sm_json_int(number_of(profile, stall, SM_LABEL_STRAYS)));
    sm_json_set(entry, "frames", sm_json_frames(job, stall->stack));
    if (from->wait || from->lock != 0)
        sm_json_set(entry, "threads", sm_json_int(from->threads));
    if (from->wait) {
        add_holder(job, from->wait, entry);
    } else if (from->lock != 0) {
        sm_json_set(entry, "lock", sm_json_string(job, from->lock));
        sm_json_set(entry, "held_by", sm_json_string(job, from->holder));
    }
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
        sm_json_set(wait, "frames", sm_json_frames(job, waits[i].stack));
    }
}

static void add_queues(const sm_job *job, json_t *root)
{
    sm_lock_queues queues = sm_lock_queues_of(job->profile);
    json_t *list = queues.count > 0 ? sm_json_set(root, "lock_queues", json_array()) : NULL;
    for (size_t i = 0; i < queues.count; i++) {
        const sm_lock_queue *queue = &queues.items[i];
        json_t *entry = sm_json_push(list, json_object());
        sm_json_set(entry, "threads", sm_json_int(queue->threads));
        sm_json_set(entry, "dumps", sm_json_int(queue->dumps));
        sm_json_set(entry, "frames", sm_json_frames(job, queue->first->stack));
        add_holder(job, queue->first, entry);
    }
    SM_RELEASE(&queues);
}

static sm_status add_json(const sm_job *job, json_t *root, sm_error *err)
{
    const sm_stalls *stalls = &job->profile->stalls;
    sm_stall_entries entries = {0};
    const sm_status status = select_stalls(job, &entries, err);
    const bool has_list = stalls->can_show_stalls || stalls->list.count > 0;
    json_t *list = has_list ? sm_json_set(root, "stalls", json_array()) : NULL;
    for (size_t i = 0; list && i < entries.count; i++)
        add_stall(job, &entries.items[i], sm_json_push(list, json_object()));
    SM_RELEASE(&entries);
    list = stalls->deadlocks.count > 0 ? sm_json_set(root, "deadlocks", json_array()) : NULL;
    for (size_t i = 0; i < stalls->deadlocks.count; i++)
        add_deadlock(job, &stalls->deadlocks.items[i], sm_json_push(list, json_object()));
    add_queues(job, root);
    return status;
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
        sm_describe_stack(job, waits[i].stack, document);
    }
}

static void describe_queue(const sm_job *job, const sm_lock_queue *queue, size_t number,
                           sm_document *document)
{
    const sm_blocked *wait = queue->first;
    const sm_bytes lock = sm_stacks_text(&job->profile->stacks, wait->lock_class);
    sm_buffer text = {0};
    sm_document_subheading(
        document, sm_format("lock-queue-%zu", number).text, "Queue of %s for one %s",
        sm_format_counted(queue->threads, "thread").text, lock.size > 0 ? lock.data : "lock");
    sm_document_paragraph(document, "\"%s\" holds it%s", sm_thread_text(job, wait->holder, &text),
                          wait->holder_stack != SM_ROOT ? ":" : ".");
    sm_describe_stack(job, wait->holder_stack, document);
    sm_document_paragraph(
        document, "\"%s\" is one of those that wait:", sm_thread_text(job, wait->thread, &text));
    sm_describe_stack(job, wait->stack, document);
    sm_buffer_free(&text);
}

static void describe_table(const sm_job *job, const sm_stall_entries *entries,
                           sm_document *document)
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
    for (size_t i = 0; i < entries->count && i < rows; i++) {
        const sm_span *stall = entries->items[i].span;
        sm_document_cell(document, sm_format_duration(sm_span_place(profile, stall, NULL)).text);
        sm_document_cell(document, sm_format_duration(stall->duration).text);
        sm_document_cell_bytes(document, sm_stacks_text(&profile->stacks, stall->state));
        text.size = 0;
        sm_add_span_thread(&text, profile, stall);
        if (entries->items[i].threads > 1)
            sm_buffer_printf(&text, " and %s more",
                             sm_format_count(entries->items[i].threads - 1).text);
        sm_document_cell_bytes(document, sm_buffer_bytes(&text));
        sm_document_cell_bytes(document, sm_leaf_text(job, stall->stack, &text));
    }
    sm_buffer_free(&text);
    if (entries->count > rows)
        sm_document_paragraph(document, "The longest %zu of %s; --top all shows the rest.", rows,
                              sm_format_counted((int64_t)entries->count, "stall").text);
}

/* Each stack is shown once. Those of a queue follow under its own heading. */
static void describe_stacks(const sm_job *job, const sm_stall_entries *entries,
                            sm_document *document)
{
    const sm_profile *profile = job->profile;
    sm_map shown = {0};
    sm_buffer thread = {0};
    for (size_t i = 0; i < entries->count && shown.entries.count < STACKS_SHOWN; i++) {
        const sm_span *stall = entries->items[i].span;
        const sm_blocked *wait = entries->items[i].wait;
        if ((wait && entries->items[i].threads > 1) || sm_map_get(&shown, stall->stack) != SM_NONE)
            continue;
        *sm_map_at(&shown, stall->stack) = 0;
        thread.size = 0;
        sm_add_span_thread(&thread, profile, stall);
        sm_document_paragraph(document, "\"%s\", for %s from %s:", sm_buffer_text(&thread),
                              sm_format_duration(stall->duration).text,
                              sm_format_duration(sm_span_place(profile, stall, NULL)).text);
        sm_describe_stack(job, stall->stack, document);
        if (entries->items[i].holder != 0)
            sm_document_paragraph(document, "It waits for a lock that \"%s\" holds.",
                                  sm_stacks_text(&profile->stacks, entries->items[i].holder).data);
        sm_describe_stack(job, wait ? wait->holder_stack : SM_ROOT, document);
    }
    sm_buffer_free(&thread);
    sm_map_free(&shown);
}

static sm_status describe(const sm_job *job, sm_document *document, sm_error *err)
{
    const sm_stalls *stalls = &job->profile->stalls;
    sm_stall_entries entries = {0};
    const sm_status status = select_stalls(job, &entries, err);
    sm_lock_queues queues = sm_lock_queues_of(job->profile);
    if (stalls->list.count > 0 || stalls->deadlocks.count > 0 || queues.count > 0)
        sm_document_heading(document, "stalls", "Stalls");
    if (entries.count > 0) {
        describe_table(job, &entries, document);
        describe_stacks(job, &entries, document);
    }
    int64_t left_out = (int64_t)stalls->list.count;
    for (size_t i = 0; i < entries.count; i++)
        left_out -= entries.items[i].threads;
    if (left_out > 0)
        sm_document_paragraph(document, "The filters leave out %s.",
                              sm_format_counted(left_out, "stall").text);
    for (size_t i = 0; i < stalls->deadlocks.count && i < STACKS_SHOWN; i++)
        describe_deadlock(job, &stalls->deadlocks.items[i], i + 1, document);
    for (size_t i = 0; i < queues.count && i < STACKS_SHOWN; i++)
        describe_queue(job, &queues.items[i], i + 1, document);
    SM_RELEASE(&queues);
    SM_RELEASE(&entries);
    return status;
}

const sm_section sm_section_stalls = {
    .is_present = is_present, .add_json = add_json, .describe = describe};
