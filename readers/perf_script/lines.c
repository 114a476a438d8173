#include "readers/perf_script/lines.h"

/* A command has at most 15 bytes, so a header's fields are among its first few words. */
enum { HEADER_WORDS_MAX = 16 };

static bool parse_time(sm_bytes word, int64_t *time)
{
    return sm_bytes_drop(&word, ":") && sm_bytes_find_char(word, '.') != SM_NOT_FOUND &&
           sm_take_scaled(&word, SM_SECOND, time) && word.size == 0;
}

static bool parse_thread(sm_bytes word, int64_t *thread)
{
    return sm_take_int(&word, thread) &&
           (word.size == 0 || (sm_bytes_skip(&word, "/") && sm_parse_int(word, thread)));
}

static bool is_processor(sm_bytes word)
{
    int64_t number;
    return sm_bytes_skip(&word, "[") && sm_bytes_drop(&word, "]") && sm_parse_int(word, &number);
}

/* "cycles:ppp:" and "cpu_core/cycles/u:" are both cycles, but "sched:sched_switch:" is whole. */
static sm_bytes plain_event(sm_bytes event)
{
    sm_bytes_drop(&event, ":");
    size_t end = event.size;
    while (end > 0 && event.data[end - 1] != '\0' && strchr("ukhIGHpPSDWebR", event.data[end - 1]))
        end--;
    if (end > 1 && event.data[end - 1] == ':')
        event.size = end - 1;
    sm_bytes terms = event;
    const sm_bytes unit = sm_bytes_take_until(&terms, '/');
    if (unit.size == event.size)
        return event;
    terms = sm_bytes_take_until(&terms, '/');
    const sm_bytes first = sm_bytes_take_until(&terms, ',');
    if (first.size > 0 && !sm_bytes_contains(first, "="))
        return first;
    return sm_bytes_starts(first, "event=") ? event : unit; /* "cpu-clock/period=1000000/" */
}

/* Takes the fields that stand before `words[at]`, last first. The command is what remains. */
static void parse_origin(const sm_bytes *words, size_t at, sm_perf_header *header)
{
    int64_t thread;
    if (at > 1 && is_processor(words[at - 1]))
        at--;
    if (at > 1 && parse_thread(words[at - 1], &thread)) {
        header->thread = thread;
        at--;
    }
    const sm_bytes last = words[at - 1];
    header->command = (sm_bytes){words[0].data, (size_t)(last.data + last.size - words[0].data)};
}

static void parse_after_time(sm_bytes rest, sm_perf_header *header)
{
    int64_t period;
    sm_bytes next = rest;
    sm_bytes word = sm_bytes_take_word(&next);
    if (sm_parse_int(word, &period) && period >= 0) {
        header->period = period;
        rest = next;
        word = sm_bytes_take_word(&next);
    }
    const bool has_event = sm_bytes_ends(word, ":") || sm_bytes_starts(word, "PERF_RECORD_");
    header->event = has_event ? plain_event(word) : SM_BYTES("");
    header->rest = has_event ? next : rest;
}

/* Without a time, the event is the first word that ends in a colon and follows a number. */
static bool parse_untimed(const sm_bytes *words, size_t count, sm_bytes line,
                          sm_perf_header *header)
{
    int64_t number;
    for (size_t at = 2; at < count; at++) {
        if (!sm_bytes_ends(words[at], ":") || sm_is_digit(words[at].data[0]) ||
            !(is_processor(words[at - 1]) || parse_thread(words[at - 1], &number)))
            continue;
        const bool has_period =
            at > 2 && sm_parse_int(words[at - 1], &header->period) && header->period >= 0 &&
            (is_processor(words[at - 2]) || parse_thread(words[at - 2], &number));
        header->period = has_period ? header->period : SM_UNKNOWN;
        header->event = plain_event(words[at]);
        header->rest = sm_bytes_from(line, (size_t)(words[at].data - line.data) + words[at].size);
        parse_origin(words, at - has_period, header);
        return true;
    }
    return false;
}

bool sm_perf_parse_header(sm_bytes line, sm_perf_header *header)
{
    *header = (sm_perf_header){.thread = SM_UNKNOWN, .time = SM_UNKNOWN, .period = SM_UNKNOWN};
    sm_bytes words[HEADER_WORDS_MAX];
    sm_bytes rest = line;
    size_t count = 0;
    for (; count < HEADER_WORDS_MAX && (words[count] = sm_bytes_take_word(&rest)).size > 0;
         count++) {
        int64_t time;
        if (count > 0 && parse_time(words[count], &time)) {
            header->time = time;
            parse_origin(words, count, header);
            parse_after_time(rest, header);
            return true;
        }
    }
    return parse_untimed(words, count, line, header);
}

bool sm_perf_take_address(sm_bytes *line)
{
    sm_bytes rest = sm_bytes_trim(*line);
    uint64_t address;
    if (!sm_take_hex(&rest, &address) || (rest.size > 0 && !sm_is_blank(rest.data[0])))
        return false;
    *line = sm_bytes_trim_start(rest);
    return true;
}

/* Symbols and modules can both hold parentheses: "f(int) const (/tmp/a.so (deleted))". */
sm_perf_frame sm_perf_parse_frame(sm_bytes text)
{
    sm_perf_frame frame = {text, SM_BYTES("")};
    size_t open = 0;
    for (size_t at = text.size; sm_bytes_ends(text, ")") && at-- > 0;) {
        open += text.data[at] == ')';
        if (text.data[at] != '(' || --open > 0)
            continue;
        if (at == 0 || sm_is_blank(text.data[at - 1])) {
            frame.symbol = sm_bytes_trim_end(sm_bytes_head(text, at));
            frame.module = (sm_bytes){text.data + at + 1, text.size - at - 2};
        }
        break;
    }
    const size_t plus = sm_bytes_find_last(frame.symbol, '+');
    sm_bytes offset = sm_bytes_from(frame.symbol, plus);
    uint64_t unused;
    if (sm_bytes_skip(&offset, "+0x") && sm_take_hex(&offset, &unused) && offset.size == 0)
        frame.symbol.size = plus;
    return frame;
}
