/* Many collectors export the newest entry first. So entries are held back until their times show
 * the order: in the usual one they then flow on, and otherwise all are held and given last first.
 */
#include "readers/text/export.h"

#include "base/limit.h"
#include "base/text/utf8.h"
#include "readers/text/csv_export.h"
#include "readers/text/json_export.h"
#include "readers/text/order.h"
#include "readers/text/unwrap.h"

enum {
    HEAD_SIZE = 64 * 1024,
    LINES_JUDGED = 64,
    ENTRIES_TO_DECIDE = 100000 /* a whole thread dump may have one time */
};

typedef struct held_entry {
    size_t at, size; /* in the export's `held_text` */
    bool is_partial, is_stderr;
} held_entry;

struct sm_export {
    sm_input *outer;
    const sm_wrapping *wrapping;
    enum { OF_LINES, OF_JSON_ARRAY, OF_CSV_ROWS } form;
    sm_json_export json;
    sm_csv_export csv;
    sm_unwrapper unwrapper;
    sm_buffer cleaned;
    int64_t broken_line; /* the first that should be an entry in JSON, and is not valid; else 0 */

    bool is_started, is_newest_first, is_at_end;
    sm_error ending; /* why the entries ended, if too early */
    SM_ARRAY(held_entry) held;
    sm_buffer held_text;
    size_t released; /* of the held entries */
    sm_buffer ready; /* lines to hand out */
    size_t handed_out;
};

/* The wrapping of nearly all the first lines, or NULL. With `vague`, only that one will do. */
static const sm_wrapping *wrapping_of_lines(sm_bytes head, const sm_wrapping *vague)
{
    sm_unwrapper trial = {.usual = vague};
    sm_buffer cleaned = {0};
    const sm_wrapping *last = NULL;
    int wrapped = 0, bare = 0;
    const sm_bytes first_cell = sm_bytes_head(head, sm_bytes_find_char(head, '|'));
    for (sm_bytes line; wrapped + bare < LINES_JUDGED && sm_bytes_take_line(&head, &line);) {
        if (line.size == 0)
            continue;
        sm_unwrap_entry(&trial, sm_utf8_as_seen(&cleaned, line));
        const bool is_cell = trial.found && trial.found->traits & SM_WRAPPING_MAY_BE_CELL &&
                             !sm_bytes_equal(sm_bytes_head(line, first_cell.size), first_cell);
        if (trial.found && !is_cell && (!vague || trial.found == vague)) {
            last = trial.found;
            wrapped++;
        } else {
            bare++;
        }
    }
    sm_unwrapper_free(&trial);
    sm_buffer_free(&cleaned);
    /* A title and prompts may stand around them. */
    const bool is_usual = wrapped > bare && (bare <= 2 || 10 * bare <= wrapped);
    return is_usual && (!vague || wrapped > 2) ? last : NULL;
}

static void find_wrapping(sm_export *export, sm_bytes head)
{
    export->form = OF_LINES;
    for (const sm_wrapping *row = sm_wrappings; row->prefix && !export->wrapping; row++) {
        if (row->traits & SM_WRAPPING_IS_VAGUE)
            export->wrapping = export->unwrapper.usual = wrapping_of_lines(head, row);
    }
    if (export->wrapping || (export->wrapping = wrapping_of_lines(head, NULL)))
        return;
    export->form = OF_JSON_ARRAY;
    if ((export->wrapping = sm_json_export_recognise(head)))
        return;
    export->form = OF_CSV_ROWS;
    export->wrapping = sm_csv_export_recognise(&export->csv, head);
}

sm_export *sm_export_open(sm_input *outer)
{
    sm_export *export = SM_NEW(sm_export, 1);
    export->outer = outer;
    find_wrapping(export, sm_bytes_head(sm_input_peek(outer, HEAD_SIZE), HEAD_SIZE));
    if (export->wrapping)
        return export;
    sm_export_close(export);
    return NULL;
}

static bool take_line_entry(sm_export *export, sm_entry *entry)
{
    sm_bytes line;
    /* A collector wraps a blank line too, so a bare one is only double spacing. */
    do {
        if (!sm_input_take_line(export->outer, &line))
            return false;
    } while (line.size == 0);
    *entry = sm_unwrap_entry(&export->unwrapper, sm_utf8_as_seen(&export->cleaned, line));
    if (export->unwrapper.is_broken && export->wrapping->message && export->broken_line == 0)
        export->broken_line = export->outer->line;
    return true;
}

