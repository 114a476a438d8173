#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stdlib.h>

#include "agent/events/allocations.h"
#include "agent/events/thinning.h"

static void assert_near(int64_t value, int64_t expected, int percent)
{
    assert_in_range(value, expected - expected * percent / 100,
                    expected + expected * percent / 100);
}

/* size / (1 - exp(-size / gap)), from Python. */
static void weights_follow_the_formula(void **state)
{
    (void)state;
    assert_int_equal(sm_allocation_weight(16, 524288), 524296);
    assert_int_equal(sm_allocation_weight(524288, 524288), 829411);
    assert_int_equal(sm_allocation_weight(INT64_C(1) << 34, 65536), INT64_C(1) << 34);
}

/* The three values repeat once a step exactly, which would defeat evenly spaced points. */
static void thinning_keeps_each_kinds_total(void **state)
{
    (void)state;
    enum { STEP = 1024, ROUNDS = 100000 };
    static const int64_t values[] = {24, 200, 800, 5000};
    int64_t totals[SM_COUNT_OF(values)] = {0};
    _Atomic uint64_t line = 12345;
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < SM_COUNT_OF(values); i++)
            totals[i] += sm_thin(&line, STEP, values[i]);
    }
    for (size_t i = 0; i < SM_COUNT_OF(values); i++)
        assert_near(totals[i], values[i] * ROUNDS, 5);
    assert_true(llabs(totals[0] + totals[1] + totals[2] - (int64_t)STEP * ROUNDS) <= STEP);
}

/* 100,000 events a second, 50 frames deep, for a minute; then none. */
static void a_flood_costs_no_more_than_the_budget(void **state)
{
    (void)state;
    static sm_thinning thinning;
    sm_thinning_start(&thinning, 1024, 0);
    int64_t total = 0, kept_late = 0;
    for (int tick = 1; tick <= 700; tick++) {
        for (int i = 0; i < 10000 && tick <= 600; i++) {
            const int64_t value = sm_thinning_offer(&thinning, 1, 2000);
            total += value;
            kept_late += value > 0 && tick > 300;
            if (value > 0)
                sm_thinning_pay(&thinning, 50);
        }
        sm_budget_adjust(&thinning.budget, tick * SM_SECOND / 10);
    }
    assert_near(total, INT64_C(2000) * 10000 * 600, 1);
    assert_in_range(kept_late, 30 * 40, 30 * 130);
    assert_int_equal(thinning.budget.step, 1024);
}

static int references;

static void JNICALL delete_reference(JNIEnv *jni, jweak reference)
{
    (void)jni, (void)reference;
    references--;
}

static jboolean JNICALL is_same(JNIEnv *jni, jobject a, jobject b)
{
    (void)jni;
    return a == b;
}

static jboolean JNICALL has_exception(JNIEnv *jni)
{
    (void)jni;
    return JNI_FALSE;
}

static int64_t take_number(const unsigned char **at)
{
    int64_t value = 0;
    for (int shift = 0;; shift += 7) {
        value |= (int64_t)(**at & 0x7F) << shift;
        if (*(*at)++ < 0x80)
            return value;
    }
}

static void a_full_table_of_live_objects_thins_out_evenly(void **state)
{
    (void)state;
    enum { THREADS = 4, OBJECTS = 20000 };
    const struct JNINativeInterface_ functions = {.DeleteWeakGlobalRef = delete_reference,
                                                  .IsSameObject = is_same,
                                                  .ExceptionCheck = has_exception};
    JNIEnv jni = &functions;
    static uint32_t collections;
    static const sm_log_frame frames[100];
    sm_log log = {.fd = -1};
    sm_recorder_start(&log, &(sm_agent_options){0});
    sm_live_start(&(sm_collector){.collections = &collections});
    for (int i = 0; i < THREADS * OBJECTS; i++) {
        const sm_log_sample sample = {
            .thread = i / OBJECTS, .frames = {frames, SM_COUNT_OF(frames)}, .value = 1000};
        references++;
        sm_live_follow(&jni, &sample, (sm_live_object){(jweak)&references, .size = 16});
    }
    assert_in_range(references, 1000, 5000);
    collections++;
    assert_null(sm_live_stop(&jni));
    assert_int_equal(references, 0);

    int64_t totals[THREADS] = {0};
    for (const unsigned char *at = log.pending + SM_HPL_MAGIC_SIZE + 1;
         at < log.pending + log.pending_size;) {
        const bool is_live = *at++ == SM_HPL_TAG_LIVE;
        const int64_t length = take_number(&at);
        const unsigned char *field = at;
        at += length;
        int64_t fields[4] = {0};
        for (size_t i = 0; i < SM_COUNT_OF(fields) && is_live; i++)
            fields[i] = take_number(&field);
        totals[fields[1]] += fields[3];
    }
    for (int thread = 0; thread < THREADS; thread++)
        assert_near(totals[thread], INT64_C(1000) * OBJECTS, 3);
    sm_dictionary_stop();
    sm_log_close(&log);
}

static void events_are_a_list(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"", "cpu,alloc,live,lock"},
                                           {"event=wall", "wall"},
                                           {"event=all", "cpu,wall,alloc,live,lock"},
                                           {"event=lock,cpu,start=0", "cpu,lock"},
                                           {"event=lock%2C alloc", "alloc,lock"}};
    sm_agent_options options;
    sm_agent_error err;
    for (size_t i = 0; i < SM_COUNT_OF(cases); i++) {
        char list[SM_EVENT_LIST_SIZE];
        assert_true(sm_agent_options_parse(&options, cases[i][0], &err));
        sm_agent_events_list(&options.events, list);
        assert_string_equal(list, cases[i][1]);
    }
    assert_false(sm_agent_options_parse(&options, "event=", &err));
    assert_false(sm_agent_options_parse(&options, "event=cpu+locks", &err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(weights_follow_the_formula),
        cmocka_unit_test(thinning_keeps_each_kinds_total),
        cmocka_unit_test(a_flood_costs_no_more_than_the_budget),
        cmocka_unit_test(a_full_table_of_live_objects_thins_out_evenly),
        cmocka_unit_test(events_are_a_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
