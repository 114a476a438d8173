#include "tests/fuzz/settings.h"

#include "agent/options.h"
#include "base/memory.h"

bool sm_fuzz_agent_options(sm_bytes input)
{
    char *text = sm_copy(input);
    sm_agent_options options;
    sm_agent_error err;
    const bool is_taken = sm_agent_options_parse(&options, text, &err);
    if (is_taken && sm_agent_options_interval(&options) <= 0)
        abort();
    free(text);
    return is_taken;
}
