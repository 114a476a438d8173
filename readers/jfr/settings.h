/* What a recording says of its recorder and its JVM. */
#ifndef SM_READERS_JFR_SETTINGS_H
#define SM_READERS_JFR_SETTINGS_H

#include "readers/jfr/context.h"

/* async-profiler's period where it is given none: for CPU time, and for wall-clock time. */
#define SM_JFR_DEFAULT_INTERVAL (10 * SM_MILLISECOND)
#define SM_JFR_DEFAULT_WALL_INTERVAL (50 * SM_MILLISECOND)
/* Stands for one of those two, as it depends on what is sampled. */
#define SM_JFR_BY_DEFAULT (-1)

void sm_jfr_read_setting(sm_jfr_context *context, const sm_jfr_record *event);
void sm_jfr_read_datadog_settings(sm_jfr_context *context, const sm_jfr_record *event);
/* Reads JVM_INFORMATION. `first_tick` is when the recorder's ticks were 0, in wall time. */
void sm_jfr_read_jvm(sm_jfr_context *context, const sm_jfr_record *event, int64_t first_tick);
/* Reads CPU_INFORMATION, CONTAINER or HEAP_CONFIGURATION. */
void sm_jfr_read_limits(sm_jfr_context *context, const sm_jfr_record *event);

#endif
