#include "model/findings.h"

static bool are_same_text(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") == 0;
}

static bool comes_before(const sm_finding *a, const sm_finding *b)
{
    return a->severity != b->severity ? a->severity < b->severity : a->stake > b->stake;
}

void sm_findings_add(sm_findings *findings, sm_finding finding)
{
    for (size_t i = 0; i < findings->list.count; i++) {
        const sm_finding *known = &findings->list.items[i];
        if (are_same_text(known->message, finding.message) &&
            are_same_text(known->evidence, finding.evidence))
            return;
    }
    const char **texts[] = {&finding.id, &finding.message, &finding.evidence, &finding.next_step,
                            &finding.section};
    for (size_t i = 0; i < SM_COUNT_OF(texts); i++) {
        if (*texts[i])
            *texts[i] = sm_arena_copy(&findings->arena, sm_bytes_of(*texts[i]));
    }
    size_t at = findings->list.count;
    SM_PUSH(&findings->list, finding);
    for (; at > 0 && comes_before(&finding, &findings->list.items[at - 1]); at--)
        findings->list.items[at] = findings->list.items[at - 1];
    findings->list.items[at] = finding;
}

void sm_findings_free(sm_findings *findings)
{
    SM_RELEASE(&findings->list);
    sm_arena_free(&findings->arena);
}

const char *sm_severity_name(sm_severity severity)
{
    static const char *const names[] = {"critical", "warning", "info"};
    return names[severity];
}
