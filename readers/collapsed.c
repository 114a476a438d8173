/* Collapsed stacks: "root;...;leaf COUNT", in the dialects that docs/formats.md lists. */
#include "readers/reader.h"

#include "base/limit.h"
#include "model/names/spelling.h"

enum {
    EXACT_DECIMALS = 9,
    ROUNDED_DECIMALS = 6, /* of a longer fraction, which is a floating-point number's noise */
    LINES_TO_JUDGE = 2000,
    LOOK_AHEAD = 64 << 20 /* how far two counts on every line are checked for */
};

typedef struct count {
    int64_t value;
    int decimals;
    bool is_rounded;
} count;

/* A frame of the previous line. Sorted files repeat most of them in the next. */
typedef struct step {
    size_t end; /* just past its ";" */
    uint32_t stack;
} step;

typedef struct collapsed {
    sm_input *in;
    sm_sink *out;
    bool is_differential;
    bool has_rounded;
    uint32_t metric, before_metric;
    int64_t period;
    sm_strings spellings;
    sm_ids frames;     /* by spelling, less one */
    sm_ids spelled_as; /* by frame, one of its spellings; 0 if none */
    sm_buffer previous;
    SM_ARRAY(step) steps;
    uint32_t labels; /* of the previous line */
} collapsed;

static bool parse_count(sm_bytes word, count *result)
{
    sm_bytes fraction = word;
    const sm_bytes whole = sm_bytes_take_until(&fraction, '.');
    while (sm_bytes_drop(&fraction, "0")) {
    }
    result->is_rounded = fraction.size > EXACT_DECIMALS;
    result->decimals = result->is_rounded ? ROUNDED_DECIMALS : (int)fraction.size;
    if (fraction.size == 0)
        return sm_parse_int(whole, &result->value);
    return sm_take_scaled(&word, sm_power_of_ten(result->decimals), &result->value) &&
           word.size == 0;
}

/* Takes the count, and the blanks before it, off the end of a trimmed line. */
static bool take_count(sm_bytes *line, count *result)
{
    size_t start = line->size;
    while (start > 0 && (sm_is_digit(line->data[start - 1]) || line->data[start - 1] == '.'))
        start--;
    if (start == 0 || !sm_is_blank(line->data[start - 1]) ||
        !parse_count(sm_bytes_from(*line, start), result))
        return false;
    *line = sm_bytes_trim_end(sm_bytes_head(*line, start));
    return true;
}

/* A name may start with "#" too, but not with "# ". */
static bool is_blank_or_comment(sm_bytes line)
{
    count unused;
    if (line.size == 0 || line.data[0] != '#')
        return line.size == 0;
    return line.size == 1 || line.data[1] == '#' || sm_is_blank(line.data[1]) ||
           !take_count(&line, &unused);
}

typedef enum shape {
    SHAPE_STACK, /* frames joined by ";" */
    SHAPE_WORD,  /* one frame without blanks */
    SHAPE_PROSE, /* one frame with blanks, or any text that ends in a number */
    SHAPE_OTHER,
    SHAPE_COUNT
} shape;

/* As the lines of logs and tables do: "2026-01-31", "[0.012s]", "12:00". */
static bool starts_with_time(sm_bytes text)
{
    int64_t number;
    sm_bytes_skip(&text, "[");
    return sm_take_int(&text, &number) && (text.size == 0 || strchr("-:/., \t", text.data[0]));
}

static shape shape_of(sm_bytes line)
{
    count unused;
    if (!take_count(&line, &unused) || starts_with_time(sm_bytes_trim(line)))
        return SHAPE_OTHER;
    take_count(&line, &unused);
    line = sm_bytes_trim(line);
    size_t figures = 0;
    while (figures < line.size && strchr("0123456789;,.- \t", line.data[figures]))
        figures++;
    if (figures == line.size) /* a row of a table */
        return SHAPE_OTHER;
    for (size_t i = 1; i + 1 < line.size; i++) {
        if (line.data[i] == ';' && !sm_is_blank(line.data[i + 1]))
            return SHAPE_STACK;
    }
    const sm_bytes word = sm_bytes_take_word(&line);
    return word.size > 0 && line.size == 0 && !strchr(":=,}-*|", word.data[word.size - 1])
               ? SHAPE_WORD
               : SHAPE_PROSE;
}

