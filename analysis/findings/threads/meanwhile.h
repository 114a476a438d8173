/* What threads were doing during some windows of time. The filters do not apply: the cause of
 * what they keep may lie outside it. */
#ifndef SM_ANALYSIS_FINDINGS_THREADS_MEANWHILE_H
#define SM_ANALYSIS_FINDINGS_THREADS_MEANWHILE_H

#include "analysis/findings/ranking.h"
#include "analysis/spans/windows.h"

/* The windows are joined. Their `thread` is the string id of a thread's name, or 0 for any thread.
 *
 * Gives nanoseconds by stack, from wall-clock samples if there are any, and else from CPU samples,
 * I/O calls and sleeps. Waits for locks are left out. The caller releases the list. */
sm_portions sm_meanwhile(sm_survey *survey, const sm_windows *windows);

#endif
