#include "tests/fuzz/texts.h"

#include "agent/control/port_commands.h"
#include "agent/counters/table.h"
#include "agent/hotspot/thread_roles.h"
#include "agent/proc.h"
#include "base/memory.h"
#include "base/text/utf8.h"
#include "jvm/library.h"
#include "schema/hpl.h"
#include "schema/hsperfdata.h"
#include "tests/fuzz/require.h"

static bool same_settings(const sm_agent_options *a, const sm_agent_options *b)
{
    return a->interval_min_ns == b->interval_min_ns && a->interval_max_ns == b->interval_max_ns &&
           a->max_frames == b->max_frames && strcmp(a->log_path, b->log_path) == 0;
}

static void check_answer(const sm_agent_options *settings, const sm_control_line *asked)
{
    char command[2 * SM_CONTROL_TEXT_SIZE];
    const int start = snprintf(command, sizeof command, "set %s ", asked->name);
    sm_agent_options again = *settings;
    sm_control_line line;
    sm_agent_error err;
    sm_require(sm_control_get(settings, asked, command + start, &err), "what is set can be got");
    sm_require(strchr(command, '\n') == command + strlen(command) - 1, "an answer is one line");
    command[strlen(command) - 1] = '\0';
    sm_require(sm_control_parse(command, &line, &err) && sm_control_set(&again, &line, &err) &&
                   same_settings(&again, settings),
               "setting what `get` gives changes nothing");
}

static bool obey(sm_agent_options *settings, char *text)
{
    const sm_agent_options before = *settings;
    char answer[SM_CONTROL_TEXT_SIZE];
    sm_control_line line;
    sm_agent_error err = {0};
    const bool is_taken =
        sm_control_parse(text, &line, &err) &&
        (line.verb != SM_CONTROL_GET || sm_control_get(settings, &line, answer, &err)) &&
        (line.verb != SM_CONTROL_SET || sm_control_set(settings, &line, &err));
    sm_require(is_taken || (*err.text && same_settings(settings, &before)),
               "a refusal says why, and changes nothing");
    sm_require(settings->interval_min_ns > 0 && settings->max_frames > 0 &&
                   settings->interval_min_ns <= settings->interval_max_ns,
               "the sampler can work with the settings");
    if (is_taken && (line.verb == SM_CONTROL_GET || line.verb == SM_CONTROL_SET))
        check_answer(settings, &line);
    return is_taken;
}

/* Each of the first lines is one connection's command. */
static bool try_control_port(sm_bytes input)
{
    sm_agent_options settings;
    sm_agent_error err;
    sm_agent_options_parse(&settings, "logPath=p.hpl", &err);
    bool is_taken = false;
    sm_bytes line;
    for (int left = 8; left > 0 && sm_bytes_take_line(&input, &line); left--) {
        char *text = sm_copy(sm_bytes_head(line, SM_CONTROL_TEXT_SIZE - 1));
        is_taken |= obey(&settings, text);
        free(text);
    }
    return is_taken;
}

static void try_proc_files(const char *text)
{
    const int64_t ticks = sm_proc_stat_field(text, 14, 1), nanos = sm_proc_stat_field(text, 14, 10);
    sm_require(ticks >= SM_NO_VALUE && (nanos == SM_NO_VALUE || nanos / 10 == ticks),
               "a field is a whole multiple of its unit, or unknown");
    const int64_t resident = sm_proc_status_field(text, "\nVmRSS:", 1024);
    sm_require(resident == SM_NO_VALUE || (resident >= 0 && strstr(text, "VmRSS")),
               "a figure has a line of its own");
    sm_require(!sm_proc_stat_state(text) || strchr(text, ')'), "a state follows a name");
}

static void try_hsperfdata(sm_bytes input, const char *name, char type, size_t size)
{
    const char *value = sm_hsperfdata_find(input.data, input.size, name, type);
    sm_require(!value || (value >= input.data && value + size <= input.data + input.size &&
                          (size_t)(value - input.data) % size == 0),
               "a counter lies, aligned, within the JVM's memory");
}

static void try_thread_name(const char *text)
{
    char *cut = sm_copy(sm_bytes_head(sm_bytes_of(text), 15));
    const char *whole = sm_complete_kernel_name(cut);
    sm_require(!sm_utf8_is_valid(sm_bytes_of(text)) || sm_utf8_is_valid(sm_bytes_of(whole)),
               "no character is left cut in two");
    sm_require(sm_role_of(whole, false) != SM_ROLE_JAVA, "a native thread is no Java thread");
    free(cut);
    sm_log file = {.fd = -1};
    sm_counter_table_name(&file, text);
    sm_log_bytes(&file, "", 1);
    const char *cell = (const char *)file.pending;
    sm_require(sm_utf8_is_valid(sm_bytes_of(cell)) && !strpbrk(cell, "\t\r\n\"") && *cell != '=',
               "a name is one cell of plain UTF-8");
    sm_log_close(&file);
}

static void try_counter_name(const char *text)
{
    char own[SM_COUNTER_NAME_SIZE], again[SM_COUNTER_NAME_SIZE];
    sm_counter_name(text, own);
    sm_counter_name(own, again);
    sm_require(strcmp(own, again) == 0, "a counter's own name stays as it is");
}

static void try_path(const char *text)
{
    char path[PATH_MAX];
    sm_require(!sm_expand_pid(text, "pid", path) || strlen(path) >= strlen(text),
               "a path is whole, or refused");
    sm_buffer written = {0};
    sm_add_agent_option(&written, "logPath", text);
    sm_agent_options options;
    sm_agent_error err;
    const bool is_taken = sm_agent_options_parse(&options, sm_buffer_text(&written), &err);
    sm_require(is_taken ? strcmp(options.log_path, text) == 0 : !*text || strlen(text) >= PATH_MAX,
               "the agent gets the path that the program meant");
    sm_buffer_free(&written);
}

bool sm_fuzz_agent_texts(sm_bytes input)
{
    char *text = sm_copy(input);
    try_proc_files(text);
    try_thread_name(text);
    try_counter_name(text);
    try_path(text);
    sm_require(!sm_log_is_head((const unsigned char *)input.data, input.size) ||
                   (unsigned char)*text < ' ' || *text == SM_HPL_MAGIC[0],
               "a text does not pass for a log");
    free(text);
    try_hsperfdata(input, "sun.rt.safepoints", 'J', sizeof(int64_t));
    try_hsperfdata(input, "sun.rt.jvmCapabilities", 'B', 1);
    return try_control_port(input);
}
