#include "readers/text/recent.h"

enum { LONGEST_KEPT = 64 * 1024 };

void sm_recent_add(sm_recent_lines *recent, sm_bytes line, int64_t number)
{
    sm_recent_line *slot = &recent->ring[recent->added++ % SM_RECENT_LINES];
    slot->text.size = 0;
    sm_buffer_add(&slot->text, sm_bytes_head(line, LONGEST_KEPT));
    slot->number = number;
}

const sm_recent_line *sm_recent_at(const sm_recent_lines *recent, size_t back)
{
    if (back > recent->added || back > SM_RECENT_LINES)
        return NULL;
    return &recent->ring[(recent->added - back) % SM_RECENT_LINES];
}

sm_bytes sm_recent_text(const sm_recent_lines *recent, size_t back)
{
    const sm_recent_line *line;
    for (size_t i = 1; (line = sm_recent_at(recent, i)) != NULL; i++) {
        const sm_bytes text = sm_bytes_trim(sm_buffer_bytes(&line->text));
        if (text.size > 0 && --back == 0)
            return text;
    }
    return SM_BYTES("");
}

void sm_recent_free(sm_recent_lines *recent)
{
    for (size_t i = 0; i < SM_RECENT_LINES; i++)
        sm_buffer_free(&recent->ring[i].text);
}
