/* Pause records, read by the depth of their brackets. */
#include "readers/gc/legacy/legacy.h"

/* The brackets within a pause. Those that are timed stay open at the end of a line; any other that
 * is left open, as in an address range or a class histogram, is forgotten there. */
static const struct inner {
    const char *start;
    sm_gc_subject subject;
    bool is_timed;
    sm_gc_collector collector;
    const char *kind; /* that it makes the pause */
} inners[] = {
    {"PSYoungGen", SM_GC_ABOUT_YOUNG, false, SM_GC_PARALLEL, NULL},
    {"ParNew", SM_GC_ABOUT_YOUNG, true, SM_GC_PARNEW, NULL},
    {"ASParNew", SM_GC_ABOUT_YOUNG, true, SM_GC_CMS, NULL},
    {"DefNew", SM_GC_ABOUT_YOUNG, true, SM_GC_SERIAL, NULL},
    {"PSOldGen", SM_GC_ABOUT_OLD, false, SM_GC_PARALLEL, NULL},
    {"ParOldGen", SM_GC_ABOUT_OLD, false, SM_GC_PARALLEL, NULL},
    {"Tenured", SM_GC_ABOUT_OLD, true, SM_GC_SERIAL, "Full"},
    {"Metaspace", SM_GC_ABOUT_METASPACE, false, 0, NULL},
    {"PSPermGen", SM_GC_ABOUT_METASPACE, false, SM_GC_PARALLEL, NULL},
    {"Perm", SM_GC_ABOUT_METASPACE, false, 0, NULL},
    {"CMS Perm", SM_GC_ABOUT_METASPACE, false, SM_GC_CMS, NULL},
    {"CMS", SM_GC_ABOUT_OLD, true, SM_GC_CMS, "Full"},
    {"ASCMS", SM_GC_ABOUT_OLD, true, SM_GC_CMS, "Full"},
    {"1 CMS-initial-mark", SM_GC_ABOUT_OTHER, false, SM_GC_CMS, "Initial Mark"},
    {"1 ASCMS-initial-mark", SM_GC_ABOUT_OTHER, false, SM_GC_CMS, "Initial Mark"},
    {"1 CMS-remark", SM_GC_ABOUT_OTHER, false, SM_GC_CMS, "Remark"},
    {"1 ASCMS-remark", SM_GC_ABOUT_OTHER, false, SM_GC_CMS, "Remark"},
    {"YG occupancy", SM_GC_ABOUT_OTHER, false, SM_GC_CMS, "Remark"},
    {"Rescan", SM_GC_ABOUT_OTHER, true, SM_GC_CMS, "Remark"},
    {"weak refs processing", SM_GC_ABOUT_OTHER, true, 0, NULL},
    {"class unloading", SM_GC_ABOUT_OTHER, true, 0, NULL},
    {"scrub s", SM_GC_ABOUT_OTHER, true, 0, NULL},
    {"GC ref-proc", SM_GC_ABOUT_OTHER, true, 0, NULL},
    {"Finalize Marking", SM_GC_ABOUT_OTHER, true, 0, NULL},
    {"Unloading class", SM_GC_ABOUT_OTHER, false, 0, NULL},
    {"Unloading", SM_GC_ABOUT_OTHER, true, 0, NULL},
    {"Class Histogram", SM_GC_ABOUT_OTHER, true, 0, NULL},
    {"Heap Dump", SM_GC_ABOUT_OTHER, true, 0, NULL},
};

/* The groups in a record that are not its cause. Other output can push them to a later line. */
static const struct note {
    const char *text;
    const char *kind;
    uint16_t flags;
} notes[] = {
    {"young", "Young", 0},
    {"mixed", "Young (Mixed)", 0},
    {"partial", "Young (Mixed)", 0},
    {"initial-mark", "Young (Initial Mark)", 0},
    {"to-space exhausted", NULL, SM_GC_EVACUATION_FAILURE},
    {"to-space overflow", NULL, SM_GC_EVACUATION_FAILURE},
    {"promotion failed", NULL, SM_GC_EVACUATION_FAILURE},
    {"concurrent mode failure", "Full", SM_GC_CONCURRENT_MODE_FAILURE},
    {"concurrent mode interrupted", "Full", 0},
};

