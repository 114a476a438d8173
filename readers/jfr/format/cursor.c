#include "readers/jfr/format/cursor.h"

#include "base/text/utf8.h"
#include "base/vector.h"

enum { STRING_NULL, STRING_EMPTY, STRING_POOLED, STRING_UTF8, STRING_UTF16, STRING_LATIN1 };

/* Most of a JDK's recording is the varints of stack frames, so their ends are counted in bulk. */
void sm_jfr_skip_varints(sm_jfr_cursor *cursor, uint64_t count)
{
    const sm_vector_loops *loops = sm_fastest_loops();
    while (count > 0 && !cursor->has_failed) {
        cursor->at += loops->skip_varints((sm_bytes){cursor->at, sm_jfr_left(cursor)}, &count);
        if (count > 0) {
            sm_jfr_varint(cursor);
            count--;
        }
    }
}

/* A surrogate is added in the JVM's modified UTF-8, whose pairs the model joins. */
static void add_unit(sm_buffer *text, uint32_t unit)
{
    if (unit < 0xD800 || unit > 0xDFFF) {
        sm_utf8_add(text, unit);
        return;
    }
    const char bytes[] = {(char)0xED, (char)(0x80 | (unit >> 6 & 0x3F)),
                          (char)(0x80 | (unit & 0x3F))};
    sm_buffer_add(text, (sm_bytes){bytes, sizeof bytes});
}

bool sm_jfr_string(sm_jfr_cursor *cursor, sm_buffer *text, uint64_t *key)
{
    const uint64_t tag = sm_jfr_fixed(cursor, 1);
    if (tag == STRING_POOLED)
        *key = sm_jfr_varint(cursor);
    if (tag > STRING_LATIN1)
        sm_jfr_fail(cursor);
    if (tag < STRING_UTF8 || tag > STRING_LATIN1)
        return tag == STRING_POOLED;
    const size_t length = sm_jfr_count(cursor);
    if (tag == STRING_UTF16 && !text) {
        sm_jfr_skip_varints(cursor, length);
    } else if (tag == STRING_UTF8 || !text) {
        if (text)
            sm_buffer_add(text, (sm_bytes){cursor->at, length});
        cursor->at += length;
    } else {
        for (size_t i = 0; i < length; i++)
            add_unit(text, (uint16_t)(tag == STRING_UTF16 ? sm_jfr_varint(cursor)
                                                          : sm_jfr_fixed(cursor, 1)));
    }
    return false;
}
