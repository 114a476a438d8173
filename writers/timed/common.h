/* What the outputs in time order share. */
#ifndef SM_WRITERS_TIMED_COMMON_H
#define SM_WRITERS_TIMED_COMMON_H

#include "model/view/time_order.h"
#include "writers/json.h"
#include "writers/writer.h"

/* sm_time_order_build for a job, which must have no baseline. */
sm_status sm_order_for(const sm_job *job, const char *format, bool prefers_time,
                       sm_time_order *order, sm_error *err);

/* The thread's name, or what stands for it where samples have none. The caller frees it. */
sm_buffer sm_timed_thread_name(const sm_profile *profile, uint32_t thread);
/* The JVM's main class, or else "JVM". `jvm` may be SM_NONE. */
const char *sm_timed_jvm_name(const sm_profile *profile, uint32_t jvm);

/* These write JSON piece by piece, where a tree of it would not fit in memory. */
void sm_write_json_value(sm_output *out, json_t *taken);
/* `value` over 10 to the `decimals`, after a comma unless it `is_first`. */
void sm_write_json_number(sm_output *out, int64_t value, int decimals, bool is_first);
/* Writes the member `,"name":[value,value,…]`. */
void sm_write_json_column(sm_output *out, const char *name, const char *value, size_t count);
/* Writes an object without its closing brace, so that more members can follow after a comma. */
void sm_write_json_start(sm_output *out, json_t *taken);

#endif
