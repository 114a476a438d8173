/* Mappings, functions and locations, as frames. */
#include "readers/pprof/file.h"

#include "base/limit.h"
#include "model/names/patterns.h"
#include "model/names/spelling.h"

typedef struct mapping {
    uint32_t path;
    sm_code hint;
    sm_kind kind;
    uint32_t frame; /* of an address with no symbol; SM_NONE until one is met */
} mapping;

typedef struct function {
    uint32_t name, system_name, file;
} function;

/* Many entries can name one long string, so work on a string is done once. */
typedef struct tables {
    sm_pprof *file;
    sm_stacks *stacks;
    SM_ARRAY(mapping) mappings; /* one for each path; the first stands for none */
    SM_ARRAY(function) functions;
    sm_map mapping_of_id, mapping_of_path, function_of_id;
    sm_map spelled;    /* a name and a hint, to the profile's function */
    sm_map signatures; /* a name and a system name, to the signature */
    sm_patterns drop, keep;
    sm_map is_dropped; /* by name */
    sm_buffer text;
} tables;

static sm_status enter_id(tables *t, sm_map *ids, const char *what, uint64_t id, size_t index,
                          sm_error *err)
{
    uint32_t *at = sm_map_at(ids, id);
    if (id == 0 || *at != SM_NONE)
        return sm_fail(err, SM_MALFORMED, t->file->where, "%s id %llu %s", what,
                       (unsigned long long)id,
                       id == 0 ? "is not allowed" : "is used twice" SM_PPROF_JOINED);
    *at = (uint32_t)index;
    return SM_OK;
}

static sm_status add_mapping(void *context, const void *entry, sm_error *err)
{
    tables *t = context;
    const Pprof__Mapping *read = entry;
    uint32_t path;
    SM_TRY(sm_pprof_string(t->file, read->filename, &path, err));
    uint32_t *index = sm_map_at(&t->mapping_of_path, path);
    if (*index == SM_NONE) {
        *index = (uint32_t)t->mappings.count;
        const sm_bytes text = sm_stacks_text(t->stacks, path);
        SM_PUSH(&t->mappings,
                sm_bytes_is(text, SM_PPROF_NATIVE_METHODS)
                    ? (mapping){path, SM_CODE_JAVA, SM_KIND_NATIVE, SM_NONE}
                    : (mapping){path, sm_module_code(text), SM_KIND_UNKNOWN, SM_NONE});
    }
    return enter_id(t, &t->mapping_of_id, "mapping", read->id, *index, err);
}

static sm_status add_function(void *context, const void *entry, sm_error *err)
{
    tables *t = context;
    const Pprof__Function *read = entry;
    function added;
    SM_TRY(sm_pprof_string(t->file, read->name, &added.name, err));
    SM_TRY(sm_pprof_string(t->file, read->system_name, &added.system_name, err));
    SM_TRY(sm_pprof_string(t->file, read->filename, &added.file, err));
    added.name = added.name != 0 ? added.name : added.system_name;
    SM_PUSH(&t->functions, added);
    return enter_id(t, &t->function_of_id, "function", read->id, t->functions.count - 1, err);
}

static uint32_t signature_of(tables *t, const function *of)
{
    uint32_t *signature = sm_map_at(&t->signatures, sm_pair(of->name, of->system_name));
    if (*signature == SM_NONE)
        *signature = sm_signature_after_name(t->stacks, of->name, of->system_name);
    return *signature;
}

static uint32_t function_of(tables *t, const function *of, sm_code hint)
{
    /* Go spells a method "main.Server.Run", which would pass for Java. */
    if (hint == SM_CODE_OTHER && sm_bytes_ends(sm_stacks_text(t->stacks, of->file), ".go"))
        hint = SM_CODE_NATIVE;
    uint32_t *spelled = sm_map_at(&t->spelled, sm_pair(of->name, hint));
    if (*spelled == SM_NONE)
        *spelled = sm_stacks_function(
            t->stacks, sm_function_spelled(t->stacks, sm_stacks_text(t->stacks, of->name), hint));
    sm_function result = t->stacks->functions.items[*spelled];
    result.file = of->file;
    result.signature = result.code == SM_CODE_JAVA ? signature_of(t, of) : 0;
    return sm_stacks_function(t->stacks, result);
}

/* Whether drop_frames names the function and keep_frames does not. Parameters do not count. */
static sm_status check_dropped(tables *t, uint32_t name, bool *is_dropped, sm_error *err)
{
    *is_dropped = false;
    if (t->drop.count == 0)
        return SM_OK;
    uint32_t *known = sm_map_at(&t->is_dropped, name);
    if (*known == SM_NONE) {
        sm_bytes text = sm_stacks_text(t->stacks, name);
        sm_bytes_skip(&text, ".");
        text = sm_bytes_head(text, sm_length_before_parameters(text));
        bool is_kept = false;
        SM_TRY(sm_patterns_match(&t->drop, text, is_dropped, err));
        if (*is_dropped)
            SM_TRY(sm_patterns_match(&t->keep, text, &is_kept, err));
        *known = *is_dropped && !is_kept;
    }
    *is_dropped = *known;
    return SM_OK;
}

