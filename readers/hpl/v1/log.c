#include "readers/hpl/v1/log.h"

#include "base/limit.h"
#include "readers/hpl/common.h"
#include "readers/hpl/v1/tally.h"

#include <inttypes.h>

enum { RECORDS_TO_CONVINCE = 8 };

typedef struct hpl {
    sm_input *in;
    sm_sink *out;
    sm_hpl_tally tally;
    /* A sample read record by record. It is held until the methods after its frames are read. */
    bool has_sample;
    int32_t depth;
    sm_position sample_at;
    int32_t frames_read;
    sm_buffer sample; /* its records so far */
} hpl;

/* The format has no magic number, so records in a possible order are the only evidence. */
sm_bid sm_hpl_bid_version_1(sm_bytes head)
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

/* The fast way, for nearly all of a log: samples that lie whole in the buffer. The second core may
 * have found those from some place on. */
static sm_status read_plain_samples(hpl *log, sm_error *err)
{
    sm_input *in = log->in;
    sm_bytes held = sm_input_peek(in, 1);
    const sm_hpl_seen *seen = (const void *)in->notes.data;
    size_t left = in->notes.size / sizeof *seen;
    for (; left > 0 && in->previewed + seen->start < held.data; left--)
        seen++;
    size_t count = 0, size = 0;
    while (count < left && in->previewed + seen[count].start == held.data + size)
        size += seen[count++].size;
    if (seen)
        in->notes = (sm_bytes){(const char *)(seen + count), (left - count) * sizeof *seen};
    if (count > 0) {
        sm_input_consume(in, size);
        return sm_hpl_tally_previewed(&log->tally, in->previewed, seen, count, err);
    }
    if (left > 0)
        held.size = (size_t)(in->previewed + seen->start - held.data) + 1;
    sm_bytes rest = held;
    SM_TRY(sm_hpl_tally_samples(&log->tally, &rest, err));
    sm_input_consume(in, held.size - rest.size);
    return SM_OK;
}

static bool is_unfinished(const hpl *log)
{
    return log->has_sample && log->frames_read < log->depth;
}

/* Adds the held sample if it has all its frames. */
static sm_status release_sample(hpl *log, sm_error *err)
{
    if (!log->has_sample || is_unfinished(log))
        return SM_OK;
    log->has_sample = false;
    sm_buffer_add_char(&log->sample, SM_HPL_END);
    sm_bytes records = sm_buffer_bytes(&log->sample);
    return sm_hpl_tally_samples(&log->tally, &records, err);
}

/* A killed JVM's log with another joined on can end between two frames. */
static void leave_out_sample(hpl *log)
{
    sm_sink_damage(log->out, log->sample_at,
                   "a sample has %" PRId32 " of its %" PRId32 " frames, and is left out",
                   log->frames_read, log->depth);
}

static void hold_sample(hpl *log, const sm_hpl_record *record, sm_bytes bytes)
{
    if (is_unfinished(log))
        leave_out_sample(log);
    log->has_sample = true;
    log->depth = record->depth;
    log->sample_at = sm_input_position(log->in);
    log->frames_read = 0;
    log->sample.size = 0;
    sm_buffer_add(&log->sample, sm_bytes_head(bytes, record->size));
}

static sm_status apply_record(hpl *log, const sm_hpl_record *record, sm_bytes bytes, sm_error *err)
{
    const sm_position where = sm_input_position(log->in);
    if (sm_hpl_is_frame(record->tag)) {
        if (!is_unfinished(log))
            return sm_fail(err, SM_DAMAGED, where, "a frame belongs to no sample");
        sm_buffer_add(&log->sample, sm_bytes_head(bytes, record->size));
        return sm_limit_check(SM_LIMIT_DEPTH, (uint64_t)++log->frames_read, log->sample_at, err);
    }
    if (!sm_hpl_is_method(record->tag) || sm_hpl_is_fact(record))
        SM_TRY(release_sample(log, err));
    if (sm_hpl_is_sample(record->tag))
        hold_sample(log, record, bytes);
    else
        sm_hpl_tally_define(&log->tally, record, where);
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

static sm_status read_records(hpl *log, sm_error *err)
{
    for (sm_bytes held; (held = sm_input_peek(log->in, 1)).size > 0;) {
        const char tag = held.data[0];
        if (tag == SM_HPL_END)
            return sm_hpl_read_unwritten_space(log->in, err);
        if (tag == SM_HPL_MAGIC[0] &&
            sm_bytes_starts(sm_input_peek(log->in, SM_HPL_MAGIC_SIZE), SM_HPL_MAGIC))
            return SM_OK;
        if (sm_hpl_is_sample(tag) && !is_unfinished(log)) {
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

/* A few stacks of that depth may be whole, and could move no share by much. */
static void note_cut_stacks(const sm_hpl_tally *tally)
{
    const double percent = sm_percent(tally->samples_at_limit, tally->samples);
    if (tally->deepest != SM_HPL_USUAL_DEPTH_LIMIT || percent < 1)
        return;
    sm_buffer cause = {0};
    sm_buffer_printf(
        &cause,
        "%s of its stacks have %d frames, where honest-profiler cuts them; raise its maxFrames",
        sm_format_percent(percent).text, SM_HPL_USUAL_DEPTH_LIMIT);
    sm_source_lose(tally->out->profile, tally->out->source,
                   (sm_loss){.subjects = SM_LOST_STACKS, .cause = sm_buffer_text(&cause)});
    sm_buffer_free(&cause);
}

static sm_status finish(hpl *log, sm_status status, sm_error *err)
{
    if (status != SM_OK && !sm_is_recoverable(status))
        return status;
    sm_error overflow;
    if (release_sample(log, &overflow) != SM_OK ||
        sm_hpl_tally_flush(&log->tally, &overflow) != SM_OK) {
        *err = overflow;
        return overflow.status;
    }
    note_cut_stacks(&log->tally);
    if (log->tally.facts.metric == SM_NONE && log->out->profile->weights.count == 0)
        sm_hpl_settle_facts(&log->tally.facts, log->out);
    if (!is_unfinished(log))
        return status;
    if (status == SM_OK && sm_input_peek(log->in, 1).size > 0) {
        leave_out_sample(log);
        return SM_OK;
    }
    if (status == SM_OK)
        status = sm_fail(err, SM_TRUNCATED, sm_input_position(log->in), "the log is cut off");
    sm_error_append(err, "; the unfinished sample at byte %" PRId64 " is left out",
                    log->sample_at.offset);
    return status;
}

sm_status sm_hpl_read_version_1(sm_input *in, sm_sink *out, sm_error *err)
{
    hpl log = {.in = in, .out = out};
    sm_hpl_tally_init(&log.tally, out);
    sm_hpl_repeats *previewed = SM_NEW(sm_hpl_repeats, 1);
    sm_input_preview(in, (sm_preview){sm_hpl_preview_repeats, previewed});
    sm_status status = finish(&log, read_records(&log, err), err);
    sm_input_preview(in, (sm_preview){0});
    sm_hpl_repeats_free(previewed);
    free(previewed);
    if (status == SM_DAMAGED && in->offset == 0) /* --input-format was wrong */
        status = err->status = SM_MALFORMED;
    sm_hpl_tally_free(&log.tally);
    sm_buffer_free(&log.sample);
    return status;
}
