#include "tests/fuzz/settings.h"

#include "agent/options.h"
#include "base/memory.h"
#include "tests/fuzz/require.h"

bool sm_fuzz_agent_options(sm_bytes input)
{
    char *text = sm_copy(input);
    sm_agent_options options;
    sm_agent_error err;
    const bool is_taken = sm_agent_options_parse(&options, text, &err);
    sm_require(!is_taken || sm_agent_options_interval(&options) > 0, "the interval is above zero");
    free(text);
    return is_taken;
}
