/* jcmd VM.native_memory summary and summary.diff, and -XX:+PrintNMTStatistics. */
#include "readers/incident/jcmd.h"
#include "readers/text/line_reader.h"
#include "readers/text/order.h"

typedef struct reports {
    const sm_position *at;
    sm_sink *out;
    uint32_t count; /* of those that have a total */
    bool is_open;   /* among a report's categories */
    bool is_diff;
    size_t first_row; /* of that report, in the profile */
    sm_buffer before; /* the last line that was not blank */
} reports;

/* "8192KB", or with no unit a number of bytes. */
static bool take_size(sm_bytes *text, int64_t *bytes)
{
    int64_t number;
    if (!sm_take_int(text, &number))
        return false;
    static const char *const units[] = {"KB", "MB", "GB"};
    int64_t unit = 1;
    for (size_t i = 0; i < SM_COUNT_OF(units); i++) {
        if (sm_bytes_skip(text, units[i]))
            unit = INT64_C(1024) << (10 * i);
    }
    return !__builtin_mul_overflow(number, unit, bytes) && *bytes != SM_UNKNOWN;
}

/* "reserved=21573KB +1028KB, committed=1157KB +108KB". A diff leaves out a change of 0. */
static bool parse_amounts(sm_bytes text, sm_native_amount *row)
{
    if (!sm_bytes_skip(&text, "reserved=") || !take_size(&text, &row->reserved))
        return false;
    text = sm_bytes_from(text, sm_bytes_find(text, "committed="));
    if (!sm_bytes_skip(&text, "committed=") || !take_size(&text, &row->committed))
        return false;
    row->change = SM_UNKNOWN;
    if (sm_bytes_skip(&text, " +") || (sm_bytes_starts(text, " -") && sm_bytes_skip(&text, " ")))
        take_size(&text, &row->change);
    return true;
}

/* That a report is a diff shows only at its first change. */
static void add_row(reports *r, sm_native_amount row)
{
    sm_incident *incident = &r->out->profile->incident;
    row.source = r->out->source;
    row.report = r->count - 1;
    r->is_diff |= row.change != SM_UNKNOWN;
    SM_PUSH(&incident->native, row);
    for (; r->is_diff && r->first_row < incident->native.count; r->first_row++) {
        if (incident->native.items[r->first_row].change == SM_UNKNOWN)
            incident->native.items[r->first_row].change = 0;
    }
}

static sm_status report_read(void *state, sm_line *offered, sm_error *err)
{
    (void)err;
    reports *r = state;
    const sm_bytes line = sm_bytes_trim(offered->text);
    sm_bytes rest = line;
    sm_native_amount row = {0};
    if (sm_bytes_starts(line, "Native Memory Tracking:")) {
        sm_note_jcmd_pid(r->out, sm_buffer_bytes(&r->before));
        r->is_open = false;
    } else if (sm_bytes_starts(line, "Virtual memory map:") || sm_bytes_starts(line, "Details:")) {
        r->is_open = false;
    } else if (sm_bytes_skip(&rest, "Total:") && parse_amounts(sm_bytes_trim(rest), &row)) {
        r->count++;
        r->is_open = offered->is_taken = true;
        r->is_diff = false;
        r->first_row = r->out->profile->incident.native.count;
        add_row(r, row);
    } else if (r->is_open && sm_bytes_skip(&rest, "-") && sm_bytes_contains(rest, "(reserved=")) {
        const sm_bytes name = sm_bytes_trim(sm_bytes_take_until(&rest, '('));
        row.name = sm_stacks_string(&r->out->profile->stacks, sm_bytes_head(name, 64));
        offered->is_taken = true;
        if (row.name != 0 && parse_amounts(rest, &row))
            add_row(r, row);
        else
            sm_sink_unparsed(r->out, *r->at, line);
    }
    if (line.size > 0) {
        r->before.size = 0;
        sm_buffer_add(&r->before, sm_bytes_head(line, 32));
    }
    return SM_OK;
}

static void *report_open(const sm_position *at, sm_sink *out)
{
    reports *r = SM_NEW(reports, 1);
    *r = (reports){.at = at, .out = out};
    return r;
}

static sm_status report_close(void *state, sm_error *err)
{
    reports *r = state;
    const sm_status status = r->count > 0
                                 ? SM_OK
                                 : sm_fail(err, SM_MALFORMED, SM_IN_FILE(r->at->file),
                                           "it holds no native memory report; the JVM needs "
                                           "-XX:NativeMemoryTracking=summary");
    sm_buffer_free(&r->before);
    free(r);
    return status;
}

extern const sm_reader sm_reader_native_memory;

static sm_offer report_recognise(sm_bytes line, const sm_recent_lines *before)
{
    (void)before;
    line = sm_bytes_trim_start(line);
    const bool is_report = sm_bytes_starts(line, "Native Memory Tracking:") ||
                           sm_bytes_starts(line, "Native memory tracking is not enabled") ||
                           sm_bytes_starts(line, "Total: reserved=");
    return is_report ? (sm_offer){SM_BID_CERTAIN, &sm_reader_native_memory} : SM_NO_OFFER;
}

static bool is_total(sm_bytes line)
{
    return sm_bytes_starts(line, "Total: reserved=");
}

static bool is_newest_first(sm_bytes head)
{
    return sm_body_precedes_title(head, (sm_titled){"Native Memory Tracking:", NULL, is_total, 4});
}

static const sm_line_reader lines = {.recognise = report_recognise,
                                     .open = report_open,
                                     .read = report_read,
                                     .close = report_close,
                                     .is_newest_first = is_newest_first};

const sm_reader sm_reader_native_memory = {
    .name = "native-memory", .description = "jcmd VM.native_memory", .lines = &lines};
