/* Reading files or archive members on several cores, each into a profile of its own.
 *
 * The parts are taken in the order in which they were added, on the thread that adds them. So the
 * result, and which failure is reported, do not depend on how many are read at once. A job may
 * open parts of its own: all of them share the --jobs cores. */
#ifndef SM_READERS_LOADING_PARTS_H
#define SM_READERS_LOADING_PARTS_H

#include "model/profile.h"

typedef struct sm_parts sm_parts;

/* Fills `part` and frees `job`. It may run on any thread. */
typedef sm_status (*sm_part_reader)(void *job, sm_profile *part, sm_error *err);
/* Takes over a part that was read, most often with sm_profile_merge. */
typedef sm_status (*sm_part_taker)(void *context, sm_profile *part, sm_error *err);

sm_parts *sm_parts_open(const sm_profile_options *options, sm_part_taker take, void *context);

/* Starts a job, after waiting for a core. One that is not `is_movable` runs at once on this thread.
 * Returns false once any part has failed: add no more then. */
bool sm_parts_add(sm_parts *parts, sm_part_reader read, void *job, bool is_movable);

/* Waits for the rest, and frees `parts`. Fails as the first part that failed. */
sm_status sm_parts_close(sm_parts *parts, sm_error *err);

/* A taker that merges into the profile `whole`. */
sm_status sm_merge_part(void *whole, sm_profile *part, sm_error *err);

#endif
