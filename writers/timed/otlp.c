/* OpenTelemetry's profiles: a Profile for each JVM and metric, with the time of every sample.
 *
 * A message needs its length before its content. So a long recording is written as several
 * Profiles, each from a batch of samples that fits in memory. */
#include "schema/otlp.h"
#include "model/view/omissions.h"
#include "writers/timed/common.h"
#include "writers/timed/otlp_dictionary.h"

#include <inttypes.h>

enum { BATCH_SIZE = 1 << 20 };

typedef struct writer {
    sm_output *out;
    sm_time_order order;
    sm_otlp_dictionary dictionary;
    SM_ARRAY(sm_timed_sample) batch;
    const sm_timed_thread *like; /* has the JVM, metric and timeline of the batch */
    int64_t exact_sum;           /* of that metric's amounts so far */
    sm_buffer profile;           /* packed */
    sm_buffer filters, marks;
    bool *has_begun; /* by metric */
} writer;

/* Writes a message without first packing it in memory. */
typedef struct stream {
    ProtobufCBuffer base;
    sm_output *out;
} stream;

static void append(ProtobufCBuffer *buffer, size_t size, const uint8_t *data)
{
    sm_output_write(((stream *)buffer)->out, (sm_bytes){(const char *)data, size});
}

static void write_data(sm_output *out, const Otlp__ProfilesData *data)
{
    stream to = {{append}, out};
    otlp__profiles_data__pack_to_buffer(data, &to.base);
}

static uint32_t labels_of(const sm_profile *profile, const sm_timed_sample *sample)
{
    return profile->weights.items[sample->weight].labels;
}

static int compare_keys(const sm_profile *profile, const sm_timed_sample *a,
                        const sm_timed_sample *b)
{
    const int order = SM_ORDER(a->node, b->node);
    return order ? order : SM_ORDER(labels_of(profile, a), labels_of(profile, b));
}

static int compare_samples(const void *left, const void *right, void *profile)
{
    const sm_timed_sample *a = left, *b = right;
    int order = compare_keys(profile, a, b);
    order = order ? order : SM_ORDER(a->time, b->time);
    return order ? order : SM_ORDER(a->amount, b->amount);
}

/* Values are whole numbers. The running sum is rounded, so that the total stays right. */
static int64_t whole_amount(writer *w, int64_t amount)
{
    const int64_t scale =
        sm_power_of_ten(w->order.view.profile->metrics.items[w->like->metric].decimals);
    const int64_t before = w->exact_sum;
    w->exact_sum += amount;
    return sm_divide_rounded(w->exact_sum, scale) - sm_divide_rounded(before, scale);
}

/* The batch's samples from `first` to `end` have one stack and one set of labels. */
static void pack_sample(writer *w, size_t first, size_t end, int64_t zero)
{
    const sm_timed_sample *samples = w->batch.items;
    const bool is_timed = w->like->timeline != SM_NONE;
    int64_t *values = SM_NEW(int64_t, end - first);
    uint64_t *times = SM_NEW(uint64_t, end - first);
    for (size_t i = first; i < end; i++) {
        values[is_timed ? i - first : 0] += whole_amount(w, samples[i].amount);
        times[i - first] = is_timed ? (uint64_t)sm_add_clamped(zero, samples[i].time) : 0;
    }
    Otlp__Sample sample = OTLP__SAMPLE__INIT;
    sample.stack_index = sm_otlp_stack(&w->dictionary, samples[first].node);
    sm_otlp_set_attributes(&w->dictionary, labels_of(w->order.view.profile, &samples[first]),
                           &sample);
    sample.n_values = is_timed ? end - first : 1;
    sample.values = values;
    sample.n_timestamps_unix_nano = is_timed ? end - first : 0;
    sample.timestamps_unix_nano = times;
    Otlp__Samples part = OTLP__SAMPLES__INIT;
    part.n_samples = 1;
    part.samples = (Otlp__Sample *[]){&sample};
    sm_otlp_pack(&w->profile, &part);
    free(values);
    free(times);
}

static Otlp__ValueType value_type(writer *w, const char *type, const char *unit)
{
    Otlp__ValueType made = OTLP__VALUE_TYPE__INIT;
    made.type_strindex = sm_otlp_string(&w->dictionary, type);
    made.unit_strindex = sm_otlp_string(&w->dictionary, unit);
    return made;
}

