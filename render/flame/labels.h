/* What a flame graph's boxes say. writers/flame/labels.js says the same after a zoom. */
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
/* Adds `text`, with its end cut off if it needs more than `columns`. */
void sm_add_fitted_text(sm_buffer *out, sm_bytes text, size_t columns);
/* The same for a frame's name, which loses its package, its parameters and its class in turn. */
void sm_flame_add_label(sm_buffer *out, sm_bytes name, size_t columns);

/* Adds " (16,735 samples, 12.34%)", which follows the name in flamegraph.pl's tooltips. */
void sm_flame_add_weight(sm_buffer *out, const sm_flame_tree *tree, const sm_flame_node *node);

/* For a differential graph. `weights` is a node's `self` or `total`.
 * Adds "10.0% → 20.0%, +10.0 points, 2.00× (100 samples → 220 samples)". */
void sm_flame_add_comparison(sm_buffer *out, const sm_flame_tree *tree, const int64_t *weights);
/* "2.00×", "new" or "removed". */
sm_short sm_flame_ratio(const sm_flame_tree *tree, const int64_t *weights);

#endif
