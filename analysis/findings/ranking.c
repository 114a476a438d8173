#include "analysis/findings/ranking.h"

#define SHARE_WORTH_LISTING 0.05

void sm_portions_add(sm_portions *portions, sm_portion portion)
{
    if (portion.value <= 0)
        return;
    SM_PUSH(&portions->list, portion);
    portions->total = sm_add_clamped(portions->total, portion.value);
}

sm_portions sm_portions_of(const sm_survey *survey, const sm_metric *metric)
{
    const sm_profile *profile = survey->profile;
    sm_portions portions = {.metric = metric};
    if (!metric)
        return portions;
    const uint32_t class_key = sm_strings_find(&profile->stacks.strings, SM_BYTES(SM_LABEL_CLASS));
    double nanos = 0;
    for (size_t i = 0; i < profile->weights.count; i++) {
        const sm_weight *weight = &profile->weights.items[i];
        if ((survey->follows_filters && !survey->kept_weights[i]) ||
            &profile->metrics.items[weight->metric] != metric)
            continue;
        const sm_label_set *set = &profile->labels.sets.items[weight->labels];
        const uint32_t class_name = sm_labels_text(&profile->labels, weight->labels, class_key);
        sm_portions_add(&portions, (sm_portion){weight->stack, set->thread, set->state, class_name,
                                                weight->value});
        nanos += (double)weight->nanos;
    }
    portions.nanos_each = sm_metric_real(metric, 1) * (double)sm_unit_nanos(metric->unit);
    if (strcmp(metric->unit, SM_UNIT_SAMPLES) == 0 && sm_metric_has_nanos(metric) && nanos > 0 &&
        portions.total > 0)
        portions.nanos_each = nanos / (double)portions.total;
    return portions;
}

int64_t sm_portions_nanos(const sm_portions *portions, int64_t value)
{
    const double nanos = portions->nanos_each * (double)value;
    return nanos < (double)INT64_MAX ? (int64_t)(nanos + 0.5) : INT64_MAX;
}

sm_short sm_portions_format(const sm_portions *portions, int64_t value)
{
    if (portions->nanos_each > 0)
        return sm_format_duration(sm_portions_nanos(portions, value));
    return sm_metric_format(portions->metric, value);
}

static const char *line_name(sm_survey *survey, uint32_t stack, sm_buffer *name)
{
    const sm_stacks *stacks = &survey->profile->stacks;
    if (stack == SM_ROOT)
        return NULL;
    const sm_frame *frame = &stacks->frames.items[stacks->nodes.items[stack].frame];
    if (frame->line == 0)
        return NULL;
    sm_bytes file = sm_stacks_text(stacks, sm_stacks_leaf(stacks, stack)->file);
    if (sm_bytes_contains(file, "/"))
        file = sm_bytes_from(file, sm_bytes_find_last(file, '/') + 1);
    sm_buffer_add(name, file);
    sm_buffer_printf(name, "%s%d", file.size > 0 ? ":" : "line ", (int)frame->line);
    return sm_survey_name(survey, sm_buffer_bytes(name));
}

static const char *caller_name(sm_survey *survey, uint32_t culprit)
{
    const sm_stacks *stacks = &survey->profile->stacks;
    const char *own = sm_leaf_name(survey, culprit);
    while (culprit != SM_ROOT && sm_leaf_name(survey, culprit) == own)
        culprit = sm_culprit(survey, stacks->nodes.items[culprit].parent);
    if (culprit == SM_ROOT)
        return NULL;
    const sm_frame *frame = &stacks->frames.items[stacks->nodes.items[culprit].frame];
    const bool is_jdk =
        sm_frame_category_in(stacks, frame, survey->query.naming.application) == SM_CATEGORY_JDK;
    return is_jdk ? NULL : sm_leaf_name(survey, culprit);
}

static const char *callee_name(sm_survey *survey, uint32_t stack)
{
    const sm_node *nodes = survey->profile->stacks.nodes.items;
    const uint32_t culprit = sm_culprit(survey, stack);
    if (stack == culprit || culprit == SM_ROOT)
        return NULL;
    while (nodes[stack].parent != culprit)
        stack = nodes[stack].parent;
    const bool is_java = sm_stacks_leaf(&survey->profile->stacks, stack)->code == SM_CODE_JAVA;
    return is_java ? sm_leaf_name(survey, stack) : NULL;
}

static void add_package(sm_buffer *out, const sm_stacks *stacks, uint32_t stack)
{
    enum { PARTS = 3 };
    if (stack == SM_ROOT)
        return;
    sm_bytes rest = sm_stacks_text(stacks, sm_stacks_leaf(stacks, stack)->owner);
    for (int i = 0; i < PARTS && sm_bytes_contains(rest, "."); i++) {
        sm_buffer_add_text(out, i > 0 ? "." : "");
        sm_buffer_add(out, sm_bytes_take_until(&rest, '.'));
    }
}

