/* honest-profiler's control port: one text command for each TCP connection. */
#ifndef SM_AGENT_CONTROL_PORT_H
#define SM_AGENT_CONTROL_PORT_H

#include "agent/options.h"

/* Opens the port. It stays open for the life of the JVM; asking for it again does nothing. */
bool sm_control_listen(const sm_agent_options *options, sm_agent_error *err);

/* Starts to answer, if a port is open. */
bool sm_control_start(sm_agent_error *err);

#endif
