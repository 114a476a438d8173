/* The summary: a list of sections, each of which gives its JSON, its document and its table. */
#ifndef SM_WRITERS_SUMMARY_SUMMARY_H
#define SM_WRITERS_SUMMARY_SUMMARY_H

#include "writers/csv.h"
#include "writers/document/document.h"
#include "writers/json.h"
#include "writers/writer.h"

/* A section's functions are called only if it is present. */
typedef struct sm_section {
    bool (*is_present)(const sm_job *job);
    /* Sets its keys in `root`. schema/summary.schema.json describes them. */
    sm_status (*add_json)(const sm_job *job, json_t *root, sm_error *err);
    sm_status (*describe)(const sm_job *job, sm_document *document, sm_error *err);
    const char *table; /* its name after --table; NULL if it has no table */
    sm_status (*write_table)(const sm_job *job, sm_csv *csv, sm_error *err);
} sm_section;

/* One row per section, in the order shown. A row X(name) stands for `sm_section_name`. */
/* clang-format off */
#define SM_SECTION_TABLE(X) \
    X(filters) \
    X(verdicts) \
    X(comparison) \
    X(findings) \
    X(metrics) \
    X(deaths) \
    X(benchmarks) \
    X(spans) \
    X(gc) \
    X(histograms) \
    X(native_memory) \
    X(counters) \
    X(reported) \
    X(stalls) \
    X(busy_threads) \
    X(jvms) \
    X(inputs) \
    /* end */
/* clang-format on */

#define SM_DECLARE_SECTION(name) extern const sm_section sm_section_##name;
SM_SECTION_TABLE(SM_DECLARE_SECTION)

/* Every section, ended by NULL. */
extern const sm_section *const sm_sections[];

/* The findings with no heading; without a warning, also what was and was not looked at. */
void sm_describe_findings(const sm_job *job, sm_document *document, bool follows_warning);
/* Sets "inputs" and, if files were skipped, "skipped". */
void sm_add_json_inputs(const sm_profile *profile, json_t *root);
/* The ranks of the stalls that the filters keep. The caller releases them even if this fails. */
sm_status sm_select_stalls(const sm_job *job, sm_ids *ranks, sm_error *err);

#endif
