#include "tests/fuzz/exports.h"

#include "readers/text/plain.h"
#include "tests/fuzz/require.h"

static bool unwrap(sm_bytes input, size_t block, sm_buffer *out)
{
    sm_memory_feed memory = {input, block};
    sm_input raw;
    sm_input_open(&raw, "fuzz", sm_feed_from_memory(&memory));
    sm_plain_text text;
    sm_plain_text_open(&text, &raw);
    sm_error err;
    sm_bytes plain;
    if (sm_plain_text_put_in_order(&text, &err) == SM_OK &&
        sm_input_take_rest(text.in, &plain, &err) == SM_OK)
        sm_buffer_add(out, plain);
    const bool is_changed = text.in != &raw;
    sm_plain_text_close(&text);
    sm_input_close(&raw);
    return is_changed;
}

bool sm_fuzz_exports(sm_bytes input)
{
    sm_buffer whole = {0}, piecemeal = {0};
    const bool is_changed = unwrap(input, SIZE_MAX, &whole);
    unwrap(input, 1 + input.size / 7, &piecemeal);
    sm_require(sm_bytes_equal(sm_buffer_bytes(&whole), sm_buffer_bytes(&piecemeal)),
               "the size of the blocks changes nothing");
    sm_require(whole.size <= input.size + 2, "unwrapping adds no more than line ends");
    sm_buffer_free(&whole);
    sm_buffer_free(&piecemeal);
    return is_changed;
}
