#include "cli/help/help.h"
#include "cli/help/man_page.h"
#include "cli/messages.h"
#include "cli/output_files.h"

static void write_version(sm_output *out)
{
    sm_output_text(out, "stackmill " SM_VERSION "\n");
}

/* What can stand in place of a command. */
static const struct {
    const char *word;
    void (*write)(sm_output *out);
} pages[] = {
    {"--help", sm_write_overview},
    {"-h", sm_write_overview},
    {"help", sm_write_overview},
    {"--version", write_version},
    {"--man-page", sm_write_man_page},
    {"--bash-completion", sm_write_bash_completion},
    {"--zsh-completion", sm_write_zsh_completion},
};

/* Prints the help of `command`, or without one what `write` gives. */
static int inform(const char *path, const sm_command *command, void (*write)(sm_output *out))
{
    sm_error err;
    sm_output out;
    sm_files_guard_signals();
    if (sm_file_open(path, &out, &err) != SM_OK)
        return sm_report_error(&err);
    if (command)
        sm_write_help(&out, command);
    else if (write)
        write(&out);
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
        status = inform("-", command, NULL);
    } else {
        if (options.quiet)
            sm_be_quiet();
        status = command->run(&options);
    }
    sm_options_free(&options);
    return status;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        inform("/dev/stderr", NULL, sm_write_overview);
        return SM_EXIT_ERROR;
    }
    bool wants_help = false;
    for (size_t i = 0; i < SM_COUNT_OF(pages); i++) {
        if (strcmp(argv[1], pages[i].word) != 0)
            continue;
        if (argc == 2 || pages[i].write != sm_write_overview)
            return inform("-", NULL, pages[i].write);
        wants_help = true;
    }
    const sm_command *command;
    sm_error err;
    if (sm_find_command(argv[wants_help ? 2 : 1], &command, &err) != SM_OK)
        return sm_report_error(&err);
    return wants_help ? inform("-", command, NULL) : run_command(command, argc - 2, argv + 2);
}

/* The locale is never set, so that no output depends on it. */
int main(int argc, char **argv)
{
    sm_files_guard_memory();
    return dispatch(argc, argv);
}
