/* The sample log gives back what it was given, from memory and from its file. */
#include "model/time/sample_log.h"
#include "tests/support/support.h"

static int64_t random_amount(uint64_t *seed)
{
    static const int64_t edges[] = {SM_UNKNOWN, -1, 0, 1, 1, 1, INT64_MAX, -INT64_MAX};
    const uint32_t choice = sm_test_random(seed, SM_COUNT_OF(edges) + 2);
    return choice < SM_COUNT_OF(edges) ? edges[choice] : (int64_t)sm_hash_word(*seed) / 3;
}

static sm_logged_sample random_sample(uint64_t *seed)
{
    sm_logged_sample sample = {0};
    sample.weight = sm_test_random(seed, UINT32_MAX);
    sample.weight >>= sm_test_random(seed, 32);
    sample.measurement = sm_test_random(seed, 3);
    sample.decimals = (int)sm_test_random(seed, 2);
    sample.time = random_amount(seed);
    if (sm_test_random(seed, 2) == 0) /* so that steps have every length */
        sample.time /= INT64_C(1) << sm_test_random(seed, 63);
    sample.value = sm_test_random(seed, 3) == 0 ? -(int64_t)(*seed >> 1) : 1;
    sample.events = random_amount(seed);
    sample.nanos = random_amount(seed);
    sample.is_sighting = sm_test_random(seed, 4) == 0;
    sample.sighting = (sm_sighting){*seed, random_amount(seed)};
    return sample;
}

static void assert_same(const sm_logged_sample *a, const sm_logged_sample *b)
{
    assert_true(a->weight == b->weight && a->measurement == b->measurement && a->time == b->time);
    assert_true(a->value == b->value && a->events == b->events && a->nanos == b->nanos);
    assert_true(a->decimals == b->decimals && a->is_sighting == b->is_sighting);
    assert_true(!a->is_sighting ||
                (a->sighting.who == b->sighting.who && a->sighting.cpu == b->sighting.cpu));
}

/* Returns whether the log went to a file. */
static bool round_trip(size_t count)
{
    sm_sample_log log = {0};
    uint64_t seed = count;
    for (size_t i = 0; i < count; i++) {
        const sm_logged_sample sample = random_sample(&seed);
        sm_sample_log_add(&log, &sample);
    }
    seed = count;
    size_t read = 0;
    sm_sample_cursor cursor = {.log = &log};
    for (; sm_sample_cursor_next(&cursor); read++) {
        const sm_logged_sample expected = random_sample(&seed);
        assert_same(&expected, &cursor.sample);
    }
    sm_error err;
    assert_int_equal(sm_sample_cursor_close(&cursor, &err), SM_OK);
    assert_int_equal(read, count);
    const bool has_spilled = log.spilled > 0;
    sm_sample_log_free(&log);
    return has_spilled;
}

static void a_short_log_stays_in_memory(void **state)
{
    (void)state;
    assert_false(round_trip(0));
    assert_false(round_trip(1));
    assert_false(round_trip(30000));
}

static void a_long_log_spills(void **state)
{
    (void)state;
    assert_true(round_trip(700000));
}

static void nothing_is_lost_without_a_temporary_folder(void **state)
{
    (void)state;
    setenv("TMPDIR", "/dev/null/absent", 1);
    assert_false(round_trip(400000));
    unsetenv("TMPDIR");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_short_log_stays_in_memory), cmocka_unit_test(a_long_log_spills),
        cmocka_unit_test(nothing_is_lost_without_a_temporary_folder)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
