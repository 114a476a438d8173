#include "cli/files.h"
#include "cli/help.h"
#include "cli/messages.h"
#include "cli/suggest.h"

#define LIST(name) &sm_command_##name,
const sm_command *const sm_commands[] = {SM_COMMAND_TABLE(LIST) NULL};

static sm_status find_command(const char *name, const sm_command **found, sm_error *err)
{
    const char *names[SM_COUNT_OF(sm_commands)];
    size_t count = 0;
    for (; (*found = sm_commands[count]) != NULL; count++) {
        names[count] = (*found)->name;
        if (strcmp(names[count], name) == 0)
            return SM_OK;
    }
    sm_error cause;
    sm_refuse_choice(sm_bytes_of(name), names, count, &cause);
    return sm_fail(err, SM_USAGE, SM_NOWHERE, "unknown command '%s'; %s", name, cause.message);
}

/* Prints the help of `command`, or without one the overview or the version. */
static int inform(const char *path, const sm_command *command, bool version)
{
    sm_error err;
    sm_output out;
    if (sm_file_open(path, &out, &err) != SM_OK)
        return sm_report_error(&err);
    if (version)
        sm_output_text(&out, "stackmill " SM_VERSION "\n");
    else if (command)
        sm_write_help(&out, command);
    else
        sm_write_overview(&out);
    return sm_file_close(path, &out, &err) == SM_OK ? SM_EXIT_DONE : sm_report_error(&err);
}

static int run_command(const sm_command *command, int count, char *const *arguments)
{
    sm_options options;
    sm_error err;
    int status;
    if (sm_options_parse(&options, command, count, arguments, &err) != SM_OK) {
        status = sm_report_error(&err);
    } else if (options.help) {
        status = inform("-", command, false);
    } else {
        if (options.quiet)
            sm_be_quiet();
        status = command->run(&options);
    }
    sm_options_free(&options);
    return status;
}

/* The locale is never set, so that no output depends on it. */
int main(int argc, char **argv)
{
    sm_files_guard_memory();
    if (argc < 2) {
        inform("/dev/stderr", NULL, false);
        return SM_EXIT_ERROR;
    }
    const sm_bytes first = sm_bytes_of(argv[1]);
    if (sm_bytes_is(first, "--version"))
        return inform("-", NULL, true);
    const bool wants_help =
        sm_bytes_is(first, "--help") || sm_bytes_is(first, "-h") || sm_bytes_is(first, "help");
    if (wants_help && argc == 2)
        return inform("-", NULL, false);
    const sm_command *command;
    sm_error err;
    if (find_command(argv[wants_help ? 2 : 1], &command, &err) != SM_OK)
        return sm_report_error(&err);
    return wants_help ? inform("-", command, false) : run_command(command, argc - 2, argv + 2);
}
