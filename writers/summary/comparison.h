/* The parts of the summary's section on --baseline. */
#ifndef SM_WRITERS_SUMMARY_COMPARISON_H
#define SM_WRITERS_SUMMARY_COMPARISON_H

#include "analysis/compare/changes.h"
#include "writers/summary/summary.h"

/* One metric's methods. `explains` adds a note on the columns; `rows` limits the list of all. */
void sm_describe_changes(const sm_changes *changes, bool explains, sm_document *document);
void sm_add_json_changes(const sm_changes *changes, size_t rows, json_t *entry);
void sm_write_changes_table(const sm_changes *changes, size_t rows, sm_csv *csv);

/* GC figures and counters, side by side. */
void sm_describe_headlines(const sm_job *job, sm_document *document);
void sm_add_json_headlines(const sm_job *job, json_t *comparison);

/* Sets "before", "after", "change" and "ratio". NaN stands for unknown. */
void sm_add_json_change(json_t *entry, sm_change change);

#endif
