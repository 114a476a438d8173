#include "writers/pprof/locations.h"

#include "model/names/paths.h"
#include "model/names/spelling.h"
#include "schema/pprof.h"

/* There is a mapping for each sm_code, and this one more. */
enum { NATIVE_METHODS = SM_CODE_COUNT, MAPPING_COUNT };

typedef struct tables {
    sm_packer *packer;
    const sm_view *view;
    SM_ARRAY(sm_function_names) functions;
    sm_index function_index;
    uint32_t mapping_ids[MAPPING_COUNT]; /* 0 until it is packed */
    uint32_t mapping_count;
    SM_ARRAY(Pprof__Line) lines;
    SM_ARRAY(Pprof__Line *) line_pointers;
} tables;

static uint64_t pack_function(tables *t, sm_function_names key)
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
    const sm_frame *frame = sm_symbol_frame(view, symbol);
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
        line.function_id = pack_function(t, sm_name_function(t->view, symbol, &t->packer->strings));
        line.line = sm_symbol_frame(t->view, symbol) ? sm_symbol_frame(t->view, symbol)->line : 0;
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
}
