/* The flame graph as a part of an HTML page. */
#ifndef SM_WRITERS_FLAME_EMBED_H
#define SM_WRITERS_FLAME_EMBED_H

#include "writers/markup.h"
#include "writers/writer.h"

/* Writes an <svg class="flame"> with the legend and the boxes, but no title, table or script. */
sm_status sm_flame_embed(sm_markup *markup, const sm_view *view, const sm_picture_options *picture,
                         sm_error *err);

/* The same for a differential graph. */
sm_status sm_flame_embed_diff(sm_markup *markup, const sm_diff *diff,
                              const sm_picture_options *picture, sm_error *err);

/* The script that defines the class FlameGraph, which takes such an element over. See
 * writers/web/flame/graph.js:
 *
 *     const graph = new FlameGraph(svg, {onChange(state) {}});
 *     graph.show({names, categories, parents, symbols, kinds, self, unit, decimals, reverse});
 *     graph.setState({zoom, search, fold});    graph.state;    graph.matched; graph.resize(width);
 *
 * `names` and `categories` go by symbol, and the other arrays by node, as in an sm_view. With
 * `reverse` the script merges from the leaves itself. A theme may restyle flame-ground, flame-ink,
 * flame-faint, flame-card and flame-mark. */
extern const char sm_flame_js[];

#endif