/* Returns the wall time of the timeline's start, or 0 if it has none. */
static int64_t pack_header(writer *w)
{
    const sm_profile *profile = w->order.view.profile;
    const sm_metric *metric = &profile->metrics.items[w->like->metric];
    const bool counts_samples = strcmp(metric->unit, SM_UNIT_SAMPLES) == 0;
    Otlp__ValueType sample_type =
        value_type(w, metric->name, counts_samples ? "count" : metric->unit);
    Otlp__ValueType period_type =
        value_type(w, metric->name, counts_samples ? SM_UNIT_NANOSECONDS : metric->unit);
    Otlp__Profile header = OTLP__PROFILE__INIT;
    header.sample_type = &sample_type;
    header.period_type = &period_type;
    header.period = metric->period != SM_UNKNOWN ? metric->period : 0;
    int64_t zero = 0;
    if (w->like->timeline != SM_NONE) {
        const sm_timeline *timeline = &profile->timelines.items[w->like->timeline];
        const sm_range kept = sm_timeline_clip(timeline, (sm_range){0, timeline->length});
        zero = timeline->start > 0 ? timeline->start : 0;
        header.time_unix_nano = (uint64_t)sm_add_clamped(zero, kept.first);
        header.duration_nano = (uint64_t)sm_range_length(kept) + 1; /* its end is not part of it */
    }
    sm_otlp_pack(&w->profile, &header);
    return zero;
}

enum { ATTRIBUTES_MAX = 4 };

/* Those of a resource or a scope. Empty when zeroed. */
typedef struct attributes {
    Otlp__AnyValue values[ATTRIBUTES_MAX];
    Otlp__KeyValue pairs[ATTRIBUTES_MAX], *list[ATTRIBUTES_MAX];
    size_t count;
} attributes;

/* Borrows the texts. It adds nothing if `text` is NULL and `number` unknown. */
static void add_attribute(attributes *all, const char *key, const char *text, int64_t number)
{
    if (!text && number == SM_UNKNOWN)
        return;
    const size_t at = all->count++;
    all->values[at] = sm_otlp_value(sm_bytes_of(text ? text : ""), number);
    otlp__key_value__init(&all->pairs[at]);
    all->pairs[at].key = sm_otlp_bytes(sm_bytes_of(key));
    all->pairs[at].value = &all->values[at];
    all->list[at] = &all->pairs[at];
}

static void add_omissions(writer *w, attributes *all)
{
    const sm_profile *profile = w->order.view.profile;
    const uint32_t metric = w->like->metric;
    if (w->filters.size > 0)
        add_attribute(all, SM_OTLP_FILTERS, sm_buffer_text(&w->filters), SM_UNKNOWN);
    add_attribute(all, SM_OTLP_LOST, sm_loss_of_metric(profile, metric), SM_UNKNOWN);
    const sm_metric *whole = &profile->metrics.items[metric];
    if (!w->has_begun[metric] && whole->dropped > 0)
        add_attribute(all, SM_OTLP_DROPPED, NULL, whole->dropped);
    if (!w->has_begun[metric] && whole->unsampled > 0)
        add_attribute(all, SM_OTLP_UNSAMPLED, NULL, whole->unsampled);
    if (!w->has_begun[metric] && whole->skewed > 0)
        add_attribute(all, SM_OTLP_SKEWED, NULL, whole->skewed);
    w->has_begun[metric] = true;
    if (w->marks.size > 0)
        add_attribute(all, SM_OTLP_MADE_FROM, sm_buffer_text(&w->marks), SM_UNKNOWN);
}

/* Writes the packed Profile. Each level wraps the bytes of the one within. */
static void write_wrapped(writer *w, Otlp__Resource *resource, attributes *omissions)
{
    sm_buffer scopes = {0};
    ProtobufCBinaryData within = sm_otlp_bytes(sm_buffer_bytes(&w->profile));
    Otlp__Scope scope = OTLP__SCOPE__INIT;
    scope.name = sm_otlp_bytes(SM_BYTES("stackmill"));
    scope.attributes = omissions->list;
    scope.n_attributes = omissions->count;
    Otlp__ScopeProfiles scoped = OTLP__SCOPE_PROFILES__INIT;
    scoped.scope = &scope;
    scoped.n_profiles = 1;
    scoped.profiles = &within;
    sm_otlp_pack(&scopes, &scoped);

    within = sm_otlp_bytes(sm_buffer_bytes(&scopes));
    Otlp__ResourceProfiles owned = OTLP__RESOURCE_PROFILES__INIT;
    owned.resource = resource;
    owned.n_scope_profiles = 1;
    owned.scope_profiles = &within;
    w->profile.size = 0;
    sm_otlp_pack(&w->profile, &owned);
    sm_buffer_free(&scopes);

    within = sm_otlp_bytes(sm_buffer_bytes(&w->profile));
    Otlp__ProfilesData data = OTLP__PROFILES_DATA__INIT;
    data.n_resource_profiles = 1;
    data.resource_profiles = &within;
    write_data(w->out, &data);
}

