/* Windows: stretches of time to look samples and spans up in, such as the waits for one lock.
 *
 *     sm_windows_add(&windows, sm_span_window(profile, span, span->thread), number);
 *     sm_windows_sort(&windows);
 *     for (const sm_window *at = NULL; (at = sm_windows_next(&windows, sample, at));)
 *         count(at->owner); */
#ifndef SM_ANALYSIS_SPANS_WINDOWS_H
#define SM_ANALYSIS_SPANS_WINDOWS_H

#include "model/profile.h"

typedef struct sm_window {
    /* Windows meet only where these three are equal. What `thread` holds is up to the caller. */
    uint32_t timeline, jvm, thread;
    uint32_t owner; /* the caller's number for it */
    sm_range range; /* on the timeline */
    int64_t reach;  /* once sorted: the latest end of it and those before it on its thread */
} sm_window;

/* Empty when zeroed. The caller releases it. */
typedef SM_ARRAY(sm_window) sm_windows;

/* `range` is on the clock. Without a clock or a time, the window has no timeline and meets none. */
sm_window sm_window_at(const sm_profile *profile, uint32_t clock, sm_range range, uint32_t thread);
sm_window sm_span_window(const sm_profile *profile, const sm_span *span, uint32_t thread);
sm_window sm_sample_window(const sm_profile *profile, const sm_logged_sample *sample,
                           uint32_t thread);

void sm_windows_add(sm_windows *windows, sm_window window, uint32_t owner);
void sm_windows_sort(sm_windows *windows);
/* Sorts, and makes one of those that overlap. Returns the time that they cover. */
int64_t sm_windows_join(sm_windows *windows);

/* The sorted windows that meet `other`, one by one: `last` is NULL, and then the one before. */
const sm_window *sm_windows_next(const sm_windows *windows, sm_window other, const sm_window *last);
/* When the first window of its thread that starts after `other` does; INT64_MAX if none does. */
int64_t sm_windows_next_start(const sm_windows *windows, sm_window other);
/* How much of `other` the joined windows cover. */
int64_t sm_windows_overlap(const sm_windows *windows, sm_window other);

#endif
