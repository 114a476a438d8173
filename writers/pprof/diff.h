/* pprof output with --baseline: what `go tool pprof -diff_base` would show. */
#ifndef SM_WRITERS_PPROF_DIFF_H
#define SM_WRITERS_PPROF_DIFF_H

#include "writers/pprof/packer.h"
#include "writers/writer.h"

/* Has `pack` pack the signed profile, under a comment that says what is compared. */
sm_status sm_pack_diff(sm_packer *packer, const sm_job *job,
                       sm_status (*pack)(sm_packer *, const sm_job *, sm_error *), sm_error *err);

#endif
