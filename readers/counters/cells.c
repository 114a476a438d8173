#include "readers/counters/cells.h"

#include "base/limit.h"

enum { LONGEST_NUMBER = 64, COLUMNS_BESIDE_COUNTERS = 64, GREATEST_EXPONENT = 30 };

/* The length of the quoted cell that `text` starts with, or 0. */
static size_t measure_quoted(sm_bytes text)
{
    if (!sm_bytes_starts(text, "\""))
        return 0;
    for (size_t at = 1; at < text.size; at++) {
        if (text.data[at] == '"' && (++at == text.size || text.data[at] != '"'))
            return at;
    }
    return 0;
}

static sm_bytes take_cell(sm_bytes *line, sm_bytes separator)
{
    size_t start = 0;
    while (start < line->size &&
           (separator.size == 0 ? sm_is_blank(line->data[start]) : line->data[start] == ' '))
        start++;
    const sm_bytes rest = sm_bytes_from(*line, start);
    const size_t quoted = measure_quoted(rest);
    size_t end = quoted;
    while (end < rest.size &&
           !(separator.size == 0
                 ? sm_is_blank(rest.data[end])
                 : rest.data[end] == separator.data[0] &&
                       sm_bytes_equal(sm_bytes_head(sm_bytes_from(rest, end), separator.size),
                                      separator)))
        end++;
    *line = sm_bytes_from(rest, end + separator.size);
    const sm_bytes cell = sm_bytes_trim(sm_bytes_head(rest, end));
    return quoted > 0 && cell.size == quoted ? sm_bytes_trim((sm_bytes){cell.data + 1, quoted - 2})
                                             : cell;
}

void sm_row_split(sm_row *row, sm_bytes line, sm_bytes separator)
{
    const uint64_t most = (uint64_t)sm_limit_value(SM_LIMIT_COUNTERS) + COLUMNS_BESIDE_COUNTERS;
    row->count = 0;
    while (line.size > 0 && row->count < most)
        SM_PUSH(row, take_cell(&line, separator));
    if (!sm_is_empty_row(line))
        SM_PUSH(row, line);
    while (row->count > 0 && SM_LAST(row).size == 0)
        row->count--;
}

bool sm_is_empty_row(sm_bytes line)
{
    for (size_t i = 0; i < line.size; i++) {
        const char c = line.data[i];
        if (!sm_is_blank(c) && c != ',' && c != ';' && c != '"' && c != '|')
            return false;
    }
    return true;
}

sm_bytes sm_usual_separator(sm_bytes line)
{
    static const char separators[] = "\t;|,";
    size_t best = sizeof separators - 1;
    bool is_quoted = false;
    for (size_t i = 0; i < line.size; i++) {
        is_quoted ^= line.data[i] == '"';
        const char *found = is_quoted ? NULL : memchr(separators, line.data[i], best);
        best = found ? (size_t)(found - separators) : best;
    }
    return (sm_bytes){separators + best, best < sizeof separators - 1};
}

static bool is_missing(sm_bytes cell)
{
    static const char *const spellings[] = {
        "",     "-",   "--",   "NA", "N/A",
        "#N/A", "NaN", "null", "?",  "\xEF\xBF\xBD" /* jstat's NaN, before JDK 9 */};
    for (size_t i = 0; i < SM_COUNT_OF(spellings); i++) {
        if (sm_bytes_is_nocase(cell, spellings[i]))
            return true;
    }
    return sm_bytes_starts(cell, "<not") && sm_bytes_ends(cell, ">");
}

/* A number without its sign and exponent: runs of digits, and the marks between them. */
typedef struct numeral {
    char digits[LONGEST_NUMBER];
    size_t size;
    size_t runs, first_run, last_run;
    char last_mark, mark_before; /* ' ' for any that can only group */
} numeral;

