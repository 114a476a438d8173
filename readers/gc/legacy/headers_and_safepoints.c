/* What a log of JDK 5 to 8 holds around its pauses: stamps, headers, safepoints, concurrent phases,
 * CPU times and G1's details. */
#include "readers/gc/legacy/legacy.h"

enum { STAMPS_MAX = 6 };

static size_t digits_at_end(sm_bytes text)
{
    size_t count = 0;
    while (count < text.size && sm_is_digit(text.data[text.size - 1 - count]))
        count++;
    return count;
}

static bool drop_date(sm_bytes *text, sm_gc_stamp *stamp)
{
    if (text->size < SM_GC_DATE_SIZE || text->data[text->size - SM_GC_DATE_SIZE + 10] != 'T')
        return false;
    sm_bytes date = sm_bytes_from(*text, text->size - SM_GC_DATE_SIZE);
    int64_t value;
    bool is_zoned;
    if (!sm_take_date(&date, &value, &is_zoned) || date.size > 0)
        return false;
    if (stamp->date == SM_UNKNOWN) {
        stamp->date = value;
        stamp->is_zoned = is_zoned;
    }
    text->size -= SM_GC_DATE_SIZE;
    return true;
}

/* Two threads' stamps can run together, as in "12.34512.346", and such a one is refused. */
static bool drop_uptime(sm_bytes *text, sm_gc_stamp *stamp)
{
    sm_bytes before = *text;
    if (digits_at_end(before) != 3)
        return false;
    before.size -= 3;
    if ((!sm_bytes_drop(&before, ".") && !sm_bytes_drop(&before, ",")) ||
        digits_at_end(before) == 0)
        return false;
    before.size -= digits_at_end(before);
    sm_bytes number = sm_bytes_from(*text, before.size);
    int64_t value;
    if ((before.size > 0 && strchr(".,+-:", before.data[before.size - 1])) ||
        !sm_take_scaled(&number, SM_SECOND, &value))
        return false;
    if (stamp->uptime == SM_UNKNOWN)
        stamp->uptime = value;
    *text = before;
    return true;
}

static bool drop_id(sm_bytes *text, uint32_t *id)
{
    sm_bytes before = sm_bytes_head(*text, text->size - digits_at_end(*text));
    int64_t value;
    if (!sm_parse_int(sm_bytes_from(*text, before.size), &value) || !sm_bytes_drop(&before, "#") ||
        value >= INT32_MAX)
        return false;
    if (id && *id == SM_NONE)
        *id = (uint32_t)value;
    *text = before;
    return true;
}

sm_gc_stamp sm_gc_stamp_before(sm_bytes text, uint32_t *id)
{
    enum { REACH = 200 };
    sm_gc_stamp stamp = SM_GC_NO_STAMP;
    text = sm_bytes_from(text, text.size > REACH ? text.size - REACH : 0);
    for (int i = 0; i < STAMPS_MAX; i++) {
        text = sm_bytes_trim_end(text);
        if (!sm_bytes_drop(&text, ":"))
            break;
        if (!drop_uptime(&text, &stamp) && !drop_date(&text, &stamp))
            drop_id(&text, id);
    }
    return stamp;
}

/* A stamp within another record may have run together with its digits, so it only moves the log on
 * when it is plausible, and never starts a run. */
static int64_t time_before(sm_gc_legacy *reader, const char *at, uint32_t *id)
{
    sm_gc_log *log = reader->log;
    reader->is_own_line = true;
    const sm_gc_stamp stamp =
        sm_gc_stamp_before(sm_bytes_head(reader->line, (size_t)(at - reader->line.data)), id);
    const bool is_restart = sm_gc_log_is_restart(log, &stamp);
    if (reader->record.state == SM_GC_RECORD_OPEN) {
        const int64_t time = sm_gc_log_time(log, &stamp);
        if (is_restart || time == SM_UNKNOWN || sm_add_clamped(time, -log->latest) > SM_HOUR)
            return SM_UNKNOWN;
    } else if (is_restart) {
        sm_gc_legacy_flush(reader);
    }
    if (log->part != SM_NONE && sm_gc_log_part(log)->is_unified &&
        (stamp.uptime != SM_UNKNOWN || stamp.date != SM_UNKNOWN))
        sm_gc_log_restart(log);
    const int64_t time = sm_gc_log_advance(log, &stamp);
    if (reader->jvm_start != SM_UNKNOWN && stamp.uptime != SM_UNKNOWN && stamp.date == SM_UNKNOWN &&
        time != SM_UNKNOWN) {
        log->profile->clocks.items[log->sink->clock].jvm_start = reader->jvm_start;
        reader->jvm_start = SM_UNKNOWN;
    }
    return time;
}

