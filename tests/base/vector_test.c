#include "base/vector.h"
#include "tests/support/support.h"

enum { LONGEST = 300, ROUNDS = 5000 };

/* In a block of its own size, so that a sanitizer sees any step past its end. */
static char *random_text(uint64_t *seed, size_t size)
{
    char *text = SM_NEW(char, size);
    for (size_t i = 0; i < size; i++)
        text[i] = (char)(sm_test_random(seed, 2) ? '/' + sm_test_random(seed, 12)
                                                 : sm_test_random(seed, 256));
    return text;
}

static void both_fingerprints_agree_and_see_every_byte(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        const size_t size = SM_VECTOR_SIZE + sm_test_random(&seed, LONGEST);
        char *text = random_text(&seed, size);
        const sm_bytes bytes = {text, size};
        const sm_fingerprint print = sm_portable_loops.fingerprint(bytes);
        assert_int_equal(sm_fastest_loops()->fingerprint(bytes).low, print.low);
        text[sm_test_random(&seed, (uint32_t)size)] ^= (char)(1 << sm_test_random(&seed, 8));
        assert_int_not_equal(sm_fastest_loops()->fingerprint(bytes).high, print.high);
        free(text);
    }
}

static void only_digits_may_differ_within_a_shape(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int round = 0; round < ROUNDS; round++) {
        const size_t size = SM_VECTOR_SIZE + sm_test_random(&seed, LONGEST);
        char *text = random_text(&seed, size), *shape = SM_NEW(char, size);
        for (size_t i = 0; i < size; i++)
            shape[i] = sm_shape_of(text[i]);
        const size_t at = sm_test_random(&seed, (uint32_t)size);
        const char old = text[at];
        text[at] = (char)(old + (int)sm_test_random(&seed, 25) - 12);
        const bool fits = text[at] == old || (sm_is_digit(old) && sm_is_digit(text[at]));
        assert_int_equal(sm_portable_loops.has_shape((sm_bytes){text, size}, shape), fits);
        assert_int_equal(sm_fastest_loops()->has_shape((sm_bytes){text, size}, shape), fits);
        free(text);
        free(shape);
    }
}

static void both_skip_whole_varints_and_no_long_one(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int round = 0; round < ROUNDS; round++) {
        const size_t size = sm_test_random(&seed, LONGEST);
        char *text = SM_NEW(char, size);
        for (size_t i = 0; i < size; i++)
            text[i] = (char)(sm_test_random(&seed, 2 + round % 3) ? 0x81 : 0x7F);
        const uint64_t wanted = sm_test_random(&seed, 100);
        uint64_t left = wanted, other = wanted;
        const size_t skipped = sm_portable_loops.skip_varints((sm_bytes){text, size}, &left);
        assert_int_equal(sm_fastest_loops()->skip_varints((sm_bytes){text, size}, &other), skipped);
        assert_int_equal(other, left);
        size_t at = 0;
        for (uint64_t i = left; i < wanted; i++) {
            const size_t start = at;
            while (text[at++] & 0x80) {
            }
            assert_in_range(at - start, 1, 8);
        }
        assert_int_equal(at, skipped);
        assert_true(left == 0 || size - at < 64 || !memchr(text + at, 0x7F, 8));
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_fingerprints_agree_and_see_every_byte),
        cmocka_unit_test(only_digits_may_differ_within_a_shape),
        cmocka_unit_test(both_skip_whole_varints_and_no_long_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
