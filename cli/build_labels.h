/* Labels for the builds that --label did not name. */
#ifndef SM_CLI_BUILD_LABELS_H
#define SM_CLI_BUILD_LABELS_H

#include "model/results/history.h"

/* Labels the last builds, which have none yet, by as much of their paths as tells them apart. */
void sm_label_by_paths(sm_history *history, const sm_texts *paths);
/* Labels all that have none by their numbers. */
void sm_label_by_numbers(sm_history *history);

#endif
