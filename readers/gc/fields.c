#include "readers/gc/fields.h"

#include "base/text/words.h"

/* A number as its digits and how many of them are decimals. */
typedef struct decimal {
    int64_t digits;
    int places;
} decimal;

/* Sizes and durations stay below this, so that sums of a few cannot overflow. */
#define LARGEST (INT64_C(1) << 60)

enum { DIGITS_MAX = 18, PLACES_MAX = 9 };

/* The unit follows the number, so sm_take_scaled would have to read it twice. */
static inline const char *scan_decimal(const char *at, const char *end, decimal *number)
{
    const char *first = at;
    uint64_t digits = 0;
    for (; at < end && sm_is_digit(*at); at++)
        digits = digits * 10 + (uint64_t)(*at - '0');
    const ptrdiff_t whole = at - first;
    int places = 0;
    if (end - at >= 2 && (*at == '.' || *at == ',') && sm_is_digit(at[1])) {
        for (at++; at < end && sm_is_digit(*at); at++) {
            if (places < PLACES_MAX) {
                digits = digits * 10 + (uint64_t)(*at - '0');
                places++;
            }
        }
    }
    *number = (decimal){(int64_t)digits, places};
    return whole > 0 && whole + places <= DIGITS_MAX ? at : NULL;
}

static const int64_t tens[] = {1,      10,      100,      1000,      10000,
                               100000, 1000000, 10000000, 100000000, 1000000000};

static inline const char *scan_size(const char *at, const char *end, int64_t *bytes)
{
    decimal number;
    at = scan_decimal(at, end, &number);
    if (!at || at == end)
        return NULL;
    const int shift = *at == 'K'   ? 10
                      : *at == 'M' ? 20
                      : *at == 'G' ? 30
                      : *at == 'T' ? 40
                      : *at == 'B' ? 0
                                   : -1;
    if (shift < 0 || number.digits > LARGEST >> shift)
        return NULL;
    *bytes = number.digits << shift;
    if (number.places > 0)
        *bytes = (*bytes + tens[number.places] / 2) / tens[number.places];
    return at + 1;
}

/* "(256M)" gives a capacity, and "(9%)" none. */
static inline const char *scan_capacity(const char *at, const char *end, int64_t *capacity)
{
    if (at == end || *at != '(')
        return at;
    decimal share;
    const char *after = scan_size(at + 1, end, capacity);
    if (!after && (after = scan_decimal(at + 1, end, &share)) != NULL)
        after = after < end && *after == '%' ? after + 1 : NULL;
    return after && after < end && *after == ')' ? after + 1 : NULL;
}

static const char *scan_change(const char *at, const char *end, sm_gc_space *space)
{
    sm_gc_space read = SM_GC_NO_SPACE;
    int64_t earlier_capacity;
    if (!(at = scan_size(at, end, &read.before)) ||
        !(at = scan_capacity(at, end, &earlier_capacity)) || end - at < 2 || at[0] != '-' ||
        at[1] != '>' || !(at = scan_size(at + 2, end, &read.after)) ||
        !(at = scan_capacity(at, end, &read.capacity)))
        return NULL;
    *space = read;
    return at;
}

__attribute__((always_inline)) static inline const char *
scan_duration(const char *at, const char *end, int64_t *nanos)
{
    decimal number;
    at = scan_decimal(at, end, &number);
    if (!at)
        return NULL;
    at += at < end && *at == ' ';
    sm_bytes rest = {at, (size_t)(end - at)};
    int places;
    if (sm_bytes_skip(&rest, "ms"))
        places = 6;
    else if (sm_bytes_skip(&rest, "ns"))
        places = 0;
    else if (sm_bytes_skip(&rest, "seconds") || sm_bytes_skip(&rest, "secs") ||
             sm_bytes_skip(&rest, "sec") || sm_bytes_skip(&rest, "s"))
        places = 9;
    else
        return NULL;
    int64_t value;
    if (number.places > places)
        value = (number.digits + tens[number.places - places] / 2) / tens[number.places - places];
    else if (__builtin_mul_overflow(number.digits, tens[places - number.places], &value) ||
             value > LARGEST)
        return NULL;
    *nanos = value;
    return rest.data;
}

static inline const char *scan_integer(const char *at, const char *end, int64_t *value)
{
    const char *first = at;
    uint64_t digits = 0;
    for (; at < end && sm_is_digit(*at); at++)
        digits = digits * 10 + (uint64_t)(*at - '0');
    *value = (int64_t)digits;
    return at > first && at - first <= DIGITS_MAX ? at : NULL;
}

static bool move_to(sm_bytes *text, const char *at)
{
    if (at)
        *text = sm_bytes_from(*text, (size_t)(at - text->data));
    return at != NULL;
}

bool sm_gc_take_size(sm_bytes *text, int64_t *bytes)
{
    return move_to(text, scan_size(text->data, text->data + text->size, bytes));
}

bool sm_gc_take_change(sm_bytes *text, sm_gc_space *space)
{
    return move_to(text, scan_change(text->data, text->data + text->size, space));
}

