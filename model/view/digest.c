#include "model/view/digest.h"

static int compare_shares(const void *left, const void *right, void *unused)
{
    (void)unused;
    const sm_share *a = left;
    const sm_share *b = right;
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
        sm_add_thread_title(&name, &profile->stacks, &profile->labels.threads.items[i]);
        const uint32_t id = sm_intern(&digest->thread_names, sm_buffer_bytes(&name));
        SM_EXTEND(&digest->threads, id);
        digest->threads.items[id - 1].name = sm_string(&digest->thread_names, id);
        digest->threads.items[id - 1].total += totals[i];
    }
    sm_sort(digest->threads.items, digest->threads.count, sizeof(sm_share), compare_shares, NULL);
    sm_buffer_free(&name);
    free(totals);
}

static void weigh_label(const sm_digest *digest, const char *label, sm_shares *shares)
{
    const sm_profile *profile = digest->view.profile;
    const uint32_t key = sm_strings_find(&profile->stacks.strings, sm_bytes_of(label));
    sm_map rows = {0};
    for (size_t i = 0; i < profile->weights.count && key != SM_NONE; i++) {
        const sm_weight *weight = &profile->weights.items[i];
        const uint32_t name = sm_labels_text(&profile->labels, weight->labels, key);
        if (digest->view.node_of_weight[i] == SM_NONE || name == 0)
            continue;
        uint32_t *row = sm_map_at(&rows, name);
        if (*row == SM_NONE) {
            *row = (uint32_t)shares->count;
            SM_PUSH(shares, (sm_share){sm_stacks_text(&profile->stacks, name), 0});
        }
        shares->items[*row].total += weight->value;
    }
    sm_sort(shares->items, shares->count, sizeof(sm_share), compare_shares, NULL);
    sm_map_free(&rows);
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
    weigh_label(digest, SM_LABEL_CLASS, &digest->classes);
    weigh_label(digest, SM_LABEL_FIELD, &digest->fields);
    weigh_label(digest, SM_LABEL_TARGET, &digest->targets);
    weigh_label(digest, SM_LABEL_MESSAGE, &digest->messages);
    return SM_OK;
}

void sm_digest_free(sm_digest *digest)
{
    sm_view_free(&digest->view);
    SM_RELEASE(&digest->methods);
    SM_RELEASE(&digest->threads);
    SM_RELEASE(&digest->classes);
    SM_RELEASE(&digest->fields);
    SM_RELEASE(&digest->targets);
    SM_RELEASE(&digest->messages);
    sm_strings_free(&digest->thread_names);
}
