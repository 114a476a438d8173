#include "writers/flame/stacks.h"

sm_status sm_flame_stacks_build(sm_flame_stacks *stacks, const sm_job *job, const sm_query *query,
                                sm_error *err)
{
    *stacks = (sm_flame_stacks){0};
    if (!job->baseline.profile) {
        stacks->source = (sm_flame_source){&stacks->view, NULL};
        return sm_view_build(&stacks->view, job->profile, query, err);
    }
    stacks->source = (sm_flame_source){&stacks->diff.after, &stacks->diff};
    return sm_diff_build(&stacks->diff, job->profile, &job->baseline, query, err);
}

void sm_flame_stacks_free(sm_flame_stacks *stacks)
{
    sm_diff_free(&stacks->diff);
    sm_view_free(&stacks->view);
}

sm_status sm_flame_table_init(sm_flame_table *table, const sm_job *job, const sm_flame_tree *drawn,
                              sm_error *err)
{
    *table = (sm_flame_table){.tree = drawn, .has_thread_roots = job->query.threads};
    sm_flame_source source = drawn->source;
    if (job->query.reverse) {
        sm_query forward = job->query;
        forward.reverse = false;
        forward.keeps_glue = true; /* as a reversed diff does */
        SM_TRY(sm_flame_stacks_build(&table->own_stacks, job, &forward, err));
        table->script_reverses = table->own_stacks.source.view->nodes.count <= SM_FLAME_NODE_BUDGET;
        if (table->script_reverses)
            source = table->own_stacks.source;
    }
    if (table->script_reverses || job->picture.min_width > 0) {
        sm_flame_tree_build(&table->own_tree, source, 0, SM_FLAME_NODE_BUDGET);
        table->tree = &table->own_tree;
    }
    return SM_OK;
}

void sm_flame_table_free(sm_flame_table *table)
{
    sm_flame_tree_free(&table->own_tree);
    sm_flame_stacks_free(&table->own_stacks);
}