void sm_gc_legacy_date(sm_gc_legacy *reader, const char *at, sm_gc_event *event)
{
    event->start = time_before(reader, at, &event->id);
    /* Another thread's record came between this one and its stamp, and took it. */
    if (event->start == SM_UNKNOWN && event->type == SM_GC_PAUSE)
        event->start = reader->log->latest;
    if (event->type == SM_GC_PAUSE)
        event->date = sm_gc_log_date(reader->log, event->start);
}

void sm_gc_legacy_read_flags(sm_gc_legacy *reader, sm_bytes flags)
{
    static const struct {
        const char *flag;
        sm_gc_collector collector;
    } collectors[] = {{"+UseSerialGC", SM_GC_SERIAL},        {"+UseParallelGC", SM_GC_PARALLEL},
                      {"+UseParallelOldGC", SM_GC_PARALLEL}, {"+UseParNewGC", SM_GC_PARNEW},
                      {"+UseConcMarkSweepGC", SM_GC_CMS},    {"+UseG1GC", SM_GC_G1},
                      {"+UseShenandoahGC", SM_GC_SHENANDOAH}};
    for (size_t i = 0; i < SM_COUNT_OF(collectors); i++) {
        if (sm_bytes_contains(flags, collectors[i].flag))
            sm_gc_log_hint(reader->log, collectors[i].collector);
    }
    sm_gc_log_note_flags(reader->log, flags);
}

bool sm_gc_is_legacy_header(sm_bytes line)
{
    return (sm_bytes_starts(line, "Java HotSpot(TM) ") || sm_bytes_starts(line, "OpenJDK ")) &&
           sm_bytes_contains(line, ") for ") && sm_bytes_contains(line, " JRE (");
}

static void read_header(sm_gc_legacy *reader)
{
    sm_gc_legacy_end_run(reader);
    if (!reader->is_rotated)
        sm_gc_log_header(reader->log);
    reader->is_rotated = false;
    reader->has_header = true;
    sm_gc_log_part(reader->log);
    sm_bytes version = sm_bytes_head(reader->line, sm_bytes_find(reader->line, "), built"));
    if (version.size < reader->line.size)
        sm_gc_log_note_version(reader->log,
                               sm_bytes_from(version, sm_bytes_find_last(version, '(') + 1));
}

static void read_stopped(sm_gc_legacy *reader, sm_bytes text)
{
    sm_gc_fields fields;
    if (reader->record.state == SM_GC_RECORD_CLOSED)
        sm_gc_legacy_flush(reader);
    const int64_t end = time_before(reader, text.data, NULL);
    /* Stopped times can be printed without the collections. A pause in the run takes this back. */
    sm_gc_log_part(reader->log)->hides_pauses |= !reader->has_header;
    if (sm_gc_match(SM_GC_STOPPED "{d}, Stopping threads took: {d}", text, &fields))
        sm_gc_log_add_safepoint(reader->log, 0, end, fields.numbers[0], fields.numbers[1]);
    else if (sm_gc_match(SM_GC_STOPPED "{d}", text, &fields))
        sm_gc_log_add_safepoint(reader->log, 0, end, fields.numbers[0], SM_UNKNOWN);
    else
        sm_gc_log_unparsed(reader->log, reader->log->at->line, text);
}

bool sm_gc_legacy_read_news(sm_gc_legacy *reader)
{
    sm_bytes line = reader->line;
    const size_t stopped = sm_bytes_find(line, SM_GC_STOPPED);
    if (stopped != SM_NOT_FOUND)
        read_stopped(reader, sm_bytes_from(line, stopped));
    else if (sm_gc_is_legacy_header(line))
        read_header(reader);
    else if (sm_bytes_skip(&line, "CommandLine flags: "))
        sm_gc_legacy_read_flags(reader, line);
    else if (sm_bytes_skip(&line, "Trigger: "))
        reader->step.trigger = sm_gc_cause_of_trigger(reader->log, line);
    else if (sm_bytes_starts(sm_bytes_from(line, sizeof "2026-01-31 12:00:00"),
                             "GC log file created"))
        reader->is_rotated = true;
    else
        return false;
    return stopped == SM_NOT_FOUND;
}

bool sm_gc_opens_concurrent(sm_bytes text)
{
    return sm_bytes_starts(text, "GC concurrent-") || sm_bytes_starts(text, "CMS-concurrent-") ||
           sm_bytes_starts(text, "ASCMS-concurrent-");
}

