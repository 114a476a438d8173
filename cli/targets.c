/* The pipeline's first and last steps: choosing a writer for each output, and writing them. */
#include "cli/baseline.h"
#include "cli/output_files.h"
#include "cli/pipeline.h"

#include <sys/stat.h>
#include <unistd.h>

static sm_status refuse_ending(const char *path, sm_error *err)
{
    if (sm_names_stdout(path))
        return sm_fail(err, SM_USAGE, SM_NOWHERE,
                       "-o %s needs --format, such as --format collapsed", path);
    sm_error_set(err, SM_USAGE, SM_IN_FILE(path),
                 "its ending names no format; give --format, or end it in one of");
    for (const sm_writer *const *writer = sm_writers; *writer; writer++) {
        for (const char *const *ending = (*writer)->endings; *ending; ending++)
            sm_error_append(err, " %s", *ending);
    }
    return SM_USAGE;
}

sm_status sm_pipeline_add_outputs(sm_pipeline *pipeline, const char *usual_format, sm_error *err)
{
    const sm_options *options = pipeline->options;
    const char *format = options->format ? options->format : usual_format;
    bool is_format_used = !options->format;
    for (size_t i = 0; i < options->outputs.count; i++) {
        const char *path = options->outputs.items[i];
        const sm_writer *writer = sm_writer_for_path(path);
        if (!writer && !format)
            return refuse_ending(path, err);
        writer = writer ? writer : sm_writer_named(format);
        is_format_used = is_format_used || strcmp(writer->name, format) == 0;
        if (writer->is_binary && sm_names_stdout(path) && isatty(STDOUT_FILENO))
            return sm_fail(err, SM_USAGE, SM_NOWHERE,
                           "%s is binary; send it to a file or a pipe, not a terminal",
                           writer->name);
        for (size_t j = 0; j < i; j++) {
            if (strcmp(options->outputs.items[j], path) == 0)
                return sm_fail(err, SM_USAGE, SM_IN_FILE(path), "it is named twice as an output");
        }
        SM_PUSH(&pipeline->targets, (sm_target){.path = path, .writer = writer});
    }
    if (!is_format_used && options->outputs.count > 0)
        return sm_fail(err, SM_USAGE, SM_IN_FILE(options->outputs.items[0]),
                       "its ending names another format than --format %s", options->format);
    return SM_OK;
}

sm_status sm_protect_inputs(const sm_profile *profile, const char *path, sm_error *err)
{
    struct stat about;
    if (!profile ||
        (sm_names_stdout(path) ? fstat(STDOUT_FILENO, &about) : stat(path, &about)) != 0 ||
        !S_ISREG(about.st_mode))
        return SM_OK;
    for (size_t i = 0; i < profile->sources.count; i++) {
        const sm_source *source = &profile->sources.items[i];
        if (source->format && source->device == about.st_dev && source->inode == about.st_ino)
            return sm_fail(err, SM_USAGE, SM_IN_FILE(path),
                           "writing it would overwrite the input %s", source->path);
    }
    return SM_OK;
}

/* Names stay as they are if a filter matches only those: all outputs must hold the same stacks. */
static sm_status make_plain(sm_query *query, const sm_profile *profile, sm_error *err)
{
    query->reverse = query->naming.folds_libraries = false;
    if (!query->naming.simple && !query->naming.signatures)
        return SM_OK;
    sm_naming plain = query->naming;
    plain.simple = plain.signatures = false;
    const size_t count = profile->weights.count;
    bool *kept = SM_NEW(bool, 2 * count);
    sm_status status = sm_filter_apply(query->filter, profile, query->naming, kept, err);
    if (status == SM_OK)
        status = sm_filter_apply(query->filter, profile, plain, kept + count, err);
    if (status == SM_OK && memcmp(kept, kept + count, count * sizeof *kept) == 0)
        query->naming = plain;
    free(kept);
    return status;
}

/* Not where states or spans were chosen, in which waiting counts. Nor beside a comparison or a
 * verdict, whose figures are those of the JSON. */
static bool may_hide_idle(const sm_job *job)
{
    const sm_filter *filter = job->query.filter;
    return filter->idle == SM_IDLE_UNSAID && filter->states.count == 0 &&
           job->profile->options.spans.count == 0 && !job->baseline.profile && !job->check;
}

static sm_status write_target(const sm_pipeline *pipeline, const sm_target *target, sm_error *err)
{
    const sm_job *job = &pipeline->job;
    sm_job own = *job;
    sm_filter without_idle;
    if (target->writer->hides_idle && job->query.filter && may_hide_idle(job)) {
        without_idle = *job->query.filter;
        without_idle.idle = SM_IDLE_HIDE_IF_OTHERS;
        own.query.filter = &without_idle;
    }
    if (target->avoids_empty && pipeline->filled_metric != SM_NONE)
        own.query.metric = pipeline->filled_metric;
    if (target->is_plain)
        SM_TRY(make_plain(&own.query, job->profile, err));
    sm_output out;
    SM_TRY(sm_file_open(target->path, &out, err));
    if (target->omits_baseline)
        own.baseline = (sm_baseline){0};
    const sm_status status = target->writer->write(&own, &out, err);
    if (status == SM_OK && target->writer->holds_weights)
        sm_baseline_note_weights(&own, target->path);
    sm_error later;
    const sm_status closed = sm_file_close(target->path, &out, status == SM_OK ? err : &later);
    return status != SM_OK ? status : closed;
}

sm_status sm_pipeline_write(sm_pipeline *pipeline, sm_error *err)
{
    for (size_t i = 0; i < pipeline->targets.count; i++) {
        SM_TRY(sm_protect_inputs(pipeline->profile, pipeline->targets.items[i].path, err));
        SM_TRY(sm_protect_inputs(pipeline->baseline, pipeline->targets.items[i].path, err));
    }
    sm_status status = SM_OK;
    for (size_t i = 0; i < pipeline->targets.count && status == SM_OK; i++)
        status = write_target(pipeline, &pipeline->targets.items[i], err);
    return sm_files_finish(status, err);
}
