/* The GC logs that JVMs open under `record` before their agents give them a number.
 *
 * A JVM that forks hands on its own options, so the name holds the process id of each. */
#ifndef SM_JVM_FOLDER_UNPAIRED_LOGS_H
#define SM_JVM_FOLDER_UNPAIRED_LOGS_H

#include "jvm/folder/folder.h"

/* The name for the JVM's option, with %p. No file of the user's or of another run has it. */
sm_short sm_unpaired_log_pattern(void);

/* Removes the logs that no agent took and no JVM is writing. Returns how many were not empty. */
int sm_remove_unpaired_logs(const sm_folder *folder);

#endif
