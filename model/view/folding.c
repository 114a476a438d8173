#include "model/view/folding.h"

static bool can_fold(sm_category category)
{
    return category != SM_CATEGORY_APPLICATION && category != SM_CATEGORY_MARKER &&
           category != SM_CATEGORY_FAILED;
}

uint32_t *sm_fold_stacks(const sm_stacks *stacks, const sm_texts *application)
{
    sm_category *categories = SM_NEW(sm_category, stacks->frames.count);
    for (size_t i = 0; i < stacks->frames.count; i++)
        categories[i] = sm_frame_category_in(stacks, &stacks->frames.items[i], application);
    uint32_t *shown = SM_NEW(uint32_t, stacks->nodes.count);
    bool *has_application = SM_NEW(bool, stacks->nodes.count);
    for (uint32_t i = 1; i < stacks->nodes.count; i++) {
        const uint32_t parent = stacks->nodes.items[i].parent;
        const sm_category category = categories[stacks->nodes.items[i].frame];
        has_application[i] = has_application[parent] || category == SM_CATEGORY_APPLICATION;
        shown[i] = has_application[parent] && can_fold(category) ? shown[parent] : i;
    }
    free(has_application);
    free(categories);
    return shown;
}
