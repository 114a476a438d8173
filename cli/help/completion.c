#include "cli/help/man_page.h"

#include "cli/options/values.h"

static void write_words(sm_output *out, const sm_texts *words)
{
    for (size_t i = 0; i < words->count; i++)
        sm_output_printf(out, "%s%s", i > 0 ? " " : "", words->items[i]);
}

static void write_bash_choices(sm_output *out)
{
    sm_output_text(out, "    case $3 in\n");
    for (const sm_option *option = sm_option_table; option->name; option++) {
        sm_texts choices = sm_choices_of(option->set);
        if (choices.count > 0) {
            sm_output_printf(out, "    --%s) words='", option->name);
            write_words(out, &choices);
            sm_output_text(out, "' ;;\n");
        }
        SM_RELEASE(&choices);
    }
    sm_output_text(out, "    esac\n");
}

void sm_write_bash_completion(sm_output *out)
{
    sm_output_text(out,
                   "_stackmill() {\n    local words=\n    case $COMP_CWORD:${COMP_WORDS[1]}:$2 "
                   "in\n    1:*) words='");
    for (const sm_command *const *command = sm_commands; *command; command++)
        sm_output_printf(out, "%s ", (*command)->name);
    sm_output_text(out, "--help --version' ;;\n");
    for (const sm_command *const *command = sm_commands; *command; command++) {
        sm_output_printf(out, "    *:%s:-*) words='", (*command)->name);
        for (const sm_option *option = sm_option_table; option->name; option++) {
            if (option->group & (*command)->groups)
                sm_output_printf(out, " --%s", option->name);
        }
        sm_output_text(out, "' ;;\n");
    }
    sm_output_text(out, "    esac\n");
    write_bash_choices(out);
    sm_output_text(out, "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\n"
                        "complete -o default -F _stackmill stackmill\n");
}

/* Writes text for the inside of single quotes, where _arguments gives some signs a meaning. */
static void write_zsh_text(sm_output *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '\'')
            sm_output_text(out, "'\\''");
        else
            sm_output_printf(out, "%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
    }
}

static void write_zsh_option(sm_output *out, const sm_option *option, const char *spelling)
{
    sm_output_printf(out, "            '*%s[", spelling);
    write_zsh_text(out, option->help);
    sm_output_text(out, "]");
    sm_texts choices = sm_choices_of(option->set);
    if (option->value) {
        sm_output_text(out, ":");
        write_zsh_text(out, option->value);
        sm_output_text(out, choices.count > 0 ? ":(" : ":_files");
        write_words(out, &choices);
    }
    sm_output_text(out, choices.count > 0 ? ")' \\\n" : "' \\\n");
    SM_RELEASE(&choices);
}

static void write_zsh_command(sm_output *out, const sm_command *command)
{
    sm_output_printf(out, "    %s)\n        _arguments -s -S \\\n", command->name);
    for (const sm_option *option = sm_option_table; option->name; option++) {
        if (!(option->group & command->groups))
            continue;
        write_zsh_option(out, option,
                         sm_format("--%s%s", option->name, option->value ? "=" : "").text);
        if (option->letter)
            write_zsh_option(out, option,
                             sm_format("-%c%s", option->letter, option->value ? "+" : "").text);
    }
    sm_output_printf(out, "            '%s'\n        ;;\n",
                     command->takes_command ? "*::command:_normal" : "*:input:_files");
}

void sm_write_zsh_completion(sm_output *out)
{
    sm_output_text(out, "#compdef stackmill\n\nif ((CURRENT == 2)); then\n    local commands=(\n");
    for (const sm_command *const *command = sm_commands; *command; command++) {
        sm_output_printf(out, "        '%s:", (*command)->name);
        write_zsh_text(out, (*command)->purpose);
        sm_output_text(out, "'\n");
    }
    sm_output_text(out, "    )\n    _describe command commands\nelse\n    shift words\n"
                        "    ((CURRENT--))\n    case $words[1] in\n");
    for (const sm_command *const *command = sm_commands; *command; command++)
        write_zsh_command(out, *command);
    sm_output_text(out, "    esac\nfi\n");
}
