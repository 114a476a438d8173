/* The figures in a flame graph's tooltips. */
#ifndef SM_RENDER_FLAME_TOOLTIPS_H
#define SM_RENDER_FLAME_TOOLTIPS_H

#include "render/flame/tree.h"

/* Adds " (16,735 samples, 12.34%)", which follows the name in flamegraph.pl's tooltips. */
void sm_flame_add_weight(sm_buffer *out, const sm_flame_tree *tree, const sm_flame_node *node);

/* For a differential graph. `weights` is a node's `self` or `total`.
 * Adds "10.0% → 20.0%, +10.0 points, 2.00× (100 samples → 220 samples)". */
void sm_flame_add_comparison(sm_buffer *out, const sm_flame_tree *tree, const int64_t *weights);
/* "2.00×", "new" or "removed". */
sm_short sm_flame_ratio(const sm_flame_tree *tree, const int64_t *weights);

#endif
