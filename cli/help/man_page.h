/* The man page and the shells' completion, from the same tables as --help. */
#ifndef SM_CLI_HELP_MAN_PAGE_H
#define SM_CLI_HELP_MAN_PAGE_H

#include "cli/commands/command.h"

void sm_write_man_page(sm_output *out);
void sm_write_bash_completion(sm_output *out);
void sm_write_zsh_completion(sm_output *out);

#endif
