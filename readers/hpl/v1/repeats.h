/* Recognising the samples that repeat an earlier one's frame records byte for byte, as most do.
 *
 * Their fingerprints are kept and numbered, so a repeat costs one hash and one look-up. This needs
 * nothing of what the log has defined, so any core can do it for any piece of the log. */
#ifndef SM_READERS_HPL_V1_REPEATS_H
#define SM_READERS_HPL_V1_REPEATS_H

#include "base/fingerprint.h"
#include "base/index.h"
#include "base/text/buffer.h"

/* Empty when zeroed. */
typedef struct sm_hpl_repeats {
    SM_ARRAY(sm_fingerprint) known; /* by number */
    sm_index index;
    uint32_t era; /* how often all was forgotten, to bound the memory */
} sm_hpl_repeats;

/* A sample with all its frames. */
typedef struct sm_hpl_seen {
    uint64_t thread;
    int64_t time;
    uint32_t start, size; /* of its records, within the piece */
    uint32_t era, number; /* of its frames. Each era counts from 0 */
} sm_hpl_seen;

void sm_hpl_repeats_free(sm_hpl_repeats *repeats);

/* Appends an sm_hpl_seen to `found` for each sample from `start` on, and gives the place where it
 * stopped: before anything else, or before a sample that is cut, has a method defined in or after
 * it, or is not followed by at least one more byte. */
size_t sm_hpl_find_repeats(sm_hpl_repeats *repeats, sm_bytes piece, size_t start, sm_buffer *found);

/* The same for all of a block that starts anywhere, as an sm_preview of an sm_hpl_repeats. It has
 * to guess where the first record starts, so a note counts only for one who arrives at its place.
 */
void sm_hpl_preview_repeats(void *repeats, sm_bytes block, sm_buffer *found);

#endif
