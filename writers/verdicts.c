#include "writers/verdicts.h"

#include "base/text/utf8.h"

const char *sm_verdict_word(sm_verdict verdict)
{
    static const char *const words[] = {"PASS", "INCONCLUSIVE", "FAIL"};
    return words[verdict];
}

void sm_add_outcome(sm_buffer *out, const sm_outcome *outcome)
{
    sm_buffer_printf(out, "%s, limit %s", outcome->measured_text, outcome->limit_text);
}

static void write_line(sm_output *out, sm_buffer *line)
{
    sm_buffer printable = {0};
    sm_utf8_add_printable(&printable, sm_buffer_bytes(line));
    sm_output_printf(out, "%s\n", sm_buffer_text(&printable));
    sm_buffer_free(&printable);
    line->size = 0;
}

static sm_status write_lines(const sm_job *job, sm_output *out, sm_error *err)
{
    (void)err;
    sm_buffer line = {0};
    for (size_t i = 0; i < job->check->outcomes.count; i++) {
        const sm_outcome *outcome = &job->check->outcomes.items[i];
        const sm_rule *rule = outcome->rule;
        sm_buffer_printf(&line, "%s  %s%s%s: ", sm_verdict_word(outcome->verdict),
                         sm_rule_name(rule->kind), rule->subject ? " " : "",
                         rule->subject ? rule->subject : "");
        sm_add_outcome(&line, outcome);
        write_line(out, &line);
        for (size_t j = 0; j < outcome->notes.count; j++) {
            sm_buffer_printf(&line, "      %s", outcome->notes.items[j]);
            write_line(out, &line);
        }
    }
    sm_buffer_free(&line);
    return SM_OK;
}

const sm_writer sm_writer_verdicts = {.name = "verdicts", .write = write_lines};
