#include "cli/help/help.h"

enum { PAGE_WIDTH = 100, HELP_COLUMN = 28 };

/* Writes a term and, from HELP_COLUMN on, what it means. */
static void write_entry(sm_output *out, const char *term, const char *meaning)
{
    sm_output_printf(out, "  %-*s", HELP_COLUMN - 3, term);
    size_t column = strlen(term) + 3 > HELP_COLUMN ? PAGE_WIDTH : HELP_COLUMN - 1;
    sm_bytes rest = sm_bytes_of(meaning);
    for (sm_bytes word; (word = sm_bytes_take_word(&rest)).size > 0;) {
        if (column + 1 + word.size > PAGE_WIDTH) {
            column = HELP_COLUMN - 1;
            sm_output_printf(out, "\n%*s", (int)column, "");
        }
        sm_output_printf(out, " %.*s", SM_SHOW(word));
        column += 1 + word.size;
    }
    sm_output_text(out, "\n");
}

static void write_examples(sm_output *out, const char *examples, size_t most_lines)
{
    sm_bytes rest = sm_bytes_of(examples);
    for (sm_bytes line; most_lines-- > 0 && sm_bytes_take_line(&rest, &line);)
        sm_output_printf(out, "  %.*s\n", SM_SHOW(line));
}

static void write_input_formats(sm_output *out)
{
    sm_output_text(out, "\nAn INPUT is a file, a folder, an archive or - for standard input. Its "
                        "format comes from its bytes:\n");
    for (const sm_reader *const *reader = sm_readers; *reader; reader++)
        write_entry(out, (*reader)->name, (*reader)->description);
}

static void write_output_formats(sm_output *out)
{
    sm_output_text(out, "\nOutput formats, and the endings that name them:\n");
    sm_buffer endings = {0};
    for (const sm_writer *const *writer = sm_writers; *writer; writer++) {
        for (const char *const *ending = (*writer)->endings; *ending; ending++)
            sm_buffer_printf(&endings, "%s ", *ending);
        if (!writer[1] || strcmp(writer[1]->name, (*writer)->name) != 0) {
            write_entry(out, (*writer)->name, endings.size > 0 ? sm_buffer_text(&endings) : "none");
            endings.size = 0;
        }
    }
    sm_buffer_free(&endings);
}

void sm_write_overview(sm_output *out)
{
    sm_output_text(out,
                   "stackmill turns JVM profiles, GC logs and counter dumps into pprof, flame "
                   "graphs and reports.\n\nUsage: stackmill COMMAND [OPTION]...\n\nCommands:\n");
    for (const sm_command *const *command = sm_commands; *command; command++)
        write_entry(out, (*command)->name, (*command)->purpose);
    write_input_formats(out);
    sm_output_text(out, "\nExamples:\n");
    for (const sm_command *const *command = sm_commands; *command; command++)
        write_examples(out, (*command)->examples, 2);
    sm_output_text(out, "\n'stackmill COMMAND --help' lists a command's options, and 'stackmill "
                        "--version' the version.\nExit status: 0 done, 1 a check failed, 2 "
                        "anything else.\n");
}

static void write_group(sm_output *out, sm_option_group group)
{
    for (const sm_option *option = sm_option_table; option->name; option++) {
        const sm_short term =
            sm_format("%s%s", option->letter ? "" : "    ", sm_option_term(option).text);
        if (option->group == group)
            write_entry(out, term.text, option->help);
    }
}

void sm_write_help(sm_output *out, const sm_command *command)
{
    sm_output_printf(out, "Usage: stackmill %s %s\n\n%s.\n", command->name, command->arguments,
                     command->purpose);
    const char *title = "";
    for (const sm_group_title *row = sm_group_titles; row->title; row++) {
        if (!(row->group & command->groups))
            continue;
        if (strcmp(row->title, title) != 0)
            sm_output_printf(out, "\n%s:\n", row->title);
        title = row->title;
        write_group(out, row->group);
    }
    if (command->groups & SM_OPTIONS_INPUT)
        write_input_formats(out);
    if (command->groups & SM_OPTIONS_OUTPUT)
        write_output_formats(out);
    sm_output_text(out, "\nExamples:\n");
    write_examples(out, command->examples, SIZE_MAX);
}
