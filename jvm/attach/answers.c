#include "jvm/attach/answers.h"

#include "base/text/buffer.h"
#include "base/text/number.h"
#include "schema/counters.h"

#include <limits.h>

static sm_status explain_refusal(sm_bytes answer, const char *library, sm_position jvm,
                                 sm_error *err)
{
    if (sm_bytes_contains(answer, "EnableDynamicAgentLoading"))
        return sm_fail(err, SM_USAGE, jvm,
                       "it does not allow agents to be loaded; start it with "
                       "-XX:+EnableDynamicAgentLoading, or under 'stackmill record'");
    sm_buffer said = {0};
    sm_buffer_add_replacing(&said, sm_bytes_trim(answer), '\n', ' ');
    sm_error_set(err, SM_SYSTEM, jvm,
                 "it could not load %s (%s); that needs a file system without noexec, and a JVM "
                 "for the same processor and C library as the agent",
                 library, said.size > 0 ? sm_buffer_text(&said) : "it gave no reason");
    sm_buffer_free(&said);
    return SM_SYSTEM;
}

/* The answer is a status line, then the code: bare in JDK 8, and after some words since. From
 * JDK 21 the status is 0 even if the library was not loaded. */
sm_status sm_parse_load_answer(sm_bytes answer, const char *library, sm_position jvm, int *code,
                               sm_error *err)
{
    const bool done = sm_bytes_is(sm_bytes_take_until(&answer, '\n'), "0");
    sm_bytes rest = answer;
    sm_bytes_skip(&rest, "return code: ");
    int64_t number;
    if (!done || !sm_parse_int(sm_bytes_trim(sm_bytes_take_until(&rest, '\n')), &number) ||
        number < INT_MIN || number > INT_MAX)
        return explain_refusal(answer, library, jvm, err);
    *code = (int)number;
    return SM_OK;
}

bool sm_table_has_counter(sm_bytes table, const char *name)
{
    size_t column = SM_NOT_FOUND;
    for (sm_bytes line; sm_bytes_take_line(&table, &line);) {
        const bool names_columns = sm_bytes_starts(line, SM_COUNTERS_UPTIME);
        for (size_t i = 0; line.size > 0; i++) {
            const sm_bytes cell = sm_bytes_take_until(&line, '\t');
            if (names_columns && sm_bytes_is(cell, name))
                column = i;
            else if (i == column && cell.size > 0 && sm_is_digit(cell.data[0]))
                return true;
        }
    }
    return false;
}
