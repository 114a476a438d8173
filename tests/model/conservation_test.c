/* Properties of random .hpl logs: weight is conserved, and block ends change nothing. */
#include "tests/support/support.h"

#include "schema/hpl1.h"
#include "schema/pprof.pb-c.h"
#include "writers/json.h"

enum { METHODS = 12, SAMPLES = 150, LOGS = 12, OPTION_BITS = 7 };

static void add_number(sm_buffer *log, uint64_t value, int size)
{
    while (size-- > 0)
        sm_buffer_add_char(log, (char)(value >> 8 * size));
}

static void add_string(sm_buffer *log, const char *text)
{
    add_number(log, strlen(text), 4);
    sm_buffer_add_text(log, text);
}

/* Names collide under --simple, --norm and the rules of collapsed stacks. */
static void add_method(sm_buffer *log, uint32_t id)
{
    static const char *const owners[] = {"La/B;", "Lz/B;", "La/B$$Lambda$1.7;",
                                         "La/B$$Lambda$2.8;"};
    static const char *const names[] = {"m", "m;x", "m:x"};
    add_number(log, SM_HPL_SIGNED_METHOD, 1);
    add_number(log, id, 8);
    const char *const texts[] = {"B.java",      owners[id % 4],          "",
                                 names[id % 3], id % 2 ? "(I)V" : "()V", ""};
    for (size_t i = 0; i < SM_COUNT_OF(texts); i++)
        add_string(log, texts[i]);
}

static sm_buffer random_log(uint64_t seed)
{
    sm_buffer log = {0};
    bool is_defined[METHODS] = {true}; /* so method 0 never is */
    for (int i = 0; i < SAMPLES; i++) {
        const int32_t depth = (int32_t)sm_test_random(&seed, 7) - 2;
        add_number(&log, i % 9 ? SM_HPL_TIMED_SAMPLE : SM_HPL_SAMPLE, 1);
        add_number(&log, (uint32_t)depth, 4);
        add_number(&log, sm_test_random(&seed, 3), 8);
        for (int field = 0; field < 2 && i % 9; field++)
            add_number(&log, 1000 + sm_test_random(&seed, 60), 8);
        for (int32_t frame = 0; frame < depth; frame++) {
            const uint32_t line = sm_test_random(&seed, 3);
            const uint32_t method = sm_test_random(&seed, METHODS);
            add_number(&log, line ? SM_HPL_LINE_FRAME : SM_HPL_FRAME, 1);
            add_number(&log, line, line ? 8 : 4);
            add_number(&log, method, 8);
            if (!is_defined[method])
                add_method(&log, method);
            is_defined[method] = true;
        }
    }
    return log;
}

static int64_t collapsed_total(const sm_job *job)
{
    sm_buffer text = sm_test_write(job, "collapsed");
    sm_bytes rest = sm_buffer_bytes(&text);
    sm_bytes previous = SM_BYTES("");
    int64_t total = 0;
    for (sm_bytes line; sm_bytes_take_line(&rest, &line); previous = line) {
        int64_t count = 0;
        assert_true(sm_parse_int(sm_bytes_from(line, sm_bytes_find_last(line, ' ') + 1), &count));
        assert_true(sm_bytes_compare(previous, line) < 0);
        total += count;
    }
    sm_buffer_free(&text);
    return total;
}

static int64_t pprof_total(const sm_job *job)
{
    sm_output out = SM_OUTPUT_IN_MEMORY;
    sm_error err;
    assert_int_equal(sm_writer_for_path(".pb")->write(job, &out, &err), SM_OK);
    Pprof__Profile *profile =
        sm_must(pprof__profile__unpack(NULL, out.pending.size, (uint8_t *)out.pending.data));
    int64_t total = 0;
    for (size_t i = 0; i < profile->n_sample; i++) {
        assert_true(profile->sample[i]->n_location_id > 0);
        total += profile->sample[i]->value[0];
    }
    for (size_t i = 0; i < profile->n_location; i++)
        assert_int_equal(profile->location[i]->id, i + 1);
    for (size_t i = 0; i < profile->n_function; i++)
        assert_int_equal(profile->function[i]->id, i + 1);
    pprof__profile__free_unpacked(profile, NULL);
    sm_output_finish(&out);
    return total;
}

static int64_t json_total(const sm_job *job, int64_t *filtered)
{
    sm_buffer text = sm_test_write(job, "json");
    json_t *root = sm_must(json_loads(text.data, 0, NULL));
    const json_t *cpu = json_object_get(json_object_get(root, "metrics"), "cpu");
    const json_t *top = json_object_get(cpu, "top");
    int64_t total = 0;
    for (size_t i = 0; i < json_array_size(top); i++)
        total += json_integer_value(json_object_get(json_array_get(top, i), "self"));
    assert_int_equal(json_integer_value(json_object_get(cpu, "total")), total);
    *filtered = json_integer_value(json_object_get(cpu, "filtered"));
    json_decref(root);
    sm_buffer_free(&text);
    return total;
}

