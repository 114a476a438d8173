/* A log entry as a JSON object. */
#ifndef SM_READERS_TEXT_JSON_ENTRY_H
#define SM_READERS_TEXT_JSON_ENTRY_H

#include "readers/text/wrappings.h"

/* Takes an object off the start of `text`, and says in `*wrapping` whose entry it is: NULL if it
 * is nobody's. The entry's text is put in `room`. False if no whole and valid object is there. */
bool sm_take_json_entry(sm_bytes *text, const sm_wrapping **wrapping, sm_entry *entry,
                        sm_buffer *room);

/* An entry's time from a date or a number; SM_UNKNOWN if `text` is neither. */
int64_t sm_entry_time(sm_bytes text);

#endif
