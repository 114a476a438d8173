#include "model/findings.h"

void sm_findings_add(sm_findings *findings, sm_finding finding)
{
    const char **texts[] = {&finding.id, &finding.message, &finding.evidence, &finding.next_step,
                            &finding.section};
    for (size_t i = 0; i < SM_COUNT_OF(texts); i++) {
        if (*texts[i])
            *texts[i] = sm_arena_copy(&findings->arena, sm_bytes_of(*texts[i]));
    }
    size_t at = findings->list.count;
    SM_PUSH(&findings->list, finding);
    for (; at > 0 && findings->list.items[at - 1].severity > finding.severity; at--)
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
