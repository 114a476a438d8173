/* Reading whole JSON files, whose values may be of any type, with jansson. */
#ifndef SM_READERS_REPORT_JSON_H
#define SM_READERS_REPORT_JSON_H

#include "model/results/benchmarks.h"
#include "readers/reader.h"

#include <jansson.h>

/* Parses all of the input. If it is not JSON, the error has `status`, and says that `lost` is. The
 * caller releases `*root`. */
sm_status sm_json_read(sm_input *in, sm_status status, const char *lost, json_t **root,
                       sm_error *err);

/* NaN unless it is a number. `value` may be NULL. */
double sm_json_number(const json_t *value);
double sm_json_number_at(const json_t *object, const char *key);
/* Empty unless it is a string. */
const char *sm_json_text_at(const json_t *object, const char *key);
/* The same, copied into the profile's arena. */
const char *sm_json_keep_at(sm_profile *profile, const json_t *object, const char *key);
/* The number times `scale`; SM_UNKNOWN unless that is a count that fits. */
int64_t sm_json_whole_at(const json_t *object, const char *key, double scale);

/* Sets a benchmark's parameters from an object of strings, which may be NULL. */
void sm_read_parameters(sm_profile *profile, json_t *object, sm_benchmark *benchmark);
/* Gives the source a history with no build yet. */
sm_history *sm_open_history(sm_sink *out);

#endif
