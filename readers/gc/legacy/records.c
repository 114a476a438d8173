/* What becomes of a record: it is added, set aside until its rest comes, or reported. */
#include "readers/gc/legacy/legacy.h"

void sm_gc_legacy_abandon_step(sm_gc_legacy *reader)
{
    sm_gc_step *step = &reader->step;
    if (step->is_open && step->draft.event.type == SM_GC_PAUSE)
        sm_gc_log_unparsed(reader->log, step->draft.event.line,
                           sm_bytes_of(sm_format("[Pause %s", sm_gc_text(reader->log->profile,
                                                                         step->draft.event.kind))
                                           .text));
    step->is_open = false;
}

/* Most records give the young generation and the heap, and the old generation is the rest. */
static void derive_old(sm_gc_draft *draft)
{
    const sm_gc_space heap = draft->event.heap;
    sm_gc_details *details = &draft->details;
    if (!draft->has_details || details->old.after != SM_UNKNOWN ||
        details->young.after == SM_UNKNOWN || heap.before < details->young.before ||
        heap.after < details->young.after)
        return;
    details->old = (sm_gc_space){heap.before - details->young.before,
                                 heap.after - details->young.after, SM_UNKNOWN};
    if (details->young.capacity != SM_UNKNOWN && heap.capacity >= details->young.capacity)
        details->old.capacity = heap.capacity - details->young.capacity;
}

/* Reports a record that is still open. */
static void abandon(sm_gc_legacy *reader, sm_gc_record *record)
{
    if (record->state == SM_GC_RECORD_OPEN)
        sm_gc_log_unparsed(reader->log, record->draft.event.line,
                           (sm_bytes){record->quote, record->quote_size});
    record->state = SM_GC_NO_RECORD;
}

static void move_back(sm_gc_event *events, size_t from, size_t to)
{
    const sm_gc_event moved = events[from];
    memmove(&events[to + 1], &events[to], (from - to) * sizeof *events);
    events[to] = moved;
}

void sm_gc_legacy_flush(sm_gc_legacy *reader)
{
    sm_gc_record *record = &reader->record;
    if (record->state == SM_GC_RECORD_CLOSED) {
        record->draft.event.kind = sm_gc_log_name(reader->log, sm_bytes_of(record->kind));
        derive_old(&record->draft);
        const size_t index = sm_gc_log_add(reader->log, &record->draft);
        sm_gc_event *events = reader->log->profile->gc.events.items;
        if (record->is_resumed && events[reader->interrupted_at].part == events[index].part)
            move_back(events, index, reader->interrupted_at);
    }
    abandon(reader, record);
}

void sm_gc_legacy_end_run(sm_gc_legacy *reader)
{
    abandon(reader, &reader->interrupted);
    sm_gc_legacy_flush(reader);
    sm_gc_legacy_abandon_step(reader);
}

/* A pause that is still within its young generation's bracket may yet go on. */
void sm_gc_legacy_interrupt(sm_gc_legacy *reader)
{
    sm_gc_record *record = &reader->record;
    abandon(reader, &reader->interrupted);
    if (record->state == SM_GC_RECORD_OPEN && record->depth == 2 &&
        record->brackets[1].subject == SM_GC_ABOUT_YOUNG) {
        reader->interrupted = *record;
        reader->interrupted_at = reader->log->profile->gc.events.count;
        record->state = SM_GC_NO_RECORD;
    }
    sm_gc_legacy_flush(reader);
}

/* The rest of an interrupted pause starts a line, as in ": 900K->90K(999K), 0.1 secs] ...". */
void sm_gc_legacy_resume_if_continued(sm_gc_legacy *reader)
{
    sm_gc_fields fields;
    if (reader->interrupted.state != SM_GC_RECORD_OPEN ||
        reader->record.state == SM_GC_RECORD_OPEN ||
        !sm_gc_match(": {c}, {d}]", reader->line, &fields))
        return;
    sm_gc_legacy_flush(reader);
    reader->record = reader->interrupted;
    reader->record.is_resumed = true;
    reader->interrupted.state = SM_GC_NO_RECORD;
}
