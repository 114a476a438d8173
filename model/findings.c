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
    const char **texts[] = {&finding.id,        &finding.message, &finding.evidence,
                            &finding.next_step, &finding.section, &finding.method,
                            &finding.metric,    &finding.thread};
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

/* As a value of an address's query. A `pattern` also has its punctuation escaped. */
static void add_encoded(sm_buffer *out, const char *text, bool is_pattern)
{
    for (const char *at = text; *at; at++) {
        const char lower = (char)(*at | 0x20);
        if (is_pattern && strchr("\\^$.|?*+()[]{}", *at))
            sm_buffer_add_text(out, "%5C");
        if (sm_is_digit(*at) || (lower >= 'a' && lower <= 'z') || strchr("-._", *at))
            sm_buffer_add_char(out, *at);
        else
            sm_buffer_printf(out, "%%%02X", (unsigned)(unsigned char)*at);
    }
}

static void add_choice(sm_buffer *out, const char *key, const char *value, bool is_pattern)
{
    if (!value || !value[0])
        return;
    sm_buffer_printf(out, "%s=", key);
    add_encoded(out, value, is_pattern);
    /* "run" is not to find "runAll". */
    sm_buffer_add_text(out, is_pattern ? "%28%3F%21%5Cw%29&" : "&");
}

void sm_add_finding_view(sm_buffer *out, const sm_finding *finding)
{
    if (!finding->metric || !finding->metric[0]) {
        sm_buffer_add_text(out, finding->section ? finding->section : "inputs");
        return;
    }
    add_choice(out, "metric", finding->metric, false);
    add_choice(out, "thread", finding->thread, false);
    add_choice(out, "search", finding->method, true);
    sm_buffer_add_text(out, "at=flame-graph");
}

const char *sm_severity_name(sm_severity severity)
{
    static const char *const names[] = {"critical", "warning", "info"};
    return names[severity];
}
