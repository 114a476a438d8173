#include "tests/fuzz/texts.h"

#include "base/limit.h"
#include "cli/commands/command.h"
#include "cli/output_files.h"
#include "jvm/attach/answers.h"
#include "jvm/attach/proc_files.h"
#include "jvm/command_line.h"
#include "jvm/folder/folder.h"
#include "tests/fuzz/require.h"

static bool lies_in(sm_bytes part, sm_bytes whole)
{
    return part.data >= whole.data && part.data + part.size <= whole.data + whole.size;
}

static bool try_answers(sm_bytes input)
{
    sm_error err;
    int code;
    const bool is_loaded =
        sm_parse_load_answer(input, "agent.so", SM_IN_FILE("process 1"), &code, &err) == SM_OK;
    if (is_loaded)
        sm_require(sm_bytes_starts(input, "0\n") &&
                       sm_bytes_contains(input, sm_format("%lld", llabs(code)).text),
                   "the agent's code is one that the JVM gave");
    else
        sm_require(sm_bytes_starts(sm_bytes_of(err.message), "process 1: ") &&
                       !strchr(err.message, '\n'),
                   "a refusal is one line that names the JVM");
    sm_require(!sm_table_has_counter(input, "gc-count") || sm_bytes_contains(input, "gc-count"),
               "a counter has a column");
    return is_loaded;
}

static void try_proc_files(sm_bytes input)
{
    sm_process process = {0};
    sm_parse_proc_status(input, &process);
    sm_require(memchr(process.name, '\0', sizeof process.name) != NULL, "a name has an end");
    sm_require(!process.catches_quit || sm_bytes_contains(input, "SigCgt:"),
               "a process is not thought to survive SIGQUIT without evidence");
    const sm_bytes path = sm_parse_proc_maps(input, "/libjvm.so", "/srv");
    sm_require(path.size == 0 || (lies_in(path, input) && path.data[0] == '/'),
               "a mapped file has an absolute path");
    sm_require(sm_parse_proc_start(input, 100) >= 0, "a process starts after the machine");
}

static void try_java_words(sm_bytes input)
{
    const sm_bytes program = sm_java_program(input);
    sm_require(lies_in(program, input) && (program.size > 0) == (input.size > 0),
               "every command has a program");
    sm_require(!sm_java_has_option(SM_BYTES(""), input, "-Xrs") ||
                   sm_bytes_contains(input, "_OPTIONS="),
               "only some variables hold options");
    sm_require(!sm_java_has_option(input, SM_BYTES(""), "-Xrs") || sm_bytes_contains(input, "-Xrs"),
               "an option is on the command line");
    sm_bytes file;
    sm_require(!sm_java_last_option(input, "-Xloggc:", &file) || lies_in(file, input),
               "an option's value is among the options");
}

static void try_file_name(const char *name)
{
    const uint32_t jvm = sm_jvm_of_profile(name);
    sm_require(jvm == 0 || strcmp(sm_part_name(SM_PART_PROFILE, jvm).text, name) == 0,
               "only a file of ours counts as a profile");
    const int fd = sm_descriptor_named(name);
    sm_require(fd == -1 || (fd >= 0 && strchr("-/", *name)), "a plain file is no descriptor");
}

/* Of the commands, only `check` opens a file while its options are parsed. */
static void try_arguments(const sm_command *command, char *text, size_t size)
{
    char *words[16];
    int count = 0;
    for (size_t at = 0; at < size && count < (int)SM_COUNT_OF(words); at += strlen(text + at) + 1)
        words[count++] = text + at;
    sm_limit_row limits[SM_LIMIT_COUNT];
    memcpy(limits, sm_limits, sizeof limits);
    sm_options options;
    sm_error err = {0};
    if (sm_options_parse(&options, command, count, words, &err) == SM_OK)
        sm_require(options.arguments.count + options.outputs.count <= (size_t)count,
                   "a word is used once");
    else
        sm_require(strchr(err.message, '-') != NULL, "a refusal names the option");
    sm_options_free(&options);
    memcpy(sm_limits, limits, sizeof limits);
}

bool sm_fuzz_cli_texts(sm_bytes input)
{
    char *text = sm_copy(input);
    try_file_name(text);
    try_arguments(&sm_command_summary, text, input.size);
    try_arguments(&sm_command_record, text, input.size);
    free(text);
    try_proc_files(input);
    try_java_words(input);
    return try_answers(input);
}
