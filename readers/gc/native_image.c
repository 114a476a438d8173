/* -XX:+PrintGC writes the second of these lines, with its stamp if -XX:+PrintGCTimeStamps asks, and
 * -XX:+VerboseGC the others. Either is enough for a pause.
 *
 *     [[9001000000 GC: before  epoch: 7  cause: CollectOnAllocation]
 *     [1100 msec: Incremental GC (CollectOnAllocation) 26000K->5000K, 0.0040000 secs]
 *      [9005000000 GC: after   epoch: 7  cause: CollectOnAllocation  policy: ...  type: incremental
 *       collection time: 4000000 nanoSeconds]]
 */
#include "readers/gc/native_image.h"

#include "readers/gc/fields.h"

typedef struct summary {
    int64_t uptime; /* at its end, or SM_UNKNOWN */
    bool is_full;
    sm_bytes cause;
    sm_gc_space heap;
    int64_t duration;
} summary;

/* HotSpot's "[Full GC (" is always followed by a capacity, and this never is. */
static bool parse_summary(sm_bytes line, summary *read)
{
    sm_gc_fields fields;
    read->uptime = SM_UNKNOWN;
    if (!sm_bytes_skip(&line, "["))
        return false;
    if (line.size > 0 && sm_is_digit(line.data[0]) &&
        !(sm_take_scaled(&line, SM_MILLISECOND, &read->uptime) && sm_bytes_skip(&line, " msec: ")))
        return false;
    read->is_full = sm_bytes_skip(&line, "Full GC ");
    if ((!read->is_full && !sm_bytes_skip(&line, "Incremental GC ")) ||
        !sm_gc_take_group(&line, &read->cause) || !sm_gc_match("{c}, {d}]", line, &fields))
        return false;
    read->heap = fields.change;
    read->duration = fields.numbers[0];
    return read->heap.capacity == SM_UNKNOWN;
}

static bool parse_start(sm_bytes line, sm_gc_fields *fields)
{
    return sm_bytes_starts(line, "[[") &&
           sm_gc_match("[[{n} GC: before  epoch:{n}  cause: {t}", line, fields);
}

bool sm_gc_is_native_image_line(sm_bytes line)
{
    summary read;
    sm_gc_fields fields;
    return parse_summary(line, &read) || parse_start(line, &fields);
}

static void add_pause(sm_gc_native_image *reader, const summary *read)
{
    sm_gc_stamp end = SM_GC_NO_STAMP;
    end.uptime = read->uptime;
    if (reader->is_open)
        end.ticks = sm_add_clamped(reader->start, read->duration);
    sm_gc_log *log = reader->log;
    sm_gc_draft pause;
    sm_gc_draft_start(&pause, log, SM_GC_PAUSE);
    pause.event.start = sm_gc_log_start_before(log, sm_gc_log_advance(log, &end), read->duration);
    pause.event.duration = read->duration;
    pause.event.heap = read->heap;
    pause.event.kind =
        sm_gc_log_name(log, sm_bytes_of(read->is_full ? "Full GC" : "Incremental GC"));
    pause.event.cause = read->cause.size > 0 ? sm_gc_log_name(log, read->cause) : reader->cause;
    sm_gc_log_hint(log, SM_GC_NATIVE_IMAGE);
    sm_gc_log_add(log, &pause);
    reader->is_added = true;
}

static bool read_verbose_end(sm_gc_native_image *reader, sm_bytes line)
{
    sm_gc_fields fields;
    line = sm_bytes_trim(line);
    if (sm_gc_match("[{n} GC: after ", line, &fields)) {
        reader->is_full = sm_bytes_contains(line, "type: complete");
        return true;
    }
    /* -XX:+PrintGCTimes gives a table of timers instead, of which "collection" is the whole. */
    if (!sm_gc_match("collection time:{n} nanoSeconds", line, &fields) &&
        !sm_gc_match("collection:{n}", line, &fields))
        return false;
    if (!reader->is_added)
        add_pause(reader, &(summary){SM_UNKNOWN, reader->is_full, SM_BYTES(""), SM_GC_NO_SPACE,
                                     fields.numbers[0]});
    reader->is_open = false;
    return true;
}

bool sm_gc_native_image_read(sm_gc_native_image *reader, sm_bytes line)
{
    summary read;
    sm_gc_fields fields;
    if (parse_summary(line, &read)) {
        add_pause(reader, &read);
        return true;
    }
    if (!parse_start(line, &fields))
        return reader->is_open && read_verbose_end(reader, line);
    const sm_bytes cause = sm_bytes_trim(sm_bytes_take_until(&fields.texts[0], ']'));
    *reader = (sm_gc_native_image){.log = reader->log,
                                   .is_open = true,
                                   .start = fields.numbers[0],
                                   .cause = sm_gc_log_name(reader->log, cause)};
    return true;
}
