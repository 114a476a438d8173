#include "readers/dumps/lines.h"

#include "readers/dumps/frames.h"

bool sm_parse_dump_banner(sm_bytes line, sm_bytes *prefix, sm_bytes *version)
{
    if (!sm_bytes_ends(line, ":"))
        return false;
    const size_t at = sm_bytes_find(line, "Full thread dump");
    if (at == SM_NOT_FOUND)
        return false;
    *prefix = sm_bytes_head(line, at);
    sm_bytes rest = sm_bytes_from(line, at);
    rest = sm_bytes_from(rest, sm_bytes_find(rest, " ("));
    *version = sm_bytes_skip(&rest, " (") ? sm_bytes_take_word(&rest) : rest;
    sm_bytes_drop(version, "):");
    return true;
}

static const sm_thread_header no_header = {.name = {"", 0},
                                           .address = {"", 0},
                                           .state = {"", 0},
                                           .awaited = {"", 0},
                                           .id = SM_UNKNOWN,
                                           .native_id = SM_UNKNOWN,
                                           .cpu = SM_UNKNOWN};

/* Names are not escaped, so one ends at the line's last quote. */
static bool take_name(sm_bytes *line, sm_thread_header *header)
{
    *header = no_header;
    if (!sm_bytes_skip(line, "\""))
        return false;
    const size_t quote = sm_bytes_find_last(*line, '"');
    if (quote == SM_NOT_FOUND)
        return false;
    header->name = sm_bytes_head(*line, quote);
    *line = sm_bytes_from(*line, quote + 1);
    return true;
}

static void take_native_id(sm_bytes word, int64_t *id)
{
    uint64_t hex;
    if (!sm_bytes_skip(&word, "0x"))
        sm_take_int(&word, id);
    else if (sm_take_hex(&word, &hex) && hex <= INT64_MAX)
        *id = (int64_t)hex;
}

bool sm_parse_jstack_header(sm_bytes line, sm_thread_header *header)
{
    if (!take_name(&line, header) || line.size == 0 || !sm_is_blank(line.data[0]))
        return false;
    bool is_header = false;
    for (sm_bytes word; (word = sm_bytes_take_word(&line)).size > 0;) {
        if (sm_bytes_skip(&word, "#")) {
            sm_take_int(&word, &header->id);
        } else if (sm_bytes_skip(&word, "cpu=")) {
            if (!sm_bytes_ends(word, "ms") || !sm_take_scaled(&word, SM_MILLISECOND, &header->cpu))
                header->cpu = SM_UNKNOWN;
        } else if (sm_bytes_skip(&word, "tid=")) {
            header->address = word;
            is_header = true;
        } else if (sm_bytes_skip(&word, "nid=")) {
            take_native_id(word, &header->native_id);
        } else {
            is_header |= sm_bytes_starts(word, "prio=") || sm_bytes_starts(word, "os_prio=");
        }
    }
    /* Tools that have only JMX to go by write zeros. */
    if (header->native_id == 0)
        header->native_id = SM_UNKNOWN;
    if (header->id == SM_UNKNOWN)
        header->id = header->native_id;
    header->has_end_mark = header->native_id != SM_UNKNOWN;
    return is_header;
}

bool sm_parse_jmx_header(sm_bytes line, sm_thread_header *header)
{
    sm_bytes rest = sm_bytes_head(line, sm_bytes_find(line, " owned by \""));
    if (!take_name(&rest, header) || !sm_bytes_starts(rest, " "))
        return false;
    if (sm_bytes_skip(&rest, " - Thread t@"))
        return sm_take_int(&rest, &header->id);
    for (sm_bytes word; (word = sm_bytes_take_word(&rest)).size > 0;) {
        if (sm_bytes_skip(&word, "Id=") || sm_bytes_skip(&word, "id=")) {
            sm_parse_int(word, &header->id);
        } else if (header->id != SM_UNKNOWN &&
                   (sm_bytes_skip(&word, "state=") || !sm_bytes_contains(word, "="))) {
            header->state = word;
            header->awaited =
                sm_bytes_trim(sm_bytes_from(line, (size_t)(word.data + word.size - line.data)));
            return sm_is_thread_state(word);
        }
    }
    return false;
}

/* Its states are the VM's, in which any thread that is not running is BLOCKED. */
bool sm_parse_forced_header(sm_bytes line, sm_thread_header *header)
{
    *header = no_header;
    if (!sm_bytes_skip(&line, "Thread ") || !sm_take_int(&line, &header->id) ||
        !sm_bytes_skip(&line, ": (state = "))
        return false;
    header->native_id = header->id;
    if (sm_bytes_starts(line, "IN_"))
        header->state = SM_BYTES("RUNNABLE");
    return true;
}

bool sm_parse_thread_header(sm_bytes line, sm_thread_header *header)
{
    return sm_parse_jmx_header(line, header) || sm_parse_jstack_header(line, header) ||
           sm_parse_forced_header(line, header);
}

bool sm_parse_plain_header(sm_bytes line, sm_thread_header *header)
{
    int64_t id;
    if (!sm_bytes_skip(&line, "#") || !sm_take_int(&line, &id) || !sm_bytes_skip(&line, " ") ||
        !take_name(&line, header))
        return false;
    header->id = id;
    sm_bytes_skip(&line, " virtual");
    header->state = sm_bytes_take_word(&line);
    int64_t time;
    return header->state.size == 0 || sm_parse_zoned_date(sm_bytes_trim(line), &time);
}

bool sm_parse_jstack_date(sm_bytes line, int64_t *time)
{
    const size_t size = strlen("2026-01-31 12:00:00");
    sm_bytes end = sm_bytes_from(line, line.size >= size ? line.size - size : line.size);
    bool is_zoned;
    return end.size == size && end.data[size - 3] == ':' && sm_take_date(&end, time, &is_zoned) &&
           end.size == 0;
}

bool sm_parse_zoned_date(sm_bytes line, int64_t *time)
{
    bool is_zoned;
    return sm_bytes_ends(line, "Z") && sm_take_date(&line, time, &is_zoned) && line.size == 0;
}

size_t sm_count_words(sm_bytes text)
{
    size_t count = 0;
    while (sm_bytes_take_word(&text).size > 0)
        count++;
    return count;
}

sm_bytes sm_without_words(sm_bytes line, size_t words)
{
    for (; words > 0 && line.size > 0; words--)
        sm_bytes_take_word(&line);
    return sm_bytes_trim(line);
}
