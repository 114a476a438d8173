/* The account of the process's memory. */
#include "analysis/incident/account.h"
#include "writers/summary/stacks.h"

enum { ROWS_SHOWN = 10 };

static bool is_present(const sm_job *job)
{
    return job->profile->incident.native.count > 0;
}

static void add_amounts(json_t *entry, const sm_native_amount *row)
{
    sm_json_set(entry, "reserved_bytes", sm_json_int(row->reserved));
    sm_json_set(entry, "committed_bytes", sm_json_int(row->committed));
    sm_json_set(entry, "change_bytes", sm_json_int(row->change));
}

static void add_account(const sm_job *job, const sm_snapshots *reports, json_t *entry)
{
    const sm_source *sources = job->profile->sources.items;
    sm_account account = sm_account_of(job->profile, reports);
    json_t *list = sm_json_set(entry, "inputs", json_array());
    for (size_t i = 0; i < reports->count; i++)
        sm_json_push(list, sm_json_text(sources[reports->items[i].source].name));
    add_amounts(entry, &account.total);
    sm_json_set(entry, "resident_bytes", sm_json_int(account.resident));
    sm_json_set(entry, "unexplained_bytes", sm_json_int(account.unexplained));
    list = sm_json_set(entry, "categories", json_array());
    for (size_t i = 0; i < account.categories.count; i++) {
        json_t *category = sm_json_push(list, json_object());
        sm_json_set(category, "name", sm_json_string(job, account.categories.items[i].name));
        add_amounts(category, &account.categories.items[i]);
    }
    SM_RELEASE(&account.categories);
}

static sm_status add_json(const sm_job *job, json_t *root, sm_error *err)
{
    (void)err;
    sm_snapshots_by_jvm all = sm_native_reports(job->profile);
    json_t *list = sm_json_set(root, "native_memory", json_array());
    for (size_t i = 0; i < all.count; i++)
        add_account(job, &all.items[i], sm_json_push(list, json_object()));
    sm_snapshots_free(&all);
    return SM_OK;
}

static void describe_row(const char *name, const sm_native_amount *row, sm_document *document)
{
    sm_document_cell(document, name);
    sm_document_cell(document, sm_format_size(row->committed).text);
    sm_document_cell(document, sm_format_size(row->reserved).text);
    if (row->change != SM_UNKNOWN)
        sm_document_cell(
            document,
            sm_format("%s%s", row->change > 0 ? "+" : "", sm_format_size(row->change).text).text);
}

static void describe_categories(const sm_job *job, const sm_account *account, sm_document *document)
{
    static const sm_table_column columns[] = {{"Use", SM_COLUMN_TEXT},
                                              {"Committed", SM_COLUMN_NUMBER},
                                              {"Reserved", SM_COLUMN_NUMBER},
                                              {"Change", SM_COLUMN_NUMBER}};
    const bool has_changes = account->total.change != SM_UNKNOWN;
    sm_document_table(document, columns, SM_COUNT_OF(columns) - !has_changes);
    const size_t shown = sm_job_rows(job, ROWS_SHOWN);
    sm_native_amount rest = {.change = has_changes ? 0 : SM_UNKNOWN};
    for (size_t i = 0; i < account->categories.count; i++) {
        const sm_native_amount *row = &account->categories.items[i];
        if (i < shown) {
            describe_row(sm_stacks_text(&job->profile->stacks, row->name).data, row, document);
            continue;
        }
        rest.committed = sm_add_clamped(rest.committed, row->committed);
        rest.reserved = sm_add_clamped(rest.reserved, row->reserved);
        rest.change = sm_add_known(rest.change, row->change);
    }
    if (account->categories.count > shown)
        describe_row(sm_format("%zu more", account->categories.count - shown).text, &rest,
                     document);
    describe_row("All that the JVM tracks", &account->total, document);
}

static void describe_account(const sm_job *job, const sm_snapshots *reports, sm_document *document)
{
    const sm_profile *profile = job->profile;
    sm_account account = sm_account_of(profile, reports);
    sm_document_figure(document, "Committed", sm_format_size(account.total.committed).text,
                       sm_snapshot_name(profile, &SM_LAST(reports), &document->arena));
    if (account.resident != SM_UNKNOWN)
        sm_document_figure(document, "Resident", sm_format_size(account.resident).text,
                           profile->sources.items[account.resident_source].name);
    if (account.unexplained != SM_UNKNOWN)
        sm_document_figure(document, "Unexplained", sm_format_size(account.unexplained).text,
                           "at least, if both were taken at one time");
    describe_categories(job, &account, document);
    if (reports->count > 1)
        sm_document_paragraph(document,
                              "Changes are since %s. The reports hold no time, so these %zu stand "
                              "in the order of their files' names.",
                              sm_snapshot_name(profile, reports->items, &document->arena),
                              reports->count);
    if (account.resident == SM_UNKNOWN)
        sm_document_paragraph(document, "What the JVM does not track is unknown. The output of top "
                                        "-H -b -p PID would give the resident size.");
    else if (account.unexplained == SM_UNKNOWN)
        sm_document_paragraph(document, "Less is resident than committed, so these files cannot "
                                        "show memory that the JVM does not track.");
    SM_RELEASE(&account.categories);
}

static sm_status describe(const sm_job *job, sm_document *document, sm_error *err)
{
    (void)err;
    sm_snapshots_by_jvm all = sm_native_reports(job->profile);
    sm_document_heading(document, "native-memory", "Process memory");
    for (size_t i = 0; i < all.count; i++)
        describe_account(job, &all.items[i], document);
    sm_snapshots_free(&all);
    return SM_OK;
}

const sm_section sm_section_native_memory = {
    .is_present = is_present, .add_json = add_json, .describe = describe};
