/* A digest of one metric: its totals, and its weight by method, by thread and by class. */
#ifndef SM_MODEL_VIEW_DIGEST_H
#define SM_MODEL_VIEW_DIGEST_H

#include "model/view/methods.h"

typedef struct sm_share {
    sm_bytes name;
    int64_t total;
} sm_share;

/* Heaviest first. */
typedef SM_ARRAY(sm_share) sm_shares;

typedef struct sm_digest {
    sm_view view;                        /* never reversed, and with no thread roots */
    sm_methods methods;                  /* ranked */
    sm_shares threads;                   /* those with one name are one */
    sm_shares classes;                   /* of what was allocated or waited for */
    sm_shares fields, targets, messages; /* by those labels of model/labels.h */
    sm_strings thread_names;
} sm_digest;

/* Takes the naming and the filter from `query`. Free it even if this fails. */
sm_status sm_digest_build(sm_digest *digest, const sm_profile *profile, const sm_query *query,
                          uint32_t metric, sm_error *err);
void sm_digest_free(sm_digest *digest);

#endif
