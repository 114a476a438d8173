/* pprof, gzipped or plain. docs/outputs.md says what goes where. */
#include "writers/pprof/samples.h"

#include <libdeflate.h>

/* Higher levels take several times as long for a few percent. */
enum { GZIP_LEVEL = 2, MAPPING_ID = 1 };

static Pprof__ValueType value_type(sm_packer *packer, const char *type, const char *unit)
{
    Pprof__ValueType result = PPROF__VALUE_TYPE__INIT;
    result.type = sm_packer_text(packer, type);
    result.unit = sm_packer_text(packer, unit);
    return result;
}

static void pack_sample_types(sm_packer *packer, const sm_columns *columns)
{
    for (size_t i = 0; i < columns->list.count; i++) {
        const sm_column *column = &columns->list.items[i];
        Pprof__ValueType type = value_type(packer, column->type, column->unit);
        Pprof__ValueType *types[] = {&type};
        Pprof__Profile part = PPROF__PROFILE__INIT;
        part.n_sample_type = 1;
        part.sample_type = types;
        sm_packer_add(packer, &part);
    }
}

/* Says what each sample type holds, so that reading the file gives the same metrics again. */
static void pack_comments(sm_packer *packer, const sm_profile *profile, const sm_columns *columns)
{
    static const char *const part_names[] = {"value", "events", "nanoseconds"};
    sm_buffer text = {0};
    for (size_t i = 0; i < columns->list.count; i++) {
        const sm_column *column = &columns->list.items[i];
        const sm_metric *metric = &profile->metrics.items[column->metric];
        text.size = 0;
        sm_buffer_printf(&text, "#stackmill\t%s\t%s\t%s\t%s\t%d", column->type,
                         part_names[column->part], metric->name, metric->unit, metric->decimals);
        int64_t comment = sm_packer_string(packer, sm_buffer_bytes(&text));
        Pprof__Profile part = PPROF__PROFILE__INIT;
        part.n_comment = 1;
        part.comment = &comment;
        sm_packer_add(packer, &part);
    }
    sm_buffer_free(&text);
}

static void pack_run(sm_packer *packer, const sm_view *view, const sm_columns *columns)
{
    const sm_column *own = &columns->list.items[columns->default_column];
    Pprof__Profile part = PPROF__PROFILE__INIT;
    part.default_sample_type = sm_packer_text(packer, own->type);
    Pprof__ValueType period_type = value_type(packer, own->type, own->unit);
    part.period_type = &period_type;
    const bool counts_samples = strcmp(view->metric->unit, SM_UNIT_SAMPLES) == 0;
    if (counts_samples && own->part == SM_PART_VALUE)
        part.period = 1;
    else if (view->metric->period != SM_UNKNOWN)
        part.period = view->metric->period;
    if (view->profile->timelines.count > 0) {
        const sm_timeline *timeline = &view->profile->timelines.items[0];
        const sm_span kept = sm_timeline_clip(timeline, (sm_span){0, timeline->length});
        part.duration_nanos = sm_span_length(kept);
        if (timeline->start != SM_UNKNOWN && !sm_span_is_empty(kept))
            part.time_nanos = sm_add_clamped(timeline->start, kept.first);
    }
    /* Without a mapping that has its symbols, pprof goes looking for a program to read. */
    Pprof__Mapping mapping = PPROF__MAPPING__INIT;
    mapping.id = MAPPING_ID;
    mapping.has_functions = mapping.has_filenames = mapping.has_line_numbers = true;
    Pprof__Mapping *mappings[] = {&mapping};
    part.n_mapping = 1;
    part.mapping = mappings;
    sm_packer_add(packer, &part);
}

typedef struct function_key {
    uint32_t name, system_name, file;
} function_key;

typedef struct function_table {
    SM_ARRAY(function_key) keys;
    sm_index index;
    sm_buffer text;
} function_table;

/* The system name is the name with the JVM's descriptor. pprof would shorten a name that equals
 * its system name as if it were C++, so without a descriptor there is none. */
static function_key key_of(sm_packer *packer, function_table *table, const sm_view *view,
                           const sm_symbol *symbol)
{
    function_key key = {.name = sm_intern(&packer->strings, symbol->text)};
    if (symbol->frame == SM_NONE)
        return key;
    const sm_stacks *stacks = &view->profile->stacks;
    const sm_function *function =
        &stacks->functions.items[stacks->frames.items[symbol->frame].function];
    key.file = sm_intern(&packer->strings, sm_stacks_text(stacks, function->file));
    if (function->signature != 0) {
        table->text.size = 0;
        sm_buffer_add(&table->text, symbol->text);
        sm_buffer_add(&table->text, sm_stacks_text(stacks, function->signature));
        key.system_name = sm_intern(&packer->strings, sm_buffer_bytes(&table->text));
    }
    return key;
}