static char take_mark(sm_bytes *text)
{
    static const char *const spaces[] = {
        " ", "'", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x89", "\xE2\x80\x99", "\xA0"};
    if (sm_bytes_skip(text, "."))
        return '.';
    if (sm_bytes_skip(text, ","))
        return ',';
    for (size_t i = 0; i < SM_COUNT_OF(spaces); i++) {
        if (sm_bytes_skip(text, spaces[i]))
            return ' ';
    }
    return 0;
}

static bool take_numeral(sm_bytes *text, numeral *number)
{
    for (;;) {
        size_t run = 0;
        for (; run < text->size && sm_is_digit(text->data[run]); run++)
            number->digits[number->size++] = text->data[run];
        *text = sm_bytes_from(*text, run);
        number->first_run = number->runs++ == 0 ? run : number->first_run;
        number->last_run = run;
        const char mark = text->size > 0 ? take_mark(text) : 0;
        if (run == 0 || mark == 0)
            return run > 0;
        /* Inner groups have three digits, or two in India. */
        if (number->runs > 1 && run != 3 && run != 2)
            return false;
        number->mark_before = number->last_mark;
        number->last_mark = mark;
    }
}

/* How many of the digits are decimals; negative if the marks make no sense. */
static int count_decimals(const numeral *number, sm_lone_mark mark)
{
    if (number->runs == 1)
        return 0;
    const bool may_group =
        number->last_run == 3 && number->first_run <= 3 && number->digits[0] != '0';
    if (number->last_mark == ' ' || number->last_mark == number->mark_before)
        return may_group ? 0 : -1;
    return number->runs == 2 && may_group && mark == SM_MARK_GROUPS ? 0 : (int)number->last_run;
}

static bool to_decimal(const numeral *number, int decimals, sm_decimal *value)
{
    sm_bytes digits = {number->digits, number->size};
    while (decimals > 0 && digits.size > 1 &&
           (decimals > SM_COUNTER_DECIMALS_MAX || digits.size > 18 ||
            digits.data[digits.size - 1] == '0')) {
        digits.size--;
        decimals--;
    }
    int64_t whole;
    if (!sm_parse_int(digits, &whole))
        return false;
    for (; decimals < 0; decimals++) {
        if (__builtin_mul_overflow(whole, 10, &whole))
            return false;
    }
    *value =
        decimals <= SM_COUNTER_DECIMALS_MAX ? (sm_decimal){whole, decimals} : (sm_decimal){0, 0};
    return true;
}

sm_cell_kind sm_parse_cell(sm_bytes cell, sm_lone_mark mark, sm_decimal *value)
{
    *value = SM_MISSING;
    sm_bytes rest = cell;
    const bool is_negative = sm_bytes_skip(&rest, "-") || sm_bytes_skip(&rest, "\xE2\x88\x92");
    if (!is_negative)
        sm_bytes_skip(&rest, "+");
    numeral number = {0};
    if (rest.size >= LONGEST_NUMBER || !take_numeral(&rest, &number))
        return is_missing(cell) ? SM_CELL_MISSING : SM_CELL_TEXT;
    int64_t exponent = 0;
    const bool has_exponent = sm_bytes_skip(&rest, "E") || sm_bytes_skip(&rest, "e");
    if (has_exponent) {
        sm_bytes_skip(&rest, "+");
        if (!sm_take_int(&rest, &exponent) || exponent > GREATEST_EXPONENT ||
            exponent < -GREATEST_EXPONENT)
            return SM_CELL_TEXT;
    }
    const int decimals = count_decimals(&number, has_exponent ? SM_MARK_IS_DECIMAL : mark);
    if (rest.size > 0 || decimals < 0)
        return SM_CELL_TEXT;
    if (!to_decimal(&number, decimals - (int)exponent, value))
        return SM_CELL_HUGE;
    value->digits = is_negative ? -value->digits : value->digits;
    return exponent > decimals ? SM_CELL_ROUNDED : SM_CELL_NUMBER;
}

sm_cell_kind sm_cell_kind_of(sm_bytes cell)
{
    sm_decimal unused;
    return sm_parse_cell(cell, SM_MARK_GROUPS, &unused);
}

bool sm_parse_time_cell(sm_bytes cell, sm_lone_mark mark, int64_t unit, int64_t *nanos)
{
    sm_decimal value;
    sm_parse_cell(cell, mark, &value);
    if (value.digits < 0)
        return false;
    const int64_t scale = sm_power_of_ten(value.decimals);
    return !__builtin_mul_overflow(value.digits / scale, unit, nanos) &&
           sm_add_checked(nanos, value.digits % scale * unit / scale);
}
