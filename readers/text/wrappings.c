#include "readers/text/wrappings.h"

/* clang-format off */
#define PREFIX(title, pattern, flags) {.name = (title), .prefix = (pattern), .traits = (flags)}
#define FIELDS(title, text, date, flags) \
    {.name = (title), .message = (text), .time = (date), .traits = (flags)}

const sm_wrapping sm_wrappings[] = {
    PREFIX("CRI", "%d %p ", 0),
    PREFIX("journalctl", "%d %w %w[%n]: ", SM_WRAPPING_ESCAPES),
    PREFIX("Heroku", "%d %w[%w]: ", 0),
    PREFIX("syslog", "%d %w %w: ", SM_WRAPPING_ESCAPES | SM_WRAPPING_IS_VAGUE),
    PREFIX("aws logs tail", "%d %f ", SM_WRAPPING_IS_VAGUE),
    PREFIX("timestamps", "%d ", SM_WRAPPING_IS_DATE),
    PREFIX("syslog", "%w%s%n %t %w %w[%n]: ", SM_WRAPPING_ESCAPES),
    PREFIX("syslog", "%w%s%n %t %w %w: ", SM_WRAPPING_ESCAPES),
    PREFIX("Jenkins", "[%z] ", 0),
    PREFIX("kubectl", "[pod/%w] ", 0),
    PREFIX("Tanuki", "%w%s| jvm %n%s| %w %t | ", 0),
    PREFIX("foreman", "%t %w%s| ", 0),
    PREFIX("docker compose", "%w%s| ", SM_WRAPPING_MAY_BE_CELL),
    PREFIX("gh run view", "%c\t%c\t%d ", 0),
    PREFIX("stern", "%k %w ", SM_WRAPPING_IS_VAGUE),

    FIELDS("Docker", "log", "time", SM_WRAPPING_KEEPS_LINE_END),
    FIELDS("journalctl", "MESSAGE", "__REALTIME_TIMESTAMP", 0),
    FIELDS("Splunk", "_raw", "_time", 0),
    FIELDS("CloudWatch", "message", "timestamp", 0),
    FIELDS("CloudWatch Logs Insights", "@message", "@timestamp", 0),
    FIELDS("Elastic", "message", "@timestamp", 0),
    FIELDS("Elastic", "log", "@timestamp", 0),
    FIELDS("Google Cloud", "textPayload", "timestamp", 0),
    FIELDS("Loki", "line", "timestamp", 0),
    FIELDS("Splunk", "_raw", NULL, 0),
    FIELDS("journalctl", "MESSAGE", NULL, 0),
    FIELDS("JSON", "log", NULL, 0),
    FIELDS("JSON", "message", NULL, 0),
    {0},
};
/* clang-format on */
