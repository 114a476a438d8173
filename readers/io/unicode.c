/* UTF-16 and UTF-32 text that starts with a byte order mark, as PowerShell and spreadsheets save
 * it. iconv reads the mark. */
#include "readers/io/layer.h"

#include "base/memory.h"

#include <errno.h>
#include <iconv.h>

enum { LONGEST_CHARACTER = 4 };

typedef struct decoder {
    sm_input *outer;
    const char *encoding;
    iconv_t converter;
    bool
        has_stray_line_end; /* the last byte so far is a line feed, and the last character is not */
} decoder;

/* NULL if there is no mark. That of UTF-32LE starts like that of UTF-16LE. */
static const char *marked_encoding(sm_bytes head)
{
    const sm_bytes mark = sm_bytes_head(head, 4);
    if (sm_bytes_equal(mark, SM_BYTES("\xFF\xFE\0\0")) ||
        sm_bytes_equal(mark, SM_BYTES("\0\0\xFE\xFF")))
        return "UTF-32";
    if (sm_bytes_starts(mark, "\xFF\xFE") || sm_bytes_starts(mark, "\xFE\xFF"))
        return "UTF-16";
    return NULL;
}

static bool is_open(const decoder *d)
{
    return (intptr_t)d->converter != -1;
}

static size_t unicode_read(void *context, char *into, size_t room, sm_error *err)
{
    decoder *d = context;
    if (!is_open(d)) {
        sm_error_set(err, SM_SYSTEM, SM_IN_FILE(d->outer->path),
                     "the C library cannot decode %s; save the file as UTF-8", d->encoding);
        return 0;
    }
    /* Enough for the mark and a character, so that only the end gives nothing. */
    const sm_bytes held = sm_input_peek(d->outer, 2 * LONGEST_CHARACTER);
    char *from = (char *)held.data, *to = into;
    size_t left = held.size;
    const int failure = iconv(d->converter, &from, &left, &to, &room) == (size_t)-1 ? errno : 0;
    if (to > into)
        d->has_stray_line_end = from[-1] == '\n' && to[-1] != '\n';
    sm_input_consume(d->outer, held.size - left);
    if (failure == EILSEQ || (failure == EINVAL && to == into))
        sm_error_set(err, SM_DAMAGED, sm_input_position(d->outer),
                     "the text is marked as %s, but is not valid as that from here on, and the "
                     "rest was not read; if UTF-8 was appended, give that as a file of its own",
                     d->encoding);
    /* Any two bytes of ASCII are a valid character of UTF-16. */
    else if (held.size == 0 && d->has_stray_line_end)
        sm_error_set(err, SM_DAMAGED, sm_input_position(d->outer),
                     "the text is marked as %s, but does not end as that, and its end was not "
                     "read; if UTF-8 was appended, give that as a file of its own",
                     d->encoding);
    return (size_t)(to - into);
}

static bool unicode_recognises(sm_bytes head)
{
    return marked_encoding(head) != NULL;
}

static sm_feed unicode_open(sm_input *outer)
{
    decoder *d = SM_NEW(decoder, 1);
    d->outer = outer;
    d->encoding = marked_encoding(sm_input_peek(outer, SM_LAYER_HEAD));
    d->converter = iconv_open("UTF-8", d->encoding);
    return (sm_feed){unicode_read, d};
}

static void unicode_close(sm_feed feed)
{
    decoder *d = feed.context;
    if (is_open(d))
        iconv_close(d->converter);
    free(d);
}

const sm_layer sm_layer_unicode = {unicode_recognises, unicode_open, unicode_close};
