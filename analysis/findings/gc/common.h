/* What the findings on the collector share: the JVM at hand, and the code that feeds it. */
#ifndef SM_ANALYSIS_FINDINGS_GC_COMMON_H
#define SM_ANALYSIS_FINDINGS_GC_COMMON_H

#include "analysis/findings/rules.h"
#include "model/gc/figures.h"

sm_gc_collector sm_collector_of(const sm_survey *survey, const sm_gc_event *event);
/* The JVM that logged the event. All is unknown in it if no input tells. */
const sm_jvm *sm_jvm_of(const sm_survey *survey, const sm_gc_event *event);
/* "-Xmx", or "-Xmx (now 2.00 GiB)". */
const char *sm_heap_flag(sm_survey *survey, const sm_gc_event *event);
/* A share of the time that the GC events cover. */
double sm_gc_share(const sm_survey *survey, int64_t nanos);

/* Ends the finding's message with the method that allocates most, and its evidence with the other
 * sites and the classes. Without an allocation profile, the next step says how to get one. */
void sm_blame_allocation(sm_survey *survey, sm_finding *finding);

/* Reports the finding with the place of `event`, which follows "lead" as in "The longest is". */
void sm_report_event(sm_survey *survey, sm_finding finding, const char *lead,
                     const sm_gc_event *event);

#endif
