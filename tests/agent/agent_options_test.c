#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <string.h>

#include "agent/hotspot/thread_roles.h"
#include "agent/options.h"
#include "agent/watchdog/pattern.h"

static sm_agent_options parse(const char *text)
{
    sm_agent_options options;
    sm_agent_error err;
    if (!sm_agent_options_parse(&options, text, &err))
        fail_msg("%s", err.text);
    return options;
}

static void defaults(void **state)
{
    (void)state;
    const sm_agent_options options = parse(NULL);
    assert_int_equal(sm_agent_options_interval(&options), 10 * SM_MILLISECOND);
    assert_int_equal(options.max_frames, 2048);
    assert_true(options.start && !options.events.wall && !options.port && !options.watchdog_ns);
}

static void intervals(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        int64_t min_us, max_us;
    } cases[] = {{"interval=7", 7000, 7000},
                 {"interval=0.5", 500, 500},
                 {"interval=100us", 100, 100},
                 {"interval=1m1.5s", 61500000, 61500000},
                 {"intervalMin=2", 2000, 10000},
                 {"intervalMin=20", 20000, 20000},
                 {"intervalMax=4", 4000, 4000},
                 {"intervalMax=30,intervalMin=20", 20000, 30000},
                 {",interval=3,,intervalMax=5,", 3000, 5000}};
    for (size_t i = 0; i < SM_COUNT_OF(cases); i++) {
        const sm_agent_options options = parse(cases[i].text);
        assert_int_equal(options.interval_min_ns, cases[i].min_us * 1000);
        assert_int_equal(options.interval_max_ns, cases[i].max_us * 1000);
    }
}

static void escapes(void **state)
{
    (void)state;
    const sm_agent_options options = parse("logPath=a%2cb%20=%2520%p%00%4%,start=0,numbered");
    assert_string_equal(options.log_path, "a,b =%20%p%00%4%");
    assert_true(options.numbered && !options.start);
}

static void mistakes(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "interval",     "interval=",    "interval=0",     "interval=-1",
        "interval=1e3", "interval=1s5", "interval=2h",    "intervalMin=5,intervalMax=4",
        "maxFrames=0",  "maxFrames=+3", "start=yes",      "maxFrames=99999999999999999999",
        "event=heat",   "logPath=",     "port=65536",     "host=localhost",
        "=1",           "duration=0",   "watchdogExit=3", "watchdog=1,watchThreads=[a"};
    for (size_t i = 0; i < SM_COUNT_OF(texts); i++) {
        sm_agent_options options;
        sm_agent_error err;
        if (sm_agent_options_parse(&options, texts[i], &err))
            fail_msg("%s was accepted", texts[i]);
        assert_int_equal(err.code, SM_AGENT_BAD_OPTION);
    }
}

static void any_text_gives_sane_options_or_an_error(void **state)
{
    (void)state;
    static const char *const pieces[] = {"interval", "Min",  "Max",     "=",        ",",
                                         "1",        "9999", ".",       "ms",       "%",
                                         "%2",       "0",    "logPath", "maxFrames"};
    uint64_t random = 1;
    for (int round = 0; round < 20000; round++) {
        char text[128] = "", *end = text;
        for (int64_t left = sm_random_between(&random, 1, 8); left > 0; left--)
            end = stpcpy(end, pieces[sm_random_between(&random, 0, SM_COUNT_OF(pieces) - 1)]);
        sm_agent_options options;
        sm_agent_error err;
        if (sm_agent_options_parse(&options, text, &err)) {
            assert_in_range(options.interval_min_ns, 100000, options.interval_max_ns);
            assert_in_range(options.max_frames, 1, SM_MAX_FRAMES_LIMIT);
        }
    }
}

static void patterns(void **state)
{
    (void)state;
    static const struct {
        const char *pattern, *name;
        bool matches;
    } cases[] = {{"work", "a-worker", true}, {"^w-\\d+$", "w-12", true},
                 {"^w-\\d$", "w-d", false},  {"^[a\\d]+$", "a1", true},
                 {"^\\[\\d]$", "[1]", true}, {"^[]\\d]+$", "]1", true},
                 {"^\\\\d$", "\\d", true},   {"^[[:alpha:]\\d]+$", "a1", true}};
    for (size_t i = 0; i < SM_COUNT_OF(cases); i++) {
        regex_t pattern;
        sm_agent_error err;
        assert_true(sm_agent_pattern_compile(&pattern, cases[i].pattern, &err));
        assert_int_equal(regexec(&pattern, cases[i].name, 0, NULL, 0) == 0, cases[i].matches);
        regfree(&pattern);
    }
}

static void patterns_that_would_exhaust_the_jvm(void **state)
{
    (void)state;
    static const char *const costly[] = {"a++++++++++++++++++++++++++++++++",
                                         "(a{999}){999}",
                                         "(a{99}){99,}",
                                         "(\\b|\\B){40}",
                                         "a{0,32767}",
                                         "((a{99}){99}",
                                         "[(]{99}{99}",
                                         "(){3,}{,300}",
                                         "^(a?|b?){,300}"};
    static const char *const usual[] = {"^(a|b)$", "(^a$|^b$|^c$|^d$|^e$)", "^.{0,200}-\\d{1,5}$",
                                        "^(\\w+-)*(x?)*$", "[++++++++++++++++[:alpha:]^^^^^^^^]+"};
    regex_t pattern;
    sm_agent_error err;
    for (size_t i = 0; i < SM_COUNT_OF(costly); i++) {
        assert_false(sm_agent_pattern_compile(&pattern, costly[i], &err));
        assert_non_null(strstr(err.text, "simpler"));
    }
    for (size_t i = 0; i < SM_COUNT_OF(usual); i++) {
        assert_true(sm_agent_pattern_compile(&pattern, usual[i], &err));
        regfree(&pattern);
    }
}

static void thread_names(void **state)
{
    (void)state;
    assert_int_equal(sm_role_of("GC Thread#3", false), SM_ROLE_GC);
    assert_int_equal(sm_role_of("GC Thread#3", true), SM_ROLE_JAVA);
    assert_int_equal(sm_role_of("rocksdb:low", false), SM_ROLE_NATIVE);
    char compiler[] = "C2 CompilerThre", cut[] = "fourteen-bytes\xC3";
    assert_string_equal(sm_complete_kernel_name(compiler), "C2 CompilerThread");
    assert_string_equal(sm_complete_kernel_name(cut), "fourteen-bytes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults),
        cmocka_unit_test(intervals),
        cmocka_unit_test(escapes),
        cmocka_unit_test(mistakes),
        cmocka_unit_test(any_text_gives_sane_options_or_an_error),
        cmocka_unit_test(patterns),
        cmocka_unit_test(patterns_that_would_exhaust_the_jvm),
        cmocka_unit_test(thread_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
