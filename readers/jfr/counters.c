#include "readers/jfr/counters.h"

#define GAUGE SM_COUNTER_GAUGE
#define CUMULATIVE SM_COUNTER_CUMULATIVE
#define DELTA SM_COUNTER_DELTA
#define NANOS SM_UNIT_NANOSECONDS

/* Each of these reads a counter's value from an event. */
typedef sm_decimal reader(const sm_jfr_chunk *chunk, const sm_jfr_record *event, const char *field);

static sm_decimal number(const sm_jfr_chunk *chunk, const sm_jfr_record *event, const char *field)
{
    const int64_t value = sm_jfr_named_integer(chunk, event, field);
    return value >= 0 ? (sm_decimal){value, 0} : SM_MISSING;
}

static sm_decimal ticks(const sm_jfr_chunk *chunk, const sm_jfr_record *event, const char *field)
{
    const int64_t value = sm_jfr_named_integer(chunk, event, field);
    return value >= 0 ? (sm_decimal){sm_jfr_nanos(chunk, (uint64_t)value), 0} : SM_MISSING;
}

static sm_decimal share(const sm_jfr_chunk *chunk, const sm_jfr_record *event, const char *field)
{
    const double value = sm_jfr_real(chunk, sm_jfr_named(chunk, event, field));
    return value >= 0 && value < 1e6 ? sm_decimal_of(100 * value, 2) : SM_MISSING;
}

static sm_decimal one(const sm_jfr_chunk *chunk, const sm_jfr_record *event, const char *field)
{
    (void)chunk, (void)event, (void)field;
    return (sm_decimal){1, 0};
}

/* `field` is what a code heap has left. */
static sm_decimal fullness(const sm_jfr_chunk *chunk, const sm_jfr_record *event, const char *field)
{
    const double size = sm_jfr_real(chunk, sm_jfr_named(chunk, event, "reservedTopAddress")) -
                        sm_jfr_real(chunk, sm_jfr_named(chunk, event, "startAddress"));
    const double left = sm_jfr_real(chunk, sm_jfr_named(chunk, event, field));
    return size > 0 ? sm_decimal_of(100 * (1 - left / size), 2) : SM_MISSING;
}

/* `field` is the mean time of a method's calls. */
static sm_decimal all_calls(const sm_jfr_chunk *chunk, const sm_jfr_record *event,
                            const char *field)
{
    const int64_t mean = ticks(chunk, event, field).digits;
    const int64_t calls = number(chunk, event, "invocations").digits;
    int64_t total;
    if (mean < 0 || calls < 0 || __builtin_mul_overflow(mean, calls, &total))
        return SM_MISSING;
    return (sm_decimal){total, 0};
}

/* A DELTA is summed over the events of each second. The rows of one event stand together. */
static const struct row {
    sm_jfr_role role;
    sm_counter_kind kind;
    const char *name, *unit;
    reader *read;
    const char *field;
    const char *part; /* a field whose text is added to the name, or NULL */
} rows[] = {
    /* clang-format off */
    {SM_JFR_CPU_LOAD, GAUGE, "jvmUser", "percent", share, "jvmUser", NULL},
    {SM_JFR_CPU_LOAD, GAUGE, "jvmSystem", "percent", share, "jvmSystem", NULL},
    {SM_JFR_CPU_LOAD, GAUGE, "machineTotal", "percent", share, "machineTotal", NULL},
    {SM_JFR_THROTTLING, CUMULATIVE, "cpu_slices", "count", number, "cpuElapsedSlices", NULL},
    {SM_JFR_THROTTLING, CUMULATIVE, "cpu_throttled_slices", "count", number, "cpuThrottledSlices", NULL},
    {SM_JFR_THROTTLING, CUMULATIVE, "cpu_throttled_time", NANOS, number, "cpuThrottledTime", NULL},
    {SM_JFR_CONTAINER_MEMORY, GAUGE, "container_memory", "bytes", number, "memoryUsage", NULL},
    {SM_JFR_RESIDENT_SIZE, GAUGE, "resident_size", "bytes", number, "size", NULL},
    {SM_JFR_NATIVE_MEMORY_TOTAL, GAUGE, "native_memory", "bytes", number, "committed", NULL},
    {SM_JFR_NATIVE_MEMORY, GAUGE, "native_memory", "bytes", number, "committed", "type"},
    {SM_JFR_EXCEPTION_STATISTICS, CUMULATIVE, "throwables", "count", number, "throwables", NULL},
    {SM_JFR_COMPILER_STATISTICS, CUMULATIVE, "compilations", "count", number, "compileCount", NULL},
    {SM_JFR_COMPILER_STATISTICS, CUMULATIVE, "compilation_time", "milliseconds", number, "totalTimeSpent", NULL},
    {SM_JFR_DEOPTIMIZATION, DELTA, "deoptimizations", "count", one, NULL, NULL},
    {SM_JFR_CODE_CACHE, GAUGE, "code_cache_used", "percent", fullness, "unallocatedCapacity", "codeBlobType"},
    {SM_JFR_CODE_CACHE, GAUGE, "code_cache_full", "count", number, "fullCount", NULL},
    {SM_JFR_CODE_CACHE_FULL, GAUGE, "code_cache_full", "count", number, "fullCount", NULL},
    {SM_JFR_SAFEPOINT, DELTA, "safepoints", "count", one, NULL, NULL},
    {SM_JFR_SAFEPOINT, DELTA, "time_to_safepoint", NANOS, ticks, "duration", NULL},
    {SM_JFR_METHOD_TIMING, CUMULATIVE, "method_calls", "count", number, "invocations", "method"},
    {SM_JFR_METHOD_TIMING, CUMULATIVE, "method_time", NANOS, all_calls, "average", "method"},
    {SM_JFR_METHOD_TIMING, GAUGE, "method_longest", NANOS, ticks, "maximum", "method"},
    /* clang-format on */
};

