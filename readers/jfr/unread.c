#include "readers/jfr/unread.h"

/* Another profiler's samples have a stack, and by custom a name that says what they are. */
static bool is_sample(const sm_jfr_type *type)
{
    return sm_bytes_ends(type->name, "Sample") && type->fields >> SM_JFR_STACK & 1;
}

void sm_jfr_count_unread(sm_jfr_unread *unread, sm_jfr_context *context)
{
    const sm_jfr_chunk *chunk = &context->chunk;
    for (size_t i = 0; i < chunk->types.list.count; i++) {
        const sm_jfr_type *type = &chunk->types.list.items[i];
        const int64_t count = sm_jfr_content_of(chunk, type)->event_count;
        if (count == 0)
            continue;
        if (type->role >= SM_JFR_FIRST_CONTEXT_EVENT) {
            if (sm_bytes_ends(type->name, "Sample") &&
                !(is_sample(type) && context->symbols.now.methods))
                unread->stackless += count;
            continue;
        }
        const uint32_t name = sm_stacks_string(chunk->stacks, type->name);
        uint32_t *index = sm_map_at(&unread->kind_of_name, name);
        if (*index == SM_NONE) {
            *index = (uint32_t)unread->kinds.count;
            const char *kept =
                sm_arena_copy(&context->out->profile->arena, sm_stacks_text(chunk->stacks, name));
            SM_PUSH(&unread->kinds, (sm_unread){kept, 0, is_sample(type)});
        }
        unread->kinds.items[*index].count += count;
    }
}

static int compare_kinds(const void *left, const void *right, void *unused)
{
    (void)unused;
    const sm_unread *a = left, *b = right;
    const int order = SM_ORDER(b->count, a->count);
    return order ? order : strcmp(a->name, b->name);
}

void sm_jfr_finish_unread(sm_jfr_unread *unread, sm_sink *out)
{
    sm_sort(unread->kinds.items, unread->kinds.count, sizeof(sm_unread), compare_kinds, NULL);
    for (size_t i = 0; i < unread->kinds.count; i++) {
        const sm_unread *kind = &unread->kinds.items[i];
        SM_PUSH(&out->profile->sources.items[out->source].unread, *kind);
        if (kind->is_sample)
            sm_sink_warn(out, SM_NOWHERE, "it holds %s of the type %s, which cannot be read",
                         sm_format_counted(kind->count, "sample").text, kind->name);
    }
    if (unread->stackless > 0)
        sm_sink_warn(out, SM_NOWHERE, "the stacks of %s have a layout that cannot be read",
                     sm_format_counted(unread->stackless, "sample").text);
    SM_RELEASE(&unread->kinds);
    sm_map_free(&unread->kind_of_name);
}
