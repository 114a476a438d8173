/* --jvm, --from, --to and --span. The weight that they leave out is each metric's `outside`. */
#ifndef SM_ANALYSIS_SELECTION_H
#define SM_ANALYSIS_SELECTION_H

#include "model/profile.h"

/* Keeps only what the chosen JVMs' inputs said. Before the clocks are tied. */
sm_status sm_select_jvms(sm_profile *profile, sm_error *err);
/* Fails if --from or --to is given and no input has times. Once the clocks are tied. */
sm_status sm_check_window(sm_profile *profile, sm_error *err);
/* Keeps only the samples and spans within the window and the chosen spans. After they are tied. */
sm_status sm_select_times(sm_profile *profile, sm_error *err);

#endif
