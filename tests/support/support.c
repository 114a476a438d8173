#include "tests/support/support.h"

#include "analysis/finish.h"
#include "readers/loading/stream.h"

uint32_t sm_test_random(uint64_t *seed, uint32_t bound)
{
    *seed += UINT64_C(0x9E3779B97F4A7C15);
    return (uint32_t)(sm_hash_word(*seed) % bound);
}

sm_status sm_test_try_read(sm_bytes bytes, size_t block, const char *format, sm_profile **profile,
                           sm_error *err)
{
    const sm_profile_options options = {0};
    const sm_origin origin = {.reader = format ? sm_reader_named(format) : NULL};
    sm_memory_feed memory = {bytes, block};
    *profile = sm_profile_new(&options);
    SM_TRY(sm_read_stream(*profile, "test", sm_feed_from_memory(&memory), &origin, err));
    return sm_profile_finish(*profile, err);
}

sm_profile *sm_test_read(sm_bytes bytes, size_t block)
{
    sm_profile *profile;
    sm_error err;
    if (sm_test_try_read(bytes, block, NULL, &profile, &err) != SM_OK)
        fail_msg("%s", err.message);
    return profile;
}

sm_job sm_test_job(const sm_profile *profile)
{
    return (sm_job){.profile = profile,
                    .query = {.metric = sm_profile_default_metric(profile)},
                    .picture = {.width = 1200, .min_width = -1}};
}

sm_buffer sm_test_write(const sm_job *job, const char *writer)
{
    sm_output out = SM_OUTPUT_IN_MEMORY;
    sm_error err;
    if (sm_writer_named(writer)->write(job, &out, &err) != SM_OK)
        fail_msg("%s", err.message);
    sm_buffer_text(&out.pending);
    return out.pending;
}

void sm_test_assert_collapsed(const sm_job *job, const char *expected)
{
    sm_buffer text = sm_test_write(job, "collapsed");
    assert_string_equal(text.data, expected);
    sm_buffer_free(&text);
}
