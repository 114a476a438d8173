#include "agent/watchdog/pattern.h"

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

/* regcomp writes out every repeat, and its time doubles with each knot: an anchor, a back reference
 * or a second way to match nothing. A short pattern could so use up the JVM's memory. */
enum { LARGEST = 4096, KNOTS_MAX = 6, NESTING_MAX = 32 };

typedef struct cost {
    long size, knots; /* the knots of its worst branch */
    bool may_be_empty;
} cost;

static const cost nothing = {0, 0, true};

/* A group so far: its finished branches, the open one, and that one's last piece. */
typedef struct group {
    cost branches, branch, piece;
} group;

static void add_piece(group *to, cost next)
{
    to->branch = (cost){to->branch.size + to->piece.size, to->branch.knots + to->piece.knots,
                        to->branch.may_be_empty && to->piece.may_be_empty};
    to->piece = next;
}

static cost end_branch(group *of)
{
    add_piece(of, nothing);
    const cost all = of->branches, last = of->branch;
    of->branch = nothing;
    const long knots = all.knots > last.knots ? all.knots : last.knots;
    return of->branches =
               (cost){all.size + last.size + 1, knots + (all.may_be_empty && last.may_be_empty),
                      all.may_be_empty || last.may_be_empty};
}

/* `*text` is at the operator, and is left at its last byte. */
static cost repeat(cost piece, const char **text)
{
    long least = **text == '+', copies = 1 + least;
    if (**text == '{') {
        char *end;
        least = strtol(*text + 1, &end, 10);
        const bool is_loop = end[0] == ',' && end[1] == '}';
        copies = *end == ',' && !is_loop ? strtol(end + 1, &end, 10) : least;
        copies = copies < 0 || copies > LARGEST ? LARGEST : copies;
        copies += is_loop || copies == 0;
        *text = is_loop ? end + 1 : end - (*end == '\0');
    }
    return (cost){(piece.size + 1) * copies, (piece.knots + piece.may_be_empty) * copies,
                  piece.may_be_empty || least == 0};
}

/* Gives the place of the closing bracket, or of the last byte. */
static const char *skip_bracket(const char *at)
{
    at += 1 + (at[1] == '^');
    for (const char *first = at; *at && (*at != ']' || at == first); at++) {
        const char *end = *at == '[' && at[1] && strchr(":.=", at[1])
                              ? strstr(at + 2, (const char[]){at[1], ']', '\0'})
                              : NULL;
        at = end ? end + 1 : at;
    }
    return at - (*at == '\0');
}

static bool is_affordable(cost of)
{
    return of.size <= LARGEST && of.knots <= KNOTS_MAX;
}

static bool is_simple_enough(const char *text)
{
    const group fresh = {{0, 0, false}, nothing, nothing};
    group open[NESTING_MAX + 1] = {fresh}, *last = open;
    for (; *text && is_affordable(last->piece); text++) {
        if (*text == '(') {
            if (last == open + NESTING_MAX)
                return false;
            *++last = fresh;
        } else if (*text == ')' && last > open) {
            const cost inner = end_branch(last--);
            add_piece(last, inner);
        } else if (*text == '|') {
            end_branch(last);
        } else if (strchr("*+?{", *text)) {
            last->piece = repeat(last->piece, &text);
        } else {
            const bool is_escape = *text == '\\' && text[1];
            const bool is_knot =
                is_escape ? strchr("bB<>`'123456789", *++text) : strchr("^$", *text);
            text = !is_escape && *text == '[' ? skip_bracket(text) : text;
            add_piece(last, (cost){1, is_knot, is_knot});
        }
    }
    for (; last > open; last--)
        add_piece(last - 1, end_branch(last));
    return is_affordable(end_branch(open));
}

bool sm_agent_pattern_compile(regex_t *pattern, const char *text, sm_agent_error *err)
{
    char *plain = malloc(strlen(text) * 3 + 1);
    if (!plain)
        return sm_agent_fail(err, SM_AGENT_NO_RESOURCES, "out of memory");
    spell_out_digits(text, plain);
    const bool is_simple = is_simple_enough(plain);
    const int error = is_simple ? regcomp(pattern, plain, REG_EXTENDED | REG_NOSUB) : 0;
    free(plain);
    if (!is_simple)
        return sm_agent_fail(
            err, SM_AGENT_BAD_OPTION,
            "agent option watchThreads=%.100s: it has too many repeats, anchors or "
            "groups within one another; use a simpler pattern",
            text);
    if (error == 0)
        return true;
    char reason[128];
    regerror(error, pattern, reason, sizeof reason);
    return sm_agent_fail(err, SM_AGENT_BAD_OPTION,
                         "agent option watchThreads=%.100s: %s; expected a regular expression such "
                         "as ^worker-.*",
                         text, reason);
}
