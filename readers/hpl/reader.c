/* The .hpl sample log. docs/hpl.md describes it. */
#include "readers/reader.h"

#include "base/limit.h"
#include "readers/hpl/facts.h"
#include "readers/hpl/symbols.h"

#include <inttypes.h>

enum { RECORDS_TO_CONVINCE = 8 };

typedef struct hpl {
    sm_input *in;
    sm_sink *out;
    sm_hpl_symbols symbols;
    sm_hpl_facts facts;
    /* A sample read record by record. It is held until the methods after its frames are read. */
    bool has_sample;
    sm_hpl_record sample;
    sm_position sample_at;
    int32_t frames_read;
    sm_buffer frames;
} hpl;

/* The format has no magic number, so records in a possible order are the only evidence. */
static sm_bid hpl_bid(sm_bytes head)
{
    int seen = 0;
    int64_t frames_due = 0;
    bool has_substance = false;
    for (; seen < RECORDS_TO_CONVINCE && head.size > 0; seen++) {
        sm_hpl_record record;
        sm_error unused;
        if (sm_hpl_parse(head, &record, SM_NOWHERE, &unused) != SM_OK)
            break;
        if (sm_hpl_is_frame(record.tag) ? frames_due-- <= 0
                                        : sm_hpl_is_sample(record.tag) && frames_due > 0)
            break;
        if (sm_hpl_is_sample(record.tag))
            frames_due = record.depth;
        /* Nearly any bytes after the right tag pass for a sample of some great depth. */
        has_substance |= frames_due < 65536;
        head = sm_bytes_from(head, record.size);
    }
    if (seen == RECORDS_TO_CONVINCE)
        return SM_BID_LIKELY;
    return has_substance ? SM_BID_WEAK : SM_BID_NO;
}

static sm_status add_sample(hpl *log, const sm_hpl_record *record, sm_bytes frames, sm_error *err)
{
    if (log->facts.metric == SM_NONE)
        sm_hpl_settle_facts(&log->facts, log->out);
    if (log->out->clock == SM_NONE && record->time != SM_UNKNOWN)
        sm_sink_start_clock(log->out, SM_CLOCK_WALL);
    const sm_sample sample = {.stack = record->depth > 0
                                           ? sm_hpl_stack(&log->symbols, frames)
                                           : sm_hpl_failed_stack(&log->symbols, record->depth),
                              .labels = sm_hpl_labels(&log->symbols, record->id, log->facts.state),
                              .metric = log->facts.metric,
                              .value = 1,
                              .events = 1,
                              .nanos = log->facts.period,
                              .time = record->time};
    return sm_sink_add(log->out, &sample, err);
}

/* The size of `count` frame records at the start of `bytes`, if they are all there, unbroken. */
static size_t measure_frames(sm_bytes bytes, int32_t count)
{
    if ((size_t)count > bytes.size / SM_HPL_LINE_FRAME_SIZE)
        return SM_NOT_FOUND;
    const char *at = bytes.data;
    for (; count > 0; count--) {
        if (__builtin_expect(*at == SM_HPL_LINE_FRAME, 1))
            at += SM_HPL_LINE_FRAME_SIZE;
        else if (*at == SM_HPL_FRAME)
            at += SM_HPL_FRAME_SIZE;
        else
            return SM_NOT_FOUND;
    }
    return (size_t)(at - bytes.data);
}

/* The fast way, for nearly all of a log: samples that lie whole in the buffer, with no method
 * defined in or after them. It stops before any other record. */
static sm_status read_plain_samples(hpl *log, sm_error *err)
{
    const sm_bytes held = sm_input_peek(log->in, 1);
    const int64_t deepest = sm_limit_value(SM_LIMIT_DEPTH);
    sm_bytes rest = held;
    sm_hpl_record record;
    while (rest.size > 0 && sm_hpl_is_sample(rest.data[0]) &&
           sm_hpl_parse(rest, &record, SM_NOWHERE, err) == SM_OK && record.depth <= deepest) {
        const sm_bytes body = sm_bytes_from(rest, record.size);
        const size_t size = record.depth > 0 ? measure_frames(body, record.depth) : 0;
        if (size >= body.size || sm_hpl_is_method(body.data[size]))
            break;
        SM_TRY(add_sample(log, &record, sm_bytes_head(body, size), err));
        rest = sm_bytes_from(body, size);
    }
    sm_input_consume(log->in, held.size - rest.size);
    return SM_OK;
}

static bool is_unfinished(const hpl *log)
{
    return log->has_sample && log->frames_read < log->sample.depth;
}

/* Adds the held sample if it has all its frames. */
static sm_status release_sample(hpl *log, sm_error *err)
{
    if (!log->has_sample || is_unfinished(log))
        return SM_OK;
    log->has_sample = false;
    return add_sample(log, &log->sample, sm_buffer_bytes(&log->frames), err);
}

