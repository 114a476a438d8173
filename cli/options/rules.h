/* The `set` functions of the rules of `check`. */
#ifndef SM_CLI_OPTIONS_RULES_H
#define SM_CLI_OPTIONS_RULES_H

#include "cli/options/values.h"

/* sm_rules */
sm_setter sm_add_max_pause, sm_add_max_pause_p99, sm_add_min_throughput, sm_add_max_share,
    sm_add_max_counter, sm_add_no_stalls, sm_add_max_regression, sm_add_max_increase;
/* sm_options: applies a file's lines as if they stood on the command line in its place. */
sm_setter sm_read_rules;

#endif
