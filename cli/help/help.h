/* --help. */
#ifndef SM_CLI_HELP_HELP_H
#define SM_CLI_HELP_HELP_H

#include "cli/commands/command.h"

void sm_write_overview(sm_output *out);
void sm_write_help(sm_output *out, const sm_command *command);

#endif
