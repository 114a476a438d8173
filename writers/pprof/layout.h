/* Keeping the order and the period of another producer's sample types. */
#ifndef SM_WRITERS_PPROF_LAYOUT_H
#define SM_WRITERS_PPROF_LAYOUT_H

#include "base/arena.h"
#include "model/metric.h"
#include "schema/pprof.h"

/* What the metric's notes agree on, whatever their order. Its texts are in `arena`. */
sm_pprof_layout sm_pprof_layout_of(const sm_metric *metric, sm_arena *arena);

#endif