bool sm_gc_take_duration(sm_bytes *text, int64_t *nanos)
{
    return move_to(text, scan_duration(text->data, text->data + text->size, nanos));
}

bool sm_gc_take_group(sm_bytes *text, sm_bytes *inside)
{
    enum { LONGEST = 200 };
    if (!sm_bytes_starts(*text, "("))
        return false;
    int depth = 0;
    for (size_t at = 0; at < text->size && at < LONGEST; at++) {
        depth += (text->data[at] == '(') - (text->data[at] == ')');
        if (depth == 0) {
            *inside = (sm_bytes){text->data + 1, at - 1};
            *text = sm_bytes_from(*text, at + 1);
            return true;
        }
    }
    return false;
}

/* Text up to the literal at `pattern`, which runs to the next field. */
static inline const char *scan_text(const char *at, const char *end, sm_bytes pattern,
                                    sm_bytes *text)
{
    const char *found = pattern.size == 0 ? end : sm_find_byte(at, end, pattern.data[0]);
    for (size_t same = 1; found < end && same < pattern.size && pattern.data[same] != '{';) {
        if ((size_t)(end - found) > same && found[same] == pattern.data[same]) {
            same++;
        } else {
            found = sm_find_byte(found + 1, end, pattern.data[0]);
            same = 1;
        }
    }
    *text = (sm_bytes){at, (size_t)(found - at)};
    return found < end || pattern.size == 0 ? found : NULL;
}

/* How many bytes are the same in both, before the pattern's next field. */
static inline size_t measure_literal(const char *at, const char *pattern, size_t most)
{
    size_t same = 0;
    for (; most - same >= SM_WORD_SIZE; same += SM_WORD_SIZE) {
        const uint64_t wanted = sm_load_word(pattern + same);
        const uint64_t stops =
            (wanted ^ sm_load_word(at + same)) | sm_mark_below(wanted ^ SM_EACH_BYTE('{'), 1);
        if (stops != 0)
            return same + sm_first_marked(stops);
    }
    while (same < most && at[same] == pattern[same] && pattern[same] != '{')
        same++;
    return same;
}

bool sm_gc_match_bytes(sm_bytes pattern, sm_bytes text, sm_gc_fields *fields)
{
    const char *at = text.data, *end = text.data + text.size;
    int64_t *number = fields->numbers;
    sm_bytes *words = fields->texts;
    for (;;) {
        const size_t left = (size_t)(end - at);
        const size_t same =
            measure_literal(at, pattern.data, left < pattern.size ? left : pattern.size);
        if (same == pattern.size)
            return true;
        at += same;
        if (pattern.data[same] != '{')
            return false;
        const char field = pattern.data[same + 1];
        pattern = (sm_bytes){pattern.data + same + 3, pattern.size - same - 3};
        while (field != 't' && at < end && *at == ' ')
            at++;
        at = field == 'n'   ? scan_integer(at, end, number++)
             : field == 'd' ? scan_duration(at, end, number++)
             : field == 's' ? scan_size(at, end, number++)
             : field == 'c' ? scan_change(at, end, &fields->change)
             : field == 't' ? scan_text(at, end, pattern, words++)
             : at == end    ? at
                            : NULL;
        if (!at)
            return false;
    }
}

/* Where the figures start: at the first word outside parentheses that is a size or a duration, or
 * at a group that opens with a digit, as in "(1.023s, 1.031s)". */
static size_t find_figures(sm_bytes text)
{
    const char *end = text.data + text.size, *counted = text.data;
    int depth = 0;
    for (const char *at = text.data; at < end && (at = sm_find_digit(at + 1, end)) < end;) {
        const char *after = at;
        while (after < end && sm_is_digit(*after))
            after++;
        if ((at[-1] == ' ' || at[-1] == '(') && (after == end || *after != ':')) {
            if (at[-1] == ' ' && at - text.data > 1 && at[-2] == ')')
                return (size_t)(at - text.data) - 1;
            for (; counted < at - 1; counted++)
                depth += (*counted == '(') - (*counted == ')');
            if (depth <= 0)
                return (size_t)(at - text.data) - 1;
        }
        at = after - 1;
    }
    return text.size;
}

static void skip_separators(sm_bytes *text)
{
    while (sm_bytes_skip(text, " ") || sm_bytes_skip(text, ",")) {
    }
}

sm_gc_report sm_gc_read_report(sm_bytes text)
{
    sm_gc_report report = {sm_bytes_head(text, find_figures(text)), SM_GC_NO_SPACE, SM_UNKNOWN,
                           false};
    sm_bytes rest = sm_bytes_from(text, report.title.size), stamps;
    while (sm_bytes_drop(&report.title, " ") || sm_bytes_drop(&report.title, ",")) {
    }
    skip_separators(&rest);
    if (sm_gc_take_change(&rest, &report.heap))
        skip_separators(&rest);
    if (sm_gc_take_group(&rest, &stamps))
        skip_separators(&rest);
    sm_gc_take_duration(&rest, &report.duration);
    report.is_whole = rest.size == 0;
    return report;
}
