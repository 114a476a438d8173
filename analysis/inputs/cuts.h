/* The steps of sm_exclude_repeats, which find what to cut from each input. */
#ifndef SM_ANALYSIS_INPUTS_CUTS_H
#define SM_ANALYSIS_INPUTS_CUTS_H

#include "model/profile.h"

/* Samples of one measurement that another input holds too. */
typedef struct sm_cut {
    uint32_t measurement;
    sm_range range; /* on its clock; SM_ALL_TIME takes its untimed samples too */
    const char *reason;
} sm_cut;

typedef SM_ARRAY(sm_cut) sm_cuts;

/* In their order. Each sets `left_out` of sources, or adds cuts. */
void sm_find_copies(sm_profile *profile);
void sm_find_conversions(sm_profile *profile, sm_cuts *cuts);
void sm_find_own_outputs(sm_profile *profile, sm_cuts *cuts);
void sm_find_second_recorders(sm_profile *profile, sm_cuts *cuts);
sm_status sm_find_repeated_dumps(sm_profile *profile, sm_cuts *cuts, sm_error *err);

/* Adds a cut, with a reason that ends in the name of the source `other`. */
void sm_add_cut(sm_profile *profile, sm_cuts *cuts, uint32_t measurement, sm_range range,
                const char *reason, uint32_t other);
/* Whether equal content may be chance: two runs of a comparison, with no times to tell by. */
bool sm_may_be_two_runs(const sm_profile *profile, uint32_t a, uint32_t b);

#endif
