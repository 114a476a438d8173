/* Which metrics hold stacks of methods. */
#ifndef SM_MODEL_COMPARE_SAMPLED_H
#define SM_MODEL_COMPARE_SAMPLED_H

#include "model/compare/headlines.h"
#include "model/profile.h"

/* False for a tree of GC pauses or of a counter, also one that comes back from a report's pprof
 * file. Samples can have a counter's name, as perf's `cycles` do, but they count their events. */
static inline bool sm_is_sampled(const sm_profile *profile, const sm_metric *metric)
{
    return !metric->is_derived && strcmp(metric->name, "gc_pause") != 0 &&
           !(metric->lacks_events && sm_headline_named(&profile->reported, true, metric->name));
}

#endif