/* The longer of two that start alike comes first. */
static const struct opener {
    const char *start;
    const char *kind;
    sm_gc_collector collector;
} openers[] = {
    {"GC pause", "Young", SM_GC_G1},
    {"GC remark", "Remark", SM_GC_G1},
    {"GC cleanup", "Cleanup", SM_GC_G1},
    {"GC", "Young", 0},
    {"Full GC", "Full", 0},
    {"Inc GC", "Incremental", 0},
    {"ParNew", "Young", SM_GC_PARNEW},
};

static bool is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

/* Output that other flags put straight after an opening "[GC". */
static bool is_known_sequel(sm_bytes text)
{
    static const char *const sequels[] = {"Before GC", "Adaptive", "PSAdaptive", "Desired",
                                          "TLAB",      "Heap",     "avg_"};
    for (size_t i = 0; i < SM_COUNT_OF(sequels); i++) {
        if (sm_bytes_starts(text, sequels[i]))
            return true;
    }
    return false;
}

/* After a stamp, any text may follow the opening words, since other output can land there. */
static const struct opener *opener_of(sm_bytes text, bool is_stamped)
{
    for (const struct opener *opener = openers; opener < openers + SM_COUNT_OF(openers); opener++) {
        if (text.size == 0 || text.data[0] != opener->start[0] ||
            !sm_bytes_skip(&text, opener->start))
            continue;
        const bool is_spaced = sm_bytes_skip(&text, " ");
        sm_gc_space heap;
        if (opener->collector == SM_GC_PARNEW)
            return is_spaced && sm_gc_take_change(&text, &heap) ? opener : NULL;
        const bool is_other = text.size > 0 && (is_letter(text.data[0]) || text.data[0] == ']' ||
                                                text.data[0] == ':' || text.data[0] == '_');
        const bool is_lenient = is_stamped && (!is_spaced || opener->start[0] == 'F');
        return !is_other || is_lenient || is_known_sequel(text) ? opener : NULL;
    }
    return NULL;
}

static bool ends_in_stamp(sm_bytes text)
{
    return sm_bytes_drop(&text, ": ") && text.size > 0 && sm_is_digit(text.data[text.size - 1]);
}

bool sm_gc_opens_pause(sm_bytes before, sm_bytes text)
{
    return opener_of(text, ends_in_stamp(before)) != NULL;
}

void sm_gc_legacy_open(sm_gc_legacy *reader, sm_gc_log *log, sm_gc_titles *titles)
{
    *reader = (sm_gc_legacy){.log = log, .titles = titles, .jvm_start = SM_UNKNOWN};
}

static void set_kind(sm_gc_record *record, const char *kind)
{
    if (kind && !record->is_remark)
        record->kind = kind;
    record->is_remark = strcmp(record->kind, "Remark") == 0;
}

static bool read_note(sm_gc_record *record, sm_bytes group)
{
    for (size_t i = 0; i < SM_COUNT_OF(notes); i++) {
        if (sm_bytes_is(group, notes[i].text)) {
            set_kind(record, notes[i].kind);
            record->draft.event.flags |= notes[i].flags;
            return true;
        }
    }
    return false;
}

