/* JUnit XML: a test case per rule of `check`. It holds no time and no host name. */
#include "writers/markup.h"
#include "writers/verdicts.h"

static const char *problem_element(const sm_check *check, sm_verdict verdict)
{
    if (sm_check_fails(check, verdict))
        return "failure";
    return verdict == SM_VERDICT_INCONCLUSIVE ? "skipped" : NULL;
}

static void open_suite(sm_markup *xml, const char *element, const sm_check *check)
{
    size_t failures = 0;
    size_t skipped = 0;
    for (size_t i = 0; i < check->outcomes.count; i++) {
        const sm_verdict verdict = check->outcomes.items[i].verdict;
        failures += sm_check_fails(check, verdict);
        skipped += verdict != SM_VERDICT_PASS && !sm_check_fails(check, verdict);
    }
    sm_markup_open(xml, element);
    sm_markup_set(xml, "name", "stackmill check");
    sm_markup_setf(xml, "tests", "%zu", check->outcomes.count);
    sm_markup_setf(xml, "failures", "%zu", failures);
    sm_markup_set(xml, "errors", "0");
    if (strcmp(element, "testsuite") == 0)
        sm_markup_setf(xml, "skipped", "%zu", skipped);
    sm_markup_newline(xml);
}

static void write_details(sm_markup *xml, const char *message, const sm_outcome *outcome)
{
    sm_markup_text(xml, message);
    for (size_t i = 0; i < outcome->notes.count; i++) {
        sm_markup_newline(xml);
        sm_markup_text(xml, outcome->notes.items[i]);
    }
    sm_markup_close(xml);
}

/* The name holds no measured value, so that a CI server can follow the case from build to build. */
static void write_case(sm_markup *xml, const sm_check *check, const sm_outcome *outcome)
{
    sm_buffer message = {0};
    if (outcome->verdict == SM_VERDICT_INCONCLUSIVE)
        sm_buffer_add_text(&message, "inconclusive: ");
    sm_add_outcome(&message, outcome);
    const size_t verdict_size = message.size;
    if (outcome->reason)
        sm_buffer_printf(&message, ". %s", outcome->reason);
    sm_markup_open(xml, "testcase");
    sm_markup_set(xml, "classname", "stackmill.check");
    sm_markup_set(xml, "name", outcome->rule->text);
    const char *problem = problem_element(check, outcome->verdict);
    sm_markup_open(xml, problem ? problem : "system-out");
    if (problem)
        sm_markup_set(xml, "message", sm_buffer_text(&message));
    if (sm_check_fails(check, outcome->verdict))
        sm_markup_set(xml, "type", sm_rule_name(outcome->rule->kind));
    message.size = verdict_size; /* the reason is among the notes */
    write_details(xml, sm_buffer_text(&message), outcome);
    sm_markup_close(xml);
    sm_markup_newline(xml);
    sm_buffer_free(&message);
}

static sm_status write_junit(const sm_job *job, sm_output *out, sm_error *err)
{
    const sm_check *check = job->check;
    if (!check)
        return sm_fail(
            err, SM_USAGE, SM_NOWHERE,
            "JUnit XML holds the verdicts of rules, so only 'stackmill check' writes it");
    sm_markup *xml = sm_markup_xml(out);
    open_suite(xml, "testsuites", check);
    open_suite(xml, "testsuite", check);
    for (size_t i = 0; i < check->outcomes.count; i++)
        write_case(xml, check, &check->outcomes.items[i]);
    sm_markup_finish(xml);
    return SM_OK;
}

const sm_writer sm_writer_junit = {.name = "junit", .endings = {".xml"}, .write = write_junit};
