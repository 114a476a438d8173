#include "writers/pprof/locations.h"

#include "model/names/paths.h"
#include "model/names/spelling.h"
#include "schema/pprof.h"

/* There is a mapping for each sm_code, and this one more. */
enum { NATIVE_METHODS = SM_CODE_COUNT, MAPPING_COUNT };

typedef struct function_key {
    uint32_t name, system_name, file;
} function_key;

typedef struct tables {
    sm_packer *packer;
    const sm_view *view;
    SM_ARRAY(function_key) functions;
    sm_index function_index;
    uint32_t mapping_ids[MAPPING_COUNT]; /* 0 until it is packed */
    uint32_t mapping_count;
    SM_ARRAY(Pprof__Line) lines;
    SM_ARRAY(Pprof__Line *) line_pointers;
    sm_buffer text;
} tables;

/* NULL for a thread's root. */
static const sm_frame *frame_of(const sm_view *view, uint32_t symbol)
{
    const uint32_t frame = view->symbols.items[symbol].frame;
    return frame != SM_NONE ? &view->profile->stacks.frames.items[frame] : NULL;
}

static bool is_inlined(const sm_view *view, const sm_view_node *node)
{
    const sm_frame *frame = frame_of(view, node->symbol);
    return frame && frame->kind == SM_KIND_INLINED && node->parent != 0 &&
           frame_of(view, view->nodes.items[node->parent].symbol);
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

void sm_locations_of_node(sm_locations *locations, uint32_t node, Pprof__Sample *sample)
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
    sample->n_location_id = locations->stack.count;
    sample->location_id = locations->stack.items;
}

/* The system name is the name with the JVM's descriptor. pprof would shorten a name that equals
 * its system name as if it were C++, so without a descriptor there is none. */
static function_key key_of(tables *t, uint32_t symbol)
{
    sm_strings *strings = &t->packer->strings;
    const sm_bytes name = t->view->symbols.items[symbol].text;
    function_key key = {.name = sm_intern(strings, name)};
    const sm_frame *frame = frame_of(t->view, symbol);
    if (!frame)
        return key;
    const sm_stacks *stacks = &t->view->profile->stacks;
    const sm_function *function = &stacks->functions.items[frame->function];
    sm_bytes file = sm_stacks_text(stacks, function->file);
    const sm_bytes folders = sm_absolute_folders(file);
    if (t->view->naming.no_folders && folders.size > 0)
        file = sm_bytes_from(file, (size_t)(folders.data - file.data) + folders.size);
    key.file = sm_intern(strings, file);
    if (function->signature != 0) {
        t->text.size = 0;
        sm_buffer_add(&t->text, name);
        sm_buffer_add(&t->text, sm_stacks_text(stacks, function->signature));
        key.system_name = sm_intern(strings, sm_buffer_bytes(&t->text));
    }
    return key;
}

static uint64_t pack_function(tables *t, function_key key)
{
    const size_t known = t->functions.count;
    uint32_t index;
    SM_INTERN(index, &t->functions, &t->function_index, key, sizeof key);
    Pprof__Function function = PPROF__FUNCTION__INIT;
    function.id = (uint64_t)index + 1;
    function.name = key.name;
    function.system_name = key.system_name;
    function.filename = key.file;
    if (index == known)
        SM_PACK_ENTRY(t->packer, function, &function);
    return function.id;
}

/* Unless a mapping says that it has its symbols, pprof goes looking for a program to read. */
static uint64_t pack_mapping(tables *t, int which)
{
    if (t->mapping_ids[which] == 0) {
        Pprof__Mapping mapping = PPROF__MAPPING__INIT;
        mapping.id = t->mapping_ids[which] = ++t->mapping_count;
        mapping.filename =
            sm_packer_text(t->packer, which == NATIVE_METHODS ? SM_PPROF_NATIVE_METHODS
                                                              : sm_module_name((sm_code)which));
        mapping.has_functions = mapping.has_filenames = mapping.has_line_numbers = true;
        mapping.has_inline_frames = true;
        SM_PACK_ENTRY(t->packer, mapping, &mapping);
    }
    return t->mapping_ids[which];
}

static int mapping_of(const sm_view *view, uint32_t symbol)
{
    const sm_frame *frame = frame_of(view, symbol);
    if (!frame)
        return SM_CODE_THREAD;
    const uint32_t code = view->profile->stacks.functions.items[frame->function].code;
    return code == SM_CODE_JAVA && frame->kind == SM_KIND_NATIVE ? NATIVE_METHODS : (int)code;
}

static void pack_location(tables *t, const struct sm_chain *chains, uint32_t innermost)
{
    int mapping = mapping_of(t->view, chains[innermost].symbol);
    t->lines.count = t->line_pointers.count = 0;
    for (uint32_t at = innermost; at != SM_NONE; at = chains[at].outer) {
        const uint32_t symbol = chains[at].symbol;
        Pprof__Line line = PPROF__LINE__INIT;
        line.function_id = pack_function(t, key_of(t, symbol));
        line.line = frame_of(t->view, symbol) ? frame_of(t->view, symbol)->line : 0;
        SM_PUSH(&t->lines, line);
        /* A marker is known by its name. Other mixtures are left to their names too. */
        if (mapping_of(t->view, symbol) != mapping && mapping_of(t->view, symbol) != SM_CODE_MARKER)
            mapping = SM_CODE_OTHER;
    }
    for (size_t i = 0; i < t->lines.count; i++)
        SM_PUSH(&t->line_pointers, &t->lines.items[i]);
    Pprof__Location location = PPROF__LOCATION__INIT;
    location.id = chains[innermost].id;
    location.mapping_id = pack_mapping(t, mapping);
    location.n_line = t->line_pointers.count;
    location.line = t->line_pointers.items;
    SM_PACK_ENTRY(t->packer, location, &location);
}

void sm_pack_locations(sm_packer *packer, const sm_locations *locations)
{
    tables t = {.packer = packer, .view = locations->view};
    pack_mapping(&t, SM_CODE_OTHER); /* pprof takes the first for the program, so it has no name */
    for (size_t i = 0; i < locations->used.count; i++)
        pack_location(&t, locations->chains.items, locations->used.items[i]);
    SM_RELEASE(&t.functions);
    SM_RELEASE(&t.lines);
    SM_RELEASE(&t.line_pointers);
    sm_index_free(&t.function_index);
    sm_buffer_free(&t.text);
}

void sm_locations_free(sm_locations *locations)
{
    free(locations->places);
    SM_RELEASE(&locations->chains);
    SM_RELEASE(&locations->used);
    SM_RELEASE(&locations->stack);
}
