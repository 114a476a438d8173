/* Commands. Each is one file and one row of the table below. */
#ifndef SM_CLI_COMMANDS_COMMAND_H
#define SM_CLI_COMMANDS_COMMAND_H

#include "cli/options/options.h"

enum { SM_EXIT_DONE = 0, SM_EXIT_CHECK_FAILED = 1, SM_EXIT_ERROR = 2 };

typedef struct sm_command {
    const char *name;
    const char *arguments; /* as in the usage line */
    const char *purpose;   /* a few words */
    const char *examples;  /* lines of "# comment" and "stackmill ..." */
    unsigned groups;       /* the sm_option_group bits of the options that it takes */
    bool takes_command;    /* its first plain argument ends the options */
    /* Returns the exit status, having said what went wrong. */
    int (*run)(sm_options *options);
} sm_command;

/* One row per command, in the order of the manual. A row X(name) stands for `sm_command_name`. */
/* clang-format off */
#define SM_COMMAND_TABLE(X) \
    X(convert) \
    X(summary) \
    X(report) \
    X(check) \
    X(trend) \
    SM_RECORDING_COMMANDS(X) \
    /* end */
#ifdef SM_CONVERTER_ONLY
#define SM_RECORDING_COMMANDS(X)
#else
#define SM_RECORDING_COMMANDS(X) X(record) X(attach) X(counters)
#endif
/* clang-format on */

#define SM_DECLARE_COMMAND(name) extern const sm_command sm_command_##name;
SM_COMMAND_TABLE(SM_DECLARE_COMMAND)

/* Every command, ended by NULL. */
extern const sm_command *const sm_commands[];

/* The error suggests the nearest name. */
sm_status sm_find_command(const char *name, const sm_command **found, sm_error *err);

#endif
