/* The stacks that a flame graph draws, and those that its script is given. */
#ifndef SM_WRITERS_FLAME_STACKS_H
#define SM_WRITERS_FLAME_STACKS_H

#include "render/flame/tree.h"
#include "writers/writer.h"

/* The most call paths that a graph holds. */
enum { SM_FLAME_NODE_BUDGET = 150000 };

/* A view, or with a baseline a diff. Empty when zeroed. */
typedef struct sm_flame_stacks {
    sm_view view;
    sm_diff diff;
    sm_flame_source source; /* it points into this struct */
} sm_flame_stacks;

/* Free them even if this fails. */
sm_status sm_flame_stacks_build(sm_flame_stacks *stacks, const sm_job *job, const sm_query *query,
                                sm_error *err);
void sm_flame_stacks_free(sm_flame_stacks *stacks);

/* A search must find what the picture leaves out. So the script's tree ignores --minwidth, and is
 * not reversed: that makes far more call paths, and the script can do it as it goes. Only a tree
 * that is past the budget both ways is given as it is drawn, so that its leaves stay exact. */
typedef struct sm_flame_table {
    const sm_flame_tree *tree;
    bool script_reverses;
    bool has_thread_roots;
    sm_flame_stacks own_stacks;
    sm_flame_tree own_tree;
} sm_flame_table;

/* It may borrow the tree that is `drawn` for the job. Free it even if this fails. */
sm_status sm_flame_table_init(sm_flame_table *table, const sm_job *job, const sm_flame_tree *drawn,
                              sm_error *err);
void sm_flame_table_free(sm_flame_table *table);

#endif
