/* pprof, gzipped or plain. docs/outputs.md says what goes where. */
#include "model/view/omissions.h"
#include "writers/pprof/diff.h"
#include "writers/pprof/layout.h"
#include "writers/pprof/samples.h"

#include <inttypes.h>
#include <libdeflate.h>

/* Higher levels take several times as long for a few percent. */
enum { GZIP_LEVEL = 2 };

static Pprof__ValueType value_type(sm_packer *packer, const char *type, const char *unit)
{
    Pprof__ValueType result = PPROF__VALUE_TYPE__INIT;
    result.type = sm_packer_text(packer, type);
    result.unit = sm_packer_text(packer, unit);
    return result;
}

static void pack_sample_types(sm_packer *packer, const sm_profile *profile,
                              const sm_columns *columns)
{
    sm_buffer note = {0};
    for (size_t i = 0; i < columns->list.count; i++) {
        const sm_column *column = &columns->list.items[i];
        Pprof__ValueType type = value_type(packer, column->type, column->unit);
        SM_PACK_ENTRY(packer, sample_type, &type);
        note.size = 0;
        sm_add_column_note(&note, column, &profile->metrics.items[column->metric]);
        const char *lost = sm_loss_of_metric(profile, column->metric);
        if (lost && column->part == SM_PART_VALUE)
            sm_buffer_printf(&note, "\t" SM_PPROF_KEY_LOST "=%s", lost);
        SM_PACK_ENTRY(packer, comment, sm_packer_string(packer, sm_buffer_bytes(&note)));
    }
    sm_buffer_free(&note);
}

static void pack_period(sm_packer *packer, const sm_metric *metric, const sm_column *shown)
{
    sm_arena arena = {0};
    sm_pprof_layout type = sm_pprof_layout_of(metric, &arena);
    if (type.place == 0) {
        type = (sm_pprof_layout){.period_type = shown->type, .period_unit = shown->unit};
        if (strcmp(metric->unit, SM_UNIT_SAMPLES) == 0 && shown->part != SM_PART_NANOS)
            type.period = 1;
        else if (metric->period != SM_UNKNOWN)
            type.period = metric->period;
    }
    Pprof__ValueType period_type = value_type(packer, type.period_type, type.period_unit);
    Pprof__Profile part = PPROF__PROFILE__INIT;
    part.default_sample_type = sm_packer_text(packer, shown->type);
    part.period_type = &period_type;
    part.period = type.period;
    sm_packer_add(packer, &part);
    sm_arena_free(&arena);
}

static void pack_marks(sm_packer *packer, const sm_job *job, const sm_columns *columns)
{
    const sm_profile *profile = job->profile;
    bool *is_written = SM_NEW(bool, profile->metrics.count);
    for (size_t i = 0; i < columns->list.count; i++)
        is_written[columns->list.items[i].metric] = true;
    sm_origin_marks marks =
        sm_origin_marks_of(profile, is_written, sm_picks_samples(profile, &job->query));
    sm_buffer note = {0};
    for (size_t i = 0; i < marks.count; i++) {
        const sm_origin_mark *mark = &marks.items[i];
        note.size = 0;
        sm_buffer_printf(&note, SM_PPROF_MARK "\t" SM_PPROF_KEY_RECORDING "=%" PRIx64,
                         mark->recording);
        if (mark->range.first != -INT64_MAX)
            sm_buffer_printf(&note,
                             "\t" SM_PPROF_KEY_FROM "=%" PRId64 "\t" SM_PPROF_KEY_TO "=%" PRId64,
                             mark->range.first, mark->range.last);
        if (mark->is_filtered)
            sm_buffer_add_text(&note, "\t" SM_PPROF_KEY_FILTERED "=1");
        SM_PACK_ENTRY(packer, comment, sm_packer_string(packer, sm_buffer_bytes(&note)));
    }
    sm_buffer_free(&note);
    SM_RELEASE(&marks);
    free(is_written);
}