static int64_t csv_total(const sm_job *job)
{
    sm_buffer text = sm_test_write(job, "csv");
    sm_bytes rest = sm_buffer_bytes(&text);
    sm_bytes line;
    int64_t total = 0;
    for (sm_bytes_take_line(&rest, &line); sm_bytes_take_line(&rest, &line);) {
        int64_t self = 0;
        sm_bytes_take_until(&line, ',');
        assert_true(sm_take_int(&line, &self));
        total += self;
    }
    sm_buffer_free(&text);
    return total;
}

static void assert_holds(const sm_job *job, const char *writer, sm_short expected)
{
    sm_buffer text = sm_test_write(job, writer);
    if (!strstr(text.data, expected.text))
        fail_msg("the %s output lacks '%s'", writer, expected.text);
    sm_buffer_free(&text);
}

static void every_writer_and_option_conserves_weight(void **state)
{
    (void)state;
    sm_filter filter = {0};
    sm_error err;
    assert_int_equal(sm_patterns_add(&filter.exclude, "^z.*x$", &err), SM_OK);
    for (unsigned bits = 0; bits < 1 << OPTION_BITS; bits++) {
        sm_buffer log = random_log(bits % LOGS);
        sm_profile *profile = sm_test_read(sm_buffer_bytes(&log), SIZE_MAX);
        sm_job job = sm_test_job(profile);
        job.top = SIZE_MAX;
        job.query.naming = (sm_naming){
            .lines = bits & 1, .signatures = bits & 2, .simple = bits & 4, .normalised = bits & 8};
        job.query.threads = bits & 16;
        job.query.reverse = bits & 32;
        job.query.filter = bits & 64 ? &filter : NULL;
        int64_t filtered = 0;
        const int64_t total = json_total(&job, &filtered);
        assert_int_equal(total + filtered, SAMPLES);
        assert_int_equal(filtered > 0, job.query.filter != NULL);
        assert_int_equal(collapsed_total(&job), total);
        assert_int_equal(pprof_total(&job), total);
        assert_int_equal(csv_total(&job), total);
        assert_holds(&job, "md", sm_format("**Total:** %d samples", (int)total));
        assert_holds(&job, "svg", sm_format("<title>all (%d samples, 100", (int)total));
        sm_profile_free(profile);
        sm_buffer_free(&log);
    }
    sm_filter_free(&filter);
}

/* All that is known of a log, its warnings included. */
static sm_buffer describe(sm_bytes log, size_t block)
{
    sm_profile *profile = sm_test_read(log, block);
    sm_job job = sm_test_job(profile);
    job.query.threads = job.query.naming.lines = true;
    sm_buffer all = sm_test_write(&job, "json");
    sm_buffer stacks = sm_test_write(&job, "collapsed");
    sm_buffer_add(&all, sm_buffer_bytes(&stacks));
    sm_buffer_free(&stacks);
    sm_profile_free(profile);
    return all;
}

static void block_ends_change_nothing(void **state)
{
    (void)state;
    static const size_t blocks[] = {1, 2, 13, 17, 29, 30, 1000, 4097};
    uint64_t seed = 5;
    for (uint64_t round = 0; round < LOGS; round++) {
        /* Longer than the head that readers bid on, which is read as one piece. */
        sm_buffer log = {0};
        while (log.size < 100000) {
            sm_buffer part = random_log(round + log.size);
            sm_buffer_add(&log, sm_buffer_bytes(&part));
            sm_buffer_free(&part);
        }
        log.size -= round % 3 == 1 ? sm_test_random(&seed, 200) : 0;
        if (round % 3 == 2)
            log.data[log.size - 1 - sm_test_random(&seed, 9000)] ^= 0x40;
        sm_buffer whole = describe(sm_buffer_bytes(&log), SIZE_MAX);
        for (size_t i = 0; i < SM_COUNT_OF(blocks); i++) {
            sm_buffer pieces = describe(sm_buffer_bytes(&log), blocks[i]);
            assert_true(sm_bytes_equal(sm_buffer_bytes(&pieces), sm_buffer_bytes(&whole)));
            sm_buffer_free(&pieces);
        }
        sm_buffer_free(&whole);
        sm_buffer_free(&log);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_writer_and_option_conserves_weight),
        cmocka_unit_test(block_ends_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
