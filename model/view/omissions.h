/* What a file of stacks that we write lacks of the run: what its inputs had lost, and what its
 * filters left out. The file says both, so that no rule passes on it for want of that weight.
 *
 * Neither text depends on the order or grouping in which inputs were merged. */
#ifndef SM_MODEL_VIEW_OMISSIONS_H
#define SM_MODEL_VIEW_OMISSIONS_H

#include "model/view/view.h"

/* Options that take frames or their names away. Each stands alone in a text of filters. */
#define SM_FOLDED_FILTER "--fold-libraries"
#define SM_SIMPLE_FILTER "--simple"

/* Adds the query's filters and those of the inputs, as SM_FACT_FILTERS holds them. */
void sm_add_all_filters(sm_buffer *out, const sm_profile *profile, const sm_query *query);

/* Whether the query keeps only some of the samples of a time. */
bool sm_picks_samples(const sm_profile *profile, const sm_query *query);

/* The cause of one loss that bears on the metric, or NULL. It lasts as long as the profile. */
const char *sm_loss_of_metric(const sm_profile *profile, uint32_t metric);
/* For readers: notes the loss that sm_loss_of_metric gave when the source was written. */
void sm_inherit_loss(sm_profile *profile, uint32_t source, uint32_t metric, sm_bytes cause);
bool sm_is_inherited_loss(const sm_loss *loss);

#endif