static uint32_t unnamed_frame(tables *t, mapping *in)
{
    if (in->frame == SM_NONE)
        in->frame = sm_module_frame(t->stacks, sm_stacks_text(t->stacks, in->path));
    return in->frame;
}

static sm_status add_line(tables *t, const Pprof__Line *line, mapping *in, sm_kind kind,
                          bool *is_dropped, sm_error *err)
{
    const uint32_t index = sm_map_get(&t->function_of_id, line->function_id);
    if (index == SM_NONE)
        return sm_fail(err, SM_MALFORMED, t->file->where,
                       "a location names function %llu, which does not exist",
                       (unsigned long long)line->function_id);
    const function *of = &t->functions.items[index];
    SM_PUSH(&t->file->frames,
            of->name == 0
                ? unnamed_frame(t, in)
                : sm_stacks_frame(t->stacks, function_of(t, of, in->hint), line->line, kind));
    return check_dropped(t, of->name, is_dropped, err);
}

static sm_status add_location(void *context, const void *entry, sm_error *err)
{
    tables *t = context;
    sm_pprof *file = t->file;
    const Pprof__Location *read = entry;
    SM_TRY(sm_limit_check(SM_LIMIT_DEPTH, read->n_line, file->where, err));
    const uint32_t known = sm_map_get(&t->mapping_of_id, read->mapping_id);
    mapping *in = &t->mappings.items[known != SM_NONE ? known : 0];
    const size_t count = read->n_line > 0 ? read->n_line : 1;
    sm_pprof_location location = {file->frames.count, count, count};
    if (read->n_line == 0)
        SM_PUSH(&file->frames, unnamed_frame(t, in));
    for (size_t i = 0; i < read->n_line; i++) {
        bool is_dropped;
        SM_TRY(add_line(t, read->line[count - 1 - i], in, i > 0 ? SM_KIND_INLINED : in->kind,
                        &is_dropped, err));
        if (is_dropped && location.dropped_from == count)
            location.dropped_from = i;
    }
    SM_PUSH(&file->locations, location);
    return enter_id(t, &file->location_of_id, "location", read->id, file->locations.count - 1, err);
}

/* False if the pattern is not valid. */
static bool add_pattern(tables *t, sm_patterns *patterns, sm_bytes pattern)
{
    sm_error unused;
    t->text.size = 0;
    sm_buffer_printf(&t->text, "^(%.*s)$", SM_SHOW(pattern));
    return pattern.size == 0 ||
           sm_patterns_add(patterns, sm_buffer_text(&t->text), &unused) == SM_OK;
}

static sm_status read_tables(tables *t, sm_error *err)
{
    sm_pprof *file = t->file;
    sm_bytes drop;
    sm_bytes keep;
    SM_TRY(sm_pprof_text(file, file->run->drop_frames, &drop, err));
    SM_TRY(sm_pprof_text(file, file->run->keep_frames, &keep, err));
    if (!add_pattern(t, &t->keep, keep) || !add_pattern(t, &t->drop, drop))
        sm_sink_warn(file->out, SM_NOWHERE,
                     "its drop_frames or keep_frames is no valid pattern, so all frames are kept");
    SM_PUSH(&t->mappings, (mapping){.frame = SM_NONE});
    SM_TRY(sm_pprof_each(file, SM_PPROF_MAPPING, add_mapping, t, err));
    SM_TRY(sm_pprof_each(file, SM_PPROF_FUNCTION, add_function, t, err));
    return sm_pprof_each(file, SM_PPROF_LOCATION, add_location, t, err);
}

sm_status sm_pprof_read_locations(sm_pprof *file, sm_error *err)
{
    tables t = {.file = file, .stacks = &file->out->profile->stacks};
    const sm_status status = read_tables(&t, err);
    sm_map *const maps[] = {&t.mapping_of_id, &t.mapping_of_path, &t.function_of_id,
                            &t.spelled,       &t.signatures,      &t.is_dropped};
    for (size_t i = 0; i < SM_COUNT_OF(maps); i++)
        sm_map_free(maps[i]);
    SM_RELEASE(&t.mappings);
    SM_RELEASE(&t.functions);
    sm_patterns_free(&t.drop);
    sm_patterns_free(&t.keep);
    sm_buffer_free(&t.text);
    return status;
}
