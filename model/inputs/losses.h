/* Losses: what happened, or may have, and is missing from the inputs.
 *
 * A rule does not pass while a loss bears on its subject. Damage to an input becomes a loss when
 * the profile is finished (analysis/inputs/damage.h), so a reader notes only those that its damage
 * does not imply. A report keeps the losses of its inputs. */
#ifndef SM_MODEL_INPUTS_LOSSES_H
#define SM_MODEL_INPUTS_LOSSES_H

#include "base/memory.h"

typedef enum sm_loss_subject {
    SM_LOST_PAUSES = 1 << 0,
    SM_LOST_ELAPSED = 1 << 1, /* the time between pauses */
    SM_LOST_STACKS = 1 << 2,
    SM_LOST_STALLS = 1 << 3, /* deadlocks too */
    SM_LOST_COUNTERS = 1 << 4,
    SM_LOST_ANYTHING = (1 << 5) - 1
} sm_loss_subject;

/* The subjects' names in the summary's JSON, by bit. Ended by NULL. */
extern const char *const sm_loss_subject_names[];

/* The texts last as long as the profile. */
typedef struct sm_loss {
    unsigned subjects;   /* of sm_loss_subject */
    const char *cause;   /* worded as a warning */
    const char *counter; /* the key of the only counter that it bears on, or NULL */
    const char *input; /* in a report's loss, the input that the report was made from; else NULL */
} sm_loss;

struct sm_profile;

/* Copies the texts. Of a source's losses that differ only in their cause, the first is kept. */
void sm_source_lose(struct sm_profile *profile, uint32_t source, sm_loss loss);

#endif
