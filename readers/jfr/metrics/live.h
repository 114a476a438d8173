/* Objects that are still reachable. Each dump of a recording lists all that it tracks, so only the
 * last list of a JVM's run counts. */
#ifndef SM_READERS_JFR_METRICS_LIVE_H
#define SM_READERS_JFR_METRICS_LIVE_H

#include "readers/jfr/context.h"

/* Empty when zeroed. */
typedef struct sm_jfr_live {
    SM_ARRAY(sm_sample) objects;
    int64_t listed_at;
} sm_jfr_live;

static inline bool sm_jfr_is_live_object(sm_jfr_role role)
{
    return role == SM_JFR_OLD_OBJECT || role == SM_JFR_LIVE_OBJECT ||
           role == SM_JFR_DATADOG_LIVE_OBJECT;
}

void sm_jfr_gather_live(sm_jfr_live *live, sm_jfr_context *context, const sm_jfr_record *event);
/* Adds the last list as the metric `live`, and empties `live`. */
sm_status sm_jfr_finish_live(sm_jfr_live *live, sm_sink *out, sm_error *err);

#endif
