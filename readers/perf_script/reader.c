/* The output of `perf script`: for each sample a header, its frames, and a blank line. */
#include "readers/reader.h"

#include "base/limit.h"
#include "base/text/utf8.h"
#include "readers/perf_script/lines.h"
#include "readers/perf_script/symbols.h"

enum { LINES_TO_JUDGE = 400, LOOK_AHEAD = 4 << 20 /* how far a second event is looked for */ };

typedef struct event {
    uint32_t metric;
    uint32_t period_metric; /* SM_NONE until a sample has a period, and for a clock */
    bool is_clock;          /* its periods are nanoseconds */
} event;

typedef struct script {
    sm_input *in;
    sm_sink *out;
    sm_perf_symbols symbols;
    bool has_several_events;
    bool has_cpu;
    sm_map event_of_name;
    SM_ARRAY(event) events;
    /* The sample at hand: */
    bool has_sample;
    bool has_call_graph; /* so `frames` is not from the header */
    uint32_t event;
    int64_t period;
    sm_sample sample;
    sm_ids frames;
    sm_buffer cleaned;
} script;

typedef enum line_kind { LINE_BLANK, LINE_IGNORED, LINE_HEADER, LINE_FRAME, LINE_OTHER } line_kind;

/* Leaves a frame's line without its address. Commands such as "dd" could be addresses too. */
static line_kind classify(sm_bytes *line, sm_perf_header *header)
{
    if (sm_bytes_starts(*line, "\t") && sm_perf_take_address(line))
        return LINE_FRAME;
    const sm_bytes trimmed = sm_bytes_trim(*line);
    if (trimmed.size == 0)
        return LINE_BLANK;
    if (sm_bytes_starts(*line, "#") || sm_bytes_starts(trimmed, "PERF_RECORD_"))
        return LINE_IGNORED;
    if (sm_perf_parse_header(trimmed, header))
        return sm_bytes_starts(header->event, "PERF_RECORD_") ? LINE_IGNORED : LINE_HEADER;
    return sm_perf_take_address(line) ? LINE_FRAME : LINE_OTHER;
}

/* Whether a header goes on with a frame, which it then leaves in `rest`. */
static bool take_own_frame(sm_perf_header *header)
{
    return sm_perf_take_address(&header->rest) &&
           (header->rest.size == 0 || sm_bytes_find_char(header->rest, '=') == SM_NOT_FOUND ||
            sm_bytes_ends(header->rest, ")"));
}

static sm_bid perf_script_bid(sm_bytes head)
{
    int samples = 0;
    int others = 0;
    bool awaits_frame = false;
    bool names_modules = false;
    sm_bytes line;
    for (int seen = 0; seen < LINES_TO_JUDGE && sm_bytes_take_line(&head, &line);) {
        sm_perf_header header;
        const line_kind kind = classify(&line, &header);
        const bool is_whole =
            kind == LINE_HEADER && header.event.size > 0 && take_own_frame(&header);
        if (is_whole || (kind == LINE_FRAME && awaits_frame)) {
            const sm_bytes module = sm_perf_parse_frame(is_whole ? header.rest : line).module;
            names_modules |= sm_bytes_starts(module, "/") || sm_bytes_starts(module, "[") ||
                             sm_bytes_is(module, "inlined");
            samples += !is_whole || module.size > 0;
        }
        if (kind != LINE_BLANK)
            awaits_frame = kind == LINE_HEADER && header.thread != SM_UNKNOWN;
        others += kind == LINE_OTHER;
        seen += kind != LINE_IGNORED;
    }
    if (samples == 0)
        return SM_BID_NO;
    return names_modules ? SM_BID_LIKELY : samples > others ? SM_BID_WEAK : SM_BID_NO;
}

static bool has_several_events(sm_input *in)
{
    sm_bytes text = sm_bytes_head(sm_input_peek(in, LOOK_AHEAD), LOOK_AHEAD);
    const bool is_whole = text.size < LOOK_AHEAD;
    sm_bytes first = SM_BYTES("");
    for (sm_bytes line; sm_bytes_take_line(&text, &line) && (is_whole || text.size > 0);) {
        sm_perf_header header;
        if (classify(&line, &header) != LINE_HEADER || header.event.size == 0)
            continue;
        if (first.size > 0 && !sm_bytes_equal(first, header.event))
            return true;
        first = header.event;
    }
    return false;
}

/* The first clock is `cpu`, as are cycles where they are the only event. */
static sm_status find_event(script *file, sm_bytes name, sm_error *err)
{
    sm_profile *profile = file->out->profile;
    const uint32_t text =
        sm_stacks_string(&profile->stacks, sm_bytes_head(name, SM_METRIC_NAME_MAX));
    const char *own = text != 0 ? sm_stacks_text(&profile->stacks, text).data : "samples";
    uint32_t *index = sm_map_at(&file->event_of_name, text);
    if (*index == SM_NONE) {
        if (file->events.count == SM_METRICS_MAX / 2)
            return sm_fail(err, SM_MALFORMED, sm_input_line_position(file->in),
                           "it has more than %d kinds of event", SM_METRICS_MAX / 2);
        const bool is_clock = sm_bytes_is(name, "cpu-clock") || sm_bytes_is(name, "task-clock");
        const bool is_cycles = sm_bytes_is(name, "cycles") || sm_bytes_is(name, "cpu-cycles");
        const bool is_cpu =
            !file->has_cpu && (is_clock || (is_cycles && !file->has_several_events));
        file->has_cpu |= is_cpu;
        *index = (uint32_t)file->events.count;
        SM_PUSH(&file->events,
                (event){sm_profile_metric(profile, is_cpu ? "cpu" : own, SM_UNIT_SAMPLES), SM_NONE,
                        is_clock});
    }
    file->event = *index;
    event *found = &file->events.items[*index];
    if (!found->is_clock && file->period != SM_UNKNOWN && found->period_metric == SM_NONE) {
        const char *sum = sm_arena_printf(&profile->arena, "%s_period", own);
        found->period_metric = sm_profile_metric(profile, sum, "count");
    }
    return SM_OK;
}

