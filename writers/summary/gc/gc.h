/* The summary's section on GC: its JSON, its document and its table. */
#ifndef SM_WRITERS_SUMMARY_GC_GC_H
#define SM_WRITERS_SUMMARY_GC_GC_H

#include "model/gc/figures.h"
#include "writers/summary/summary.h"

enum { SM_GC_LONGEST_SHOWN = 5, SM_GC_GAPS_MAX = 8 };

/* A figure that the inputs cannot tell, and the JVM flags that would. */
typedef struct sm_gc_gap {
    const char *key; /* in the JSON */
    const char *words;
    const char *flags;
} sm_gc_gap;

/* Each fills in its array, and returns how many it holds. */
size_t sm_gc_find_gaps(const sm_profile *profile, sm_gc_gap gaps[SM_GC_GAPS_MAX]);
size_t sm_gc_find_longest(const sm_gc *gc, const sm_gc_event *pauses[SM_GC_LONGEST_SHOWN]);

/* The JVM runs, with a log and a recording of one run counted once. */
int64_t sm_gc_count_lives(const sm_gc *gc);

/* The functions of sm_section_gc. */
sm_status sm_gc_add_json(const sm_job *job, json_t *root, sm_error *err);
sm_status sm_gc_describe(const sm_job *job, sm_document *document, sm_error *err);
sm_status sm_gc_write_table(const sm_job *job, sm_csv *csv, sm_error *err);

#endif
