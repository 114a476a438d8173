/* Samples, with their stacks and labels. */
#include "readers/pprof/file.h"

#include "base/limit.h"

/* A longer inlined chain is followed once for each caller, however many samples name it. */
enum { SHORT_CHAIN = 8 };

typedef struct sampler {
    sm_pprof *file;
    sm_profile *profile;
    sm_map chains; /* a stack and a location, to the stack after it */
    SM_ARRAY(sm_label) labels;
    bool has_negative;
} sampler;

static uint32_t follow(sm_stacks *stacks, uint32_t stack, const uint32_t *frames, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const uint32_t child = sm_stacks_child(stacks, stack, frames[i]);
        if (child == stack) /* past the limit on nodes, in [truncated] */
            break;
        stack = child;
    }
    return stack;
}

static uint32_t add_frames(sampler *s, uint32_t stack, uint32_t location, size_t count)
{
    const sm_pprof_location *of = &s->file->locations.items[location];
    const uint32_t *frames = s->file->frames.items + of->first;
    if (count <= SHORT_CHAIN)
        return follow(&s->profile->stacks, stack, frames, count);
    uint32_t *known = sm_map_at(&s->chains, sm_pair(stack, location) * 2 + (count == of->count));
    if (*known == SM_NONE)
        *known = follow(&s->profile->stacks, stack, frames, count);
    return *known;
}

/* As pprof does, drop_frames cuts a stack only below a location that it does not name. */
static sm_status stack_of(sampler *s, const Pprof__Sample *sample, uint32_t *stack, sm_error *err)
{
    const sm_pprof *file = s->file;
    *stack = SM_ROOT;
    uint64_t depth = 0;
    bool may_cut = false;
    for (size_t i = sample->n_location_id; i-- > 0;) {
        const uint32_t index = sm_map_get(&file->location_of_id, sample->location_id[i]);
        if (index == SM_NONE)
            return sm_fail(err, SM_MALFORMED, file->where,
                           "a sample names location %llu, which does not exist",
                           (unsigned long long)sample->location_id[i]);
        const sm_pprof_location *location = &file->locations.items[index];
        const size_t kept = location->dropped_from;
        depth += location->count;
        SM_TRY(sm_limit_check(SM_LIMIT_DEPTH, depth, file->where, err));
        *stack = add_frames(s, *stack, index, may_cut || kept > 0 ? kept : location->count);
        if (may_cut && kept < location->count)
            break;
        may_cut |= kept == location->count;
    }
    return SM_OK;
}

/* `next` holds each label's place in the sample, which orders the values of one key. */
static int compare_descending(const void *left, const void *right, void *stacks)
{
    const sm_label *a = left;
    const sm_label *b = right;
    return a->key == b->key
               ? SM_ORDER(b->next, a->next)
               : sm_bytes_compare(sm_stacks_text(stacks, b->key), sm_stacks_text(stacks, a->key));
}

static bool names_thread(sm_bytes key)
{
    return sm_bytes_is(key, "thread name") || sm_bytes_is(key, "thread_name") ||
           sm_bytes_is(key, "thread.name");
}

static sm_status labels_of(sampler *s, const Pprof__Sample *sample, uint32_t *id, sm_error *err)
{
    sm_labels *labels = &s->profile->labels;
    sm_label_set set = {0};
    uint32_t thread = 0;
    uint32_t likely_thread = 0;
    s->labels.count = 0;
    for (size_t i = 0; i < sample->n_label; i++) {
        const Pprof__Label *read = sample->label[i];
        sm_label label = {.number = read->str != 0 ? SM_UNKNOWN : read->num, .next = (uint32_t)i};
        SM_TRY(sm_pprof_string(s->file, read->key, &label.key, err));
        SM_TRY(sm_pprof_string(s->file, read->str, &label.text, err));
        SM_TRY(sm_pprof_string(s->file, read->num_unit, &label.unit, err));
        const sm_bytes key = sm_stacks_text(&s->profile->stacks, label.key);
        if (likely_thread == 0 && names_thread(key))
            likely_thread = label.text;
        if (label.text != 0 && thread == 0 && sm_bytes_is(key, SM_PPROF_THREAD_LABEL))
            thread = label.text;
        else if (label.text != 0 && set.state == 0 && sm_bytes_is(key, SM_PPROF_STATE_LABEL))
            set.state = label.text;
        else
            SM_PUSH(&s->labels, label);
    }
    set.thread = sm_labels_thread(labels, SM_UNKNOWN, thread != 0 ? thread : likely_thread);
    sm_sort(s->labels.items, s->labels.count, sizeof(sm_label), compare_descending,
            &s->profile->stacks);
    for (size_t i = 0; i < s->labels.count; i++) {
        s->labels.items[i].next = set.others;
        set.others = sm_labels_other(labels, s->labels.items[i]);
    }
    *id = sm_labels_set(labels, set);
    return SM_OK;
}

static sm_status add_sample(void *context, const void *entry, sm_error *err)
{
    sampler *s = context;
    const sm_pprof *file = s->file;
    const Pprof__Sample *read = entry;
    if (read->n_value != file->run->n_sample_type || read->n_value == 0)
        return sm_fail(err, SM_MALFORMED, file->where, "a sample has %s for %s%s",
                       sm_format_counted((int64_t)read->n_value, "value").text,
                       sm_format_counted((int64_t)file->run->n_sample_type, "sample type").text,
                       read->n_value < file->run->n_sample_type ? SM_PPROF_JOINED : "");
    sm_sample sample = {.time = SM_UNKNOWN};
    SM_TRY(stack_of(s, read, &sample.stack, err));
    SM_TRY(labels_of(s, read, &sample.labels, err));
    for (size_t i = 0; i < file->metrics.count; i++) {
        const sm_pprof_metric *metric = &file->metrics.items[i];
        const uint32_t *columns = metric->columns;
        sample.metric = metric->id;
        sample.value = read->value[columns[SM_PART_VALUE]];
        sample.events = columns[SM_PART_EVENTS] != SM_NONE ? read->value[columns[SM_PART_EVENTS]]
                        : metric->is_counted               ? sample.value
                                                           : SM_UNKNOWN;
        sample.nanos = columns[SM_PART_NANOS] != SM_NONE
                           ? read->value[columns[SM_PART_NANOS]]
                           : sm_sample_nanos(sample.value, metric->decimals, metric->interval);
        s->has_negative |= sample.value < 0;
        if (sample.value != 0 || sample.events > 0)
            SM_TRY(sm_place_failure(sm_sink_add_fraction(file->out, &sample, metric->decimals, err),
                                    file->where, err));
    }
    return SM_OK;
}

sm_status sm_pprof_read_samples(sm_pprof *file, sm_error *err)
{
    sampler s = {.file = file, .profile = file->out->profile};
    const sm_status status = sm_pprof_each(file, SM_PPROF_SAMPLE, add_sample, &s, err);
    if (s.has_negative) {
        sm_source_lose(s.profile, file->out->source,
                       (sm_loss){.subjects = SM_LOST_STACKS,
                                 .cause = "it has negative values, so it has no shares"});
        sm_sink_warn(file->out, SM_NOWHERE,
                     "it has negative values, as a difference of two profiles does, so its totals "
                     "and shares mislead; give the two profiles, one with --baseline");
    }
    sm_map_free(&s.chains);
    SM_RELEASE(&s.labels);
    return status;
}
