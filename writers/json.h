/* Building JSON with jansson. What is unknown becomes null. Each result is a new reference. */
#ifndef SM_WRITERS_JSON_H
#define SM_WRITERS_JSON_H

#include "base/os/output.h"
#include "model/metric.h"

#include <jansson.h>

/* Null for SM_UNKNOWN. */
json_t *sm_json_int(int64_t value);
/* Null for NaN and the infinities. Use it for every real number, so that its text is always the
 * same. */
json_t *sm_json_real(double value);
/* `value` over `unit`, such as nanoseconds as milliseconds. Null for SM_UNKNOWN. */
json_t *sm_json_scaled(int64_t value, int64_t unit);
/* `value` over 10 to the `decimals`: an integer unless it has a fraction. Null for SM_UNKNOWN. */
json_t *sm_json_fixed(int64_t value, int decimals);
/* The same for a weight, in its metric's unit. */
json_t *sm_json_weight(const sm_metric *metric, int64_t value);
/* Null for NULL. Bad UTF-8 is repaired. */
json_t *sm_json_text(const char *text);
json_t *sm_json_bytes(sm_bytes text);

/* These take over `value`, and return it so that an object or array can be filled next. */
json_t *sm_json_set(json_t *object, const char *key, json_t *value);
json_t *sm_json_push(json_t *array, json_t *value);

/* `flags` are jansson's, such as JSON_COMPACT. */
void sm_json_write(const json_t *value, size_t flags, sm_output *out);

#endif
