#include "agent/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent/watchdog/pattern.h"

typedef enum { FLAG, CHOICE, NUMBER, TIME, TEXT, EVENT } option_kind;

typedef struct option {
    const char *name;
    option_kind kind;
    size_t offset, size;
    int64_t low, high; /* of a number, or of a time in nanoseconds */
    int64_t unit;      /* of a time that names none */
    const char *expected;
} option;

#define FIELD(name) offsetof(sm_agent_options, name), sizeof(((sm_agent_options *)0)->name)
#define AS_FLAG 0, 1, 0, "0 or 1"
#define AS_TEXT 0, 0, 0, "a text that is neither empty nor too long"
#define AS_INTERVAL                               \
    SM_MILLISECOND / 10, SM_HOUR, SM_MILLISECOND, \
        "milliseconds, or a time such as 500us, from 100us to 1h"
#define AS_SECONDS \
    SM_MILLISECOND, 365 * SM_DAY, SM_SECOND, "seconds, or a time such as 500ms or 1m30s, above zero"

static const option table[] = {
    {"event", EVENT, FIELD(events), 0, 0, 0, "all, or some of cpu, wall, alloc, live and lock"},
    {"interval", TIME, FIELD(interval_min_ns), AS_INTERVAL},
    {"intervalMin", TIME, FIELD(interval_min_ns), AS_INTERVAL},
    {"intervalMax", TIME, FIELD(interval_max_ns), AS_INTERVAL},
    {"maxFrames", NUMBER, FIELD(max_frames), 1, SM_MAX_FRAMES_LIMIT, 0, "1 to 32768"},
    {"cpuTimer", CHOICE, FIELD(cpu_timer), 0, 0, 0, "auto|perf|tick"},
    {"nativeFrames", CHOICE, FIELD(native_frames), 0, 0, 0, "program|all|none"},
    {"duration", TIME, FIELD(duration_ns), AS_SECONDS},
    {"logPath", TEXT, FIELD(log_path), AS_TEXT},
    {"numbered", FLAG, FIELD(numbered), AS_FLAG},
    {"gcLog", FLAG, FIELD(gc_log), AS_FLAG},
    {"gcLogFrom", TEXT, FIELD(gc_log_from), AS_TEXT},
    {"counters", TEXT, FIELD(counters), AS_TEXT},
    {"countersInterval", TIME, FIELD(counters_interval_ns), 10 * SM_MILLISECOND, SM_DAY,
     SM_MILLISECOND, "milliseconds, or a time such as 5s, from 10ms to 24h"},
    {"start", FLAG, FIELD(start), AS_FLAG},
    {"stop", FLAG, FIELD(stop), AS_FLAG},
    {"status", FLAG, FIELD(status), AS_FLAG},
    {"host", TEXT, FIELD(host), AS_TEXT},
    {"port", NUMBER, FIELD(port), 1, 65535, 0, "1 to 65535"},
    {"allowRemote", FLAG, FIELD(allow_remote), AS_FLAG},
    {"watchdog", TIME, FIELD(watchdog_ns), AS_SECONDS},
    {"watchThreads", TEXT, FIELD(watch_threads), AS_TEXT},
    {"watchdogExit", TIME, FIELD(watchdog_exit_ns), AS_SECONDS},
};

/* Reads digits with an optional fraction. strtod would follow the program's locale. */
static bool take_decimal(const char **text, double *value)
{
    const char *at = *text;
    double digits = 0, scale = 1;
    for (; sm_is_digit(*at); at++)
        digits = digits * 10 + (*at - '0');
    if (at == *text)
        return false;
    if (*at == '.') {
        for (at++; sm_is_digit(*at); at++) {
            digits = digits * 10 + (*at - '0');
            scale *= 10;
        }
    }
    *value = digits / scale;
    *text = at;
    return true;
}

static int64_t take_unit(const char **text)
{
    static const struct {
        const char *name;
        int64_t ns;
    } units[] = {{"ns", 1},        {"us", SM_MICROSECOND}, {"ms", SM_MILLISECOND},
                 {"s", SM_SECOND}, {"m", SM_MINUTE},       {"h", SM_HOUR}};
    for (size_t i = 0; i < SM_COUNT_OF(units); i++) {
        const size_t length = strlen(units[i].name);
        if (strncmp(*text, units[i].name, length) == 0) {
            *text += length;
            return units[i].ns;
        }
    }
    return 0;
}

