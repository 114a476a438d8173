#include "readers/dumps/lines.h"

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

/* Names are not escaped, so one ends at the line's last quote. */
static bool take_name(sm_bytes *line, sm_thread_header *header)
{
    *header = (sm_thread_header){
        .address = SM_BYTES(""), .state = SM_BYTES(""), .id = SM_UNKNOWN, .cpu = SM_UNKNOWN};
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
        } else if (sm_bytes_skip(&word, "nid=") && header->id == SM_UNKNOWN) {
            take_native_id(word, &header->id);
        } else {
            is_header |= sm_bytes_starts(word, "prio=") || sm_bytes_starts(word, "os_prio=");
        }
    }
    return is_header;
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
