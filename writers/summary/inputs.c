#include "writers/summary/summary.h"

static bool is_present(const sm_job *job)
{
    return job->profile->sources.count > 0;
}

static void add_exclusions(json_t *list, const sm_profile *profile, const sm_source *source)
{
    for (size_t i = 0; i < source->exclusions.count; i++) {
        const sm_exclusion *exclusion = &source->exclusions.items[i];
        const sm_metric *metric = &profile->metrics.items[exclusion->metric];
        json_t *entry = sm_json_push(list, json_object());
        sm_json_set(entry, "metric", sm_json_text(metric->key));
        sm_json_set(entry, "total", sm_json_weight(metric, exclusion->value));
        sm_json_set(entry, "reason", sm_json_text(exclusion->reason));
    }
}

static void add_input(json_t *list, const sm_profile *profile, const sm_source *source)
{
    json_t *entry = sm_json_push(list, json_object());
    sm_json_set(entry, "path", sm_json_text(source->name));
    sm_json_set(entry, "format", sm_json_text(source->format));
    sm_json_set(entry, "bytes", sm_json_int(source->bytes));
    sm_json_set(entry, "unread_bytes", sm_json_int(source->unread_bytes));
    sm_json_set(entry, "unparsed_lines", sm_json_int(source->unparsed_lines));
    json_t *facts = source->facts.count > 0 ? sm_json_set(entry, "facts", json_object()) : NULL;
    for (size_t i = 0; i < source->facts.count; i++)
        sm_json_set(facts, source->facts.items[i].name, sm_json_text(source->facts.items[i].value));
    if (source->left_out)
        sm_json_set(entry, "left_out", sm_json_text(source->left_out));
    if (source->exclusions.count > 0)
        add_exclusions(sm_json_set(entry, "excluded", json_array()), profile, source);
    json_t *unread =
        source->unread.count > 0 ? sm_json_set(entry, "unread_events", json_object()) : NULL;
    for (size_t i = 0; i < source->unread.count; i++)
        sm_json_set(unread, source->unread.items[i].name,
                    sm_json_int(source->unread.items[i].count));
    json_t *warnings = sm_json_set(entry, "warnings", json_array());
    for (size_t i = 0; i < source->warnings.count; i++)
        sm_json_push(warnings, sm_json_text(source->warnings.items[i]));
}

static void add_skipped(json_t *list, const sm_source *source)
{
    sm_bytes reason = sm_bytes_of(source->warnings.items[0]);
    sm_bytes_skip(&reason, "skipped: ");
    json_t *entry = sm_json_push(list, json_object());
    sm_json_set(entry, "path", sm_json_text(source->name));
    sm_json_set(entry, "reason", sm_json_bytes(reason));
}

static void add_losses(json_t *list, const sm_source *source)
{
    for (size_t i = 0; i < source->losses.count; i++) {
        const sm_loss *loss = &source->losses.items[i];
        json_t *entry = sm_json_push(list, json_object());
        sm_json_set(entry, "input", sm_json_text(loss->input ? loss->input : source->name));
        sm_json_set(entry, "cause", sm_json_text(loss->cause));
        json_t *subjects = sm_json_set(entry, "bears_on", json_array());
        for (unsigned bit = 0; sm_loss_subject_names[bit]; bit++) {
            if (loss->subjects & 1u << bit)
                sm_json_push(subjects, sm_json_text(sm_loss_subject_names[bit]));
        }
        if (loss->counter)
            sm_json_set(entry, "counter", sm_json_text(loss->counter));
    }
}

void sm_add_json_inputs(const sm_profile *profile, json_t *root)
{
    json_t *inputs = sm_json_set(root, "inputs", json_array());
    json_t *skipped = NULL;
    for (size_t i = 0; i < profile->sources.count; i++) {
        const sm_source *source = &profile->sources.items[i];
        if (source->format) {
            add_input(inputs, profile, source);
        } else {
            skipped = skipped ? skipped : sm_json_set(root, "skipped", json_array());
            add_skipped(skipped, source);
        }
    }
    json_t *losses = sm_json_set(root, "losses", json_array());
    for (size_t i = 0; i < profile->sources.count; i++)
        add_losses(losses, &profile->sources.items[i]);
}

static sm_status add_json(const sm_job *job, json_t *root, sm_error *err)
{
    (void)err;
    sm_add_json_inputs(job->profile, root);
    return SM_OK;
}

