/* The pattern of watchThreads: a POSIX extended regular expression, with \d for a digit. */
#ifndef SM_AGENT_WATCHDOG_PATTERN_H
#define SM_AGENT_WATCHDOG_PATTERN_H

#include <regex.h>

#include "agent/system.h"

/* If this succeeds, regfree the pattern. */
bool sm_agent_pattern_compile(regex_t *pattern, const char *text, sm_agent_error *err);

#endif
