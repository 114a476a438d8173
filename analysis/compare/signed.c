#include "analysis/compare/signed.h"

#include <math.h>

enum { VALUE, EVENTS, NANOS, PARTS };

/* One profile, and what its ids are in the signed one. */
typedef struct side {
    const sm_profile *from;
    sm_profile *to;
    uint32_t *stacks, *labels;
    bool *kept;
} side;

/* How one side's weights of one metric are copied. */
typedef struct transfer {
    uint32_t metric;
    bool takes_time; /* its samples count as the nanoseconds that they stand for */
    double factors[PARTS];
} transfer;

static uint32_t copy_text(const side *s, uint32_t text)
{
    return sm_stacks_string(&s->to->stacks, sm_stacks_text(&s->from->stacks, text));
}

static void copy_stacks(side *s)
{
    const sm_stacks *from = &s->from->stacks;
    sm_stacks *to = &s->to->stacks;
    sm_buffer scratch = {0};
    uint32_t *frames = SM_NEW(uint32_t, from->frames.count);
    for (size_t i = 0; i < from->frames.count; i++) {
        const sm_frame *frame = &from->frames.items[i];
        sm_function function = from->functions.items[frame->function];
        uint32_t *texts[] = {&function.owner, &function.name, &function.signature, &function.file};
        for (size_t j = 0; j < SM_COUNT_OF(texts); j++)
            *texts[j] = copy_text(s, *texts[j]);
        if (function.code == SM_CODE_THREAD)
            function.name = sm_stacks_string(
                to, sm_thread_frame_without_id(sm_stacks_text(to, function.name), &scratch));
        frames[i] = sm_stacks_frame(to, sm_stacks_function(to, function), frame->line, frame->kind);
    }
    s->stacks = SM_NEW(uint32_t, from->nodes.count);
    for (size_t i = 1; i < from->nodes.count; i++) {
        const sm_node *node = &from->nodes.items[i];
        s->stacks[i] = sm_stacks_child(to, s->stacks[node->parent], frames[node->frame]);
    }
    sm_buffer_free(&scratch);
    free(frames);
}

/* `last` ends every list of labels. */
static void copy_labels(side *s, uint32_t last)
{
    const sm_labels *from = &s->from->labels;
    sm_labels *to = &s->to->labels;
    uint32_t *others = SM_NEW(uint32_t, from->others.count);
    others[0] = last;
    for (size_t i = 1; i < from->others.count; i++) {
        sm_label label = from->others.items[i];
        uint32_t *texts[] = {&label.key, &label.text, &label.unit};
        for (size_t j = 0; j < SM_COUNT_OF(texts); j++)
            *texts[j] = copy_text(s, *texts[j]);
        label.next = others[label.next];
        others[i] = sm_labels_other(to, label);
    }
    s->labels = SM_NEW(uint32_t, from->sets.count);
    for (size_t i = 0; i < from->sets.count; i++) {
        sm_label_set set = from->sets.items[i];
        const sm_thread *thread = &from->threads.items[set.thread];
        const sm_bytes name = thread->name ? sm_stacks_text(&s->from->stacks, thread->name)
                                           : SM_BYTES(SM_UNNAMED_THREAD);
        if (set.thread != 0)
            set.thread = sm_labels_thread(to, SM_UNKNOWN, sm_stacks_string(&s->to->stacks, name));
        set.state = copy_text(s, set.state);
        set.others = others[set.others];
        s->labels[i] = sm_labels_set(to, set);
    }
    free(others);
}

static void read_parts(const sm_weight *weight, const transfer *t, int64_t *parts)
{
    parts[VALUE] = t->takes_time ? weight->nanos : weight->value;
    parts[EVENTS] = weight->events;
    parts[NANOS] = weight->nanos;
}

