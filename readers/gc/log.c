#include "readers/gc/log.h"

/* Threads write out of order, so small steps back are no restart. */
#define SMALL_STEP (SM_SECOND / 10)
#define LARGE_STEP (10 * SM_MINUTE)

void sm_gc_log_open(sm_gc_log *log, const sm_position *at, sm_sink *sink)
{
    *log = (sm_gc_log){.sink = sink, .profile = sink->profile, .at = at, .part = SM_NONE};
    sm_gc_log_restart(log);
}

sm_gc_part *sm_gc_log_part(sm_gc_log *log)
{
    if (log->part == SM_NONE) {
        log->sink->clock = SM_NONE;
        log->part = sm_gc_start_part(log->sink);
    }
    return &log->profile->gc.parts.items[log->part];
}

static sm_clock *clock_of(const sm_gc_log *log)
{
    return log->latest == SM_UNKNOWN ? NULL : &log->profile->clocks.items[log->sink->clock];
}

void sm_gc_log_restart(sm_gc_log *log)
{
    log->part = SM_NONE;
    log->latest = log->settled = log->date_at_zero = log->date_offset = SM_UNKNOWN;
    log->has_swept = false;
    log->profile->sources.items[log->sink->source].jvm = SM_NONE;
}

void sm_gc_log_header(sm_gc_log *log)
{
    const sm_gc_part *part = sm_gc_log_part(log);
    sm_clock *clock = clock_of(log);
    if (part->event_count > 0 || (part->starts_jvm && clock)) {
        /* The new JVM may have written lines before the one by which it is recognised. */
        if (clock && clock->kind != SM_CLOCK_UPTIME && log->settled >= clock->range.first)
            clock->range.last = sm_gc_log_part(log)->last_stamp = log->settled;
        sm_gc_log_restart(log);
    }
    sm_gc_log_part(log)->starts_jvm = true;
    log->settled = log->latest;
}

int64_t sm_gc_log_time(const sm_gc_log *log, const sm_gc_stamp *stamp)
{
    const sm_clock *clock = clock_of(log);
    if (!clock)
        return SM_UNKNOWN;
    if (clock->kind != SM_CLOCK_UPTIME)
        return clock->kind == SM_CLOCK_OWN ? stamp->ticks : stamp->date;
    if (stamp->uptime != SM_UNKNOWN || stamp->date == SM_UNKNOWN || log->date_at_zero == SM_UNKNOWN)
        return stamp->uptime;
    return sm_add_clamped(stamp->date, -log->date_at_zero);
}

bool sm_gc_log_is_restart(const sm_gc_log *log, const sm_gc_stamp *stamp)
{
    const int64_t time = sm_gc_log_time(log, stamp);
    if (time == SM_UNKNOWN)
        return false;
    const int64_t back = sm_add_clamped(log->latest, -time);
    if (stamp->uptime == SM_UNKNOWN || clock_of(log)->kind != SM_CLOCK_UPTIME)
        return back > LARGE_STEP;
    if (back > LARGE_STEP || (back > SMALL_STEP && time < log->latest / 2))
        return true;
    if (stamp->date == SM_UNKNOWN || log->date_at_zero == SM_UNKNOWN)
        return false;
    /* The dates show a JVM that started after the last that was heard of this one. */
    const int64_t later = sm_add_clamped(sm_add_clamped(stamp->date, -time), -log->date_at_zero);
    return later > SM_SECOND && later >= log->latest;
}

static int64_t start_clock(sm_gc_log *log, const sm_gc_stamp *stamp)
{
    const bool has_uptime = stamp->uptime != SM_UNKNOWN, has_date = stamp->date != SM_UNKNOWN;
    const int64_t time = has_uptime ? stamp->uptime : has_date ? stamp->date : stamp->ticks;
    if (time == SM_UNKNOWN)
        return SM_UNKNOWN;
    sm_gc_part *part = sm_gc_log_part(log);
    sm_sink_start_clock(log->sink, has_uptime        ? SM_CLOCK_UPTIME
                                   : !has_date       ? SM_CLOCK_OWN
                                   : stamp->is_zoned ? SM_CLOCK_WALL
                                                     : SM_CLOCK_LOCAL);
    part->clock = log->sink->clock;
    part->first_stamp = part->last_stamp = log->latest = time;
    return time;
}

int64_t sm_gc_log_advance(sm_gc_log *log, const sm_gc_stamp *stamp)
{
    if (sm_gc_log_is_restart(log, stamp))
        sm_gc_log_restart(log);
    const int64_t time =
        log->latest == SM_UNKNOWN ? start_clock(log, stamp) : sm_gc_log_time(log, stamp);
    if (time == SM_UNKNOWN)
        return time;
    sm_clock *clock = clock_of(log);
    if (stamp->uptime != SM_UNKNOWN && stamp->date != SM_UNKNOWN &&
        clock->kind == SM_CLOCK_UPTIME) {
        const int64_t offset = sm_add_clamped(stamp->date, -stamp->uptime);
        if (stamp->is_zoned)
            log->date_offset = offset;
        if (log->date_at_zero == SM_UNKNOWN) {
            log->date_at_zero = offset;
            clock->jvm_start = stamp->is_zoned ? offset : clock->jvm_start;
        }
    }
    sm_range_cover(&clock->range, time);
    if (time > log->latest)
        log->profile->gc.parts.items[log->part].last_stamp = log->latest = time;
    return time;
}

