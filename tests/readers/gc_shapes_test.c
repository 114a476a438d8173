/* A line that is read by its shape must say what the parser says. */
#include "readers/gc/unified/shapes.h"
#include "tests/support/support.h"

typedef struct bench {
    sm_gc_grammar grammar;
    sm_gc_shapes shapes;
    uint64_t seed;
} bench;

static int set_up(void **state)
{
    bench *at = *state = SM_NEW(bench, 1);
    sm_gc_index_rules(&at->grammar.with_id, sm_gc_rules_with_id);
    sm_gc_index_rules(&at->grammar.without_id, sm_gc_rules_without_id);
    sm_gc_shapes_init(&at->shapes, &at->grammar, true);
    at->seed = 1;
    return 0;
}

static int tear_down(void **state)
{
    sm_gc_shapes_free(&((bench *)*state)->shapes);
    free(*state);
    return 0;
}

static void assert_same_text(sm_bytes a, sm_bytes b)
{
    assert_int_equal(a.size, b.size);
    assert_true(a.size == 0 || a.data == b.data);
}

/* Returns whether the shape was used. */
static bool check_line(bench *at, sm_bytes line)
{
    sm_gc_message quick, slow;
    sm_gc_decorators labels = {0};
    at->shapes.credit = INT32_MAX;
    const sm_gc_shape *shape = sm_gc_find_shape(&at->shapes, line);
    if (!shape)
        return false;
    const sm_bytes rest = sm_gc_read_by_shape(shape, line.data, &quick);
    assert_true(sm_gc_take_labels(&labels, true, &line));
    sm_gc_parse_message(&at->grammar, &labels, line, &slow);
    assert_same_text(rest, line);
    assert_same_text(quick.text, slow.text);
    assert_ptr_equal(quick.rule, slow.rule);
    assert_int_equal(quick.id, slow.id);
    assert_int_equal(quick.generation, slow.generation);
    assert_int_equal(quick.tags, slow.tags);
    assert_int_equal(quick.is_verbose, slow.is_verbose);
    assert_memory_equal(quick.fields.numbers, slow.fields.numbers, sizeof slow.fields.numbers);
    assert_memory_equal(&quick.fields.change, &slow.fields.change, sizeof slow.fields.change);
    for (size_t i = 0; i < SM_GC_TEXTS_MAX; i++)
        assert_same_text(quick.fields.texts[i], slow.fields.texts[i]);
    return true;
}

/* Gives `model` other digits, and with `stretches` more of them, decimals and other units. */
static bool check_variant(bench *at, const char *model, bool stretches)
{
    sm_buffer line = {0};
    for (const char *c = model; *c; c++) {
        const bool varies = stretches && sm_test_random(&at->seed, 6) == 0;
        for (uint32_t i = varies && sm_is_digit(*c) ? sm_test_random(&at->seed, 20) : 0; i > 0; i--)
            sm_buffer_add_char(&line, sm_test_random(&at->seed, 12) ? '0' : '.');
        sm_buffer_add_char(&line, (char)(varies && *c == 'K' ? 'T' : *c));
    }
    bool is_used = false;
    for (int round = 0; round < 4; round++) {
        for (size_t i = 0; i < line.size; i++) {
            if (sm_is_digit(line.data[i]))
                line.data[i] = (char)('0' + sm_test_random(&at->seed, round == 1 ? 2 : 10));
        }
        is_used = check_line(at, sm_buffer_bytes(&line));
    }
    sm_buffer_free(&line);
    return is_used;
}

static void check_examples(bench *at, const sm_gc_rule *rows, const char *leader)
{
    for (const sm_gc_rule *row = rows; row->pattern; row++) {
        sm_buffer model = {0};
        sm_buffer_printf(&model, "%s%s", leader, row->example);
        const bool is_header = rows == sm_gc_rules_without_id && row->pattern[0] == 'U';
        assert_int_equal(check_variant(at, sm_buffer_text(&model), false), !is_header);
        for (int round = 0; round < 60; round++)
            check_variant(at, sm_buffer_text(&model), true);
        sm_buffer_free(&model);
    }
}

static void every_rule_reads_the_same_by_shape(void **state)
{
    check_examples(*state, sm_gc_rules_with_id, "[info][gc,phases      ] GC(12) ");
    check_examples(*state, sm_gc_rules_with_id, "[812][debug][gc,heap] GC(7) O: ");
    check_examples(*state, sm_gc_rules_without_id, "[info][gc,init                ] ");
}

static void numbers_that_round_or_overflow_go_the_long_way(void **state)
{
    assert_true(check_line(*state, SM_BYTES("[info][gc,heap] GC(1) CMS: 15K->4K(768K)")));
    assert_false(check_line(*state, SM_BYTES("[info][gc,heap] GC(1) CMS: 1.5K->4K(768K)")));
    assert_false(check_line(*state, SM_BYTES("[info][gc,heap] GC(1) CMS: 0000001T->4K(768K)")));
    assert_false(check_line(*state, SM_BYTES("[info][gc,phases] GC(1)   Other: 0.0000001ms")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_rule_reads_the_same_by_shape),
        cmocka_unit_test(numbers_that_round_or_overflow_go_the_long_way),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
