/* UTF-16 and UTF-32 text, as PowerShell and spreadsheets save it, through iconv.
 *
 * Programs append to such a file in their own encoding, so it is decoded in runs. */
#include "readers/io/layer.h"

#include "base/memory.h"
#include "base/utf8.h"

#include <errno.h>
#include <iconv.h>

enum {
    RUN_AT_ONCE = 32 << 10,
    LOOK_AHEAD = 256, /* bytes that tell UTF-8 from characters with no zero byte */
    SHORTEST_WITHIN_LINE = 8,
    FEWEST_UNITS = 4 /* of ASCII, to stand in for a byte order mark */
};

typedef struct encoding {
    const char *name;
    const char *mark;
    size_t width;  /* of a code unit, and of the mark */
    size_t low_at; /* where in a unit its lowest byte is */
} encoding;

/* UTF-32LE's mark starts like UTF-16LE's, so it comes first. */
static const encoding encodings[] = {{"UTF-32LE", "\xFF\xFE\0\0", 4, 0},
                                     {"UTF-32BE", "\0\0\xFE\xFF", 4, 3},
                                     {"UTF-16LE", "\xFF\xFE", 2, 0},
                                     {"UTF-16BE", "\xFE\xFF", 2, 1}};

typedef struct decoder {
    sm_input *outer;
    const encoding *wide; /* the last that was met */
    bool is_narrow;       /* the present run is UTF-8 */
    iconv_t converter;
    sm_buffer converted;
    size_t handed_out;
} decoder;

static bool is_text_byte(char c)
{
    return (unsigned char)c >= ' ' || sm_is_blank(c) || c == '\x1B';
}

static bool starts_with_mark(sm_bytes text, const encoding *wide)
{
    return sm_bytes_equal(sm_bytes_head(text, wide->width), (sm_bytes){wide->mark, wide->width});
}

static const encoding *marked_encoding(sm_bytes text)
{
    for (size_t i = 0; i < SM_COUNT_OF(encodings); i++) {
        if (starts_with_mark(text, &encodings[i]))
            return &encodings[i];
    }
    return NULL;
}

/* Whether the next `units` characters are ASCII text. */
static bool starts_with_ascii(sm_bytes text, const encoding *wide, size_t units)
{
    if (text.size < units * wide->width)
        return false;
    for (const char *unit = text.data; units-- > 0; unit += wide->width) {
        for (size_t i = 0; i < wide->width; i++) {
            if (i == wide->low_at ? !is_text_byte(unit[i]) || unit[i] & 0x80 : unit[i] != '\0')
                return false;
        }
    }
    return true;
}

static bool is_mostly_ascii(sm_bytes head, const encoding *wide)
{
    head = sm_bytes_head(head, SM_LAYER_HEAD);
    size_t ascii = 0;
    for (size_t at = 0; at < head.size; at += wide->width)
        ascii += starts_with_ascii(sm_bytes_from(head, at), wide, 1);
    return ascii >= FEWEST_UNITS && 2 * ascii * wide->width >= head.size;
}

/* Without a mark, the zero bytes of ASCII characters show the width and the byte order. */
static const encoding *encoding_of(sm_bytes head)
{
    const encoding *found = marked_encoding(head);
    /* A first line that holds no zero byte is UTF-8, whatever was appended to it. */
    const size_t zero = sm_bytes_find_char(head, '\0');
    const size_t line_end = sm_bytes_find_char(sm_bytes_head(head, zero), '\n');
    const bool starts_plain = line_end != SM_NOT_FOUND && line_end > 1;
    for (size_t i = 0; !found && !starts_plain && i < SM_COUNT_OF(encodings); i++)
        found = is_mostly_ascii(head, &encodings[i]) ? &encodings[i] : NULL;
    return found;
}

static bool starts_wide(const decoder *d, sm_bytes text)
{
    return marked_encoding(text) || starts_with_ascii(text, d->wide, 2);
}

/* Whether `text` is UTF-8, or nearly all ASCII, for as far as is looked or up to a wide line. A few
 * Chinese characters can pass for a short line of it, so within a line it must be long and last. */
static bool starts_narrow(const decoder *d, sm_bytes text, bool starts_line)
{
    sm_bytes ahead = sm_bytes_head(text, LOOK_AHEAD);
    const size_t zero = sm_bytes_find_char(ahead, '\0');
    if (!starts_line && (zero != SM_NOT_FOUND || ahead.size < SHORTEST_WITHIN_LINE))
        return false;
    if (zero != SM_NOT_FOUND) {
        ahead.size = sm_bytes_find_last(sm_bytes_head(ahead, zero), '\n') + 1;
        if (!starts_wide(d, sm_bytes_from(text, ahead.size)))
            return false;
    }
    size_t odd = 0;
    for (sm_bytes rest = ahead; rest.size > 0;) {
        if (!is_text_byte(rest.data[0]))
            return false;
        odd += sm_utf8_take(&rest) == SM_REPLACEMENT_CHARACTER;
    }
    return ahead.size > 2 && odd * 16 <= ahead.size;
}

