/* What `record` and `attach` both tell the user. */
#ifndef SM_CLI_COMMANDS_RECORDING_H
#define SM_CLI_COMMANDS_RECORDING_H

#include "jvm/folder/previous.h"
#include "jvm/library.h"

/* Warns of each counter in `settings` that does not work in this process. */
void sm_warn_of_counters(const sm_recording_settings *settings, const sm_library *library);
/* Says what the folder holds, what its files lack, and what to do with it. `written_fd` is the
 * folder that the JVMs wrote into, which may be another. */
void sm_folder_announce(const sm_folder *folder, int written_fd);
/* Says where the earlier recording is, once that is settled. */
void sm_previous_announce(const sm_previous *previous, const sm_folder *folder);

#endif
