/* Keeping a folder's earlier recording in `.previous` while a new one is made.
 *
 * Only files that the agent is known to have written are ever removed, and only once two newer
 * recordings exist. */
#ifndef SM_JVM_FOLDER_PREVIOUS_H
#define SM_JVM_FOLDER_PREVIOUS_H

#include "jvm/folder/folder.h"
#include "schema/report.h"

typedef enum {
    SM_NO_EARLIER_RECORDING,
    SM_EARLIER_IS_ASIDE, /* in SM_PREVIOUS_FOLDER */
    SM_EARLIER_IS_BACK
} sm_earlier_place;

typedef struct sm_previous {
    sm_earlier_place place;
    sm_short kept; /* the folder in SM_PREVIOUS_FOLDER to which older files of unknown origin have
                      gone */
} sm_previous;

/* Locks the folder until the program ends, and moves its recording aside. Fails, having moved
 * nothing, if a file that a recording would write is in use or is someone else's. */
sm_status sm_previous_set_aside(sm_previous *previous, const sm_folder *folder, sm_error *err);

/* Call when the new recording is over. Returns whether there is one; if not, puts all back. */
bool sm_previous_settle(sm_previous *previous, const sm_folder *folder);

#endif
