/* Makes a program's call so that our signal does not end it early, and tells bursts.h of it. */
#ifndef SM_AGENT_CALLS_SHIELD_H
#define SM_AGENT_CALLS_SHIELD_H

#include "agent/calls/functions.h"

long sm_shield_call(sm_hooked_call *call);

#endif
