/* Writers: each turns a job into one output format. */
#ifndef SM_WRITERS_WRITER_H
#define SM_WRITERS_WRITER_H

#include "analysis/check/check.h"
#include "analysis/compare/diff.h"
#include "base/os/output.h"

/* How a flame graph is to look. */
typedef struct sm_picture_options {
    const char *title; /* NULL for the usual one */
    int width;         /* in pixels */
    bool keeps_width;  /* an SVG does not fill its window */
    double min_width;  /* narrower boxes are not drawn by themselves; negative if not given */
    bool min_width_is_percent;
    bool inverted;
} sm_picture_options;

/* What every writer is given. It is all borrowed. */
typedef struct sm_job {
    const sm_profile *profile;
    sm_query query;        /* its metric is SM_NONE if the inputs hold no stacks */
    bool metric_is_named;  /* --metric was given, so outputs leave the other metrics out */
    sm_baseline baseline;  /* see analysis/compare/diff.h; its profile is NULL if there is none */
    const sm_check *check; /* NULL unless rules were judged */
    sm_findings findings;  /* of the query; looked for only if a writer `needs_stalls` */
    const sm_history *history; /* of `report`: its builds, of which this is the last; else NULL */
    const struct sm_trend *trend; /* of `trend`, and of `report` with --history; else NULL */
    const char *label;            /* --label, or NULL */
    sm_picture_options picture;
    const char *table; /* --table, or NULL */
    size_t top;        /* --top: rows of a ranked table; 0 if not given */
    bool is_brief;     /* text is to fit a screen */
} sm_job;

/* How many rows of a ranked table to show: --top, or else `usual`. */
static inline size_t sm_job_rows(const sm_job *job, size_t usual)
{
    return job->top > 0 ? job->top : usual;
}

typedef struct sm_writer {
    const char *name;       /* as typed after --format */
    const char *endings[3]; /* ended by NULL */
    bool is_binary;         /* never sent to a terminal */
    bool needs_buckets;     /* it draws a timeline */
    bool needs_samples;     /* it writes them one by one */
    bool needs_stalls;      /* it shows stalls and findings, which take time to look for */
    bool hides_idle;        /* it is for people, who get no idle threads unless they ask */
    bool holds_weights;     /* for other tools, so --baseline scales them only with --compare */
    sm_status (*write)(const sm_job *job, sm_output *out, sm_error *err);
} sm_writer;

/* Every writer, ended by NULL. Of two with one name, the first is the one that the name gives. */
extern const sm_writer *const sm_writers[];

/* These give NULL if there is none. Of two endings that fit, the first in the table wins. */
const sm_writer *sm_writer_named(const char *name);
const sm_writer *sm_writer_for_path(const char *path);

#endif