/* "mark: 0.120/0.135 secs" gives CPU and elapsed time; "mark-end, 0.135 secs" only the latter. */
void sm_gc_legacy_read_concurrent(sm_gc_legacy *reader, sm_bytes *rest)
{
    enum { LONGEST = 200 };
    const bool is_g1 = rest->data[0] == 'G';
    sm_gc_draft phase;
    sm_gc_draft_start(&phase, reader->log, SM_GC_CONCURRENT);
    sm_gc_legacy_date(reader, rest->data - 1, &phase.event);
    sm_gc_log_hint(reader->log, is_g1 ? SM_GC_G1 : SM_GC_CMS);
    sm_bytes text = sm_bytes_head(*rest, LONGEST);
    text = sm_bytes_head(text, sm_bytes_find_char(text, ']'));
    if (sm_bytes_find_char(text, '[') != SM_NOT_FOUND)
        return;
    *rest = sm_bytes_from(*rest, text.size + 1);
    text = sm_bytes_from(text, sm_bytes_find(text, "concurrent-"));
    sm_bytes name = sm_bytes_take_until(&text, is_g1 ? ',' : ':');
    if (!is_g1)
        sm_bytes_take_until(&text, '/');
    text = sm_bytes_trim(text);
    if ((is_g1 && !sm_bytes_drop(&name, "-end")) ||
        !sm_take_scaled(&text, SM_SECOND, &phase.event.duration))
        return;
    phase.event.start =
        sm_gc_log_start_before(reader->log, phase.event.start, phase.event.duration);
    phase.event.kind = sm_gc_log_name(reader->log, name);
    if (!is_g1 && reader->record.state == SM_GC_RECORD_CLOSED &&
        reader->record.draft.event.line != phase.event.line)
        sm_gc_legacy_flush(reader);
    sm_gc_log_add(reader->log, &phase);
    reader->times_are_concurrent = !is_g1;
    reader->log->has_swept |= sm_bytes_ends(name, "sweep");
}

void sm_gc_legacy_read_times(sm_gc_legacy *reader, sm_bytes *rest)
{
    int64_t times[3];
    const bool is_of_record =
        reader->record.state == SM_GC_RECORD_CLOSED && !reader->times_are_concurrent;
    reader->times_are_concurrent = false;
    if (!sm_bytes_skip(rest, "Times: user=") || !sm_take_scaled(rest, SM_SECOND, &times[0]) ||
        !sm_bytes_skip(rest, " sys=") || !sm_take_scaled(rest, SM_SECOND, &times[1]) ||
        !sm_bytes_skip(rest, ", real=") || !sm_take_scaled(rest, SM_SECOND, &times[2]) ||
        !sm_bytes_skip(rest, " secs]") || !is_of_record)
        return;
    sm_gc_details *details = sm_gc_draft_details(&reader->record.draft);
    details->user = times[0];
    details->system = times[1];
    details->real = times[2];
    sm_gc_legacy_flush(reader);
}

static void read_generations(sm_gc_draft *draft, sm_bytes text)
{
    sm_gc_space eden, survivors, heap;
    if (!sm_gc_take_change(&text, &eden) || !sm_bytes_skip(&text, " Survivors: ") ||
        !sm_gc_take_change(&text, &survivors) || !sm_bytes_skip(&text, " Heap: ") ||
        !sm_gc_take_change(&text, &heap))
        return;
    draft->event.heap = heap;
    sm_gc_draft_details(draft)->young =
        (sm_gc_space){eden.before + survivors.before, eden.after + survivors.after,
                      eden.capacity == SM_UNKNOWN ? SM_UNKNOWN : eden.capacity + survivors.after};
}

void sm_gc_legacy_read_block(sm_gc_legacy *reader, sm_bytes *rest)
{
    enum { LONGEST = 200 };
    sm_gc_record *record = &reader->record;
    const size_t indent = (size_t)(rest->data - reader->line.data);
    sm_bytes text = sm_bytes_head(*rest, LONGEST);
    sm_gc_fields fields;
    if (sm_bytes_skip(&text, "Eden: ")) {
        read_generations(&record->draft, text);
        sm_gc_log_hint(reader->log, SM_GC_G1);
    } else if (sm_gc_match("Metaspace: {c}", text, &fields) ||
               sm_gc_match("Perm: {c}", text, &fields)) {
        sm_gc_draft_details(&record->draft)->metaspace = fields.change;
    } else if (sm_gc_match(" {c}]", text, &fields)) {
        record->draft.event.heap = fields.change;
    } else if ((record->has_block ? indent == record->block_indent
                                  : sm_bytes_starts(text, "Parallel Time:")) &&
               sm_gc_match("{t}: {d}", text, &fields)) {
        if (!record->has_block)
            record->draft.phase_count = 0;
        record->has_block = true;
        record->block_indent = indent;
        sm_gc_draft_phase(&record->draft, sm_gc_log_name(reader->log, fields.texts[0]),
                          fields.numbers[0]);
    }
}
