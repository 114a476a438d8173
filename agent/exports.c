/* What the stackmill program asks of this library, with no JVM about. */
#include <stdio.h>
#include <string.h>

#include "agent/counters/counter.h"
#include "agent/options.h"
#include "schema/counters.h"

static bool check_options(const char *text, char *problem, size_t size)
{
    sm_agent_options options;
    sm_agent_error err;
    if (sm_agent_options_parse(&options, text, &err))
        return true;
    snprintf(problem, size, "%s", err.text);
    return false;
}

/* PAPI has hundreds of events. These show whether its two kinds work. */
static const sm_counter_type papi_examples[] = {
    {.name = "PAPI:PAPI_TOT_INS",
     .unit = SM_COUNTERS_COUNT,
     .description = "Instructions, a preset of PAPI's"},
    {.name = "PAPI:PAPI_TOT_CYC",
     .unit = SM_COUNTERS_COUNT,
     .description = "Cycles, a preset of PAPI's"},
    {.name = "PAPI:perf::TASK-CLOCK",
     .unit = SM_COUNTERS_NANOSECONDS,
     .description = "CPU time, a native event of PAPI's"},
};

static bool describe_counter(size_t index, sm_agent_counter *counter)
{
    const sm_counter_type *type = sm_counter_types;
    for (; type->name && index > 0; index--)
        type++;
    if (!type->name && index >= SM_COUNT_OF(papi_examples))
        return false;
    type = type->name ? type : &papi_examples[index];
    *counter = (sm_agent_counter){type->name, type->unit, type->description, type->is_default,
                                  .needs_jvm = type->jvm_name != NULL};
    return true;
}

static const char *try_counter(const char *name, sm_agent_counter *about)
{
    static sm_counter counter;
    const char *problem = sm_counter_open(&counter, name, 0);
    sm_counter_close(&counter);
    bool is_listed = false;
    for (size_t i = 0; !is_listed && describe_counter(i, about); i++)
        is_listed = strcmp(about->name, counter.name) == 0;
    if (!is_listed)
        *about = (sm_agent_counter){
            .name = counter.name,
            .unit = counter.type.unit ? counter.type.unit : "",
            .description = counter.event.is_papi || counter.has_event ? "An event of PAPI's" : ""};
    about->user_only = counter.event.user_only;
    return problem;
}

__attribute__((visibility("default")))
const sm_agent_services stackmill_services_1 = {.check_options = check_options,
                                                .describe_counter = describe_counter,
                                                .try_counter = try_counter};
