/* Snapshots: the histograms or the native memory reports of the inputs, sorted into JVMs.
 *
 * They hold no time, so they stand in the order of their files' names. */
#ifndef SM_ANALYSIS_INCIDENT_SNAPSHOTS_H
#define SM_ANALYSIS_INCIDENT_SNAPSHOTS_H

#include "model/profile.h"

typedef struct sm_snapshot {
    uint32_t source;
    uint32_t number;   /* within the source, from 0 */
    size_t first, end; /* its rows in their table */
    bool has_company;  /* its source holds others too */
} sm_snapshot;

/* Those of one JVM, as far as the inputs tell; never empty. */
typedef SM_ARRAY(sm_snapshot) sm_snapshots;
typedef SM_ARRAY(sm_snapshots) sm_snapshots_by_jvm;

sm_snapshots_by_jvm sm_class_histograms(const sm_profile *profile);
sm_snapshots_by_jvm sm_native_reports(const sm_profile *profile);
void sm_snapshots_free(sm_snapshots_by_jvm *all);

/* Its file's name and, if that holds several, its number. The text lasts as long as `arena`. */
const char *sm_snapshot_name(const sm_profile *profile, const sm_snapshot *snapshot,
                             sm_arena *arena);

/* Orders two sources by the numbers in their names, then by words such as "before" and "after",
 * then by the alphabet. */
int sm_sources_order(const sm_profile *profile, uint32_t a, uint32_t b);
/* Whether the inputs show that two sources are of different JVMs. */
bool sm_sources_differ(const sm_profile *profile, uint32_t a, uint32_t b);

#endif
