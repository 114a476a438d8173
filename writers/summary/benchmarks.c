/* The scores of benchmarks. */
#include "model/results/benchmarks.h"
#include "writers/summary/summary.h"

#include <math.h>

enum { ROWS = 100 };

typedef SM_ARRAY(const sm_benchmark *) benchmark_list;

/* The caller releases it. */
static benchmark_list list_benchmarks(const sm_profile *profile)
{
    benchmark_list all = {0};
    for (size_t i = 0; i < profile->sources.count; i++) {
        const sm_source *source = &profile->sources.items[i];
        for (size_t j = 0; j < source->benchmarks.count && !source->left_out; j++)
            SM_PUSH(&all, &source->benchmarks.items[j]);
    }
    return all;
}

static bool is_present(const sm_job *job)
{
    benchmark_list all = list_benchmarks(job->profile);
    const bool has_any = all.count > 0;
    SM_RELEASE(&all);
    return has_any;
}

static json_t *forks_json(const sm_score *score)
{
    json_t *list = json_array();
    for (size_t i = 0; i < score->fork_count; i++)
        sm_json_push(list, sm_json_real(score->forks[i]));
    return list;
}

static void add_benchmark(json_t *entry, const sm_benchmark *benchmark)
{
    sm_json_set(entry, "name", sm_json_text(benchmark->name));
    json_t *parameters = sm_json_set(entry, "params", json_object());
    for (size_t i = 0; i < benchmark->parameter_count; i++)
        sm_json_set(parameters, benchmark->parameters[i].name,
                    sm_json_text(benchmark->parameters[i].value));
    sm_json_set(entry, "score", sm_json_real(benchmark->score.mean));
    sm_json_set(entry, "unit", sm_json_text(benchmark->unit));
    sm_json_set(entry, "error", sm_json_real(benchmark->error));
    sm_json_set(entry, "mode", sm_json_text(benchmark->mode));
    sm_json_set(entry, "higher_is_better", json_boolean(sm_is_throughput(benchmark->unit)));
    sm_json_set(entry, "threads", sm_json_int(benchmark->threads));
    sm_json_set(entry, "fork_scores", forks_json(&benchmark->score));
    sm_json_set(entry, "bytes_per_op", sm_json_real(benchmark->allocation.mean));
    sm_json_set(entry, "fork_bytes_per_op", forks_json(&benchmark->allocation));
}

static sm_status add_json(const sm_job *job, json_t *root, sm_error *err)
{
    (void)err;
    benchmark_list all = list_benchmarks(job->profile);
    json_t *list = sm_json_set(root, "benchmarks", json_array());
    for (size_t i = 0; i < all.count; i++)
        add_benchmark(sm_json_push(list, json_object()), all.items[i]);
    SM_RELEASE(&all);
    return SM_OK;
}

static sm_short format_forks(const sm_score *score)
{
    if (score->fork_count < 2)
        return sm_format("%zu", score->fork_count);
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < score->fork_count; i++) {
        least = fmin(least, score->forks[i]);
        most = fmax(most, score->forks[i]);
    }
    return sm_format("%zu: %.20s to %.20s", score->fork_count, sm_format_real(least).text,
                     sm_format_real(most).text);
}

static void describe_benchmark(const sm_benchmark *benchmark, bool shows_bytes,
                               sm_document *document)
{
    sm_buffer of = {0};
    sm_buffer_add_text(&of, benchmark->mode);
    sm_add_benchmark_parameters(&of, benchmark);
    sm_document_cell(document, benchmark->name);
    sm_document_cell(document, sm_buffer_text(&of));
    sm_document_cell(document, sm_format_real(benchmark->score.mean).text);
    sm_document_cell(document, benchmark->unit);
    if (shows_bytes)
        sm_document_cell(document, isnan(benchmark->allocation.mean)
                                       ? ""
                                       : sm_format_real(benchmark->allocation.mean).text);
    sm_document_cell(document, format_forks(&benchmark->score).text);
    sm_buffer_free(&of);
}

static sm_status describe(const sm_job *job, sm_document *document, sm_error *err)
{
    (void)err;
    benchmark_list all = list_benchmarks(job->profile);
    bool shows_bytes = false;
    for (size_t i = 0; i < all.count; i++)
        shows_bytes |= !isnan(all.items[i]->allocation.mean);
    const sm_table_column forks = {"Forks", SM_COLUMN_TEXT};
    const sm_table_column columns[] = {{"Benchmark", SM_COLUMN_CODE},
                                       {"Mode and parameters", SM_COLUMN_CODE},
                                       {"Score", SM_COLUMN_NUMBER},
                                       {"Unit", SM_COLUMN_TEXT},
                                       shows_bytes ? (sm_table_column){"B/op", SM_COLUMN_NUMBER}
                                                   : forks,
                                       forks};
    sm_document_heading(document, "benchmarks", "Benchmarks");
    sm_document_table(document, columns, SM_COUNT_OF(columns) - !shows_bytes);
    const size_t most = sm_job_rows(job, ROWS);
    for (size_t i = 0; i < all.count && i < most; i++)
        describe_benchmark(all.items[i], shows_bytes, document);
    sm_document_note_cut(document, most, all.count);
    SM_RELEASE(&all);
    return SM_OK;
}

static sm_status write_table(const sm_job *job, sm_csv *csv, sm_error *err)
{
    (void)err;
    static const char *const titles[] = {"benchmark", "params", "mode",  "score",
                                         "error",     "unit",   "forks", "bytes_per_op"};
    sm_csv_header(csv, titles, SM_COUNT_OF(titles));
    benchmark_list all = list_benchmarks(job->profile);
    sm_buffer parameters = {0};
    for (size_t i = 0; i < all.count; i++) {
        const sm_benchmark *benchmark = all.items[i];
        parameters.size = 0;
        sm_add_benchmark_parameters(&parameters, benchmark);
        sm_csv_text(csv, benchmark->name);
        sm_csv_text(csv, sm_buffer_text(&parameters));
        sm_csv_text(csv, benchmark->mode);
        sm_csv_real(csv, benchmark->score.mean);
        sm_csv_real(csv, benchmark->error);
        sm_csv_text(csv, benchmark->unit);
        sm_csv_number(csv, (int64_t)benchmark->score.fork_count, 0);
        sm_csv_real(csv, benchmark->allocation.mean);
        sm_csv_end_row(csv);
    }
    sm_buffer_free(&parameters);
    SM_RELEASE(&all);
    return SM_OK;
}

const sm_section sm_section_benchmarks = {.is_present = is_present,
                                          .add_json = add_json,
                                          .describe = describe,
                                          .table = "benchmarks",
                                          .write_table = write_table};
