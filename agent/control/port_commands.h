/* The control port's language. Nothing here touches a file, a socket or the JVM. */
#ifndef SM_AGENT_CONTROL_PORT_COMMANDS_H
#define SM_AGENT_CONTROL_PORT_COMMANDS_H

#include "agent/options.h"

/* Room for a command, or for its answer. */
enum { SM_CONTROL_TEXT_SIZE = PATH_MAX + 64 };

typedef enum sm_control_verb {
    SM_CONTROL_START,
    SM_CONTROL_STOP,
    SM_CONTROL_STATUS,
    SM_CONTROL_GET,
    SM_CONTROL_SET
} sm_control_verb;

typedef struct sm_control_line {
    sm_control_verb verb;
    const char *name;           /* of `get` and `set` */
    const char *value, *second; /* of `set`; only an interval has a second, its longer end */
} sm_control_line;

/* Cuts `text` into the words that `line` then points to. Those that are missing are empty. */
bool sm_control_parse(char *text, sm_control_line *line, sm_agent_error *err);

/* Sets `answer` to a line with the value of a setting. */
bool sm_control_get(const sm_agent_options *settings, const sm_control_line *line,
                    char answer[SM_CONTROL_TEXT_SIZE], sm_agent_error *err);

/* A failure changes nothing. */
bool sm_control_set(sm_agent_options *settings, const sm_control_line *line, sm_agent_error *err);

#endif