/* False at the end. */
static bool take_entry(sm_export *export, sm_entry *entry)
{
    if (export->is_at_end)
        return false;
    if (export->form == OF_LINES) {
        export->is_at_end = !take_line_entry(export, entry);
        return !export->is_at_end;
    }
    sm_entry outer;
    if (export->form == OF_JSON_ARRAY)
        export->is_at_end =
            !sm_json_export_take(&export->json, export->outer, &outer, &export->ending);
    else
        export->is_at_end =
            !sm_csv_export_take(&export->csv, export->outer, &outer, &export->ending);
    if (export->is_at_end)
        return false;
    /* What was collected may have been a container's log, with a wrapping of its own. */
    *entry = sm_unwrap_entry(&export->unwrapper, outer.text);
    entry->time = outer.time;
    return true;
}

static sm_status hold_until_order_is_known(sm_export *export, sm_error *err)
{
    sm_order order = {0};
    for (sm_entry entry; take_entry(export, &entry);) {
        SM_PUSH(&export->held, (held_entry){export->held_text.size, entry.text.size,
                                            entry.is_partial, entry.is_stderr});
        sm_buffer_add(&export->held_text, entry.text);
        SM_TRY(sm_limit_check(SM_LIMIT_BLOCK,
                              export->held_text.size + export->held.count * sizeof(held_entry),
                              SM_IN_FILE(export->outer->path), err));
        if (export->is_newest_first)
            continue;
        sm_order_note(&order, entry.time);
        if (sm_order_is_clear(&order) || export->held.count == ENTRIES_TO_DECIDE) {
            export->is_newest_first = order.falls > order.rises;
            if (!export->is_newest_first)
                return SM_OK;
        }
    }
    export->is_newest_first = order.falls > order.rises;
    return SM_OK;
}

static bool take_oldest_entry(sm_export *export, sm_entry *entry)
{
    if (export->released == export->held.count)
        return take_entry(export, entry);
    const size_t turn = export->released++;
    const held_entry *held =
        &export->held.items[export->is_newest_first ? export->held.count - 1 - turn : turn];
    const sm_bytes text = sm_bytes_from(sm_buffer_bytes(&export->held_text), held->at);
    *entry =
        (sm_entry){sm_bytes_head(text, held->size), SM_UNKNOWN, held->is_partial, held->is_stderr};
    return true;
}

static void make_lines_ready(sm_export *export, size_t wanted)
{
    export->ready.size = export->handed_out = 0;
    for (bool has_more = true; has_more && export->ready.size < wanted;) {
        sm_entry entry;
        has_more = take_oldest_entry(export, &entry);
        if (has_more)
            sm_unwrapper_add(&export->unwrapper, &entry);
        else
            sm_unwrap_end(&export->unwrapper);
        for (sm_bytes line; sm_unwrapper_take(&export->unwrapper, &line);) {
            sm_buffer_add(&export->ready, line);
            sm_buffer_add_char(&export->ready, '\n');
        }
    }
}

static size_t export_read(void *context, char *into, size_t room, sm_error *err)
{
    sm_export *export = context;
    if (!export->is_started && hold_until_order_is_known(export, err) != SM_OK)
        return 0;
    export->is_started = true;
    if (export->handed_out == export->ready.size)
        make_lines_ready(export, room);
    const sm_bytes given =
        sm_bytes_head(sm_bytes_from(sm_buffer_bytes(&export->ready), export->handed_out), room);
    memcpy(into, given.data, given.size);
    export->handed_out += given.size;
    if (given.size == 0 && export->ending.status != SM_OK)
        *err = export->ending;
    return given.size;
}

sm_feed sm_export_feed(sm_export *export)
{
    return (sm_feed){export_read, export};
}

void sm_export_describe(const sm_export *export, sm_sink *sink)
{
    sm_sink_fact(sink, "collected_by", sm_bytes_of(export->wrapping->name));
    if (export->is_newest_first)
        sm_sink_fact(sink, "order", SM_BYTES("newest first"));
    if (export->broken_line > 0)
        sm_sink_damage(sink, (sm_position){NULL, -1, export->broken_line},
                       "this entry is cut off, or is not valid JSON");
}

void sm_export_close(sm_export *export)
{
    sm_buffer_free(&export->json.message);
    sm_csv_export_free(&export->csv);
    sm_unwrapper_free(&export->unwrapper);
    sm_buffer_free(&export->cleaned);
    SM_RELEASE(&export->held);
    sm_buffer_free(&export->held_text);
    sm_buffer_free(&export->ready);
    free(export);
}
