#include "tests/support/support.h"

#include "base/map.h"
#include "base/text/utf8.h"

#include <math.h>

static void scaled_numbers_are_exact(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        int64_t unit, value;
        const char *rest;
    } cases[] = {
        {"0.0201545 secs", SM_SECOND, 20154500, " secs"},
        {"2,911ms", SM_MILLISECOND, 2911000, "ms"},
        {"3, next", 10, 30, ", next"},
        {"0.0000000005", SM_SECOND, 1, ""},
        {"1.99999999999999999999999", SM_DAY, 2 * SM_DAY, ""},
    };
    for (size_t i = 0; i < SM_COUNT_OF(cases); i++) {
        sm_bytes text = sm_bytes_of(cases[i].text);
        int64_t value = 0;
        assert_true(sm_take_scaled(&text, cases[i].unit, &value));
        assert_int_equal(value, cases[i].value);
        assert_true(sm_bytes_is(text, cases[i].rest));
    }
    sm_bytes too_large = SM_BYTES("9223372036.9");
    int64_t value = 0;
    assert_false(sm_take_scaled(&too_large, SM_SECOND, &value));
    assert_int_equal(too_large.size, 12);
    assert_false(sm_parse_int(SM_BYTES("9223372036854775808"), &value));
}

static void durations_need_units(void **state)
{
    (void)state;
    int64_t nanos = 0;
    assert_true(sm_parse_duration(SM_BYTES("1h2m3.5s"), &nanos));
    assert_int_equal(nanos, 3723500 * SM_MILLISECOND);
    static const char *const refused[] = {"", "90", "s", "1m30", "-1s", "1,500ms", "999999999d"};
    for (size_t i = 0; i < SM_COUNT_OF(refused); i++)
        assert_false(sm_parse_duration(sm_bytes_of(refused[i]), &nanos));
}

static void dates_agree_with_the_c_library(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 5000; i++) {
        const int64_t nanos =
            (sm_test_random(&seed, UINT32_MAX) * INT64_C(1000) + i % 1000) * SM_MILLISECOND;
        const sm_short date = sm_format_date(nanos);
        sm_bytes text = sm_bytes_of(date.text);
        int64_t parsed = 0;
        bool zoned = false;
        assert_true(sm_take_date(&text, &parsed, &zoned) && zoned && text.size == 0);
        assert_int_equal(parsed, nanos);
    }
    sm_bytes west = SM_BYTES("1970-01-01T00:00:01,5-0130]");
    sm_bytes no_such_day = SM_BYTES("2023-02-29T00:00:00Z");
    int64_t parsed = 0;
    bool zoned = false;
    assert_true(sm_take_date(&west, &parsed, &zoned));
    assert_int_equal(parsed, 90 * SM_MINUTE + 1500 * SM_MILLISECOND);
    assert_false(sm_take_date(&no_such_day, &parsed, &zoned));
}

static void numbers_read_well(void **state)
{
    (void)state;
    assert_string_equal(sm_format_count(-123456).text, "-123,456");
    assert_string_equal(sm_format_fixed(-50, 3).text, "-0.05");
    assert_string_equal(sm_format_duration(999999).text, "1.00 ms");
    assert_string_equal(sm_format_duration(30500000).text, "30.5 ms");
    assert_string_equal(sm_format_duration(125 * SM_SECOND).text, "2 min 5 s");
    assert_string_equal(sm_format_size(1536).text, "1.50 KiB");
    assert_string_equal(sm_format_percent(0.001).text, "<0.01%");
    assert_string_equal(sm_format_percent(99.999).text, ">99.99%");
    assert_string_equal(sm_format_percent(NAN).text, "unknown");
}

static void any_bytes_become_valid_text(void **state)
{
    (void)state;
    static const unsigned char alphabet[] = {0,    0x1B, 'a',  0x80, 0x9B, 0xA0, 0xB8,
                                             0xBF, 0xC0, 0xC2, 0xED, 0xEF, 0xF0, 0xF4};
    uint64_t seed = 2;
    sm_buffer out = {0};
    for (int i = 0; i < 20000; i++) {
        char raw[8];
        for (size_t j = 0; j < sizeof raw; j++)
            raw[j] = (char)alphabet[sm_test_random(&seed, sizeof alphabet)];
        out.size = 0;
        sm_utf8_add_printable(&out, (sm_bytes){raw, sizeof raw});
        assert_int_equal(strcspn(sm_buffer_text(&out), "\x1B"), out.size);
        sm_utf8_add_valid(&out, (sm_bytes){raw, sizeof raw});
        assert_true(sm_utf8_is_valid(sm_buffer_bytes(&out)));
    }
    sm_buffer_free(&out);
    assert_false(sm_utf8_is_valid(SM_BYTES("\xC0\x80")));
    assert_false(sm_utf8_is_valid(SM_BYTES("\xED\xA0\x80")));
}

static void a_map_keeps_what_an_array_does(void **state)
{
    (void)state;
    enum { KEYS = 5000 };
    static uint32_t expected[KEYS];
    memset(expected, 0xFF, sizeof expected);
    sm_map map = {0};
    uint64_t seed = 3;
    for (uint32_t i = 0; i < KEYS; i++) {
        const uint32_t key = sm_test_random(&seed, KEYS);
        *sm_map_at(&map, sm_pair(key, 0)) = expected[key] = i;
    }
    for (uint32_t key = 0; key < KEYS; key++)
        assert_int_equal(sm_map_get(&map, sm_pair(key, 0)), expected[key]);
    sm_map_free(&map);
}

static void sorting_by_number_keeps_ties_in_order(void **state)
{
    (void)state;
    enum { COUNT = 3000 };
    static struct item {
        uint32_t place, number;
    } items[COUNT];
    static const uint32_t masks[] = {0, 0x7, 0xF0000, 0x80000801, UINT32_MAX};
    uint64_t seed = 5;
    for (size_t m = 0; m < SM_COUNT_OF(masks); m++) {
        for (uint32_t i = 0; i < COUNT; i++)
            items[i] = (struct item){i, sm_test_random(&seed, UINT32_MAX) & masks[m]};
        sm_sort_by_number(items, COUNT, sizeof *items, offsetof(struct item, number));
        for (size_t i = 1; i < COUNT; i++)
            assert_true(sm_pair(items[i - 1].number, items[i - 1].place) <
                        sm_pair(items[i].number, items[i].place));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scaled_numbers_are_exact),
        cmocka_unit_test(durations_need_units),
        cmocka_unit_test(dates_agree_with_the_c_library),
        cmocka_unit_test(numbers_read_well),
        cmocka_unit_test(any_bytes_become_valid_text),
        cmocka_unit_test(a_map_keeps_what_an_array_does),
        cmocka_unit_test(sorting_by_number_keeps_ties_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