static sm_status end_sample(script *file, sm_error *err)
{
    if (!file->has_sample)
        return SM_OK;
    file->has_sample = false;
    const event *of = &file->events.items[file->event];
    sm_sample *sample = &file->sample;
    for (size_t i = file->frames.count; i-- > 0;)
        sample->stack = sm_stacks_child(file->symbols.stacks, sample->stack, file->frames.items[i]);
    sample->metric = of->metric;
    sample->nanos = sm_sink_period(file->out, of->metric, of->is_clock ? file->period : SM_UNKNOWN);
    SM_TRY(sm_sink_add(file->out, sample, err));
    if (of->is_clock || file->period == SM_UNKNOWN)
        return SM_OK;
    sample->metric = of->period_metric;
    sample->value = file->period;
    sample->nanos = SM_UNKNOWN;
    return sm_sink_add(file->out, sample, err);
}

static sm_status add_frames(script *file, sm_bytes text, sm_error *err)
{
    const sm_position where = sm_input_line_position(file->in);
    SM_TRY(sm_limit_check(SM_LIMIT_NAME, text.size, where, err));
    sm_perf_add_frames(&file->symbols, text, &file->frames);
    return sm_limit_check(SM_LIMIT_DEPTH, file->frames.count, where, err);
}

static sm_status start_sample(script *file, sm_perf_header *header, sm_error *err)
{
    sm_profile *profile = file->out->profile;
    SM_TRY(
        sm_limit_check(SM_LIMIT_NAME, header->command.size, sm_input_line_position(file->in), err));
    file->period = header->period;
    SM_TRY(find_event(file, header->event, err));
    if (header->time != SM_UNKNOWN && file->out->clock == SM_NONE)
        sm_sink_start_clock(file->out, SM_CLOCK_OWN);
    const uint32_t name = sm_stacks_string(&profile->stacks, header->command);
    const sm_label_set set = {.thread = sm_labels_thread(&profile->labels, header->thread, name)};
    file->sample = (sm_sample){.labels = sm_labels_set(&profile->labels, set),
                               .value = 1,
                               .events = 1,
                               .time = header->time};
    file->has_sample = true;
    file->has_call_graph = false;
    file->frames.count = 0;
    return take_own_frame(header) ? add_frames(file, header->rest, err) : SM_OK;
}

/* What `-F +srcline` prints below a frame: "file.c:12", or "[kernel.kallsyms][ffff81]". */
static bool is_source_line(sm_bytes line)
{
    int64_t number;
    const bool is_indented = sm_is_blank(line.data[0]);
    line = sm_bytes_trim(line);
    sm_bytes_drop(&line, " (inlined)");
    return is_indented &&
           (sm_bytes_ends(line, "]") ||
            sm_parse_int(sm_bytes_from(line, sm_bytes_find_last(line, ':') + 1), &number));
}

static sm_status read_line(script *file, sm_bytes line, sm_error *err)
{
    sm_perf_header header;
    sm_bytes text = line;
    const line_kind kind = classify(&text, &header);
    if (kind == LINE_FRAME && file->has_sample) {
        file->frames.count = file->has_call_graph ? file->frames.count : 0;
        file->has_call_graph = true;
        return add_frames(file, text, err);
    }
    if (kind == LINE_HEADER) {
        SM_TRY(end_sample(file, err));
        return start_sample(file, &header, err);
    }
    /* A blank line ends no sample, since a file can gain one after every line. */
    if (kind == LINE_FRAME || (kind == LINE_OTHER && !(file->has_sample && is_source_line(line)))) {
        sm_sink_unparsed(file->out, sm_input_line_position(file->in), line);
        /* It may be a damaged header, whose frames must not join the sample before it. */
        if (!sm_is_blank(line.data[0]))
            return end_sample(file, err);
    }
    return SM_OK;
}

static sm_status read_lines(script *file, sm_error *err)
{
    for (sm_bytes line; sm_input_take_line(file->in, &line);)
        SM_TRY(read_line(file, sm_utf8_as_seen(&file->cleaned, line), err));
    if (file->events.count == 0)
        return sm_fail(err, SM_MALFORMED, SM_IN_FILE(file->in->path),
                       "it holds no sample of perf script's");
    return end_sample(file, err);
}

static sm_status perf_script_read(sm_input *in, sm_sink *out, sm_error *err)
{
    script file = {.in = in,
                   .out = out,
                   .symbols = {.stacks = &out->profile->stacks},
                   .has_several_events = has_several_events(in)};
    const sm_status status = read_lines(&file, err);
    sm_perf_symbols_free(&file.symbols);
    sm_map_free(&file.event_of_name);
    SM_RELEASE(&file.events);
    SM_RELEASE(&file.frames);
    sm_buffer_free(&file.cleaned);
    return status;
}

const sm_reader sm_reader_perf_script = {.name = "perf-script",
                                         .description = "output of perf script",
                                         .bid = perf_script_bid,
                                         .read = perf_script_read};
