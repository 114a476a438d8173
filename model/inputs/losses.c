#include "model/inputs/losses.h"

#include "base/text/utf8.h"
#include "model/profile.h"

/* A few losses make a rule as inconclusive as many do. */
enum { LOSSES_KEPT = 20 };

const char *const sm_loss_subject_names[] = {"pauses", "elapsed",  "stacks",
                                             "stalls", "counters", NULL};

static const char *keep(sm_profile *profile, const char *text)
{
    if (!text)
        return NULL;
    sm_buffer printable = {0};
    sm_utf8_add_printable(&printable, sm_bytes_of(text));
    const char *kept = sm_arena_copy(&profile->arena, sm_buffer_bytes(&printable));
    sm_buffer_free(&printable);
    return kept;
}

static bool are_same(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

void sm_source_lose(sm_profile *profile, uint32_t source, sm_loss loss)
{
    sm_source *of = &profile->sources.items[source];
    if (of->losses.count >= LOSSES_KEPT) {
        SM_LAST(&of->losses).subjects |= loss.subjects;
        SM_LAST(&of->losses).counter = NULL;
        return;
    }
    for (size_t i = 0; i < of->losses.count; i++) {
        const sm_loss *known = &of->losses.items[i];
        if (known->subjects == loss.subjects && are_same(known->counter, loss.counter) &&
            are_same(known->input, loss.input))
            return;
    }
    SM_PUSH(&of->losses, (sm_loss){loss.subjects, keep(profile, loss.cause),
                                   keep(profile, loss.counter), keep(profile, loss.input)});
}
