/* What sets the two sides of a rule apart, besides their code. */
#include "analysis/check/measures.h"
#include "analysis/runs/kept.h"
#include "analysis/runs/settings.h"
#include "analysis/runs/totals.h"

void sm_trial_note_sides(sm_trial *trial, const sm_history *totals)
{
    const sm_evidence *evidence = trial->evidence;
    sm_buffer changes = {0};
    sm_add_setting_changes(&changes, sm_totals_before(totals), sm_totals_after(totals));
    if (changes.size > 0) {
        sm_texts *notes = &trial->outcome->notes;
        sm_trial_note(trial, "The sides also differ in %s.", sm_buffer_text(&changes));
        /* It comes first, beside the verdict. */
        const char *note = SM_LAST(notes);
        memmove((void *)(notes->items + 1), (void *)notes->items, (notes->count - 1) * sizeof note);
        notes->items[0] = note;
    }
    sm_buffer_free(&changes);
    const bool keeps_more = totals->builds.count > 2;
    if (keeps_more && sm_query_misfits_reports(evidence->baseline->profile, evidence->query))
        sm_trial_note(trial, "The history was written without these filters or names, so only its "
                             "last build's stacks count. Give 'report' the same options.");
}
