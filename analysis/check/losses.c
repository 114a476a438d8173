/* What the inputs have lost stands between a rule and a pass. */
#include "analysis/check/measures.h"

enum { LOSSES_NAMED = 3 };

static bool bears_on(const sm_loss *loss, unsigned subjects, const sm_rule *rule)
{
    if (loss->counter && rule->subject && strcmp(loss->counter, rule->subject) != 0)
        return false;
    return (loss->subjects & subjects) != 0;
}

static void note_loss(sm_trial *trial, const char *side, const sm_source *source,
                      const sm_loss *loss)
{
    sm_trial_doubt(trial, "%s%s%s%s does not show everything: %s.", side,
                   loss->input ? loss->input : source->name, loss->input ? ", reported in " : "",
                   loss->input ? sm_arena_printf(trial->arena, "%s,", source->name) : "",
                   loss->cause);
}

/* Gives `count` plus the number of the profile's losses that bear on the rule. */
static size_t note_losses(sm_trial *trial, const sm_profile *profile, const char *side,
                          unsigned subjects, size_t count)
{
    for (size_t i = 0; i < profile->sources.count; i++) {
        const sm_source *source = &profile->sources.items[i];
        for (size_t j = 0; j < source->losses.count; j++) {
            const sm_loss *loss = &source->losses.items[j];
            if (bears_on(loss, subjects, trial->outcome->rule) && count++ < LOSSES_NAMED)
                note_loss(trial, side, source, loss);
        }
    }
    return count;
}

static const char *remedy_for(unsigned subjects)
{
    if (subjects & SM_LOST_PAUSES)
        return "Record a whole GC log for each JVM, with "
               "-Xlog:gc*:file=gc-%p.log:time,uptime,level,tags or 'stackmill record'.";
    return "Record again, and let the JVM end or stop the recording before its files are taken.";
}

void sm_trial_weigh_losses(sm_trial *trial, unsigned subjects, bool reads_baseline)
{
    const sm_evidence *evidence = trial->evidence;
    size_t count = note_losses(trial, evidence->profile, "", subjects, 0);
    if (reads_baseline && evidence->baseline->profile)
        count = note_losses(trial, evidence->baseline->profile, "The baseline's ", subjects, count);
    if (count > LOSSES_NAMED)
        sm_trial_note(trial, "The summary's JSON lists %zu more under losses.",
                      count - LOSSES_NAMED);
    if (count > 0 && trial->outcome->verdict == SM_VERDICT_INCONCLUSIVE)
        sm_trial_note(trial, "%s", remedy_for(subjects));
    sm_trial_weigh_filters(trial, evidence->profile, subjects);
    if (reads_baseline && evidence->baseline->profile)
        sm_trial_weigh_filters(trial, evidence->baseline->profile, subjects);
}