static bool parse_time(const option *row, const char *text, int64_t *ns)
{
    double total = 0;
    for (const char *at = text; *at;) {
        const bool first = at == text;
        double value;
        if (!take_decimal(&at, &value))
            return false;
        const int64_t unit = first && !*at ? row->unit : take_unit(&at);
        if (unit == 0)
            return false;
        total += value * (double)unit;
    }
    if (!(total + 0.5 >= (double)row->low && total <= (double)row->high))
        return false;
    *ns = (int64_t)total + (total - (double)(int64_t)total >= 0.5);
    return true;
}

static bool parse_number(const option *row, const char *text, int *number)
{
    char *end;
    const long value = strtol(text, &end, 10);
    if (!sm_is_digit(*text) || *end || value < row->low || value > row->high)
        return false;
    *number = (int)value;
    return true;
}

static bool parse_choice(const char *text, const char *off, const char *on, bool *chosen)
{
    if (strcmp(text, off) != 0 && strcmp(text, on) != 0)
        return false;
    *chosen = strcmp(text, on) == 0;
    return true;
}

static const struct {
    const char *name;
    size_t offset;
} event_names[] = {{"cpu", offsetof(sm_agent_events, cpu)},
                   {"wall", offsetof(sm_agent_events, wall)},
                   {"alloc", offsetof(sm_agent_events, alloc)},
                   {"live", offsetof(sm_agent_events, live)},
                   {"lock", offsetof(sm_agent_events, lock)}};

static bool add_event(sm_agent_events *events, sm_bytes name)
{
    bool is_known = false;
    for (size_t i = 0; i < SM_COUNT_OF(event_names); i++) {
        if (sm_bytes_is(name, event_names[i].name) || sm_bytes_is(name, "all"))
            is_known = *((bool *)events + event_names[i].offset) = true;
    }
    return is_known;
}

static bool parse_events(const char *text, sm_agent_events *events)
{
    sm_agent_events chosen = {0};
    do {
        const size_t length = strcspn(text, SM_AGENT_LIST_SEPARATORS);
        if (!add_event(&chosen, (sm_bytes){text, length}))
            return false;
        text += length + strspn(text + length, SM_AGENT_LIST_SEPARATORS);
    } while (*text);
    *events = chosen;
    return true;
}

void sm_agent_events_list(const sm_agent_events *events, char list[SM_EVENT_LIST_SIZE])
{
    int used = 0;
    *list = '\0';
    for (size_t i = 0; i < SM_COUNT_OF(event_names); i++) {
        if (*((const bool *)events + event_names[i].offset))
            used += sprintf(list + used, "%s%s", used ? "," : "", event_names[i].name);
    }
}

/* The row lists its words between bars. The value is the word's place there. */
static bool parse_word(const option *row, const char *text, int *place)
{
    const char *word = row->expected;
    for (int i = 0; *word; i++) {
        const size_t length = strcspn(word, "|");
        if (length == strlen(text) && memcmp(word, text, length) == 0) {
            *place = i;
            return true;
        }
        word += length + (word[length] == '|');
    }
    return false;
}

/* `value` is NULL when the option stands alone. */
static bool parse_value(const option *row, const char *value, void *field)
{
    if (!value)
        value = row->kind == FLAG ? "1" : "";
    switch (row->kind) {
    case FLAG:
        return parse_choice(value, "0", "1", field) || parse_choice(value, "false", "true", field);
    case EVENT:
        return parse_events(value, field);
    case CHOICE:
        return parse_word(row, value, field);
    case NUMBER:
        return parse_number(row, value, field);
    case TIME:
        return parse_time(row, value, field);
    case TEXT:
        if (!*value || strlen(value) >= row->size)
            return false;
        memcpy(field, value, strlen(value) + 1);
        return true;
    }
    return false;
}

static bool fail_unknown(const char *name, sm_agent_error *err)
{
    char known[512];
    size_t length = 0;
    for (size_t i = 0; i < SM_COUNT_OF(table) && length < sizeof known; i++)
        length += (size_t)snprintf(known + length, sizeof known - length, "%s%s", i ? ", " : "",
                                   table[i].name);
    return sm_agent_fail(err, SM_AGENT_BAD_OPTION,
                         "unknown agent option '%.100s'; the options are %s (write a comma in a "
                         "value as %%2C)",
                         name, known);
}

static const option *find_option(const char *name)
{
    for (size_t i = 0; i < SM_COUNT_OF(table); i++) {
        if (strcmp(table[i].name, name) == 0)
            return &table[i];
    }
    return NULL;
}

