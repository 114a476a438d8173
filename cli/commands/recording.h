/* What `record` and `attach` both tell the user. */
#ifndef SM_CLI_COMMANDS_RECORDING_H
#define SM_CLI_COMMANDS_RECORDING_H

#include "jvm/folder.h"
#include "jvm/library.h"

/* Warns of each counter in `settings` that does not work in this process. */
void sm_warn_of_counters(const sm_recording_settings *settings, const sm_library *library);
/* Says what the folder holds, and what to do with it. */
void sm_folder_announce(const sm_folder *folder);

#endif