static void add_notes(sm_buffer *notes, const sm_profile *profile, const sm_source *source)
{
    if (source->left_out)
        sm_buffer_printf(notes, "Left out: %s. ", source->left_out);
    for (size_t i = 0; i < source->exclusions.count && !source->left_out; i++) {
        const sm_exclusion *exclusion = &source->exclusions.items[i];
        const sm_metric *metric = &profile->metrics.items[exclusion->metric];
        sm_buffer_printf(notes, "Left out of %s, %s: %s. ", metric->key,
                         sm_metric_format(metric, exclusion->value).text, exclusion->reason);
    }
    for (size_t i = 0; i < source->facts.count; i++) {
        sm_bytes name = sm_bytes_of(source->facts.items[i].name);
        if (sm_bytes_skip(&name, "jvm"))
            sm_buffer_add_text(notes, "JVM");
        sm_buffer_add_replacing(notes, name, '_', ' ');
        sm_buffer_printf(notes, " %s. ", source->facts.items[i].value);
    }
    for (size_t i = 0; i < source->warnings.count; i++)
        sm_buffer_printf(notes, "%s%s. ", source->format ? "Warning: " : "",
                         source->warnings.items[i]);
    for (size_t i = 0; i < source->losses.count; i++) {
        const sm_loss *loss = &source->losses.items[i];
        if (loss->input)
            sm_buffer_printf(notes, "Its input %s: %s. ", loss->input, loss->cause);
    }
}

/* One list for all inputs, as a folder can hold hundreds of recordings with the same kinds. */
static void describe_unread(const sm_profile *profile, sm_document *document)
{
    sm_strings names = {0};
    SM_ARRAY(int64_t) counts = {0};
    for (size_t i = 0; i < profile->sources.count; i++) {
        const sm_source *source = &profile->sources.items[i];
        for (size_t j = 0; j < source->unread.count && !source->left_out; j++) {
            const uint32_t id = sm_intern(&names, sm_bytes_of(source->unread.items[j].name));
            SM_EXTEND(&counts, id + 1);
            counts.items[id] += source->unread.items[j].count;
        }
    }
    sm_buffer list = {0};
    for (uint32_t id = 1; id < counts.count; id++)
        sm_buffer_printf(&list, "%s%s (%s)", id > 1 ? ", " : "", sm_string(&names, id).data,
                         sm_format_count(counts.items[id]).text);
    if (list.size > 0)
        sm_document_paragraph(document, "Events that are not read: %s.", sm_buffer_text(&list));
    sm_buffer_free(&list);
    SM_RELEASE(&counts);
    sm_strings_free(&names);
}

static sm_status describe(const sm_job *job, sm_document *document, sm_error *err)
{
    (void)err;
    static const sm_table_column columns[] = {{"File", SM_COLUMN_CODE},
                                              {"Format", SM_COLUMN_TEXT},
                                              {"Size", SM_COLUMN_NUMBER},
                                              {"Notes", SM_COLUMN_TEXT}};
    const sm_source *sources = job->profile->sources.items;
    bool has_notes = false;
    for (size_t i = 0; i < job->profile->sources.count; i++)
        has_notes |= sources[i].facts.count > 0 || sources[i].warnings.count > 0 ||
                     sources[i].left_out || sources[i].exclusions.count > 0 ||
                     sources[i].losses.count > 0;
    sm_document_heading(document, "inputs", "Inputs");
    sm_document_table(document, columns, SM_COUNT_OF(columns) - !has_notes);
    sm_buffer notes = {0};
    for (size_t i = 0; i < job->profile->sources.count; i++) {
        sm_document_cell(document, sources[i].name);
        sm_document_cell(document, sources[i].format ? sources[i].format : "");
        sm_document_cell(document, sources[i].format ? sm_format_size(sources[i].bytes).text : "");
        notes.size = 0;
        add_notes(&notes, job->profile, &sources[i]);
        if (has_notes)
            sm_document_cell_bytes(document, sm_bytes_trim(sm_buffer_bytes(&notes)));
    }
    sm_buffer_free(&notes);
    describe_unread(job->profile, document);
    return SM_OK;
}

const sm_section sm_section_inputs = {
    .is_present = is_present, .add_json = add_json, .describe = describe};
