#include "model/view/digest.h"

static int compare_shares(const void *left, const void *right, void *unused)
{
    (void)unused;
    const sm_thread_share *a = left;
    const sm_thread_share *b = right;
    return a->total != b->total ? SM_ORDER(b->total, a->total) : sm_bytes_compare(a->name, b->name);
}

static void weigh_threads(sm_digest *digest)
{
    const sm_profile *profile = digest->view.profile;
    int64_t *totals = SM_NEW(int64_t, profile->labels.threads.count);
    for (size_t i = 0; i < profile->weights.count; i++) {
        const sm_weight *weight = &profile->weights.items[i];
        if (digest->view.node_of_weight[i] != SM_NONE)
            totals[profile->labels.sets.items[weight->labels].thread] += weight->value;
    }
    sm_buffer name = {0};
    for (size_t i = 1; i < profile->labels.threads.count; i++) {
        if (totals[i] == 0)
            continue;
        name.size = 0;
        sm_add_thread_name(&name, &profile->stacks, &profile->labels.threads.items[i]);
        const uint32_t id = sm_intern(&digest->thread_names, sm_buffer_bytes(&name));
        SM_EXTEND(&digest->threads, id);
        digest->threads.items[id - 1].name = sm_string(&digest->thread_names, id);
        digest->threads.items[id - 1].total += totals[i];
    }
    sm_sort(digest->threads.items, digest->threads.count, sizeof(sm_thread_share), compare_shares,
            NULL);
    sm_buffer_free(&name);
    free(totals);
}

sm_status sm_digest_build(sm_digest *digest, const sm_profile *profile, const sm_query *query,
                          uint32_t metric, sm_error *err)
{
    *digest = (sm_digest){0};
    sm_query flat = sm_flat_query(query);
    flat.metric = metric;
    SM_TRY(sm_view_build(&digest->view, profile, &flat, err));
    digest->methods = sm_methods_of(&digest->view);
    sm_methods_rank(&digest->methods);
    weigh_threads(digest);
    return SM_OK;
}

void sm_digest_free(sm_digest *digest)
{
    sm_view_free(&digest->view);
    SM_RELEASE(&digest->methods);
    SM_RELEASE(&digest->threads);
    sm_strings_free(&digest->thread_names);
}
