/* What one JVM's class histograms show: the largest classes in the last, and which grew since the
 * first. */
#ifndef SM_ANALYSIS_INCIDENT_CLASSES_H
#define SM_ANALYSIS_INCIDENT_CLASSES_H

#include "analysis/incident/snapshots.h"

typedef struct sm_class_figures {
    uint32_t name; /* a string id */
    int64_t instances, bytes;
    /* Since the first histogram. Unknown if there is only one, or it was cut before this class. */
    int64_t more_instances, more_bytes;
    bool ever_shrank; /* from one histogram to the next */
} sm_class_figures;

typedef SM_ARRAY(sm_class_figures) sm_class_list;

typedef struct sm_class_census {
    sm_class_list largest; /* every class of the last histogram, by bytes */
    sm_class_list grown;   /* those that gained bytes, by how many */
} sm_class_census;

sm_class_census sm_take_census(const sm_profile *profile, const sm_snapshots *histograms);
void sm_census_free(sm_class_census *census);

/* A histogram's bytes; SM_UNKNOWN if it was cut short. */
int64_t sm_histogram_total(const sm_profile *profile, const sm_snapshot *histogram);

#endif
