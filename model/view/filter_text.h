/* Filters as the options that set them: "--exclude 'a|b' --from 30s". */
#ifndef SM_MODEL_VIEW_FILTER_TEXT_H
#define SM_MODEL_VIEW_FILTER_TEXT_H

#include "model/view/filter.h"

/* The fact of a file of ours that holds this text. For one that was made from filtered
 * files it holds theirs too, each after the separator. */
#define SM_FACT_FILTERS "filtered_by"
#define SM_FILTERS_SEPARATOR "; "

/* False if there is none. `filter` may be NULL. */
bool sm_add_filter_text(sm_buffer *out, const sm_filter *filter, const sm_profile_options *options);

#endif
