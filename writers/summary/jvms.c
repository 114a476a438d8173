/* The JVMs that the inputs name. */
#include "writers/summary/summary.h"

static bool is_shown(const sm_jvm *jvm)
{
    return sm_jvm_is_named(jvm) && !jvm->is_left_out;
}

/* A version alone stands under Inputs already. */
static bool has_row(const sm_jvm *jvm)
{
    return is_shown(jvm) && (jvm->pid != SM_UNKNOWN || jvm->main_class || jvm->flags.count > 0 ||
                             jvm->heap_limit != SM_UNKNOWN);
}

static bool is_present(const sm_job *job)
{
    for (size_t i = 0; i < job->profile->jvms.count; i++) {
        if (is_shown(&job->profile->jvms.items[i]))
            return true;
    }
    return false;
}

static void add_jvm(json_t *entry, const sm_jvm *jvm)
{
    sm_json_set(entry, "pid", sm_json_int(jvm->pid));
    sm_json_set(entry, "main", sm_json_text(jvm->main_class));
    sm_json_set(entry, "version", sm_json_text(jvm->version));
    json_t *flags = sm_json_set(entry, "flags", json_array());
    for (size_t i = 0; i < jvm->flags.count; i++)
        sm_json_push(flags, sm_json_text(jvm->flags.items[i]));
    sm_json_set(entry, "start",
                jvm->start != SM_UNKNOWN ? sm_json_text(sm_format_date(jvm->start).text)
                                         : json_null());
    sm_json_set(entry, "processors", sm_json_int(jvm->processors));
    sm_json_set(entry, "cpu_quota", sm_json_fixed(jvm->cpu_quota, 3));
    sm_json_set(entry, "memory_limit_bytes", sm_json_int(jvm->memory_limit));
    sm_json_set(entry, "heap_limit_bytes", sm_json_int(jvm->heap_limit));
}

static sm_status add_json(const sm_job *job, json_t *root, sm_error *err)
{
    (void)err;
    json_t *list = sm_json_set(root, "jvms", json_array());
    for (size_t i = 0; i < job->profile->jvms.count; i++) {
        if (is_shown(&job->profile->jvms.items[i]))
            add_jvm(sm_json_push(list, json_object()), &job->profile->jvms.items[i]);
    }
    return SM_OK;
}

static sm_short format_thousandths(int64_t amount)
{
    return sm_format_fixed(amount, 3);
}

static void add_limit(sm_buffer *text, const char *what, int64_t amount,
                      sm_short (*format)(int64_t))
{
    if (amount != SM_UNKNOWN)
        sm_buffer_printf(text, "%s%s %s", text->size > 0 ? ", " : "", what, format(amount).text);
}

static void add_limits(sm_buffer *text, const sm_jvm *jvm)
{
    add_limit(text, "heap", jvm->heap_limit, sm_format_size);
    add_limit(text, "memory", jvm->memory_limit, sm_format_size);
    add_limit(text, "processors", jvm->processors, sm_format_count);
    add_limit(text, "CPU quota", jvm->cpu_quota, format_thousandths);
}

enum { MAIN, PID, VERSION, LIMITS, FLAGS, COLUMNS };

static void add_cell_text(sm_buffer *text, const sm_jvm *jvm, int column)
{
    if (column == MAIN && jvm->main_class)
        sm_buffer_add_text(text, jvm->main_class);
    if (column == PID && jvm->pid != SM_UNKNOWN)
        sm_buffer_add_int(text, jvm->pid);
    if (column == VERSION && jvm->version)
        sm_buffer_add_text(text, jvm->version);
    if (column == LIMITS)
        add_limits(text, jvm);
    for (size_t i = 0; column == FLAGS && i < jvm->flags.count; i++)
        sm_buffer_printf(text, "%s%s", i > 0 ? " " : "", jvm->flags.items[i]);
}

/* Only the columns that some JVM fills are shown. */
static sm_status describe(const sm_job *job, sm_document *document, sm_error *err)
{
    (void)err;
    static const sm_table_column all[COLUMNS] = {{"Main class", SM_COLUMN_CODE},
                                                 {"Process", SM_COLUMN_NUMBER},
                                                 {"Version", SM_COLUMN_TEXT},
                                                 {"Limits", SM_COLUMN_TEXT},
                                                 {"Flags", SM_COLUMN_CODE}};
    const sm_jvms *jvms = &job->profile->jvms;
    sm_table_column columns[COLUMNS];
    int shown[COLUMNS];
    size_t count = 0;
    sm_buffer text = {0};
    for (int column = 0; column < COLUMNS; column++) {
        text.size = 0;
        for (size_t i = 0; i < jvms->count && text.size == 0; i++) {
            if (has_row(&jvms->items[i]))
                add_cell_text(&text, &jvms->items[i], column);
        }
        columns[count] = all[column];
        shown[count] = column;
        count += text.size > 0;
    }
    if (count > 0) {
        sm_document_heading(document, "jvms", "JVMs");
        sm_document_table(document, columns, count);
        for (size_t i = 0; i < jvms->count; i++) {
            for (size_t at = 0; at < count && has_row(&jvms->items[i]); at++) {
                text.size = 0;
                add_cell_text(&text, &jvms->items[i], shown[at]);
                sm_document_cell_bytes(document, sm_buffer_bytes(&text));
            }
        }
    }
    sm_buffer_free(&text);
    return SM_OK;
}

const sm_section sm_section_jvms = {
    .is_present = is_present, .add_json = add_json, .describe = describe};
