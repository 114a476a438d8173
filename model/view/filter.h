/* Which weights to keep, by frame, thread and state. */
#ifndef SM_MODEL_VIEW_FILTER_H
#define SM_MODEL_VIEW_FILTER_H

#include "model/names/names.h"
#include "model/names/patterns.h"
#include "model/profile.h"

/* What becomes of the weights that are marked as idle. */
typedef enum sm_idle_choice {
    SM_IDLE_UNSAID, /* they are kept */
    SM_IDLE_SHOW,
    SM_IDLE_HIDE,
    SM_IDLE_HIDE_IF_OTHERS /* unless nothing else of their metric would be left */
} sm_idle_choice;

/* It keeps everything when zeroed. */
typedef struct sm_filter {
    sm_patterns include; /* keep stacks with a frame that matches any */
    sm_patterns exclude; /* then drop those with a frame that matches any */
    sm_patterns threads;
    sm_texts states; /* borrowed; compared without regard to case */
    sm_idle_choice idle;
} sm_filter;

/* Sets `kept[i]` for each of the profile's weights. A frame matches by its full name or by the
 * one that `naming` gives it. `filter` may be NULL. */
sm_status sm_filter_apply(const sm_filter *filter, const sm_profile *profile, sm_naming naming,
                          bool *kept, sm_error *err);
/* Its two halves: all but `idle`, and then `idle`, which only clears some of `kept`. */
sm_status sm_filter_pick(const sm_filter *filter, const sm_profile *profile, sm_naming naming,
                         bool *kept, sm_error *err);
void sm_filter_hide_idle(const sm_filter *filter, const sm_profile *profile, bool *kept);
/* As sm_filter_pick, for each of its spans. */
sm_status sm_filter_spans(const sm_filter *filter, const sm_profile *profile, sm_naming naming,
                          bool *kept, sm_error *err);
/* Whether it picks by frame, thread or state. `filter` may be NULL. */
bool sm_filter_is_set(const sm_filter *filter);
/* Sets `holds[i]`, for each stack, to whether one of its frames matches. */
sm_status sm_match_stacks(const sm_patterns *patterns, const sm_stacks *stacks, sm_naming naming,
                          bool *holds, sm_error *err);
void sm_filter_free(sm_filter *filter);

#endif
