/* Findings: what a reader of the summary should look at first. */
#ifndef SM_MODEL_FINDINGS_H
#define SM_MODEL_FINDINGS_H

#include "base/arena.h"
#include "base/memory.h"
#include "base/text/buffer.h"

typedef enum sm_severity {
    SM_SEVERITY_CRITICAL,
    SM_SEVERITY_WARNING,
    SM_SEVERITY_INFO
} sm_severity;

/* Plain sentences. They may quote an input, so writers escape them. */
typedef struct sm_finding {
    const char *id; /* such as "gc-explicit": scripts depend on it */
    sm_severity severity;
    const char *message;   /* what happened, with its main figure */
    const char *evidence;  /* where to see it in the input; may be NULL */
    const char *next_step; /* may be NULL */
    const char *section;   /* the id of the summary's heading that shows more */
    /* What is at stake, as a share from 0 to 1 of the run's time or memory, so that the two
     * compare. The message gives it in time or bytes. */
    double stake;
    int64_t nanos, bytes; /* the same in time and in bytes; 0 if it is not measured so */
    const char *method;   /* the one to change; may be NULL */
    /* What the page shows to prove it: this metric's flame graph, perhaps of one thread, with
     * `method` highlighted. With no metric, it shows the section. */
    const char *metric, *thread;
    bool is_unfiltered; /* filters are set, and it describes the whole run all the same */
} sm_finding;

/* By severity, then by stake, then in the order they came. Empty when zeroed. */
typedef struct sm_findings {
    SM_ARRAY(sm_finding) list;
    sm_arena arena;
} sm_findings;

/* Copies the texts. A finding that reads the same as an earlier one is not added. */
void sm_findings_add(sm_findings *findings, sm_finding finding);
void sm_findings_free(sm_findings *findings);
/* Adds the page's state that shows the finding, as it stands after the # of an address. */
void sm_add_finding_view(sm_buffer *out, const sm_finding *finding);
const char *sm_severity_name(sm_severity severity);

#endif