static double sum_of_part(const side *s, const transfer *t, int part)
{
    double sum = 0;
    for (size_t i = 0; i < s->from->weights.count; i++) {
        int64_t parts[PARTS];
        read_parts(&s->from->weights.items[i], t, parts);
        if (s->kept[i] && s->from->weights.items[i].metric == t->metric)
            sum += (double)parts[part];
    }
    return sum;
}

/* What rounding loses is carried to the next weight, so that the total stays right. */
static int64_t multiply(int64_t value, double factor, double *carry)
{
    if (fabs(factor) == 1)
        return factor < 0 ? -value : value;
    const double exact = fmax(fmin((double)value * factor + *carry, 9e18), -9e18);
    *carry = exact - round(exact);
    return llround(exact);
}

static sm_status copy_weights(const side *s, const transfer *t, uint32_t metric, sm_error *err)
{
    const sm_metric *from = &s->from->metrics.items[t->metric];
    double carries[PARTS] = {0};
    for (size_t i = 0; i < s->from->weights.count; i++) {
        const sm_weight *weight = &s->from->weights.items[i];
        if (!s->kept[i] || weight->metric != t->metric)
            continue;
        int64_t parts[PARTS];
        read_parts(weight, t, parts);
        for (int part = 0; part < PARTS; part++)
            parts[part] = multiply(parts[part], t->factors[part], &carries[part]);
        const sm_weight copy = {.stack = s->stacks[weight->stack],
                                .labels = s->labels[weight->labels],
                                .metric = metric,
                                .value = parts[VALUE],
                                .events = from->lacks_events ? SM_UNKNOWN : parts[EVENTS],
                                .nanos = sm_metric_has_nanos(from) ? parts[NANOS] : SM_UNKNOWN};
        if (!sm_profile_add(s->to, copy, NULL))
            return sm_fail(err, SM_MALFORMED, SM_NOWHERE,
                           "the totals of %s on both sides together do not fit 64 bits", from->key);
    }
    return SM_OK;
}

/* What the inputs' weights are multiplied by, for a basis other than shares. */
static sm_status find_pace(const side *after, const sm_baseline *baseline, uint32_t metric,
                           double *pace, sm_error *err)
{
    *pace = 1;
    if (baseline->basis != SM_BASIS_ABSOLUTE && baseline->basis != SM_BASIS_PER_SECOND)
        return SM_OK;
    sm_diff diff;
    const sm_status status =
        sm_diff_build(&diff, after->from, baseline, &(sm_query){.metric = metric}, err);
    const sm_side *old = &diff.scale.before;
    const sm_side *new = &diff.scale.after;
    if (status == SM_OK && baseline->basis == SM_BASIS_PER_SECOND)
        *pace = (double)old->duration / (double)new->duration;
    else if (status == SM_OK && old->runs > 0 && new->runs > 0)
        *pace = (double)old->runs / (double)new->runs;
    sm_diff_free(&diff);
    return status;
}

static bool is_time(const sm_metric *metric)
{
    return strcmp(metric->unit, SM_UNIT_NANOSECONDS) == 0 || sm_metric_has_nanos(metric);
}

static uint32_t add_metric(sm_profile *to, const sm_metric *new, const sm_metric *old,
                           const char *unit)
{
    const uint32_t id = sm_profile_metric(to, new->name, unit);
    sm_metric *metric = &to->metrics.items[id];
    metric->decimals = new->decimals > old->decimals ? new->decimals : old->decimals;
    metric->origin = new->origin;
    if (strcmp(new->unit, old->unit) == 0) {
        for (size_t i = 0; i < new->notes.count; i++)
            sm_metric_add_note(metric, new->notes.items[i]);
        sm_metric_note_period(metric, new->period);
        sm_metric_note_period(metric, old->period);
    }
    return id;
}

