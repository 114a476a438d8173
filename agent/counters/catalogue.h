/* The counters that the agent knows by name. */
#ifndef SM_AGENT_COUNTERS_CATALOGUE_H
#define SM_AGENT_COUNTERS_CATALOGUE_H

#include "agent/counters/usage.h"

/* A counter with both `usage` and `has_event` takes its threads' values from the perf event where
 * that is allowed, and from /proc where it is not. */
typedef struct sm_counter_type {
    const char *name;
    const char *unit;
    const char *description;
    sm_usage_field usage;
    bool has_event;
    uint32_t event_type; /* as in perf_event_attr */
    uint64_t event_config;
    const char *jvm_name; /* of a counter of the JVM's; with `#`, the sum over 0, 1, 2, ... there */
    bool is_gauge;
    bool is_default;
    const char *old_name; /* another that perf or java-ubench-agent takes */
} sm_counter_type;

/* Ended by a row without a name. */
extern const sm_counter_type sm_counter_types[];

/* Ignores case, as java-ubench-agent does. NULL if there is none. */
const sm_counter_type *sm_find_counter_type(const char *name);

/* The name under which the counter that a user calls `name` is recorded. */
enum { SM_COUNTER_NAME_SIZE = 200 };
void sm_counter_name(const char *name, char own[SM_COUNTER_NAME_SIZE]);

#endif
