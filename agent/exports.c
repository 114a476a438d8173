/* What the stackmill program asks of this library, with no JVM about. */
#include <stdio.h>

#include "agent/options.h"

static bool check_options(const char *text, char *problem, size_t size)
{
    sm_agent_options options;
    sm_agent_error err;
    if (sm_agent_options_parse(&options, text, &err))
        return true;
    snprintf(problem, size, "%s", err.text);
    return false;
}

__attribute__((visibility("default")))
const sm_agent_services stackmill_services_1 = {.check_options = check_options};
