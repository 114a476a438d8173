#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "agent/counters/table.h"

static void multiplexed_counts_are_scaled_within_their_interval(void **state)
{
    (void)state;
    const sm_meter_reading from = {1000, 400, 400};
    assert_int_equal(sm_meter_scale(from, (sm_meter_reading){1500, 500, 500}), 500);
    assert_int_equal(sm_meter_scale(from, (sm_meter_reading){1500, 500, 425}), 2000);
    assert_int_equal(sm_meter_scale(from, from), 0);
    assert_true(sm_meter_scale(from, (sm_meter_reading){1000, 500, 400}) == SM_NO_VALUE);
    assert_true(sm_meter_scale(from, (sm_meter_reading){999, 500, 500}) == SM_NO_VALUE);
    assert_true(sm_meter_scale(from, (sm_meter_reading){UINT64_MAX, 500, 401}) == SM_NO_VALUE);
}

static void names_are_utf8_that_a_spreadsheet_leaves_alone(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"pool-1 thread,2", "pool-1 thread,2"},
        {"=1+1", "%3D1+1"},
        {"1-2", "%31-2"},
        {"a\t\"b\"\n5% ", "a%09%22b%22%0A5%25%20"},
        {"\xED\xA0\xBD\xED\xB8\x80\xC3\xA9", "\xF0\x9F\x98\x80\xC3\xA9"},
        {"x\xED\xA0\xBD", "x%ED%A0%BD"},
        {"x\xC0\x80\xE2\x82", "x%C0%80%E2%82"},
    };
    for (size_t i = 0; i < SM_COUNT_OF(cases); i++) {
        sm_log file = {.fd = -1};
        sm_counter_table_name(&file, cases[i][0]);
        sm_log_bytes(&file, "", 1);
        assert_string_equal((const char *)file.pending, cases[i][1]);
        sm_log_close(&file);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(multiplexed_counts_are_scaled_within_their_interval),
        cmocka_unit_test(names_are_utf8_that_a_spreadsheet_leaves_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