/* `throwables` has each Error twice. This counts them from one of its readings to the next. */
static const struct row errors = {SM_JFR_ERROR, DELTA, "thrown_errors", .unit = "count"};

/* Whole classes can be timed, and each method has three counters. Further ones are left out. */
enum { COUNTERS_MAX = 3000 };

bool sm_jfr_makes_counters(sm_jfr_role role)
{
    for (size_t i = 0; i < SM_COUNT_OF(rows); i++) {
        if (rows[i].role == role)
            return true;
    }
    return role == errors.role;
}

/* "code_cache_used.profiled nmethods" */
static uint32_t name_of(sm_jfr_counters *counters, sm_jfr_context *context, const struct row *row,
                        const sm_jfr_record *event)
{
    sm_jfr_chunk *chunk = &context->chunk;
    counters->name.size = 0;
    sm_buffer_add_text(&counters->name, row->name);
    if (row->part) {
        const sm_jfr_value value = sm_jfr_named(chunk, event, row->part);
        sm_bytes part =
            sm_stacks_text(chunk->stacks, row->role == SM_JFR_METHOD_TIMING
                                              ? sm_jfr_method_name(&context->symbols, value.bits)
                                              : sm_jfr_value_text(chunk, value));
        if (sm_bytes_skip(&part, "CodeHeap '"))
            sm_bytes_drop(&part, "'");
        sm_buffer_printf(&counters->name, ".%.*s", SM_SHOW(part));
    }
    return sm_stacks_string(chunk->stacks, sm_buffer_bytes(&counters->name));
}

static sm_status add_point(sm_jfr_counters *counters, sm_jfr_context *context,
                           const struct row *row, uint32_t name, int64_t time, sm_decimal value,
                           sm_error *err)
{
    sm_sink *out = context->out;
    sm_point point = {.time = time};
    uint32_t series = sm_map_get(&counters->series, name);
    if (series == SM_NONE && row->part && out->profile->counters.list.count >= COUNTERS_MAX) {
        sm_sink_fact(out, "counters", SM_BYTES("only the first 3,000"));
        return SM_OK;
    }
    if (series == SM_NONE) {
        const sm_counter_type type = {sm_stacks_text(&out->profile->stacks, name), row->unit,
                                      row->kind};
        SM_TRY(sm_series_open(out, type, 0, &series, err));
        *sm_map_at(&counters->series, name) = series;
        sm_series *opened = &out->profile->counters.series.items[series];
        /* Methods are timed from the recording's start. The JVM counts the rest from its own. */
        opened->counts_from_zero = row->role == SM_JFR_METHOD_TIMING;
        if (opened->counts_from_zero || row->kind == DELTA)
            opened->start = out->profile->clocks.items[out->clock].recorded.first;
        else if (row->kind == CUMULATIVE)
            point.role = SM_POINT_BASE;
    }
    return sm_series_add_point(out, series, point, value, err);
}

/* Seconds count from 1, for the chunk's first. */
static uint64_t key_of(const struct row *row, int64_t second)
{
    return (uint64_t)second * SM_COUNT_OF(rows) + (uint64_t)(row - rows);
}

static void add_to_sum(sm_jfr_counters *counters, const sm_jfr_chunk *chunk, const struct row *row,
                       int64_t time, int64_t value)
{
    const sm_range since = {chunk->range.first,
                            time < chunk->range.last ? time : chunk->range.last};
    uint32_t *index =
        sm_map_at(&counters->sum_of_key, key_of(row, sm_range_length(since) / SM_SECOND + 1));
    if (*index == SM_NONE) {
        *index = (uint32_t)counters->sums.count;
        SM_PUSH(&counters->sums, 0);
    }
    counters->sums.items[*index] = sm_add_known(counters->sums.items[*index], value);
}

