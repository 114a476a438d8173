/* What a flame graph's boxes say. writers/web/flame/labels.js says the same after a zoom. */
#ifndef SM_RENDER_FLAME_LABELS_H
#define SM_RENDER_FLAME_LABELS_H

#include "render/flame/tree.h"

/* Offsets in `package.Class.method(parameters)`. Those of parts that it lacks are 0. */
typedef struct sm_name_parts {
    size_t owner, method, end;
} sm_name_parts;

sm_name_parts sm_flame_split_name(sm_bytes name);

/* The monospace columns that `text` needs. */
size_t sm_text_columns(sm_bytes text);
/* Adds a frame's name. To fit, it loses its package, its parameters and its class in turn. */
void sm_flame_add_label(sm_buffer *out, sm_bytes name, size_t columns);

#endif
