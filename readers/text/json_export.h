/* Log entries in the array of a JSON document, or of several pages one after another. Each is
 * parsed by itself, so a large file needs little memory and a cut one keeps its entries. */
#ifndef SM_READERS_TEXT_JSON_EXPORT_H
#define SM_READERS_TEXT_JSON_EXPORT_H

#include "readers/io/input.h"
#include "readers/text/wrappings.h"

/* Ready when zeroed. */
typedef struct sm_json_export {
    bool is_in_array;
    sm_buffer message;
} sm_json_export;

/* NULL if a file that starts so is no such export. */
const sm_wrapping *sm_json_export_recognise(sm_bytes head);
/* False at the end, which sets `err` if it came too early. The entry lasts until the next call. */
bool sm_json_export_take(sm_json_export *export, sm_input *in, sm_entry *entry, sm_error *err);

#endif