sm_status sm_jfr_count_event(sm_jfr_counters *counters, sm_jfr_context *context,
                             const sm_jfr_record *event, sm_error *err)
{
    const sm_jfr_chunk *chunk = &context->chunk;
    const sm_jfr_role role = event->type->role;
    const int64_t time = sm_jfr_time(chunk, event);
    if (role == SM_JFR_METHOD_TIMING && sm_jfr_named_integer(chunk, event, "invocations") == 0)
        return SM_OK;
    if (role == errors.role)
        SM_PUSH(&counters->error_times, time);
    else if (role == SM_JFR_EXCEPTION_STATISTICS)
        SM_PUSH(&counters->reading_times, time);
    for (const struct row *row = rows; row < rows + SM_COUNT_OF(rows); row++) {
        if (row->role != role)
            continue;
        const sm_decimal value = row->read(chunk, event, row->field);
        if (row->kind == DELTA)
            add_to_sum(counters, chunk, row, time, value.digits);
        else
            SM_TRY(add_point(counters, context, row, name_of(counters, context, row, event), time,
                             value, err));
    }
    return SM_OK;
}

static int64_t end_of_second(const sm_jfr_chunk *chunk, int64_t second)
{
    return second <= sm_range_length(chunk->range) / SM_SECOND
               ? chunk->range.first + second * SM_SECOND
               : chunk->range.last;
}

static sm_status add_sum(sm_jfr_counters *counters, sm_jfr_context *context, const struct row *row,
                         int64_t second, int64_t sum, sm_error *err)
{
    return add_point(counters, context, row, name_of(counters, context, row, NULL),
                     end_of_second(&context->chunk, second), (sm_decimal){sum, 0}, err);
}

/* Makes the point that ends a stretch of seconds without events, unless that second has some. */
static sm_status add_gap(sm_jfr_counters *counters, sm_jfr_context *context, const struct row *row,
                         int64_t second, sm_error *err)
{
    if (second == 0 || sm_map_get(&counters->sum_of_key, key_of(row, second)) != SM_NONE)
        return SM_OK;
    return add_sum(counters, context, row, second, 0, err);
}

/* Until there is an Error, its event may be turned off. */
static sm_status add_errors(sm_jfr_counters *counters, sm_jfr_context *context, sm_error *err)
{
    SM_PUSH(&counters->reading_times, context->chunk.range.last);
    int64_t *times = counters->error_times.items, *ends = counters->reading_times.items;
    const size_t count = counters->error_times.count, end_count = counters->reading_times.count;
    counters->error_times.count = counters->reading_times.count = 0;
    const uint32_t name = name_of(counters, context, &errors, NULL);
    if (count == 0 && sm_map_get(&counters->series, name) == SM_NONE)
        return SM_OK;
    sm_sort_integers(times, count);
    sm_sort_integers(ends, end_count);
    for (size_t i = 0, past = 0; i < end_count; i++) {
        sm_decimal sum = {0};
        for (; past < count && (times[past] <= ends[i] || i + 1 == end_count); past++)
            sum.digits++;
        SM_TRY(add_point(counters, context, &errors, name, ends[i], sum, err));
    }
    return SM_OK;
}

sm_status sm_jfr_flush_counters(sm_jfr_counters *counters, sm_jfr_context *context, sm_error *err)
{
    for (size_t i = 0; i < counters->sum_of_key.entries.count; i++) {
        const sm_map_entry *entry = &counters->sum_of_key.entries.items[i];
        const struct row *row = &rows[entry->key % SM_COUNT_OF(rows)];
        const int64_t second = (int64_t)(entry->key / SM_COUNT_OF(rows));
        SM_TRY(add_gap(counters, context, row, second - 1, err));
        SM_TRY(add_sum(counters, context, row, second, counters->sums.items[entry->value], err));
    }
    const int64_t last = sm_range_length(context->chunk.range) / SM_SECOND + 1;
    for (const struct row *row = rows; row < rows + SM_COUNT_OF(rows); row++) {
        if (row->kind == DELTA &&
            sm_map_get(&counters->series, name_of(counters, context, row, NULL)) != SM_NONE)
            SM_TRY(add_gap(counters, context, row, last, err));
    }
    counters->sums.count = 0;
    sm_map_free(&counters->sum_of_key);
    return add_errors(counters, context, err);
}

void sm_jfr_counters_free(sm_jfr_counters *counters)
{
    sm_map_free(&counters->series);
    SM_RELEASE(&counters->sums);
    sm_map_free(&counters->sum_of_key);
    sm_buffer_free(&counters->name);
    SM_RELEASE(&counters->error_times);
    SM_RELEASE(&counters->reading_times);
    *counters = (sm_jfr_counters){0};
}
