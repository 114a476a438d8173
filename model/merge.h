/* Merging the profiles of single files.
 *
 * Every id of the part is looked up in the whole, in the order in which the part made them. So the
 * result is the same however a row of parts is grouped, as long as their order is kept. Texts in
 * the part's arena pass to the whole as they are. */
#ifndef SM_MODEL_MERGE_H
#define SM_MODEL_MERGE_H

#include "model/profile.h"

/* Ends the reading of one file into a profile of its own: notes what would be lost among other
 * files' weights, and what tells the file from its copies. `head` is a hash of its first bytes. */
void sm_profile_seal(sm_profile *part, uint64_t head);

/* Adds a profile that is not finished to another, and frees it even if this fails. */
sm_status sm_profile_merge(sm_profile *whole, sm_profile *part, sm_error *err);

#endif
