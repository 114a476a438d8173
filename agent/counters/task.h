/* The `counters` option: writes counters.tsv during a recording. */
#ifndef SM_AGENT_COUNTERS_TASK_H
#define SM_AGENT_COUNTERS_TASK_H

#include "agent/session.h"

extern const sm_session_task sm_counters_task;

#endif
