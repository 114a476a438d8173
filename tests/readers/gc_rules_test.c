#include "base/text/words.h"
#include "model/gc/figures.h"
#include "readers/gc/unified/unified.h"
#include "tests/support/support.h"

static void check_examples(const sm_gc_rule *rows)
{
    sm_gc_rules rules;
    sm_gc_index_rules(&rules, rows);
    for (const sm_gc_rule *row = rows; row->pattern; row++) {
        sm_gc_message message = {.text = sm_bytes_of(row->example)};
        const sm_gc_rule *found = sm_gc_find_rule(&rules, &message);
        assert_true(row - rows < SM_GC_RULES_MAX);
        assert_string_equal(found ? found->pattern : "no rule", row->pattern);
    }
}

static void each_example_reaches_its_own_rule(void **state)
{
    (void)state;
    check_examples(sm_gc_rules_with_id);
    check_examples(sm_gc_rules_without_id);
}

static void word_searches_equal_plain_ones(void **state)
{
    (void)state;
    static const char letters[] = "abcdefgh/:09]\\\x80\xB0\xFF";
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        char text[24];
        const char *end = text + sm_test_random(&seed, sizeof text), *digit = text, *bracket = text;
        for (size_t i = 0; i < sizeof text; i++)
            text[i] = letters[sm_test_random(&seed, sizeof letters)];
        while (digit < end && !sm_is_digit(*digit))
            digit++;
        while (bracket < end && *bracket != ']')
            bracket++;
        assert_ptr_equal(sm_find_digit(text, end), digit);
        assert_ptr_equal(sm_find_byte(text, end, ']'), bracket);
    }
}

static void a_log_cut_anywhere_keeps_its_whole_pauses(void **state)
{
    (void)state;
    static const char *const logs[][2] = {
        {"[1.0s] GC(1) Pause Young 9M->1M(9M) 2.500ms",
         "\n[2.0s] GC(2) Pause Full 9M->1M(9M) 4.250ms"},
        {"1.000: [GC 9K->1K(9K), 0.0025 secs]",
         "\n2.000: [GC [ParNew: 9K->1K(9K), 0.004 secs], 0.00425 secs]"},
        {"1.000: [Pause Init Mark, 2.500 ms]", "\n2.000: [Pause Full 9M->1M(9M), 4.250 ms]"},
        {"<exclusive-end durationms=\"2.5\" />", "\n<exclusive-end durationms=\"4.25\" />"},
    };
    for (size_t i = 0; i < SM_COUNT_OF(logs); i++) {
        sm_buffer log = {0};
        sm_buffer_printf(&log, "%s%s", logs[i][0], logs[i][1]);
        for (size_t size = strlen(logs[i][0]); size <= log.size; size++) {
            sm_profile *profile = sm_test_read((sm_bytes){log.data, size}, 1 + size % 7);
            assert_int_equal(profile->gc.figures->pauses.total,
                             size == log.size ? 6750000 : 2500000);
            sm_profile_free(profile);
        }
        sm_buffer_free(&log);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_example_reaches_its_own_rule),
        cmocka_unit_test(word_searches_equal_plain_ones),
        cmocka_unit_test(a_log_cut_anywhere_keeps_its_whole_pauses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
