/* What runs ran on: the JDK, the collector, flags and limits. */
#ifndef SM_ANALYSIS_RUNS_SETTINGS_H
#define SM_ANALYSIS_RUNS_SETTINGS_H

#include "model/profile.h"
#include "model/results/history.h"

/* Sets the settings of the history's last build. */
void sm_measure_settings(sm_history *history, const sm_profile *profile);

/* Whether both builds tell that setting, and it is not the same. */
bool sm_setting_differs(const sm_build *before, const sm_build *after, sm_setting setting);
/* Adds "the JDK (17.0.9, then 21.0.2); the processors (2, then 4)", or nothing if none differs. */
void sm_add_setting_changes(sm_buffer *out, const sm_build *before, const sm_build *after);

#endif