static sm_bid collapsed_bid(sm_bytes head)
{
    if (sm_bytes_find_char(sm_bytes_head(head, 512), '\0') != SM_NOT_FOUND)
        return SM_BID_NO;
    int seen[SHAPE_COUNT] = {0};
    sm_bytes line;
    const bool may_be_cut = !sm_bytes_ends(head, "\n");
    for (int i = 0; i < LINES_TO_JUDGE && sm_bytes_take_line(&head, &line); i++) {
        line = sm_bytes_trim_end(line);
        if (is_blank_or_comment(line))
            continue;
        if (sm_bytes_starts(line, "```")) /* stacks quoted in Markdown */
            return SM_BID_NO;
        const shape found = shape_of(line);
        if (found != SHAPE_OTHER || head.size > 0 || !may_be_cut)
            seen[found]++;
    }
    const int doubtful = seen[SHAPE_PROSE] + seen[SHAPE_OTHER];
    if (seen[SHAPE_STACK] == 0)
        return seen[SHAPE_WORD] > 0 && doubtful == 0 ? SM_BID_WEAK : SM_BID_NO;
    if (seen[SHAPE_STACK] > doubtful)
        return SM_BID_LIKELY;
    /* Allow for a title and a shell prompt above a short file. */
    return 4 * (seen[SHAPE_STACK] + seen[SHAPE_WORD]) >= seen[SHAPE_PROSE] &&
                   seen[SHAPE_OTHER] <= 2 + seen[SHAPE_STACK] + seen[SHAPE_WORD]
               ? SM_BID_WEAK
               : SM_BID_NO;
}

/* A leaf may end in a number, so only a file whose every line has two counts is differential. */
static bool is_differential(sm_input *in)
{
    size_t pairs = 0;
    for (size_t wanted = 64 << 10; wanted <= LOOK_AHEAD; wanted *= 4) {
        sm_bytes text = sm_bytes_head(sm_input_peek(in, wanted), wanted);
        const bool is_whole = text.size < wanted;
        sm_bytes line;
        while (sm_bytes_take_line(&text, &line) && (is_whole || text.size > 0)) {
            count unused;
            line = sm_bytes_trim_end(line);
            if (is_blank_or_comment(line) || !take_count(&line, &unused))
                continue;
            if (!take_count(&line, &unused))
                return false;
            pairs++;
        }
        if (is_whole)
            break;
    }
    return pairs > 0;
}

static uint32_t new_frame(sm_stacks *stacks, sm_bytes name)
{
    static const struct {
        const char *suffix;
        sm_code hint;
        sm_kind kind;
    } suffixes[] = {
        {"_[j]", SM_CODE_JAVA, SM_KIND_COMPILED},    {"_[i]", SM_CODE_JAVA, SM_KIND_INLINED},
        {"_[0]", SM_CODE_JAVA, SM_KIND_INTERPRETED}, {"_[1]", SM_CODE_JAVA, SM_KIND_C1},
        {"_[k]", SM_CODE_KERNEL, SM_KIND_UNKNOWN},   {"_[w]", SM_CODE_OTHER, SM_KIND_UNKNOWN}};
    sm_code hint = SM_CODE_OTHER;
    sm_kind kind = SM_KIND_UNKNOWN;
    /* stackcollapse-perf.pl can add two: "_[j]_[i]". The last one tells most. */
    for (size_t i = 0; i < SM_COUNT_OF(suffixes) && name.size > 4;) {
        if (!sm_bytes_drop(&name, suffixes[i].suffix)) {
            i++;
            continue;
        }
        hint = hint != SM_CODE_OTHER ? hint : suffixes[i].hint;
        kind = kind != SM_KIND_UNKNOWN ? kind : suffixes[i].kind;
        i = 0;
    }
    sm_function function = sm_function_spelled(stacks, name, hint);
    if (kind == SM_KIND_INLINED && function.code != SM_CODE_JAVA) /* any compiler inlines */
        function = sm_function_spelled(stacks, name, SM_CODE_OTHER);
    return sm_stacks_frame(stacks, sm_stacks_function(stacks, function), 0, kind);
}

static uint32_t labels_of_root(sm_profile *profile, sm_bytes root)
{
    sm_bytes name;
    int64_t id;
    if (!sm_parse_thread_frame(root, &name, &id))
        return 0;
    const uint32_t thread =
        sm_labels_thread(&profile->labels, id, sm_stacks_string(&profile->stacks, name));
    return sm_labels_set(&profile->labels, (sm_label_set){.thread = thread});
}

static size_t common_length(sm_bytes a, sm_bytes b)
{
    const size_t most = a.size < b.size ? a.size : b.size;
    size_t at = 0;
    while (at + 16 <= most && memcmp(a.data + at, b.data + at, 16) == 0)
        at += 16;
    while (at < most && a.data[at] == b.data[at])
        at++;
    return at;
}

static uint32_t frame_of(collapsed *file, sm_bytes name)
{
    const uint32_t spelling = sm_intern(&file->spellings, name);
    if (spelling > file->frames.count) {
        const uint32_t frame = new_frame(&file->out->profile->stacks, name);
        SM_PUSH(&file->frames, frame);
        SM_EXTEND(&file->spelled_as, (size_t)frame + 1);
        file->spelled_as.items[frame] = spelling;
    }
    return file->frames.items[spelling - 1];
}

/* Most callers have one callee, whose name then needs no look-up. The length of that name if `rest`
 * starts with it as a whole frame, or else 0. */