static void pack_filters(sm_packer *packer, const sm_job *job)
{
    sm_buffer note = {0};
    sm_buffer_add_text(&note, SM_PPROF_FILTERS "\t");
    const size_t start = note.size;
    sm_add_all_filters(&note, job->profile, &job->query);
    if (note.size > start)
        SM_PACK_ENTRY(packer, comment, sm_packer_string(packer, sm_buffer_bytes(&note)));
    sm_buffer_free(&note);
}

/* The range in wall time, which is the first timeline if there is one; or else the longest. */
static void pack_time(sm_packer *packer, const sm_profile *profile)
{
    Pprof__Profile part = PPROF__PROFILE__INIT;
    for (size_t i = 0; i < profile->timelines.count && part.time_nanos == 0; i++) {
        const sm_timeline *timeline = &profile->timelines.items[i];
        const sm_range kept = sm_timeline_clip(timeline, (sm_range){0, timeline->length});
        if (sm_range_length(kept) > part.duration_nanos)
            part.duration_nanos = sm_range_length(kept);
        if (timeline->start != SM_UNKNOWN && !sm_range_is_empty(kept))
            part.time_nanos = sm_add_clamped(timeline->start, kept.first);
    }
    sm_packer_add(packer, &part);
}

static sm_status pack_profile(sm_packer *packer, const sm_job *job, sm_error *err)
{
    sm_query query = job->query;
    query.detailed = true;
    query.naming.lines = false; /* they have a field of their own */
    query.all_metrics = !job->metric_is_named;
    sm_view view;
    const sm_status status = sm_view_build(&view, job->profile, &query, err);
    if (status == SM_OK) {
        sm_columns columns = sm_columns_of(job);
        sm_locations locations = sm_locations_of(&view, !query.reverse);
        pack_sample_types(packer, job->profile, &columns);
        pack_period(packer, view.metric, &columns.list.items[columns.default_column]);
        pack_time(packer, job->profile);
        pack_marks(packer, job, &columns);
        pack_filters(packer, job);
        sm_pack_samples(packer, &locations, &columns);
        sm_pack_locations(packer, &locations);
        sm_packer_finish(packer);
        sm_locations_free(&locations);
        sm_columns_free(&columns);
    }
    sm_view_free(&view);
    return status;
}

static void write_gzipped(sm_output *out, sm_bytes plain)
{
    struct libdeflate_compressor *compressor = sm_must(libdeflate_alloc_compressor(GZIP_LEVEL));
    const size_t room = libdeflate_gzip_compress_bound(compressor, plain.size);
    char *packed = sm_realloc(NULL, room, 1);
    const size_t size = libdeflate_gzip_compress(compressor, plain.data, plain.size, packed, room);
    sm_output_write(out, (sm_bytes){packed, size});
    free(packed);
    libdeflate_free_compressor(compressor);
}

static sm_status write_with(void (*write)(sm_output *, sm_bytes), const sm_job *job, sm_output *out,
                            sm_error *err)
{
    sm_packer packer = {0};
    const sm_status status = job->baseline.profile ? sm_pack_diff(&packer, job, pack_profile, err)
                                                   : pack_profile(&packer, job, err);
    if (status == SM_OK)
        write(out, sm_buffer_bytes(&packer.bytes));
    sm_packer_free(&packer);
    return status;
}

static sm_status write_pprof(const sm_job *job, sm_output *out, sm_error *err)
{
    return write_with(write_gzipped, job, out, err);
}

static sm_status write_plain_pprof(const sm_job *job, sm_output *out, sm_error *err)
{
    return write_with(sm_output_write, job, out, err);
}

const sm_writer sm_writer_pprof = {.name = "pprof",
                                   .endings = {".pb.gz", ".pprof"},
                                   .is_binary = true,
                                   .holds_weights = true,
                                   .write = write_pprof};
const sm_writer sm_writer_plain_pprof = {.name = "pprof",
                                         .endings = {".pb"},
                                         .is_binary = true,
                                         .holds_weights = true,
                                         .write = write_plain_pprof};
