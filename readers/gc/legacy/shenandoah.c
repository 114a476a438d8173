/* Shenandoah on JDK 8, whose steps read "[Pause Final Mark 90M->12M(128M), 3.341 ms]". */
#include "readers/gc/legacy/legacy.h"

enum { STEP_MAX = 300 };

bool sm_gc_opens_step(sm_bytes text)
{
    return sm_bytes_starts(text, "Pause ") || sm_bytes_starts(text, "Concurrent ");
}

/* Ends the step if `text` has its duration before any other bracket. */
static bool close_step(sm_gc_legacy *reader, sm_bytes text)
{
    sm_gc_step *step = &reader->step;
    sm_gc_event *event = &step->draft.event;
    const size_t end = sm_bytes_find(text, " ms]");
    sm_bytes figures = sm_bytes_head(text, end);
    if (end == SM_NOT_FOUND || sm_bytes_contains(figures, "[Pause ") ||
        sm_bytes_contains(figures, "[Concurrent "))
        return false;
    sm_bytes number = sm_bytes_from(figures, sm_bytes_find_last(figures, ' ') + 1);
    figures.size -= number.size;
    if (!sm_bytes_drop(&figures, ", ") ||
        !sm_take_scaled(&number, SM_MILLISECOND, &event->duration) || number.size > 0)
        return false;
    sm_bytes sizes = sm_bytes_from(figures, sm_bytes_find_last(figures, ' ') + 1);
    if (sm_gc_take_change(&sizes, &event->heap) && step->has_updated_references)
        event->flags |= SM_GC_OLD;
    if (event->type == SM_GC_PAUSE)
        step->has_updated_references =
            strcmp(sm_gc_text(reader->log->profile, event->kind), "Final Update Refs") == 0;
    sm_gc_log_hint(reader->log, SM_GC_SHENANDOAH);
    sm_gc_log_add(reader->log, &step->draft);
    step->is_open = false;
    reader->is_own_line = true;
    return true;
}

/* A message that lands in a bracket follows the title with no space between, and so may its
 * stamp. No title holds a digit. */
static sm_bytes title_of(sm_bytes text)
{
    static const char *const ends[] = {
        ",",         "]",       "[",           "  ",         "Cancelling",
        "Failed to", "Trigger", "Uncommitted", "Total time", "Application time"};
    for (size_t i = 0; i < SM_COUNT_OF(ends); i++)
        text = sm_bytes_head(text, sm_bytes_find(text, ends[i]));
    size_t size = 0;
    while (size < text.size && !sm_is_digit(text.data[size]))
        size++;
    return sm_bytes_trim(sm_bytes_head(text, size));
}

void sm_gc_legacy_read_step(sm_gc_legacy *reader, sm_bytes *rest)
{
    sm_gc_step *step = &reader->step;
    sm_bytes text = sm_bytes_head(*rest, STEP_MAX);
    const sm_bytes inside = sm_bytes_head(text, sm_bytes_find_char(text, ']'));
    /* An announcement, or something of the application's. */
    if (inside.size < text.size && !sm_bytes_ends(inside, " ms") &&
        sm_bytes_find_char(inside, '[') == SM_NOT_FOUND) {
        if (sm_bytes_contains(inside, "M->"))
            sm_gc_log_unparsed(reader->log, reader->log->at->line, reader->line);
        return;
    }
    sm_gc_legacy_flush(reader);
    sm_gc_legacy_abandon_step(reader);
    sm_gc_draft_start(&step->draft, reader->log,
                      sm_bytes_skip(&text, "Pause ") ? SM_GC_PAUSE : SM_GC_CONCURRENT);
    sm_gc_legacy_date(reader, rest->data - 1, &step->draft.event);
    const sm_gc_title title = sm_gc_read_title(reader->titles, reader->log, title_of(text), 0);
    step->draft.event.kind = title.kind;
    step->draft.event.cause = title.cause != 0 ? title.cause : step->trigger;
    step->draft.event.flags = title.flags;
    step->is_open = !close_step(reader, text);
}

void sm_gc_legacy_resume_step(sm_gc_legacy *reader)
{
    const sm_bytes line = reader->line;
    if (sm_bytes_find_char(line, '[') > sm_bytes_find(line, " ms]"))
        close_step(reader, line);
}
