/* A file that we wrote holds only what its filters kept. That is enough for a check whose own
 * filters would drop the rest anyway, and a doubt for any other. */
#include "analysis/check/measures.h"
#include "model/view/filter_text.h"
#include "model/view/omissions.h"

typedef enum filter_effect {
    KEEPS_MATCHES, /* of any of its values */
    DROPS_MATCHES,
    BOUNDS_TIME
} filter_effect;

enum { OF_THREADS = SM_LOST_STACKS | SM_LOST_STALLS };

static const struct {
    const char *option;
    filter_effect effect;
    unsigned hides;
} kinds[] = {
    {"--include ", KEEPS_MATCHES, OF_THREADS}, {"--exclude ", DROPS_MATCHES, OF_THREADS},
    {"--thread ", KEEPS_MATCHES, OF_THREADS},  {"--state ", KEEPS_MATCHES, OF_THREADS},
    {"--span ", KEEPS_MATCHES, OF_THREADS},    {"--jvm ", KEEPS_MATCHES, SM_LOST_ANYTHING},
    {"--idle ", DROPS_MATCHES, OF_THREADS},    {"--from ", BOUNDS_TIME, SM_LOST_ANYTHING},
    {"--to ", BOUNDS_TIME, SM_LOST_ANYTHING},
};

/* Takes the text before `mark`, which is a separator and the "--" of the next option. */
static sm_bytes take_before(sm_bytes *text, const char *mark)
{
    const sm_bytes taken = sm_bytes_head(*text, sm_bytes_find(*text, mark));
    *text = sm_bytes_from(*text, taken.size + strlen(mark) - strlen("--"));
    return taken;
}

/* Takes filters up to the next with that option, and gives its value; empty if there is none. */
static sm_bytes take_value(sm_bytes *filters, const char *option)
{
    while (filters->size > 0) {
        sm_bytes filter = take_before(filters, " --");
        if (sm_bytes_skip(&filter, option))
            return filter;
    }
    return SM_BYTES("");
}

/* Whether `all` gives the option every value that `some` gives it. */
static bool has_values(sm_bytes all, sm_bytes some, const char *option)
{
    for (sm_bytes wanted; (wanted = take_value(&some, option)).size > 0;) {
        sm_bytes rest = all, value;
        do
            value = take_value(&rest, option);
        while (value.size > 0 && !sm_bytes_equal(value, wanted));
        if (value.size == 0)
            return false;
    }
    return true;
}

static bool is_date(sm_bytes bound)
{
    int64_t nanos;
    bool is_zoned;
    return sm_take_date(&bound, &nanos, &is_zoned);
}

/* Whether the `reported` filters of one kind keep all that the check's `own` do. */
static bool keeps_enough(size_t kind, sm_bytes reported, sm_bytes own, bool is_baseline)
{
    const char *option = kinds[kind].option;
    const sm_bytes theirs = take_value(&(sm_bytes){reported.data, reported.size}, option);
    const sm_bytes ours = take_value(&(sm_bytes){own.data, own.size}, option);
    if (theirs.size == 0 || ours.size == 0)
        return theirs.size == 0;
    if (kinds[kind].effect == KEEPS_MATCHES)
        return has_values(reported, own, option);
    /* Each build ran at another time, so each has its own dates. */
    if (kinds[kind].effect == BOUNDS_TIME && is_baseline && is_date(theirs) && is_date(ours))
        return true;
    return has_values(own, reported, option);
}

static unsigned find_hidden(sm_bytes fact, sm_bytes own, sm_naming naming, bool is_baseline)
{
    unsigned hidden = 0;
    while (fact.size > 0) {
        const sm_bytes reported = take_before(&fact, SM_FILTERS_SEPARATOR "--");
        if ((sm_bytes_is(reported, SM_FOLDED_FILTER) && !naming.folds_libraries) ||
            (sm_bytes_is(reported, SM_SIMPLE_FILTER) && !naming.simple))
            hidden |= OF_THREADS;
        for (size_t kind = 0; kind < SM_COUNT_OF(kinds); kind++) {
            if (!keeps_enough(kind, reported, own, is_baseline))
                hidden |= kinds[kind].hides;
        }
    }
    return hidden;
}

void sm_trial_weigh_filters(sm_trial *trial, const sm_profile *side, unsigned subjects)
{
    const sm_evidence *evidence = trial->evidence;
    const bool is_baseline = side != evidence->profile;
    sm_buffer own = {0};
    sm_add_filter_text(&own, evidence->query->filter, &evidence->profile->options);
    for (size_t i = 0; i < side->sources.count; i++) {
        const sm_source *source = &side->sources.items[i];
        const char *fact = sm_source_fact_named(source, SM_FACT_FILTERS);
        if (!fact || source->left_out)
            continue;
        const unsigned hidden = find_hidden(sm_bytes_of(fact), sm_buffer_bytes(&own),
                                            evidence->query->naming, is_baseline);
        if (!(hidden & subjects))
            continue;
        /* A report has no times, so --from and --to need other inputs to apply to. */
        const bool can_match = is_baseline || hidden == OF_THREADS;
        sm_trial_doubt(trial, "%s%s holds only what its filters kept: %s. Give 'check' %s.",
                       is_baseline ? "The baseline's " : "", source->name, fact,
                       can_match ? "the same filters, or the recording" : "the recording");
        break;
    }
    sm_buffer_free(&own);
}