static void read_cause(sm_gc_legacy *reader, sm_bytes *rest)
{
    sm_gc_record *record = &reader->record;
    sm_bytes group;
    *rest = sm_bytes_trim_start(*rest);
    if (!sm_gc_take_group(rest, &group) || read_note(record, group))
        return;
    if (sm_bytes_is(group, "System"))
        group = SM_BYTES("System.gc()");
    record->draft.event.cause = sm_gc_log_name(reader->log, group);
    if (sm_bytes_is(group, "Ergonomics"))
        sm_gc_log_hint(reader->log, SM_GC_PARALLEL);
    if (sm_bytes_is(group, "CMS Initial Mark") || sm_bytes_is(group, "CMS Final Remark")) {
        sm_gc_log_hint(reader->log, SM_GC_CMS);
        set_kind(record, sm_bytes_ends(group, "Remark") ? "Remark" : "Initial Mark");
    }
}

static void push(sm_gc_record *record, sm_gc_bracket bracket)
{
    if (record->depth < SM_GC_BRACKETS_MAX)
        record->brackets[record->depth++] = bracket;
}

/* With CMSScavengeBeforeRemark, a whole young collection lies within the remark. */
static bool is_scavenge(const sm_gc_legacy *reader, const struct opener *opener, const char *at)
{
    const sm_gc_record *record = &reader->record;
    if (record->state != SM_GC_RECORD_OPEN || record->has_scavenge || record->depth > 1 ||
        strcmp(opener->start, "GC") != 0)
        return false;
    const sm_gc_stamp stamp =
        sm_gc_stamp_before(sm_bytes_head(reader->line, (size_t)(at - reader->line.data)), NULL);
    const int64_t time = sm_gc_log_time(reader->log, &stamp), start = record->draft.event.start;
    if (time != SM_UNKNOWN && start != SM_UNKNOWN &&
        llabs(sm_add_clamped(time, -start)) > SM_SECOND)
        return false;
    return record->is_remark || record->draft.event.line == sm_gc_log_line(reader->log);
}

static void open_pause(sm_gc_legacy *reader, const struct opener *opener, sm_bytes *rest)
{
    sm_gc_record *record = &reader->record;
    const char *at = rest->data - 1;
    const sm_bytes quote = sm_bytes_head((sm_bytes){at, rest->size + 1}, SM_GC_QUOTE_MAX);
    sm_bytes_skip(rest, opener->start);
    if (is_scavenge(reader, opener, at)) {
        record->has_scavenge = true;
        set_kind(record, "Remark");
        push(record, (sm_gc_bracket){SM_GC_ABOUT_HEAP,
                                     sm_gc_log_name(reader->log, SM_BYTES("Young")), true});
        return;
    }
    sm_gc_legacy_interrupt(reader);
    record->is_resumed = false;
    sm_gc_draft_start(&record->draft, reader->log, SM_GC_PAUSE);
    sm_gc_legacy_date(reader, at, &record->draft.event);
    record->state = SM_GC_RECORD_OPEN;
    record->is_remark = record->has_scavenge = record->has_block = reader->times_are_concurrent =
        false;
    record->depth = 0;
    record->quote_size = quote.size;
    memcpy(record->quote, quote.data, quote.size);
    set_kind(record, opener->kind);
    push(record, (sm_gc_bracket){SM_GC_ABOUT_HEAP, 0, true});
    if (opener->collector != SM_GC_UNKNOWN_COLLECTOR)
        sm_gc_log_hint(reader->log, opener->collector);
    const bool has_failed = sm_bytes_skip(rest, "--");
    read_cause(reader, rest);
    if (has_failed || sm_bytes_starts(sm_bytes_trim_start(*rest), "--"))
        record->draft.event.flags |= SM_GC_EVACUATION_FAILURE;
}

static uint32_t name_of_phase(sm_gc_legacy *reader, sm_bytes text)
{
    enum { LONGEST = 60 };
    size_t size = 0;
    while (size < text.size && size < LONGEST &&
           (is_letter(text.data[size]) || text.data[size] == ' ' || text.data[size] == '-' ||
            text.data[size] == '&'))
        size++;
    return sm_gc_log_name(reader->log, sm_bytes_trim(sm_bytes_head(text, size)));
}