/* How many of the first `size` bytes come before UTF-8 or another mark. */
static size_t measure_wide(const decoder *d, sm_bytes text, size_t size)
{
    bool was_ascii = true, was_line_end = true;
    for (size_t at = 0; at < size; at += d->wide->width) {
        const sm_bytes rest = sm_bytes_from(text, at);
        const bool is_ascii = starts_with_ascii(rest, d->wide, 1);
        if (!is_ascii &&
            (marked_encoding(rest) || (was_ascii && starts_narrow(d, rest, was_line_end))))
            return at;
        was_ascii = is_ascii;
        was_line_end =
            is_ascii && (rest.data[d->wide->low_at] == '\n' || rest.data[d->wide->low_at] == '\r');
    }
    return size;
}

/* How many of the first `size` bytes come before wide text, which starts near a zero byte. */
static size_t measure_narrow(const decoder *d, sm_bytes text, size_t size)
{
    const size_t zero = sm_bytes_find_char(text, '\0');
    if (zero == SM_NOT_FOUND)
        return size;
    for (size_t at = zero > 3 ? zero - 3 : 0; at <= zero && at < size; at++) {
        if (starts_wide(d, sm_bytes_from(text, at)))
            return at;
    }
    return zero < size ? zero + 1 : size;
}

static bool is_open(iconv_t converter)
{
    return (intptr_t)converter != -1;
}

static void use_encoding(decoder *d, const encoding *wide)
{
    if (wide == d->wide)
        return;
    if (d->wide && is_open(d->converter))
        iconv_close(d->converter);
    d->wide = wide;
    d->converter = iconv_open("UTF-8", wide->name);
}

/* Returns how many bytes it used: all but a last character that is not whole yet. */
static size_t convert(decoder *d, sm_bytes run)
{
    char *from = (char *)run.data;
    for (size_t left = run.size; left > 0;) {
        size_t room = 2 * left;
        char *to = sm_buffer_room(&d->converted, room);
        const bool is_stuck = iconv(d->converter, &from, &left, &to, &room) == (size_t)-1;
        d->converted.size = (size_t)(to - d->converted.data);
        if (!is_stuck || (errno == EINVAL && left < run.size))
            break;
        const size_t bad = left < d->wide->width ? left : d->wide->width;
        sm_utf8_add(&d->converted, SM_REPLACEMENT_CHARACTER);
        from += bad;
        left -= bad;
    }
    return (size_t)(from - run.data);
}

/* Decodes a run, or changes the encoding for the next. False at the end. */
static bool decode_some(decoder *d)
{
    const size_t wanted = RUN_AT_ONCE + 2 * LOOK_AHEAD;
    const sm_bytes text = sm_bytes_head(sm_input_peek(d->outer, wanted), wanted);
    const size_t most = sm_bytes_head(text, RUN_AT_ONCE).size;
    const encoding *marked = marked_encoding(text);
    d->converted.size = d->handed_out = 0;
    if (marked) {
        use_encoding(d, marked);
        d->is_narrow = false;
        sm_input_consume(d->outer, marked->width);
        return true;
    }
    const size_t size = d->is_narrow ? measure_narrow(d, text, most) : measure_wide(d, text, most);
    sm_bytes run = sm_bytes_head(text, size);
    if (size == 0) {
        d->is_narrow = !d->is_narrow;
        if (d->is_narrow && sm_bytes_starts(text, SM_UTF8_MARK))
            run.size = strlen(SM_UTF8_MARK);
    } else if (d->is_narrow) {
        sm_buffer_add(&d->converted, run);
    } else {
        run.size = convert(d, run);
    }
    sm_input_consume(d->outer, run.size);
    return text.size > 0;
}

static size_t unicode_read(void *context, char *into, size_t room, sm_error *err)
{
    decoder *d = context;
    while (d->handed_out == d->converted.size) {
        if (!is_open(d->converter)) {
            sm_error_set(err, SM_SYSTEM, SM_IN_FILE(d->outer->path),
                         "the C library cannot decode %s; save the file as UTF-8", d->wide->name);
            return 0;
        }
        if (!decode_some(d))
            return 0;
    }
    const sm_bytes given =
        sm_bytes_head(sm_bytes_from(sm_buffer_bytes(&d->converted), d->handed_out), room);
    memcpy(into, given.data, given.size);
    d->handed_out += given.size;
    return given.size;
}

static bool unicode_recognises(sm_bytes head)
{
    return encoding_of(head) != NULL;
}

static sm_feed unicode_open(sm_input *outer)
{
    decoder *d = SM_NEW(decoder, 1);
    d->outer = outer;
    use_encoding(d, sm_must((void *)encoding_of(sm_input_peek(outer, SM_LAYER_HEAD))));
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
