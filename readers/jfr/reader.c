/* JDK Flight Recorder files, from the JDK, async-profiler or Datadog, one chunk at a time. */
#include "readers/reader.h"

#include "readers/jfr/copies.h"
#include "readers/jfr/format/queue.h"
#include "readers/jfr/recording.h"

typedef struct jfr {
    sm_jfr_queue queue;
    sm_jfr_recording counted;
    int64_t chunk_count;
    bool has_more;
    sm_jfr_copies copies;
    sm_sink copy_sink; /* it has no profile until there is a copy */
    sm_jfr_recording copied;
} jfr;

static sm_bid jfr_bid(sm_bytes head)
{
    return sm_bytes_equal(sm_bytes_head(head, SM_JFR_MAGIC.size), SM_JFR_MAGIC) ? SM_BID_CERTAIN
                                                                                : SM_BID_NO;
}

static sm_status weigh_copy(jfr *file, size_t size, sm_error *err)
{
    if (!file->copy_sink.profile) {
        file->copy_sink =
            sm_sink_open(sm_profile_new(&(sm_profile_options){0}), file->queue.in->path, "jfr");
        sm_jfr_recording_open(&file->copied, &file->copy_sink);
    }
    file->copied.context.chunk = sm_jfr_split_copy(&file->counted.context.chunk, size);
    const sm_status status = sm_jfr_read_chunk(&file->copied, err);
    sm_jfr_end_copy(&file->copied.context.chunk);
    return status;
}

static sm_status read_chunk(jfr *file, sm_error *err)
{
    sm_jfr_chunk *chunk = &file->counted.context.chunk;
    SM_TRY(sm_jfr_queue_take(&file->queue, chunk, err));
    file->has_more = !chunk->is_last;
    const size_t copied = sm_jfr_copied_size(&file->copies, chunk);
    if (copied > 0)
        SM_TRY(weigh_copy(file, copied, err));
    if (copied < chunk->bytes.size)
        SM_TRY(sm_jfr_read_chunk(&file->counted, err));
    else
        sm_jfr_pass_chunk(&file->counted);
    file->chunk_count++;
    return SM_OK;
}

static sm_status finish(jfr *file, sm_sink *out, sm_error *err)
{
    sm_jfr_queue_close(&file->queue);
    sm_jfr_copies_free(&file->copies);
    const sm_status status = sm_jfr_recording_close(&file->counted, err);
    if (file->copy_sink.profile) {
        sm_error overflow; /* the excluded weight is then as much as fits */
        sm_jfr_recording_close(&file->copied, &overflow);
        sm_jfr_exclude_copies(out, file->copy_sink.profile);
        sm_profile_free(file->copy_sink.profile);
    }
    return status;
}

static sm_status jfr_read(sm_input *in, sm_sink *out, sm_error *err)
{
    jfr file = {.queue = {.in = in}, .has_more = sm_input_peek(in, 1).size > 0};
    sm_jfr_recording_open(&file.counted, out);
    in->ahead_from = INT64_MAX; /* the queue reads ahead, a chunk at a time */
    sm_status status = SM_OK;
    while (file.has_more && status == SM_OK)
        status = read_chunk(&file, err);
    if (sm_is_recoverable(status)) {
        if (file.chunk_count == 0)
            status = err->status = SM_MALFORMED;
        else
            sm_error_append(err, "; the %s before it %s kept",
                            sm_format_counted(file.chunk_count, "chunk").text,
                            file.chunk_count == 1 ? "is" : "are");
    }
    sm_error late;
    if (finish(&file, out, &late) == SM_OK)
        return status;
    *err = late;
    return late.status;
}

const sm_reader sm_reader_jfr = {.name = "jfr",
                                 .description = "JDK Flight Recorder or async-profiler recording",
                                 .bid = jfr_bid,
                                 .read = jfr_read};
