/* What the flame graph's writers share. */
#ifndef SM_WRITERS_FLAME_FLAME_H
#define SM_WRITERS_FLAME_FLAME_H

#include "render/flame/draw.h"
#include "writers/flame/stacks.h"
#include "writers/markup.h"

typedef struct sm_flame {
    sm_flame_tree tree;
    sm_flame_shape shape;
    sm_flame_layout layout;
    sm_flame_picture picture; /* it points into this struct */
    bool fills_window;
    sm_arena arena;
} sm_flame;

/* Lays the graph out. It has no heading yet. */
void sm_flame_init(sm_flame *flame, sm_flame_source source, const sm_picture_options *options,
                   uint32_t max_rows);
void sm_flame_free(sm_flame *flame);

/* Sets the title, and the notes that say what is shown and what is not. */
void sm_flame_describe(sm_flame *flame, const sm_job *job);

/* Writes the <svg> element, and leaves it open. */
sm_status sm_flame_open_svg(sm_markup *markup, sm_flame *flame, sm_error *err);

/* JSON for the script: how the graph looks (a FlameLook), and its tree (a FlameTable). */
void sm_flame_add_look(sm_buffer *json, const sm_flame *flame);
void sm_flame_add_table(sm_buffer *json, const sm_flame_table *given);

#endif
