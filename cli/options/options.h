/* The options of all commands. One table drives parsing and every form of help. */
#ifndef SM_CLI_OPTIONS_OPTIONS_H
#define SM_CLI_OPTIONS_OPTIONS_H

#include "jvm/settings.h"
#include "readers/loading/load.h"
#include "writers/writer.h"

/* What a command line says. Texts are borrowed from the arguments. */
typedef struct sm_options {
    sm_texts arguments; /* those that are no options */
    sm_texts outputs;
    sm_texts baselines;
    sm_texts histories;
    size_t keep;                /* 0 if not given */
    const char *doubtful_input; /* an INPUT that may be meant as one more of them; or NULL */
    const char *format;
    const char *metric;
    sm_load_options load;
    sm_filter filter;
    sm_texts application; /* --app */
    sm_rules rules;
    sm_job job; /* all but its profile, metric and filter */
    sm_recording_settings recording;
    int jobs; /* 0 if not given */
    bool strict;
    bool json;
    bool full;
    bool quiet;
    bool help;
} sm_options;

/* Options come in groups, which are also the headings of --help. */
typedef enum sm_option_group {
    SM_OPTIONS_OUTPUT = 1 << 0,
    SM_OPTIONS_SUMMARY = 1 << 1,
    SM_OPTIONS_TABLES = 1 << 2,
    SM_OPTIONS_INPUT = 1 << 3,
    SM_OPTIONS_NAMING = 1 << 4,
    SM_OPTIONS_FILTER = 1 << 5,
    SM_OPTIONS_PICTURE = 1 << 6,
    SM_OPTIONS_REPORT = 1 << 7,
    SM_OPTIONS_COMPARING = 1 << 8,
    SM_OPTIONS_RULES = 1 << 9,
    SM_OPTIONS_RECORDING = 1 << 10,
    SM_OPTIONS_ATTACH = 1 << 11,
    SM_OPTIONS_GENERAL = 1 << 12
} sm_option_group;

/* Those of every command that reads inputs. */
#define SM_OPTIONS_READING                                                          \
    (SM_OPTIONS_TABLES | SM_OPTIONS_INPUT | SM_OPTIONS_NAMING | SM_OPTIONS_FILTER | \
     SM_OPTIONS_PICTURE | SM_OPTIONS_COMPARING | SM_OPTIONS_GENERAL)

typedef struct sm_option {
    const char *name;  /* without its dashes */
    char letter;       /* or 0 */
    const char *value; /* what stands for its value in the help; NULL if it takes none */
    sm_option_group group;
    const char *help;
    /* Stores `value` in `field`. The error says only what is wrong with the value. */
    sm_status (*set)(void *field, const char *value, sm_error *err);
    size_t field; /* its offset in sm_options */
} sm_option;

typedef struct sm_group_title {
    sm_option_group group;
    const char *title;
} sm_group_title;

/* Each is ended by a row of zeros. */
extern const sm_option sm_option_table[];
extern const sm_group_title sm_group_titles[];

/* How the help names it: "-o, --output OUT". */
sm_short sm_option_term(const sm_option *option);

struct sm_command;

/* Parses what follows the command's name. Free the options even if this fails. */
sm_status sm_options_parse(sm_options *options, const struct sm_command *command, int count,
                           char *const *arguments, sm_error *err);
void sm_options_free(sm_options *options);

#endif