bool sm_agent_options_set(sm_agent_options *options, const char *name, const char *value,
                          sm_agent_error *err)
{
    const option *row = find_option(name);
    if (!row)
        return fail_unknown(name, err);
    if (!parse_value(row, value, (char *)options + row->offset))
        return sm_agent_fail(err, SM_AGENT_BAD_OPTION, "agent option %s=%.100s: expected %s", name,
                             value ? value : "", row->expected);
    if (strcmp(name, "interval") == 0)
        options->interval_max_ns = options->interval_min_ns;
    return true;
}

/* Replaces %XX by its byte. Any other percent sign, as in %p, stands for itself. */
static void unescape(char *text)
{
    char *out = text;
    for (; *text; text++) {
        const bool escape = text[0] == '%' && sm_is_hex_digit(text[1]) &&
                            sm_is_hex_digit(text[2]) && strncmp(text, "%00", 3) != 0;
        if (escape) {
            const char digits[] = {text[1], text[2], '\0'};
            *out++ = (char)strtol(digits, NULL, 16);
            text += 2;
        } else {
            *out++ = *text;
        }
    }
    *out = '\0';
}

/* In `counters=a,b`, the b is more of the list, unless it names an option. */
static bool continue_counters(sm_agent_options *options, char *name)
{
    if (find_option(name) || strchr(name, '='))
        return false;
    unescape(name);
    const size_t used = strlen(options->counters), room = sizeof options->counters - used;
    return (size_t)snprintf(options->counters + used, room, "+%s", name) < room;
}

static bool set_each(sm_agent_options *options, char *text, sm_agent_error *err)
{
    char *rest;
    bool in_list = false, in_events = false;
    for (char *name = strtok_r(text, ",", &rest); name; name = strtok_r(NULL, ",", &rest)) {
        if (in_list && continue_counters(options, name))
            continue;
        if (in_events && add_event(&options->events, sm_bytes_of(name)))
            continue;
        in_events = strncmp(name, "event=", strlen("event=")) == 0;
        in_list = strncmp(name, "counters=", strlen("counters=")) == 0;
        char *value = strchr(name, '=');
        if (value) {
            *value++ = '\0';
            unescape(value);
        }
        if (!sm_agent_options_set(options, name, value, err))
            return false;
    }
    return true;
}

/* An end of the range that was not given is the default, or the other end if that is past it. */
static void complete_interval(sm_agent_options *options)
{
    const int64_t usual = 10 * SM_MILLISECOND;
    int64_t *min = &options->interval_min_ns, *max = &options->interval_max_ns;
    if (*max == 0)
        *max = *min > usual ? *min : usual;
    if (*min == 0)
        *min = *max < usual ? *max : usual;
}

static bool check_together(const sm_agent_options *options, sm_agent_error *err)
{
    const char *problem = NULL;
    if (options->interval_min_ns > options->interval_max_ns)
        problem = "intervalMin is above intervalMax";
    else if (*options->host && !options->port)
        problem = "host needs port";
    else if (!options->watchdog_ns && (*options->watch_threads || options->watchdog_exit_ns))
        problem = "watchThreads and watchdogExit need watchdog=SECONDS";
    return !problem || sm_agent_fail(err, SM_AGENT_BAD_OPTION, "agent options: %s", problem);
}

static bool check_pattern(const char *text, sm_agent_error *err)
{
    regex_t pattern;
    if (!*text)
        return true;
    if (!sm_agent_pattern_compile(&pattern, text, err))
        return false;
    regfree(&pattern);
    return true;
}

bool sm_agent_options_parse(sm_agent_options *options, const char *text, sm_agent_error *err)
{
    *options =
        (sm_agent_options){.events = {.cpu = true, .alloc = true, .live = true, .lock = true},
                           .max_frames = 2048,
                           .start = true,
                           .counters_interval_ns = SM_SECOND};
    char *copy = strdup(text ? text : "");
    if (!copy)
        return sm_agent_fail(err, SM_AGENT_NO_RESOURCES, "out of memory");
    const bool parsed = set_each(options, copy, err);
    free(copy);
    complete_interval(options);
    return parsed && check_together(options, err) && check_pattern(options->watch_threads, err);
}

int64_t sm_agent_options_interval(const sm_agent_options *options)
{
    return (options->interval_min_ns + options->interval_max_ns) / 2;
}