static const char *name_of(sm_survey *survey, const sm_portion *portion, sm_facet facet,
                           sm_buffer *name)
{
    const sm_profile *profile = survey->profile;
    name->size = 0;
    switch (facet) {
    case SM_BY_METHOD:
        return sm_culprit_name(survey, portion->stack);
    case SM_BY_LINE:
        return line_name(survey, sm_culprit(survey, portion->stack), name);
    case SM_BY_CALLER:
        return caller_name(survey, sm_culprit(survey, portion->stack));
    case SM_BY_CALLEE:
        return callee_name(survey, portion->stack);
    case SM_BY_PACKAGE:
        add_package(name, &profile->stacks, sm_culprit(survey, portion->stack));
        break;
    case SM_BY_CLASS:
        sm_buffer_add(name, sm_stacks_text(&profile->stacks, portion->class_name));
        break;
    case SM_BY_THREAD:
        if (portion->thread != 0)
            sm_add_thread_name(name, &profile->stacks,
                               &profile->labels.threads.items[portion->thread]);
        break;
    }
    return name->size > 0 ? sm_survey_name(survey, sm_buffer_bytes(name)) : NULL;
}

static int compare_rows(const void *left, const void *right, void *context)
{
    (void)context;
    const sm_ranked *a = left, *b = right;
    const int order = SM_ORDER(b->value, a->value);
    return order ? order : strcmp(a->name, b->name);
}

sm_ranking sm_rank(sm_survey *survey, const sm_portions *portions, sm_facet facet,
                   const char *method)
{
    sm_ranking ranking = {0};
    SM_ARRAY(sm_ranked) rows = {0};
    sm_map ids = {0};
    sm_buffer scratch = {0};
    for (size_t i = 0; i < portions->list.count; i++) {
        const sm_portion *portion = &portions->list.items[i];
        if (method && sm_culprit_name(survey, portion->stack) != method)
            continue;
        ranking.total = sm_add_clamped(ranking.total, portion->value);
        const char *name = name_of(survey, portion, facet, &scratch);
        if (!name)
            continue;
        uint32_t *id = sm_map_at(&ids, (uintptr_t)name);
        if (*id == SM_NONE)
            *id = (uint32_t)rows.count;
        SM_EXTEND(&rows, (size_t)*id + 1);
        rows.items[*id].name = name;
        rows.items[*id].value = sm_add_clamped(rows.items[*id].value, portion->value);
    }
    sm_sort(rows.items, rows.count, sizeof *rows.items, compare_rows, NULL);
    ranking.count = rows.count;
    for (size_t i = 0; i < rows.count && i < SM_RANKED; i++) {
        ranking.rows[i] = rows.items[i];
        ranking.rows[i].share = sm_share_of(rows.items[i].value, ranking.total);
    }
    SM_RELEASE(&rows);
    sm_map_free(&ids);
    sm_buffer_free(&scratch);
    return ranking;
}

const char *sm_ranking_text(sm_survey *survey, const sm_ranking *ranking)
{
    const char *text = "";
    for (size_t i = 0; i < SM_RANKED && ranking->rows[i].name; i++) {
        const sm_ranked *row = &ranking->rows[i];
        if (i == 0 || row->share >= SHARE_WORTH_LISTING)
            text = sm_say(survey, "%s%s%s (%s)", text, i > 0 ? ", " : "", row->name,
                          sm_format_percent(100 * row->share).text);
    }
    return text;
}

static const char *describe(sm_survey *survey, const sm_portions *portions, const char *method,
                            bool with_callee)
{
    static const struct {
        sm_facet facet;
        const char *lead;
    } details[] = {{SM_BY_LINE, ""}, {SM_BY_CALLEE, "calling "}, {SM_BY_CALLER, "called from "}};
    const char *text = NULL;
    for (size_t i = 0; i < SM_COUNT_OF(details); i++) {
        const sm_ranked top = sm_rank(survey, portions, details[i].facet, method).rows[0];
        const bool is_wanted = with_callee || details[i].facet != SM_BY_CALLEE;
        if (top.name && top.share > 0.5 && is_wanted && !strstr(top.name, "lambda$"))
            text = sm_say(survey, "%s%s%s%s", text ? text : "", text ? ", " : "", details[i].lead,
                          top.name);
    }
    return text ? sm_say(survey, "%s (%s)", method, text) : method;
}

const char *sm_method_and_line(sm_survey *survey, const sm_portions *portions, const char *method)
{
    return describe(survey, portions, method, false);
}

const char *sm_method_and_callee(sm_survey *survey, const sm_portions *portions, const char *method)
{
    return describe(survey, portions, method, true);
}
