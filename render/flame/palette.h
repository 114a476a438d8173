/* A flame graph's colours. The script is given these tables, so they stand only here. */
#ifndef SM_RENDER_FLAME_PALETTE_H
#define SM_RENDER_FLAME_PALETTE_H

#include "render/canvas.h"
#include "render/flame/tree.h"

#define SM_FLAME_GROUND 0xFFFFFFu
#define SM_FLAME_INK 0x1B222Cu
#define SM_FLAME_FAINT 0x566170u

enum { SM_FLAME_SHADES = 25 }; /* the middle one stands for its category */
#define SM_FLAME_CATEGORIES (SM_CATEGORY_MERGED + 1)

/* As the legend has it. */
const char *sm_flame_category_name(sm_category category);
sm_colour sm_flame_shade(sm_category category, uint32_t shade);
/* It depends only on the category and the name, and the methods of a Java package share it. */
sm_colour sm_flame_symbol_colour(const sm_symbol *symbol);

/* A step of a differential graph's scale. */
typedef struct sm_flame_grade {
    const char *name;
    double least; /* change in size, as a percentage of the baseline's whole weight */
    sm_colour fill, ink;
} sm_flame_grade;

/* From removed frames, through falls and rises, to new frames. */
enum { SM_FLAME_GRADES = 11, SM_FLAME_UNCHANGED = SM_FLAME_GRADES / 2 };
extern const sm_flame_grade sm_flame_grades[SM_FLAME_GRADES];

/* How far a node's total moved, as a percentage of the baseline's whole weight. */
double sm_flame_change(const sm_flame_tree *tree, const sm_flame_node *node);
const sm_flame_grade *sm_flame_grade_of(const sm_flame_tree *tree, const sm_flame_node *node);

#endif
