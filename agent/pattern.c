#include "agent/pattern.h"

#include <stdlib.h>
#include <string.h>

/* regcomp would silently take \d for the letter d. */
static void spell_out_digits(const char *text, char *out)
{
    const char *bracket = NULL; /* the first member of the open bracket expression */
    for (; *text; text++) {
        if (text[0] == '\\' && text[1] == 'd') {
            out = stpcpy(out, bracket ? "0-9" : "[0-9]");
            text++;
            continue;
        }
        if (!bracket && text[0] == '\\' && text[1])
            *out++ = *text++;
        else if (!bracket && *text == '[')
            bracket = text + 1 + (text[1] == '^');
        else if (bracket && *text == ']' && text > bracket && text[-1] != ':')
            bracket = NULL;
        *out++ = *text;
    }
    *out = '\0';
}

bool sm_agent_pattern_compile(regex_t *pattern, const char *text, sm_agent_error *err)
{
    char *plain = malloc(strlen(text) * 3 + 1);
    if (!plain)
        return sm_agent_fail(err, SM_AGENT_NO_RESOURCES, "out of memory");
    spell_out_digits(text, plain);
    const int error = regcomp(pattern, plain, REG_EXTENDED | REG_NOSUB);
    free(plain);
    if (error == 0)
        return true;
    char reason[128];
    regerror(error, pattern, reason, sizeof reason);
    return sm_agent_fail(err, SM_AGENT_BAD_OPTION,
                         "agent option watchThreads=%.100s: %s; expected a regular expression such "
                         "as ^worker-.*",
                         text, reason);
}
