#include "analysis/trend/changes.h"

/* Noise can put one step a build or two apart in two series. */
enum { SLACK = 2 };

bool sm_changes_coincide(const sm_trend_change *a, const sm_trend_change *b)
{
    return a->from < b->to + SLACK && b->from < a->to + SLACK;
}

bool sm_change_explains(const sm_trend *trend, const sm_trend_change *method,
                        const sm_trend_change *total)
{
    const sm_subject *part = &trend->history->subjects.items[method->subject];
    const sm_subject *whole = &trend->history->subjects.items[total->subject];
    return part->kind == SM_SUBJECT_METHOD && whole->kind == SM_SUBJECT_METRIC &&
           strcmp(part->of, whole->name) == 0 && method->is_worse == total->is_worse &&
           sm_changes_coincide(method, total);
}
