/* UTF-16 and UTF-32 text, as PowerShell and spreadsheets save it, through iconv. */
#include "readers/layers.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <iconv.h>

enum { LONGEST_CHARACTER = 4, CONVERTED_AT_ONCE = 64 * 1024 };

typedef struct encoding {
    sm_bytes mark;
    const char *name;
} encoding;

/* UTF-32LE's mark starts like UTF-16LE's, so it comes first. */
static const encoding encodings[] = {
    {{"\xFF\xFE\0\0", 4}, "UTF-32LE"},
    {{"\0\0\xFE\xFF", 4}, "UTF-32BE"},
    {{"\xFF\xFE", 2}, "UTF-16LE"},
    {{"\xFE\xFF", 2}, "UTF-16BE"},
};

typedef struct decoder {
    sm_input *outer;
    const encoding *encoding;
    iconv_t converter;
    sm_buffer converted;
    size_t handed_out;
} decoder;

static const encoding *encoding_of(sm_bytes head)
{
    for (size_t i = 0; i < SM_COUNT_OF(encodings); i++) {
        if (sm_bytes_equal(sm_bytes_head(head, encodings[i].mark.size), encodings[i].mark))
            return &encodings[i];
    }
    return NULL;
}

static bool unicode_recognises(sm_bytes head)
{
    return encoding_of(head) != NULL;
}

static bool is_open(iconv_t converter)
{
    return (intptr_t)converter != -1;
}

static void convert_some(decoder *d)
{
    const sm_bytes held = sm_input_peek(d->outer, LONGEST_CHARACTER);
    char *from = (char *)held.data;
    size_t left = held.size;
    size_t room = CONVERTED_AT_ONCE;
    d->converted.size = d->handed_out = 0;
    char *to = sm_buffer_room(&d->converted, room);
    iconv(d->converter, &from, &left, &to, &room);
    d->converted.size = CONVERTED_AT_ONCE - room;
    size_t used = held.size - left;
    if (used == 0 && held.size > 0) { /* half a surrogate pair, or a cut character */
        sm_buffer_add_text(&d->converted, "\xEF\xBF\xBD");
        used = sm_bytes_head(held, d->encoding->mark.size).size;
    }
    sm_input_consume(d->outer, used);
}

static size_t unicode_read(void *context, char *into, size_t room, sm_error *err)
{
    decoder *d = context;
    if (!is_open(d->converter)) {
        sm_error_set(err, SM_SYSTEM, SM_IN_FILE(d->outer->path),
                     "the C library cannot decode %s; save the file as UTF-8", d->encoding->name);
        return 0;
    }
    if (d->handed_out == d->converted.size)
        convert_some(d);
    const sm_bytes given =
        sm_bytes_head(sm_bytes_from(sm_buffer_bytes(&d->converted), d->handed_out), room);
    memcpy(into, given.data, given.size);
    d->handed_out += given.size;
    return given.size;
}

static sm_feed unicode_open(sm_input *outer)
{
    decoder *d = SM_NEW(decoder, 1);
    d->outer = outer;
    d->encoding = sm_must((void *)encoding_of(sm_input_peek(outer, SM_LAYER_HEAD)));
    d->converter = iconv_open("UTF-8", d->encoding->name);
    sm_input_consume(outer, d->encoding->mark.size);
    return (sm_feed){unicode_read, d};
}

static void unicode_close(sm_feed feed)
{
    decoder *d = feed.context;
    if (is_open(d->converter))
        iconv_close(d->converter);
    sm_buffer_free(&d->converted);
    free(d);
}

const sm_layer sm_layer_unicode = {unicode_recognises, unicode_open, unicode_close};