static void hold_sample(hpl *log, const sm_hpl_record *record)
{
    /* A killed JVM's log with another joined on can end between two frames. */
    if (is_unfinished(log))
        sm_sink_damage(log->out, log->sample_at,
                       "a sample has %" PRId32 " of its %" PRId32 " frames, and is left out",
                       log->frames_read, log->sample.depth);
    log->has_sample = true;
    log->sample = *record;
    log->sample_at = sm_input_position(log->in);
    log->frames_read = 0;
    log->frames.size = 0;
}

static sm_status apply_record(hpl *log, const sm_hpl_record *record, sm_bytes bytes, sm_error *err)
{
    const sm_position where = sm_input_position(log->in);
    if (sm_hpl_is_frame(record->tag)) {
        if (!is_unfinished(log))
            return sm_fail(err, SM_DAMAGED, where, "a frame belongs to no sample");
        sm_buffer_add(&log->frames, sm_bytes_head(bytes, record->size));
        return sm_limit_check(SM_LIMIT_DEPTH, (uint64_t)++log->frames_read, log->sample_at, err);
    }
    if (sm_hpl_is_method(record->tag) && !sm_hpl_is_fact(record)) {
        sm_hpl_define_method(&log->symbols, record);
        return SM_OK;
    }
    SM_TRY(release_sample(log, err));
    if (sm_hpl_is_sample(record->tag)) {
        hold_sample(log, record);
    } else if (record->tag == SM_HPL_THREAD) {
        sm_hpl_define_thread(&log->symbols, record);
    } else {
        if (sm_bytes_is(record->owner, SM_HPL_KEY_VERSION))
            sm_hpl_symbols_clear(&log->symbols);
        sm_hpl_apply_fact(&log->facts, record, where, log->out);
    }
    return SM_OK;
}

static sm_status read_record(hpl *log, sm_error *err)
{
    sm_hpl_record record = {.size = 1};
    for (;;) {
        const sm_bytes held = sm_input_peek(log->in, record.size);
        if (held.size < record.size)
            return sm_fail(err, SM_TRUNCATED, sm_input_position(log->in),
                           "the log is cut off inside a record");
        const sm_status status = sm_hpl_parse(held, &record, sm_input_position(log->in), err);
        if (status == SM_TRUNCATED)
            continue;
        SM_TRY(status);
        SM_TRY(apply_record(log, &record, held, err));
        sm_input_consume(log->in, record.size);
        return SM_OK;
    }
}

/* A log that was given its space in advance ends in zeros. */
static sm_status read_unwritten_space(sm_input *in, sm_error *err)
{
    const sm_position end = sm_input_position(in);
    for (sm_bytes held; (held = sm_input_peek(in, 1)).size > 0;) {
        size_t zeros = 0;
        while (zeros < held.size && held.data[zeros] == '\0')
            zeros++;
        sm_input_consume(in, zeros);
        if (zeros < held.size)
            return sm_fail(err, SM_DAMAGED, end,
                           "the log ends here, yet more data follows at byte %" PRId64, in->offset);
    }
    return SM_OK;
}

static sm_status read_records(hpl *log, sm_error *err)
{
    for (sm_bytes held; (held = sm_input_peek(log->in, 1)).size > 0;) {
        if (held.data[0] == SM_HPL_END)
            return read_unwritten_space(log->in, err);
        if (sm_hpl_is_sample(held.data[0]) && !is_unfinished(log)) {
            const int64_t before = log->in->offset;
            SM_TRY(release_sample(log, err));
            SM_TRY(read_plain_samples(log, err));
            if (log->in->offset > before)
                continue;
        }
        SM_TRY(read_record(log, err));
    }
    return SM_OK;
}

static sm_status finish(hpl *log, sm_status status, sm_error *err)
{
    if (status != SM_OK && status != SM_TRUNCATED && status != SM_DAMAGED)
        return status;
    sm_error overflow;
    if (release_sample(log, &overflow) != SM_OK) {
        *err = overflow;
        return overflow.status;
    }
    if (log->facts.metric == SM_NONE && log->out->profile->weights.count == 0)
        sm_hpl_settle_facts(&log->facts, log->out);
    if (!is_unfinished(log))
        return status;
    if (status == SM_OK)
        status = sm_fail(err, SM_TRUNCATED, sm_input_position(log->in), "the log is cut off");
    sm_error_append(err, "; the unfinished sample at byte %" PRId64 " is left out",
                    log->sample_at.offset);
    return status;
}

static sm_status hpl_read(sm_input *in, sm_sink *out, sm_error *err)
{
    hpl log = {
        .in = in, .out = out, .symbols = {.profile = out->profile}, .facts = SM_HPL_NO_FACTS};
    sm_status status = finish(&log, read_records(&log, err), err);
    if (status == SM_DAMAGED && in->offset == 0) /* --input-format was wrong */
        status = err->status = SM_MALFORMED;
    sm_hpl_symbols_clear(&log.symbols);
    sm_buffer_free(&log.frames);
    return status;
}

const sm_reader sm_reader_hpl = {.name = "hpl",
                                 .description = "sample log of our agent or honest-profiler's",
                                 .bid = hpl_bid,
                                 .read = hpl_read};
