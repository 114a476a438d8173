/* The units of metrics, counters and limits. A unit is any text; some are times or sizes. */
#ifndef SM_MODEL_UNITS_H
#define SM_MODEL_UNITS_H

#include "base/text/format.h"

#define SM_UNIT_SAMPLES "samples"
#define SM_UNIT_BYTES "bytes"
#define SM_UNIT_NANOSECONDS "nanoseconds"

/* How many nanoseconds, or bytes, the unit is; 0 if it is no time, or no size. */
int64_t sm_unit_nanos(const char *name);
int64_t sm_unit_bytes(const char *name);
/* So many of the unit, for people: "31.0 MiB", "6.47 s", "9,034". */
sm_short sm_unit_format(const char *name, double real);

#endif