static void open_inner(sm_gc_legacy *reader, sm_bytes text)
{
    sm_gc_record *record = &reader->record;
    for (const struct inner *inner = inners; inner < inners + SM_COUNT_OF(inners); inner++) {
        if (text.size == 0 || text.data[0] != inner->start[0] ||
            !sm_bytes_starts(text, inner->start))
            continue;
        const sm_bytes name =
            inner->subject == SM_GC_ABOUT_OTHER ? text : sm_bytes_of(inner->start);
        push(record,
             (sm_gc_bracket){inner->subject, inner->is_timed ? name_of_phase(reader, name) : 0,
                             inner->is_timed});
        sm_gc_log_hint(reader->log, inner->collector);
        set_kind(record, inner->kind);
        return;
    }
    if (!sm_bytes_starts(text, "0x"))
        push(record, (sm_gc_bracket){SM_GC_ABOUT_OTHER, 0, false});
}

static void close_record(sm_gc_record *record, int64_t duration)
{
    record->draft.event.duration = duration;
    record->state = SM_GC_RECORD_CLOSED;
}

static void open_bracket(sm_gc_legacy *reader, sm_bytes *rest)
{
    sm_gc_record *record = &reader->record;
    const sm_bytes before =
        sm_bytes_head(reader->line, (size_t)(rest->data - reader->line.data) - 1);
    const struct opener *opener = opener_of(*rest, ends_in_stamp(before));
    if (sm_gc_opens_concurrent(*rest)) {
        sm_gc_legacy_read_concurrent(reader, rest);
    } else if (opener &&
               !(record->state == SM_GC_RECORD_OPEN && opener->collector == SM_GC_PARNEW)) {
        open_pause(reader, opener, rest);
    } else if (sm_bytes_starts(*rest, "Times:")) {
        sm_gc_legacy_read_times(reader, rest);
        reader->is_own_line = true;
    } else if (record->state == SM_GC_RECORD_OPEN) {
        open_inner(reader, *rest);
    } else if (sm_gc_opens_step(*rest)) {
        sm_gc_legacy_read_step(reader, rest);
    } else if (record->state == SM_GC_RECORD_CLOSED) {
        sm_gc_legacy_read_block(reader, rest);
        reader->is_own_line |= before.size > 0 && sm_bytes_trim(before).size == 0;
    }
}

static void close_timed(sm_gc_legacy *reader, int64_t duration)
{
    sm_gc_record *record = &reader->record;
    const sm_gc_bracket closed = record->brackets[--record->depth];
    reader->times_are_concurrent = false;
    reader->is_own_line = true;
    if (record->depth == 0)
        close_record(record, duration);
    else if (record->depth == 1)
        sm_gc_draft_phase(&record->draft, closed.name, duration);
}

static void read_change(sm_gc_record *record, sm_gc_space change)
{
    const sm_gc_subject subject = record->brackets[record->depth - 1].subject;
    if (subject == SM_GC_ABOUT_HEAP)
        record->draft.event.heap = change;
    else if (subject == SM_GC_ABOUT_YOUNG)
        sm_gc_draft_details(&record->draft)->young = change;
    else if (subject == SM_GC_ABOUT_OLD)
        sm_gc_draft_details(&record->draft)->old = change;
    else if (subject == SM_GC_ABOUT_METASPACE)
        sm_gc_draft_details(&record->draft)->metaspace = change;
}

