/* The parser is our own because getopt_long takes abbreviations, which a new option would break. */
#include "cli/options/options.h"

#include "cli/commands/command.h"
#include "cli/options/suggest.h"

enum { USUAL_WIDTH = 1200 };

typedef struct parser {
    sm_options *options;
    const sm_command *command;
    char *const *next;
    char *const *end;
} parser;

sm_short sm_option_term(const sm_option *option)
{
    const sm_short letter = option->letter ? sm_format("-%c, ", option->letter) : (sm_short){""};
    return sm_format("%s--%s%s%s", letter.text, option->name, option->value ? " " : "",
                     option->value ? option->value : "");
}

static const sm_option *find_option(unsigned groups, sm_bytes name, char letter)
{
    for (const sm_option *option = sm_option_table; option->name; option++) {
        if ((option->group & groups) &&
            (letter ? option->letter == letter : sm_bytes_is(name, option->name)))
            return option;
    }
    return NULL;
}

/* `name` is the word without its dashes. */
static sm_status refuse_option(const parser *p, const char *word, sm_bytes name, sm_error *err)
{
    if (find_option(~0u, name, 0) && !find_option(p->command->groups, name, 0))
        return sm_fail(err, SM_USAGE, SM_NOWHERE,
                       "%s has no option --%.*s; see 'stackmill %s --help'", p->command->name,
                       SM_SHOW(name), p->command->name);
    sm_texts names = {0};
    for (const sm_option *option = sm_option_table; option->name; option++) {
        if (option->group & p->command->groups)
            SM_PUSH(&names, option->name);
    }
    const char *nearest = sm_nearest(name, names.items, names.count);
    SM_RELEASE(&names);
    if (nearest)
        return sm_fail(err, SM_USAGE, SM_NOWHERE, "unknown option %s; did you mean --%s?", word,
                       nearest);
    return sm_fail(err, SM_USAGE, SM_NOWHERE, "unknown option %s; see 'stackmill %s --help'", word,
                   p->command->name);
}

/* `value` is what came joined to the option, or NULL. */
static sm_status apply(parser *p, const sm_option *option, const char *value, sm_error *err)
{
    if (!option->value && value)
        return sm_fail(err, SM_USAGE, SM_NOWHERE, "--%s takes no value", option->name);
    if (option->value && !value && p->next == p->end)
        return sm_fail(err, SM_USAGE, SM_NOWHERE, "--%s needs a value: %s", option->name,
                       option->value);
    if (option->value && !value)
        value = *p->next++;
    sm_error cause;
    if (option->set((char *)p->options + option->field, value, &cause) != SM_OK)
        return sm_fail(err, SM_USAGE, SM_NOWHERE, "--%s '%s': %s", option->name, value ? value : "",
                       cause.message);
    return SM_OK;
}

static sm_status parse_long(parser *p, const char *word, sm_error *err)
{
    const char *equals = strchr(word, '=');
    const sm_bytes name = {word + 2, strcspn(word + 2, "=")};
    const sm_option *option = find_option(p->command->groups, name, 0);
    if (!option)
        return refuse_option(p, word, name, err);
    return apply(p, option, equals ? equals + 1 : NULL, err);
}

static sm_status parse_letters(parser *p, const char *word, sm_error *err)
{
    const sm_bytes whole = sm_bytes_of(word + 1);
    /* "-output" is a long option short of a dash, not -o with the value "utput". */
    if (whole.size > 1 && find_option(p->command->groups, whole, 0))
        return refuse_option(p, word, whole, err);
    for (const char *letter = word + 1; *letter; letter++) {
        const sm_option *option = find_option(p->command->groups, whole, *letter);
        if (!option)
            return refuse_option(p, word, whole, err);
        if (option->value)
            return apply(p, option, letter[1] ? letter + 1 : NULL, err);
        SM_TRY(apply(p, option, NULL, err));
    }
    return SM_OK;
}

sm_status sm_options_parse(sm_options *options, const sm_command *command, int count,
                           char *const *arguments, sm_error *err)
{
    *options = (sm_options){.job.picture = {.width = USUAL_WIDTH, .min_width = -1}};
    parser p = {options, command, arguments, arguments + count};
    bool takes_options = true;
    bool follows_baseline = false;
    while (p.next < p.end) {
        const char *word = *p.next++;
        const size_t baselines = options->baselines.count;
        if (!takes_options || word[0] != '-' || word[1] == '\0') {
            if (follows_baseline && options->arguments.count > 0)
                options->doubtful_input = word;
            SM_PUSH(&options->arguments, word);
            takes_options = takes_options && !command->takes_command;
        } else if (strcmp(word, "--") == 0) {
            takes_options = false;
        } else {
            SM_TRY(word[1] == '-' ? parse_long(&p, word, err) : parse_letters(&p, word, err));
        }
        follows_baseline = options->baselines.count > baselines;
    }
    return SM_OK;
}

void sm_options_free(sm_options *options)
{
    SM_RELEASE(&options->arguments);
    SM_RELEASE(&options->outputs);
    SM_RELEASE(&options->recording.agent_options);
    SM_RELEASE(&options->baselines);
    SM_RELEASE(&options->histories);
    SM_RELEASE(&options->application);
    SM_RELEASE(&options->load.profile.time.offsets);
    SM_RELEASE(&options->load.profile.spans);
    SM_RELEASE(&options->load.profile.jvms);
    sm_filter_free(&options->filter);
    sm_rules_free(&options->rules);
}