static void write_resource(writer *w)
{
    const sm_jvm *jvm =
        w->like->jvm != SM_NONE ? &w->order.view.profile->jvms.items[w->like->jvm] : NULL;
    attributes facts = {0}, omissions = {0};
    add_attribute(&facts, SM_OTLP_SERVICE,
                  jvm && jvm->main_class ? jvm->main_class : SM_OTLP_UNKNOWN_SERVICE, SM_UNKNOWN);
    add_attribute(&facts, SM_OTLP_PID, NULL, jvm ? jvm->pid : SM_UNKNOWN);
    add_attribute(&facts, SM_OTLP_VERSION, jvm ? jvm->version : NULL, SM_UNKNOWN);
    add_omissions(w, &omissions);
    Otlp__Resource resource = OTLP__RESOURCE__INIT;
    resource.attributes = facts.list;
    resource.n_attributes = facts.count;
    write_wrapped(w, &resource, &omissions);
}

static void write_batch(writer *w)
{
    if (w->batch.count == 0)
        return;
    const sm_profile *profile = w->order.view.profile;
    sm_timed_sample *samples = w->batch.items;
    sm_sort(samples, w->batch.count, sizeof *samples, compare_samples, (void *)profile);
    w->profile.size = 0;
    const int64_t zero = pack_header(w);
    for (size_t first = 0, end = 0; first < w->batch.count; first = end) {
        while (end < w->batch.count && compare_keys(profile, &samples[first], &samples[end]) == 0)
            end++;
        pack_sample(w, first, end, zero);
    }
    write_resource(w);
    w->marks.size = 0;
    w->batch.count = 0;
}

static void write_file(writer *w)
{
    sm_otlp_dictionary_init(&w->dictionary, &w->order.view);
    for (size_t i = 0; i < w->order.threads.count; i++) {
        const sm_timed_thread *thread = &w->order.threads.items[i];
        if (w->like && (w->like->jvm != thread->jvm || w->like->metric != thread->metric ||
                        w->like->timeline != thread->timeline)) {
            write_batch(w);
            w->exact_sum = 0;
        }
        w->like = thread;
        sm_time_cursor cursor = sm_time_order_open(&w->order, i);
        for (const sm_timed_sample *sample; (sample = sm_time_order_next(&cursor));) {
            SM_PUSH(&w->batch, *sample);
            if (w->batch.count == BATCH_SIZE)
                write_batch(w);
        }
    }
    write_batch(w);
    sm_otlp_dictionary_finish(&w->dictionary);
    Otlp__ProfilesData data = OTLP__PROFILES_DATA__INIT;
    data.dictionary = sm_otlp_bytes(sm_buffer_bytes(&w->dictionary.packed));
    write_data(w->out, &data);
    sm_otlp_dictionary_free(&w->dictionary);
}

static void list_marks(writer *w, const sm_job *job)
{
    bool *is_written = SM_NEW(bool, job->profile->metrics.count);
    for (size_t i = 0; i < w->order.threads.count; i++)
        is_written[w->order.threads.items[i].metric] = true;
    sm_origin_marks marks =
        sm_origin_marks_of(job->profile, is_written, sm_picks_samples(job->profile, &job->query));
    for (size_t i = 0; i < marks.count; i++) {
        const sm_origin_mark *mark = &marks.items[i];
        sm_buffer_printf(&w->marks, "%" PRIx64 ":%" PRId64 ":%" PRId64 ":%d ", mark->recording,
                         mark->range.first, mark->range.last, mark->is_filtered);
    }
    SM_RELEASE(&marks);
    free(is_written);
}

static sm_status write_otlp(const sm_job *job, sm_output *out, sm_error *err)
{
    sm_job detailed = *job;
    detailed.query.detailed = true;
    detailed.query.naming.lines = false; /* they have a field of their own */
    detailed.query.all_metrics = !job->metric_is_named;
    writer w = {.out = out, .has_begun = SM_NEW(bool, job->profile->metrics.count)};
    sm_add_all_filters(&w.filters, job->profile, &job->query);
    const sm_status status = sm_order_for(&detailed, "OTLP", false, &w.order, err);
    if (status == SM_OK) {
        list_marks(&w, job);
        write_file(&w);
    }
    sm_buffer_free(&w.marks);
    SM_RELEASE(&w.batch);
    free(w.has_begun);
    sm_buffer_free(&w.filters);
    sm_buffer_free(&w.profile);
    return sm_time_order_close(&w.order, status, err);
}

const sm_writer sm_writer_otlp = {.name = "otlp",
                                  .endings = {".otlp"},
                                  .is_binary = true,
                                  .needs_samples = true,
                                  .write = write_otlp};
