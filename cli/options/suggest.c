#include "cli/options/suggest.h"

enum { LONGEST_WORD = 40 };

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Edits from one word to the other, where swapping two neighbours is one. */
static size_t distance(sm_bytes a, sm_bytes b)
{
    a = sm_bytes_head(a, LONGEST_WORD);
    b = sm_bytes_head(b, LONGEST_WORD);
    size_t edits[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= a.size; i++) {
        for (size_t j = 0; j <= b.size; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            const bool differ = (a.data[i - 1] | 0x20) != (b.data[j - 1] | 0x20);
            edits[i][j] =
                least(least(edits[i - 1][j], edits[i][j - 1]) + 1, edits[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                edits[i][j] = least(edits[i][j], edits[i - 2][j - 2] + 1);
        }
    }
    return edits[a.size][b.size];
}

const char *sm_nearest(sm_bytes typed, const char *const *choices, size_t count)
{
    const char *nearest = NULL;
    size_t fewest = typed.size / 3 + 2;
    for (size_t i = 0; i < count; i++) {
        const sm_bytes choice = sm_bytes_of(choices[i]);
        size_t edits = distance(typed, choice);
        /* An abbreviation is as good as a near miss. */
        if (typed.size >= 3 && sm_bytes_equal(sm_bytes_head(choice, typed.size), typed))
            edits = least(edits, 2);
        if (edits < fewest && edits < choice.size) {
            fewest = edits;
            nearest = choices[i];
        }
    }
    return nearest;
}

sm_status sm_refuse_choice(sm_bytes typed, const char *const *choices, size_t count, sm_error *err)
{
    const char *nearest = sm_nearest(typed, choices, count);
    if (nearest)
        sm_error_set(err, SM_USAGE, SM_NOWHERE, "did you mean '%s'? The choices are ", nearest);
    else
        sm_error_set(err, SM_USAGE, SM_NOWHERE, "the choices are ");
    for (size_t i = 0; i < count; i++)
        sm_error_append(err, "%s%s", i > 0 ? ", " : "", choices[i]);
    return SM_USAGE;
}
