#include "writers/pprof/samples.h"

typedef struct entry {
    uint32_t node;
    uint32_t labels; /* their rank */
    uint32_t weight;
} entry;

typedef struct sampler {
    sm_packer *packer;
    const sm_view *view;
    const sm_columns *columns;
    sm_locations *locations;
    int64_t *exact_sums; /* by column, of the samples so far, for those that are rounded */
    SM_ARRAY(Pprof__Label) labels;
    SM_ARRAY(Pprof__Label *) label_pointers;
    sm_buffer text;
} sampler;

/* Texts that are equal exactly when two label sets are written the same. */
static void describe_labels(sm_buffer *out, const sm_profile *profile, const sm_label_set *set)
{
    const sm_stacks *stacks = &profile->stacks;
    if (set->thread != 0)
        sm_add_thread_name(out, stacks, &profile->labels.threads.items[set->thread]);
    sm_buffer_printf(out, "%c%s", '\0', sm_stacks_text(stacks, set->state).data);
    for (uint32_t id = set->others; id != 0; id = profile->labels.others.items[id].next) {
        const sm_label *label = &profile->labels.others.items[id];
        const uint32_t texts[] = {label->key, label->text, label->unit};
        for (size_t i = 0; i < SM_COUNT_OF(texts); i++) {
            sm_buffer_add_text(out, "\xFF"); /* in no valid UTF-8 */
            sm_buffer_add(out, sm_stacks_text(stacks, texts[i]));
        }
        sm_buffer_printf(out, "\xFF%lld", (long long)label->number);
    }
}

/* For each label set, its place among the descriptions. The caller frees it. */
static uint32_t *rank_labels(const sm_profile *profile)
{
    sm_strings descriptions = {0};
    sm_buffer text = {0};
    uint32_t *ranks = SM_NEW(uint32_t, profile->labels.sets.count);
    for (size_t i = 0; i < profile->labels.sets.count; i++) {
        text.size = 0;
        describe_labels(&text, profile, &profile->labels.sets.items[i]);
        ranks[i] = sm_intern(&descriptions, sm_buffer_bytes(&text));
    }
    uint32_t *places = sm_strings_ranks(&descriptions);
    for (size_t i = 0; i < profile->labels.sets.count; i++)
        ranks[i] = places[ranks[i]];
    free(places);
    sm_buffer_free(&text);
    sm_strings_free(&descriptions);
    return ranks;
}

static void add_label(sampler *s, sm_bytes key, sm_bytes text, int64_t number, sm_bytes unit)
{
    Pprof__Label label = PPROF__LABEL__INIT;
    label.key = sm_packer_string(s->packer, key);
    label.str = sm_packer_string(s->packer, text);
    label.num = number != SM_UNKNOWN ? number : 0;
    label.num_unit = sm_packer_string(s->packer, unit);
    SM_PUSH(&s->labels, label);
}

static void list_labels(sampler *s, const sm_label_set *set)
{
    const sm_profile *profile = s->view->profile;
    const sm_stacks *stacks = &profile->stacks;
    s->labels.count = s->label_pointers.count = s->text.size = 0;
    if (set->thread != 0) {
        sm_add_thread_name(&s->text, stacks, &profile->labels.threads.items[set->thread]);
        add_label(s, SM_BYTES(SM_PPROF_THREAD_LABEL), sm_buffer_bytes(&s->text), SM_UNKNOWN,
                  SM_BYTES(""));
    }
    if (set->state != 0)
        add_label(s, SM_BYTES(SM_PPROF_STATE_LABEL), sm_stacks_text(stacks, set->state), SM_UNKNOWN,
                  SM_BYTES(""));
    for (uint32_t id = set->others; id != 0; id = profile->labels.others.items[id].next) {
        const sm_label *label = &profile->labels.others.items[id];
        add_label(s, sm_stacks_text(stacks, label->key), sm_stacks_text(stacks, label->text),
                  label->number, sm_stacks_text(stacks, label->unit));
    }
    for (size_t i = 0; i < s->labels.count; i++)
        SM_PUSH(&s->label_pointers, &s->labels.items[i]);
}

/* The running sum is rounded, not each value, so that the total stays right. */
static void round_values(sampler *s, int64_t *values)
{
    for (size_t i = 0; i < s->columns->list.count; i++) {
        const sm_column *column = &s->columns->list.items[i];
        if (column->part != SM_PART_ROUNDED)
            continue;
        const int64_t scale =
            sm_power_of_ten(s->view->profile->metrics.items[column->metric].decimals);
        const int64_t before = sm_divide_rounded(s->exact_sums[i], scale);
        s->exact_sums[i] += values[i];
        values[i] = sm_divide_rounded(s->exact_sums[i], scale) - before;
    }
}

static void pack_sample(sampler *s, const entry *of, int64_t *values)
{
    const sm_profile *profile = s->view->profile;
    round_values(s, values);
    list_labels(s, &profile->labels.sets.items[profile->weights.items[of->weight].labels]);
    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    sm_locations_of_node(s->locations, of->node);
    sample.n_location_id = s->locations->stack.count;
    sample.location_id = s->locations->stack.items;
    sample.n_value = s->columns->list.count;
    sample.value = values;
    sample.n_label = s->label_pointers.count;
    sample.label = s->label_pointers.items;
    SM_PACK_ENTRY(s->packer, sample, &sample);
}

static void add_values(const sm_columns *columns, const sm_weight *weight, int64_t *values)
{
    const int64_t parts[] = {[SM_PART_VALUE] = weight->value,
                             [SM_PART_EVENTS] = weight->events,
                             [SM_PART_NANOS] = weight->nanos,
                             [SM_PART_ROUNDED] = weight->value};
    for (size_t i = 0; i < columns->list.count; i++) {
        if (columns->list.items[i].metric == weight->metric)
            values[i] += parts[columns->list.items[i].part];
    }
}

static int compare_entries(const void *left, const void *right, void *unused)
{
    (void)unused;
    const entry *a = left;
    const entry *b = right;
    return a->node != b->node ? SM_ORDER(a->node, b->node) : SM_ORDER(a->labels, b->labels);
}

void sm_pack_samples(sm_packer *packer, sm_locations *locations, const sm_columns *columns)
{
    const sm_view *view = locations->view;
    const sm_profile *profile = view->profile;
    uint32_t *ranks = rank_labels(profile);
    SM_ARRAY(entry) entries = {0};
    for (uint32_t i = 0; i < profile->weights.count; i++) {
        if (view->node_of_weight[i] != SM_NONE)
            SM_PUSH(&entries,
                    (entry){view->node_of_weight[i], ranks[profile->weights.items[i].labels], i});
    }
    sm_sort(entries.items, entries.count, sizeof(entry), compare_entries, NULL);
    sampler s = {.packer = packer, .view = view, .columns = columns, .locations = locations};
    s.exact_sums = SM_NEW(int64_t, columns->list.count);
    int64_t *values = SM_NEW(int64_t, columns->list.count);
    for (size_t i = 0; i < entries.count; i++) {
        const entry *at = &entries.items[i];
        add_values(columns, &profile->weights.items[at->weight], values);
        if (i + 1 == entries.count || compare_entries(at, at + 1, NULL) != 0) {
            pack_sample(&s, at, values);
            memset(values, 0, columns->list.count * sizeof *values);
        }
    }
    free(values);
    free(ranks);
    SM_RELEASE(&entries);
    free(s.exact_sums);
    SM_RELEASE(&s.labels);
    SM_RELEASE(&s.label_pointers);
    sm_buffer_free(&s.text);
}