static size_t match_first_callee(const collapsed *file, uint32_t stack, sm_bytes rest)
{
    const sm_node *nodes = file->out->profile->stacks.nodes.items;
    const uint32_t frame = nodes[nodes[stack].first_child].frame;
    if (stack == SM_ROOT || frame >= file->spelled_as.count)
        return 0;
    const sm_bytes name = sm_string(&file->spellings, file->spelled_as.items[frame]);
    const bool is_whole = name.size < rest.size && rest.data[name.size] == ';';
    return is_whole && memcmp(rest.data, name.data, name.size) == 0 ? name.size : 0;
}

static sm_status stack_of(collapsed *file, sm_bytes text, uint32_t *stack, sm_error *err)
{
    sm_profile *profile = file->out->profile;
    const sm_position where = sm_input_line_position(file->in);
    const size_t common = common_length(text, sm_buffer_bytes(&file->previous));
    while (file->steps.count > 0 && SM_LAST(&file->steps).end > common)
        file->steps.count--;
    file->previous.size = common;
    sm_buffer_add(&file->previous, sm_bytes_from(text, common));
    const step shared = file->steps.count > 0 ? SM_LAST(&file->steps) : (step){0, SM_ROOT};
    *stack = shared.stack;
    if (file->steps.count == 0)
        file->labels = 0;
    for (size_t at = shared.end; at < text.size;) {
        const sm_bytes rest = sm_bytes_from(text, at);
        const size_t matched = match_first_callee(file, *stack, rest);
        const sm_bytes name =
            sm_bytes_head(rest, matched > 0 ? matched : sm_bytes_find_char(rest, ';'));
        at += name.size + 1;
        if (name.size == 0)
            continue;
        SM_TRY(sm_limit_check(SM_LIMIT_NAME, name.size, where, err));
        SM_TRY(sm_limit_check(SM_LIMIT_DEPTH, file->steps.count + 1, where, err));
        if (file->steps.count == 0)
            file->labels = labels_of_root(profile, name);
        *stack = matched > 0 ? profile->stacks.nodes.items[*stack].first_child
                             : sm_stacks_child(&profile->stacks, *stack, frame_of(file, name));
        SM_PUSH(&file->steps, (step){at, *stack});
    }
    return SM_OK;
}

static sm_status add_count(collapsed *file, uint32_t metric, uint32_t stack, count amount,
                           sm_error *err)
{
    if (amount.is_rounded && !file->has_rounded)
        sm_sink_warn(file->out, sm_input_line_position(file->in),
                     "counts with more than %d decimals are rounded to %d", EXACT_DECIMALS,
                     ROUNDED_DECIMALS);
    file->has_rounded |= amount.is_rounded;
    if (amount.value == 0)
        return SM_OK;
    const sm_sample sample = {.stack = stack,
                              .labels = file->labels,
                              .metric = metric,
                              .value = amount.value,
                              .events = amount.decimals == 0 ? amount.value : SM_UNKNOWN,
                              .nanos = sm_sample_nanos(amount.value, amount.decimals, file->period),
                              .time = SM_UNKNOWN};
    return sm_sink_add_fraction(file->out, &sample, amount.decimals, err);
}

static sm_status read_lines(collapsed *file, sm_error *err)
{
    bool has_stacks = false;
    for (sm_bytes line; sm_input_take_line(file->in, &line);) {
        sm_bytes text = sm_bytes_trim_end(line);
        if (is_blank_or_comment(text))
            continue;
        count after;
        count before = {0};
        if (!take_count(&text, &after) || (file->is_differential && !take_count(&text, &before))) {
            sm_sink_unparsed(file->out, sm_input_line_position(file->in), line);
            continue;
        }
        uint32_t stack;
        SM_TRY(stack_of(file, sm_bytes_trim_start(text), &stack, err));
        SM_TRY(add_count(file, file->metric, stack, after, err));
        SM_TRY(add_count(file, file->before_metric, stack, before, err));
        has_stacks = true;
    }
    return has_stacks ? SM_OK
                      : sm_fail(err, SM_MALFORMED, SM_IN_FILE(file->in->path),
                                "no line is a stack followed by a count");
}

static sm_status collapsed_read(sm_input *in, sm_sink *out, sm_error *err)
{
    collapsed file = {.in = in, .out = out, .is_differential = is_differential(in)};
    out->profile->sources.items[out->source].conversions = 2;
    file.metric = sm_profile_metric(out->profile, "samples", SM_UNIT_SAMPLES);
    file.period = sm_sink_period(out, file.metric, SM_UNKNOWN);
    if (file.is_differential) {
        file.before_metric = sm_profile_metric(out->profile, "before", SM_UNIT_SAMPLES);
        sm_sink_period(out, file.before_metric, SM_UNKNOWN);
    }
    const sm_status status = read_lines(&file, err);
    sm_strings_free(&file.spellings);
    SM_RELEASE(&file.frames);
    SM_RELEASE(&file.spelled_as);
    SM_RELEASE(&file.steps);
    sm_buffer_free(&file.previous);
    return status;
}

const sm_reader sm_reader_collapsed = {.name = "collapsed",
                                       .description = "collapsed (folded) stacks",
                                       .bid = collapsed_bid,
                                       .read = collapsed_read};
