#include "tests/support/support.h"

static void assert_lines(sm_bytes text, const char *joined, bool ends_cut)
{
    for (size_t block = 1; block <= text.size; block++) {
        sm_memory_feed memory = {text, block};
        sm_input in;
        sm_input_open(&in, "test", sm_feed_from_memory(&memory));
        sm_buffer seen = {0};
        for (sm_bytes line; sm_input_take_line(&in, &line);)
            sm_buffer_printf(&seen, "%d:%.*s|", (int)in.line, SM_SHOW(line));
        assert_string_equal(sm_buffer_text(&seen), joined);
        assert_int_equal(in.line_is_cut, ends_cut);
        assert_int_equal(in.offset, text.size);
        sm_buffer_free(&seen);
        sm_input_close(&in);
    }
}

static void every_line_end_reads_the_same(void **state)
{
    (void)state;
    assert_lines(SM_BYTES("a\n\nb c\n"), "1:a|2:|3:b c|", false);
    assert_lines(SM_BYTES("a\r\n\r\nb c\r\n"), "1:a|2:|3:b c|", false);
    assert_lines(SM_BYTES("a\r\r\n\r\r\nb c"), "1:a|2:|3:b c|", true);
    assert_lines(SM_BYTES("a\r\rb c\r"), "1:a|2:|3:b c|", false);
    assert_lines(SM_BYTES("a\r\n\rb c\n"), "1:a|2:|3:b c|", false);
}

static void a_claimed_length_allocates_only_what_arrives(void **state)
{
    (void)state;
    sm_memory_feed memory = {SM_BYTES("short"), 2};
    sm_input in;
    sm_input_open(&in, "test", sm_feed_from_memory(&memory));
    sm_bytes taken;
    sm_error err;
    assert_int_equal(sm_input_take(&in, UINT64_MAX, &taken, &err), SM_TRUNCATED);
    assert_true(in.capacity < 1 << 20);
    assert_int_equal(sm_input_take(&in, 5, &taken, &err), SM_OK);
    assert_true(sm_bytes_is(taken, "short"));
    sm_input_close(&in);
}

static void reading_ahead_gives_the_same_bytes(void **state)
{
    (void)state;
    enum { SIZE = 6 << 20 };
    uint64_t seed = 4;
    char *bytes = sm_alloc(SIZE, 1);
    for (size_t i = 0; i < SIZE; i++)
        bytes[i] = (char)(i % 251);
    for (int round = 0; round < 8; round++) {
        sm_memory_feed memory = {{bytes, SIZE}, 1000 + sm_test_random(&seed, 400000)};
        sm_input in;
        sm_input_open(&in, "test", sm_feed_from_memory(&memory));
        in.ahead_from = sm_test_random(&seed, 500000);
        /* Every other round stops early, while the thread still has work. */
        const int64_t until = round % 2 ? SIZE : SIZE / 3;
        while (in.offset < until) {
            const size_t wanted = 1 + sm_test_random(&seed, round < 4 ? 5000 : 900000);
            const sm_bytes held = sm_bytes_head(sm_input_peek(&in, wanted), wanted);
            assert_true(held.size == wanted || in.offset + held.size == SIZE);
            assert_int_equal(memcmp(held.data, bytes + in.offset, held.size), 0);
            sm_input_consume(&in, held.size);
        }
        sm_input_close(&in);
    }
    free(bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_line_end_reads_the_same),
        cmocka_unit_test(a_claimed_length_allocates_only_what_arrives),
        cmocka_unit_test(reading_ahead_gives_the_same_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
