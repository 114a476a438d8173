#include "writers/locations.h"

#include "model/names/paths.h"

const sm_frame *sm_symbol_frame(const sm_view *view, uint32_t symbol)
{
    const uint32_t frame = view->symbols.items[symbol].frame;
    return frame != SM_NONE ? &view->profile->stacks.frames.items[frame] : NULL;
}

static bool is_inlined(const sm_view *view, const sm_view_node *node)
{
    const sm_frame *frame = sm_symbol_frame(view, node->symbol);
    return frame && frame->kind == SM_KIND_INLINED && node->parent != 0 &&
           sm_symbol_frame(view, view->nodes.items[node->parent].symbol);
}

sm_locations sm_locations_of(const sm_view *view, bool keeps_inlining)
{
    sm_locations locations = {.view = view, .places = SM_NEW(struct sm_place, view->nodes.count)};
    for (uint32_t i = 0; i < view->symbols.count; i++)
        SM_PUSH(&locations.chains, (struct sm_chain){i, SM_NONE, 0});
    sm_map known = {0};
    for (size_t i = 1; i < view->nodes.count; i++) {
        const sm_view_node *node = &view->nodes.items[i];
        locations.places[i] = (struct sm_place){node->symbol, node->parent};
        if (!keeps_inlining || !is_inlined(view, node))
            continue;
        const struct sm_place outer = locations.places[node->parent];
        uint32_t *chain = sm_map_at(&known, sm_pair(outer.chain, node->symbol));
        if (*chain == SM_NONE) {
            *chain = (uint32_t)locations.chains.count;
            SM_PUSH(&locations.chains, (struct sm_chain){node->symbol, outer.chain, 0});
        }
        locations.places[i] = (struct sm_place){*chain, outer.caller};
    }
    sm_map_free(&known);
    return locations;
}

void sm_locations_of_node(sm_locations *locations, uint32_t node)
{
    locations->stack.count = 0;
    for (; node != 0; node = locations->places[node].caller) {
        struct sm_chain *chain = &locations->chains.items[locations->places[node].chain];
        if (chain->id == 0) {
            SM_PUSH(&locations->used, locations->places[node].chain);
            chain->id = (uint32_t)locations->used.count;
        }
        SM_PUSH(&locations->stack, chain->id);
    }
}

/* The system name is the name with the JVM's descriptor. pprof would shorten a name that equals
 * its system name as if it were C++, so without a descriptor there is none. */
sm_function_names sm_name_function(const sm_view *view, uint32_t symbol, sm_strings *strings)
{
    const sm_bytes name = view->symbols.items[symbol].text;
    sm_function_names key = {.name = sm_intern(strings, name)};
    const sm_frame *frame = sm_symbol_frame(view, symbol);
    if (!frame)
        return key;
    const sm_stacks *stacks = &view->profile->stacks;
    const sm_function *function = &stacks->functions.items[frame->function];
    sm_bytes file = sm_stacks_text(stacks, function->file);
    const sm_bytes folders = sm_absolute_folders(file);
    if (view->naming.no_folders && folders.size > 0)
        file = sm_bytes_from(file, (size_t)(folders.data - file.data) + folders.size);
    key.file = sm_intern(strings, file);
    if (function->signature != 0) {
        sm_buffer text = {0};
        sm_buffer_add(&text, name);
        sm_add_descriptor(&text, sm_stacks_text(stacks, function->signature), view->naming);
        key.system_name = sm_intern(strings, sm_buffer_bytes(&text));
        sm_buffer_free(&text);
    }
    return key;
}

void sm_locations_free(sm_locations *locations)
{
    free(locations->places);
    SM_RELEASE(&locations->chains);
    SM_RELEASE(&locations->used);
    SM_RELEASE(&locations->stack);
}