static sm_status copy_metric(const side *after, const side *before, const sm_baseline *baseline,
                             uint32_t metric, sm_error *err)
{
    transfer plus = {.metric = metric};
    transfer minus = {.factors = {-1, -1, -1}};
    SM_TRY(sm_diff_metric(after->from, baseline, metric, &minus.metric, err));
    const sm_metric *new = &after->from->metrics.items[plus.metric];
    const sm_metric *old = &before->from->metrics.items[minus.metric];
    const char *unit = old->unit;
    if (strcmp(new->unit, old->unit) != 0 && is_time(new) && is_time(old)) {
        unit = SM_UNIT_NANOSECONDS;
        plus.takes_time = strcmp(new->unit, unit) != 0;
        minus.takes_time = strcmp(old->unit, unit) != 0;
    } else if (strcmp(new->unit, old->unit) != 0 && baseline->basis != SM_BASIS_SHARE) {
        return sm_fail(err, SM_USAGE, SM_NOWHERE,
                       "pprof cannot subtract the baseline's %s from the inputs' %s; add --compare "
                       "share",
                       old->unit, new->unit);
    }
    const uint32_t id = add_metric(after->to, new, old, unit);
    const int decimals = after->to->metrics.items[id].decimals;
    double pace;
    SM_TRY(find_pace(after, baseline, metric, &pace, err));
    minus.factors[VALUE] *=
        (double)sm_power_of_ten(decimals - (minus.takes_time ? 0 : old->decimals));
    for (int part = 0; part < PARTS; part++) {
        const double own = sum_of_part(after, &plus, part);
        plus.factors[part] = pace;
        if (baseline->basis == SM_BASIS_SHARE && own != 0)
            plus.factors[part] = -minus.factors[part] * sum_of_part(before, &minus, part) / own;
        else if (part == VALUE)
            plus.factors[part] *=
                (double)sm_power_of_ten(decimals - (plus.takes_time ? 0 : new->decimals));
    }
    SM_TRY(copy_weights(after, &plus, id, err));
    return copy_weights(before, &minus, id, err);
}

static sm_status copy_metrics(const side *after, const side *before, const sm_baseline *baseline,
                              const sm_query *query, sm_error *err)
{
    SM_TRY(copy_metric(after, before, baseline, query->metric, err));
    for (uint32_t i = 0; i < after->from->metrics.count && query->all_metrics; i++) {
        const sm_metric *metric = &after->from->metrics.items[i];
        const uint32_t other = sm_baseline_metric(before->from, metric);
        if (i != query->metric && !sm_metric_is_derived(metric) && other != SM_NONE &&
            strcmp(before->from->metrics.items[other].key, metric->key) == 0 &&
            strcmp(before->from->metrics.items[other].unit, metric->unit) == 0)
            SM_TRY(copy_metric(after, before, baseline, i, err));
    }
    sm_profile_name_metrics(after->to);
    return SM_OK;
}

sm_status sm_signed_profile(const sm_profile *profile, const sm_baseline *baseline,
                            const sm_query *query, sm_profile **result, sm_error *err)
{
    sm_profile *to = *result = sm_profile_new(&(sm_profile_options){0});
    const sm_label base = {.number = SM_UNKNOWN,
                           .key = sm_stacks_string(&to->stacks, SM_BYTES("pprof::base")),
                           .text = sm_stacks_string(&to->stacks, SM_BYTES("true"))};
    side sides[] = {{.from = profile, .to = to}, {.from = baseline->profile, .to = to}};
    sm_status status = SM_OK;
    for (size_t i = 0; i < SM_COUNT_OF(sides) && status == SM_OK; i++) {
        side *s = &sides[i];
        copy_stacks(s);
        copy_labels(s, i == 0 ? 0 : sm_labels_other(&to->labels, base));
        s->kept = SM_NEW(bool, s->from->weights.count);
        status = sm_filter_apply(query->filter, s->from, query->naming, s->kept, err);
    }
    if (status == SM_OK)
        status = copy_metrics(&sides[0], &sides[1], baseline, query, err);
    for (size_t i = 0; i < SM_COUNT_OF(sides); i++) {
        free(sides[i].stacks);
        free(sides[i].labels);
        free(sides[i].kept);
    }
    return status;
}
