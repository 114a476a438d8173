#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/log/encoding.h"
#include "schema/hpl1.h"

static char folder[] = "/tmp/stackmill-log-XXXXXX";

static int enter_folder(void **state)
{
    (void)state;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int remove_folder(void **state)
{
    (void)state;
    return nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static bool may_append(const char *path, const void *content, size_t size)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fwrite(content, 1, size, file);
    fclose(file);
    sm_agent_error err;
    assert_false(sm_log_may_create(path, &err));
    sm_log log;
    const bool is_open = sm_log_open(&log, path, SM_LOG_APPEND, &err);
    sm_log_close(&log);
    return is_open;
}

static void only_logs_are_appended_to(void **state)
{
    (void)state;
    unsigned char samples[SM_HPL_SAMPLE_SIZE * 5] = {0};
    for (size_t at = 0; at < sizeof samples; at += SM_HPL_SAMPLE_SIZE)
        samples[at] = SM_HPL_SAMPLE;
    assert_true(may_append("a.bin", samples, sizeof samples));
    assert_true(may_append("a.bin", samples, (size_t)SM_HPL_SAMPLE_SIZE * 2));
    assert_true(may_append("a.hpl", "", 0));
    assert_false(may_append("a.lock", "", 0));
    assert_false(may_append("a.hpl", "text\n", 5));
    assert_false(may_append("a.hpl", "\1 begins like a sample", 22));
    assert_false(may_append("a.hpl", "\x1f\x8b\x08 gzip begins like a method", 29));
}

static void numbers_and_companions(void **state)
{
    (void)state;
    static const char *const names[][2] = {
        {"./p.x.hpl", "./gc.log"}, {"./p.x.2.hpl", "./gc.2.log"}, {"./p.x.3.hpl", "./gc.3.log"}};
    for (size_t i = 0; i < SM_COUNT_OF(names); i++) {
        sm_log log;
        sm_agent_error err;
        char companion[PATH_MAX];
        assert_true(sm_log_open(&log, "./p.x.hpl", SM_LOG_NUMBERED, &err));
        assert_string_equal(log.path, names[i][0]);
        assert_true(sm_log_companion(&log, "gc.log", companion));
        assert_string_equal(companion, names[i][1]);
        sm_log_close(&log);
    }
}

static void a_long_string_is_cut_between_characters(void **state)
{
    (void)state;
    static char text[70001];
    for (size_t at = 0; at + 1 < sizeof text; at += 2) {
        text[at] = '\xC3';
        text[at + 1] = '\xA9';
    }
    sm_log log = {.fd = -1};
    sm_record_string(&log, text);
    assert_int_equal(log.pending_size, 3 + 65534);
    assert_memory_equal(log.pending, "\xFE\xFF\x03", 3);
    sm_log_close(&log);
}

static void a_path_that_grows_too_long_is_refused(void **state)
{
    (void)state;
    char pattern[PATH_MAX] = "", path[PATH_MAX];
    memset(pattern, 'a', PATH_MAX - 3);
    pattern[PATH_MAX - 3] = '%';
    pattern[PATH_MAX - 2] = 'p';
    assert_false(sm_expand_pid(pattern, "pid", path));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_logs_are_appended_to),
        cmocka_unit_test(numbers_and_companions),
        cmocka_unit_test(a_long_string_is_cut_between_characters),
        cmocka_unit_test(a_path_that_grows_too_long_is_refused),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
