#include "cli/help/man_page.h"

#include "base/limit.h"

/* Writes text so that roff prints it as it stands. */
static void write_plain(sm_output *out, sm_bytes text)
{
    sm_output_text(out, "\\&");
    for (size_t i = 0; i < text.size; i++) {
        const char c = text.data[i];
        const char *escape = c == '\\'   ? "\\e"
                             : c == '-'  ? "\\-"
                             : c == '\'' ? "\\(aq"
                             : c == '^'  ? "\\(ha"
                                         : NULL;
        sm_output_write(out, escape ? sm_bytes_of(escape) : (sm_bytes){&text.data[i], 1});
    }
}

static void write_line(sm_output *out, const char *text)
{
    write_plain(out, sm_bytes_of(text));
    sm_output_text(out, "\n");
}

static void write_entry(sm_output *out, const char *term, const char *meaning)
{
    sm_output_text(out, ".TP\n\\fB");
    write_plain(out, sm_bytes_of(term));
    sm_output_text(out, "\\fR\n");
    write_line(out, meaning);
}

static void write_group(sm_output *out, const sm_group_title *group)
{
    sm_output_printf(out, ".SS %s (", group->title);
    const char *separator = "";
    for (const sm_command *const *command = sm_commands; *command; command++) {
        if ((*command)->groups & group->group) {
            sm_output_printf(out, "%s%s", separator, (*command)->name);
            separator = ", ";
        }
    }
    sm_output_text(out, ")\n");
    for (const sm_option *option = sm_option_table; option->name; option++) {
        if (option->group == group->group)
            write_entry(out, sm_option_term(option).text, option->help);
    }
}

static void write_formats(sm_output *out)
{
    sm_output_text(out, ".SH INPUTS\nAn INPUT is a file, a folder, an archive or \\- for standard "
                        "input.\nIts format comes from its bytes, and several inputs merge.\n");
    for (const sm_reader *const *reader = sm_readers; *reader; reader++)
        write_entry(out, (*reader)->name, (*reader)->description);
    sm_output_text(out, ".SH OUTPUTS\nAn OUT's format comes from its ending.\n");
    for (const sm_writer *const *writer = sm_writers; *writer; writer++) {
        for (const char *const *ending = (*writer)->endings; *ending; ending++)
            write_entry(out, *ending, (*writer)->name);
    }
    sm_output_text(out, ".SH LIMITS\n\\fB\\-\\-limit\\fR changes these.\n");
    for (size_t i = 0; i < SM_LIMIT_COUNT; i++) {
        write_entry(out, sm_limits[i].name, sm_format_count(sm_limits[i].value).text);
        write_line(out, sm_limits[i].meaning);
    }
}

static void write_examples(sm_output *out)
{
    sm_output_text(out, ".SH EXAMPLES\n.nf\n");
    for (const sm_command *const *command = sm_commands; *command; command++) {
        sm_bytes rest = sm_bytes_of((*command)->examples);
        for (sm_bytes line; sm_bytes_take_line(&rest, &line);) {
            write_plain(out, line);
            sm_output_text(out, "\n");
        }
    }
    sm_output_text(out, ".fi\n");
}

void sm_write_man_page(sm_output *out)
{
    sm_output_text(out, ".TH STACKMILL 1 \"\" \"stackmill " SM_VERSION "\" \"User Commands\"\n"
                        ".SH NAME\nstackmill \\- convert and report on JVM profiles, GC logs and "
                        "counter dumps\n.SH SYNOPSIS\n.nf\n");
    for (const sm_command *const *command = sm_commands; *command; command++) {
        sm_output_printf(out, "\\fBstackmill %s\\fR ", (*command)->name);
        write_line(out, (*command)->arguments);
    }
    sm_output_text(out, ".fi\n.SH COMMANDS\n");
    for (const sm_command *const *command = sm_commands; *command; command++)
        write_entry(out, (*command)->name, (*command)->purpose);
    sm_output_text(out, ".SH OPTIONS\n");
    for (const sm_group_title *group = sm_group_titles; group->title; group++)
        write_group(out, group);
    write_formats(out);
    sm_output_text(out, ".SH EXIT STATUS\n");
    write_entry(out, "0", "Done. Warnings are on standard error.");
    write_entry(out, "1", "A check failed.");
    write_entry(out, "2", "Anything else. record returns its command's status.");
    write_examples(out);
}