static void read_number(sm_gc_legacy *reader, sm_bytes *rest)
{
    sm_gc_record *record = &reader->record;
    sm_gc_fields fields;
    sm_bytes after = *rest;
    int64_t duration;
    /* A clock that was set back gives a negative time, whose size is no pause's. */
    const bool is_negative = rest->data > reader->line.data && rest->data[-1] == '-';
    if (sm_gc_take_change(rest, &fields.change)) {
        read_change(record, fields.change);
    } else if (!is_negative && sm_gc_take_duration(&after, &duration) && after.data[-1] != 'm' &&
               after.data[-2] != 'm' && sm_bytes_skip(&after, "]")) {
        *rest = after;
        close_timed(reader, duration);
    } else {
        /* Only the pauses of a CMS cycle give one size and no change. */
        if (record->depth == 1 && sm_gc_match("{s}({s}),", *rest, &fields)) {
            sm_gc_log_hint(reader->log, SM_GC_CMS);
            if (record->draft.event.heap.capacity == SM_UNKNOWN)
                record->draft.event.heap =
                    (sm_gc_space){fields.numbers[0], SM_UNKNOWN, fields.numbers[1]};
            if (strcmp(record->kind, "Young") == 0)
                record->kind = "Initial Mark or Remark";
        }
        while (rest->size > 0 && (sm_is_digit(rest->data[0]) || rest->data[0] == '.'))
            *rest = sm_bytes_from(*rest, 1);
    }
}

/* Whether a plain ']' closes the innermost bracket. JDK 5 can log a generation without its time. */
static bool ends_without_time(const sm_gc_legacy *reader, const char *at)
{
    const sm_gc_bracket *innermost = &reader->record.brackets[reader->record.depth - 1];
    const sm_bytes before = sm_bytes_head(reader->line, (size_t)(at - reader->line.data));
    return !innermost->is_timed ||
           (innermost->subject != SM_GC_ABOUT_HEAP && sm_bytes_ends(before, "K)"));
}

/* Reads one token of an open record. */
static void read_token(sm_gc_legacy *reader, sm_bytes *rest)
{
    sm_gc_record *record = &reader->record;
    const char c = rest->data[0];
    if (sm_is_digit(c)) {
        read_number(reader, rest);
        return;
    }
    sm_bytes after = *rest, group;
    if (c == '(' && rest->size > 1 && is_letter(rest->data[1]) && sm_gc_take_group(&after, &group))
        read_note(record, group);
    else if (c == ']' && ends_without_time(reader, rest->data))
        record->depth--;
    else if (c == '-' && record->depth == 1 && sm_bytes_starts(*rest, "-- ") &&
             rest->data > reader->line.data && rest->data[-1] != '-')
        record->draft.event.flags |= SM_GC_EVACUATION_FAILURE;
    *rest = sm_bytes_from(*rest, 1);
    if (c == '[')
        open_bracket(reader, rest);
}

/* The end of a record whose start is lost, or in a form that is not known. */
static bool is_stray(sm_bytes line)
{
    const size_t arrow = sm_bytes_find(line, "K->");
    return sm_bytes_contains(
        sm_bytes_from(line, arrow != SM_NOT_FOUND ? arrow : sm_bytes_find(line, "M->")), " secs]");
}

bool sm_gc_legacy_read(sm_gc_legacy *reader, sm_bytes line)
{
    sm_gc_record *record = &reader->record;
    reader->line = line;
    reader->is_own_line = false;
    if (sm_gc_legacy_read_news(reader))
        return true;
    if (reader->step.is_open)
        sm_gc_legacy_resume_step(reader);
    sm_gc_legacy_resume_if_continued(reader);
    bool is_in_record = false;
    for (sm_bytes rest = line; rest.size > 0;) {
        if (record->state == SM_GC_RECORD_OPEN) {
            is_in_record = true;
            read_token(reader, &rest);
            continue;
        }
        const size_t bracket = sm_bytes_find_char(rest, '[');
        if (bracket == SM_NOT_FOUND)
            break;
        rest = sm_bytes_from(rest, bracket + 1);
        is_in_record |= sm_gc_opens_concurrent(rest);
        open_bracket(reader, &rest);
    }
    while (record->state == SM_GC_RECORD_OPEN && !record->brackets[record->depth - 1].is_timed)
        record->depth--;
    if (!is_in_record && is_stray(line))
        sm_gc_log_unparsed(reader->log, reader->log->at->line, line);
    return reader->is_own_line;
}