static uint64_t pack_function(sm_packer *packer, function_table *table, function_key key)
{
    const size_t known = table->keys.count;
    uint32_t index;
    SM_INTERN(index, &table->keys, &table->index, key, sizeof key);
    Pprof__Function function = PPROF__FUNCTION__INIT;
    function.id = (uint64_t)index + 1;
    function.name = key.name;
    function.system_name = key.system_name;
    function.filename = key.file;
    Pprof__Function *functions[] = {&function};
    Pprof__Profile part = PPROF__PROFILE__INIT;
    part.n_function = 1;
    part.function = functions;
    if (index == known)
        sm_packer_add(packer, &part);
    return function.id;
}

static void pack_locations(sm_packer *packer, const sm_view *view)
{
    function_table table = {0};
    for (size_t i = 0; i < view->symbols.count; i++) {
        const sm_symbol *symbol = &view->symbols.items[i];
        Pprof__Line line = PPROF__LINE__INIT;
        line.function_id = pack_function(packer, &table, key_of(packer, &table, view, symbol));
        if (symbol->frame != SM_NONE)
            line.line = view->profile->stacks.frames.items[symbol->frame].line;
        Pprof__Line *lines[] = {&line};
        Pprof__Location location = PPROF__LOCATION__INIT;
        location.id = i + 1;
        location.mapping_id = MAPPING_ID;
        location.n_line = 1;
        location.line = lines;
        Pprof__Location *locations[] = {&location};
        Pprof__Profile part = PPROF__PROFILE__INIT;
        part.n_location = 1;
        part.location = locations;
        sm_packer_add(packer, &part);
    }
    SM_RELEASE(&table.keys);
    sm_index_free(&table.index);
    sm_buffer_free(&table.text);
}

static sm_status pack_profile(sm_packer *packer, const sm_job *job, sm_error *err)
{
    sm_query query = job->query;
    query.detailed = true;
    query.naming.lines = false; /* they have a field of their own */
    query.all_metrics = !job->metric_is_named;
    sm_view view;
    const sm_status status = sm_view_build(&view, job->profile, &query, err);
    if (status == SM_OK) {
        sm_columns columns = sm_columns_of(job);
        pack_sample_types(packer, &columns);
        pack_run(packer, &view, &columns);
        pack_comments(packer, job->profile, &columns);
        sm_pack_samples(packer, &view, &columns);
        pack_locations(packer, &view);
        sm_packer_finish(packer);
        sm_columns_free(&columns);
    }
    sm_view_free(&view);
    return status;
}

static void write_gzipped(sm_output *out, sm_bytes plain)
{
    struct libdeflate_compressor *compressor = sm_must(libdeflate_alloc_compressor(GZIP_LEVEL));
    const size_t room = libdeflate_gzip_compress_bound(compressor, plain.size);
    char *packed = sm_realloc(NULL, room, 1);
    const size_t size = libdeflate_gzip_compress(compressor, plain.data, plain.size, packed, room);
    sm_output_write(out, (sm_bytes){packed, size});
    free(packed);
    libdeflate_free_compressor(compressor);
}

static sm_status write_with(void (*write)(sm_output *, sm_bytes), const sm_job *job, sm_output *out,
                            sm_error *err)
{
    sm_packer packer = {0};
    const sm_status status = pack_profile(&packer, job, err);
    if (status == SM_OK)
        write(out, sm_buffer_bytes(&packer.bytes));
    sm_packer_free(&packer);
    return status;
}

static sm_status write_pprof(const sm_job *job, sm_output *out, sm_error *err)
{
    return write_with(write_gzipped, job, out, err);
}

static sm_status write_plain_pprof(const sm_job *job, sm_output *out, sm_error *err)
{
    return write_with(sm_output_write, job, out, err);
}

const sm_writer sm_writer_pprof = {
    .name = "pprof", .endings = {".pb.gz", ".pprof"}, .is_binary = true, .write = write_pprof};
const sm_writer sm_writer_plain_pprof = {
    .name = "pprof", .endings = {".pb"}, .is_binary = true, .write = write_plain_pprof};
