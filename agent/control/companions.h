/* The files beside a log: gc.log and counters.tsv. They take the place only of those that belonged
 * to the log that is being replaced. */
#ifndef SM_AGENT_CONTROL_COMPANIONS_H
#define SM_AGENT_CONTROL_COMPANIONS_H

#include "agent/log/logfile.h"
#include "agent/options.h"

/* Opens a log as sm_log_open does, with a number under which its companions overwrite nothing. */
bool sm_open_with_companions(sm_log *log, const sm_agent_options *options, sm_log_mode mode,
                             sm_agent_error *err);

/* Removes a numbered log, and the companions that were written for it. */
void sm_remove_with_companions(const sm_log *log);

#endif