int64_t sm_gc_log_start_before(const sm_gc_log *log, int64_t end, int64_t duration)
{
    const sm_clock *clock = clock_of(log);
    if (end == SM_UNKNOWN || duration == SM_UNKNOWN || !clock)
        return end;
    const int64_t start = sm_add_clamped(end, -duration);
    return start < 0 && clock->kind == SM_CLOCK_UPTIME ? 0 : start;
}

sm_jvm *sm_gc_log_jvm(sm_gc_log *log)
{
    sm_gc_log_part(log);
    return sm_sink_jvm(log->sink);
}

void sm_gc_log_note_version(sm_gc_log *log, sm_bytes version)
{
    sm_sink_fact(log->sink, "jvm_version", version);
    sm_jvm_set_version(log->profile, sm_gc_log_jvm(log), version);
}

void sm_gc_log_note_flags(sm_gc_log *log, sm_bytes flags)
{
    sm_jvm *jvm = sm_gc_log_jvm(log);
    sm_jvm_add_flags(log->profile, jvm, flags);
    for (sm_bytes word; (word = sm_bytes_take_word(&flags)).size > 0;) {
        int64_t size;
        if ((sm_bytes_skip(&word, "-XX:MaxHeapSize=") || sm_bytes_skip(&word, "-Xmx")) &&
            sm_parse_size(word, &size))
            jvm->heap_limit = size;
    }
}

void sm_gc_log_hint(sm_gc_log *log, sm_gc_collector collector)
{
    sm_gc_part *part = sm_gc_log_part(log);
    if (collector > part->collector)
        part->collector = collector;
}

uint32_t sm_gc_log_name(sm_gc_log *log, sm_bytes text)
{
    if (text.size == 0)
        return 0;
    const size_t slot =
        (text.size * 7 + (unsigned char)text.data[text.size / 2]) % SM_COUNT_OF(log->names);
    struct sm_gc_known_name *known = &log->names[slot];
    if (!sm_bytes_equal(known->text, text)) {
        known->name = sm_gc_name(log->profile, text);
        known->text = sm_stacks_text(&log->profile->stacks, known->name);
    }
    return known->name;
}

void sm_gc_log_unparsed(sm_gc_log *log, int64_t line, sm_bytes text)
{
    if (line != log->unparsed_line)
        sm_sink_unparsed(log->sink, (sm_position){log->at->file, -1, line}, text);
    log->unparsed_line = line;
    sm_gc_log_part(log);
}

void sm_gc_draft_start(sm_gc_draft *draft, const sm_gc_log *log, sm_gc_type type)
{
    draft->event = sm_gc_new_event(type);
    draft->event.line = sm_gc_log_line(log);
    draft->has_details = false;
    draft->phase_count = 0;
}

sm_gc_details *sm_gc_draft_details(sm_gc_draft *draft)
{
    if (!draft->has_details)
        draft->details = sm_gc_new_details();
    draft->has_details = true;
    return &draft->details;
}

void sm_gc_draft_phase(sm_gc_draft *draft, uint32_t name, int64_t duration)
{
    size_t at = 0;
    while (at < draft->phase_count && draft->phases[at].name != name)
        at++;
    if (at < draft->phase_count)
        draft->phases[at].duration = sm_add_clamped(draft->phases[at].duration, duration);
    else if (at < SM_GC_PHASES_MAX && name != 0)
        draft->phases[draft->phase_count++] = (sm_gc_phase){name, duration};
}

size_t sm_gc_log_add(sm_gc_log *log, sm_gc_draft *draft)
{
    sm_gc_log_part(log);
    const size_t index =
        sm_gc_add(log->profile, log->part, &draft->event,
                  draft->has_details ? &draft->details : NULL, draft->phases, draft->phase_count);
    sm_gc_event *added = &log->profile->gc.events.items[index];
    if (added->date == SM_UNKNOWN)
        added->date = sm_gc_log_date(log, added->start);
    if (added->type == SM_GC_PAUSE)
        sm_sink_sees(log->sink, SM_SEES_PAUSES);
    if (log->has_swept && added->type == SM_GC_PAUSE && added->flags & (SM_GC_YOUNG | SM_GC_FULL)) {
        added->flags |= SM_GC_OLD;
        log->has_swept = false;
    }
    if (sm_gc_end(added) > log->settled)
        log->settled = sm_gc_end(added);
    return index;
}

void sm_gc_log_add_safepoint(sm_gc_log *log, uint32_t kind, int64_t end, int64_t duration,
                             int64_t reaching)
{
    sm_gc_draft stop;
    sm_gc_draft_start(&stop, log, SM_GC_SAFEPOINT);
    stop.event.kind = kind;
    stop.event.start = sm_gc_log_start_before(log, end, duration);
    stop.event.duration = duration;
    if (reaching != SM_UNKNOWN)
        sm_gc_draft_phase(&stop, sm_gc_log_name(log, SM_BYTES("Reaching safepoint")), reaching);
    sm_gc_log_add(log, &stop);
}

sm_status sm_gc_log_close(const sm_gc_log *log, sm_error *err)
{
    const sm_gc *gc = &log->profile->gc;
    for (size_t i = gc->parts.count; i-- > 0;) {
        if (gc->parts.items[i].source == log->sink->source)
            return SM_OK;
    }
    return sm_fail(err, SM_MALFORMED, SM_IN_FILE(log->at->file), "it holds no line of a GC log");
}
