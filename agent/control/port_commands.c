#include "agent/control/port_commands.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Ends `text` after its first word, and returns the rest. */
static char *split_word(char *text)
{
    char *rest = text + strcspn(text, " ");
    if (*rest)
        *rest++ = '\0';
    return rest + strspn(rest, " ");
}

bool sm_control_parse(char *text, sm_control_line *line, sm_agent_error *err)
{
    static const char *const verbs[] = {[SM_CONTROL_START] = "start",
                                        [SM_CONTROL_STOP] = "stop",
                                        [SM_CONTROL_STATUS] = "status",
                                        [SM_CONTROL_GET] = "get",
                                        [SM_CONTROL_SET] = "set"};
    char *name = split_word(text);
    size_t verb = 0;
    while (verb < SM_COUNT_OF(verbs) && strcmp(text, verbs[verb]) != 0)
        verb++;
    if (verb == SM_COUNT_OF(verbs))
        return sm_agent_fail(err, SM_AGENT_BAD_OPTION,
                             "the commands are start, stop, status, get NAME and set NAME VALUE");
    *line = (sm_control_line){(sm_control_verb)verb, name, "", ""};
    if (verb == SM_CONTROL_SET) {
        char *value = split_word(name);
        line->value = value;
        line->second = strcmp(name, "interval") == 0 ? split_word(value) : "";
    }
    return true;
}

static bool names(const sm_control_line *line, const char *setting)
{
    return strcmp(line->name, setting) == 0;
}

static bool check_name(const sm_control_line *line, sm_agent_error *err)
{
    return names(line, "interval") || names(line, "intervalMin") || names(line, "intervalMax") ||
           names(line, "maxFrames") || names(line, "logPath") ||
           sm_agent_fail(err, SM_AGENT_BAD_OPTION,
                         "'%.100s' is not interval, intervalMin, intervalMax, maxFrames or logPath",
                         line->name);
}

/* Milliseconds, with a fraction only where there is one. printf's %g would follow the locale. */
static void format_interval(int64_t ns, char text[32])
{
    int length =
        snprintf(text, 32, "%" PRId64 ".%06" PRId64, ns / SM_MILLISECOND, ns % SM_MILLISECOND);
    while (text[length - 1] == '0')
        length--;
    text[length - (text[length - 1] == '.')] = '\0';
}

bool sm_control_get(const sm_agent_options *settings, const sm_control_line *line,
                    char answer[SM_CONTROL_TEXT_SIZE], sm_agent_error *err)
{
    if (!check_name(line, err))
        return false;
    char min[32], max[32];
    format_interval(settings->interval_min_ns, min);
    format_interval(settings->interval_max_ns, max);
    if (names(line, "interval"))
        snprintf(answer, SM_CONTROL_TEXT_SIZE, "%s %s\n", min, max);
    else if (names(line, "maxFrames"))
        snprintf(answer, SM_CONTROL_TEXT_SIZE, "%d\n", settings->max_frames);
    else if (names(line, "logPath"))
        snprintf(answer, SM_CONTROL_TEXT_SIZE, "%s\n", settings->log_path);
    else
        snprintf(answer, SM_CONTROL_TEXT_SIZE, "%s\n", names(line, "intervalMin") ? min : max);
    return true;
}

bool sm_control_set(sm_agent_options *settings, const sm_control_line *line, sm_agent_error *err)
{
    sm_agent_options changed = *settings;
    if (!check_name(line, err) || !sm_agent_options_set(&changed, line->name, line->value, err) ||
        (*line->second && !sm_agent_options_set(&changed, "intervalMax", line->second, err)))
        return false;
    /* The two ends are set one at a time, so the other gives way. */
    if (changed.interval_min_ns > changed.interval_max_ns) {
        if (*line->second)
            return sm_agent_fail(err, SM_AGENT_BAD_OPTION, "the shorter interval comes first");
        if (names(line, "intervalMin"))
            changed.interval_max_ns = changed.interval_min_ns;
        else
            changed.interval_min_ns = changed.interval_max_ns;
    }
    *settings = changed;
    return true;
}
