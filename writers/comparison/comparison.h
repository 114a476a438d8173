/* The parts of the summary's section on --baseline. */
#ifndef SM_WRITERS_COMPARISON_COMPARISON_H
#define SM_WRITERS_COMPARISON_COMPARISON_H

#include "analysis/compare/changes.h"
#include "analysis/runs/totals.h"
#include "writers/summary/summary.h"

/* Adds a finding for each rule that failed or, without any, for what clearly got worse. Counts them
 * in `*count`. */
sm_status sm_describe_what_got_worse(const sm_job *job, sm_document *document, size_t *count,
                                     sm_error *err);

/* One metric's total, then its methods. */
void sm_describe_changes(const sm_job *job, const sm_changes *changes, const sm_history *totals,
                         sm_document *document);
/* Adds the sentence on the method that changed most. Returns whether that is growth beyond noise.
 */
bool sm_add_method_sentence(sm_buffer *out, const sm_changes *changes);
/* `rows` limits the list of all methods. */
void sm_add_json_changes(const sm_changes *changes, size_t rows, json_t *entry);
void sm_write_changes_table(const sm_changes *changes, size_t rows, sm_csv *csv);

/* Adds a sentence on the total with that name or, for NULL, on the worst of that kind. Returns 1 if
 * it is worse beyond noise, -1 if it is better, and else 0. */
int sm_add_total_sentence(sm_buffer *out, const sm_history *totals, sm_subject_kind kind,
                          const char *name);
/* Benchmarks and spans. */
void sm_describe_totals(const sm_job *job, const sm_history *totals, sm_document *document);
void sm_add_json_totals(const sm_history *totals, json_t *comparison);

/* GC figures and counters, side by side. */
void sm_describe_headlines(const sm_job *job, sm_document *document);
void sm_add_json_headlines(const sm_job *job, json_t *comparison);

/* Sets "before", "after", "change" and "ratio". NaN stands for unknown. */
void sm_add_json_change(json_t *entry, sm_change change);

#endif
