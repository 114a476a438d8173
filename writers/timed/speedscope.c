/* speedscope's format: a profile for each thread, with its samples in the order of time.
 *
 * The format has no times of its own. A sample starts where the one before it ended. */
#include "writers/timed/common.h"

typedef struct scale {
    const char *unit;
    int decimals;
} scale;

static scale scale_of(const sm_time_order *order)
{
    const sm_metric *metric = order->view.metric;
    if (order->counts_time)
        return (scale){"nanoseconds", 0};
    static const char *const units[] = {"bytes", "nanoseconds", "microseconds", "milliseconds",
                                        "seconds"};
    for (size_t i = 0; i < SM_COUNT_OF(units); i++) {
        if (strcmp(metric->unit, units[i]) == 0)
            return (scale){units[i], metric->decimals};
    }
    return (scale){"none", metric->decimals};
}

static void write_frames(sm_output *out, const sm_view *view)
{
    const sm_stacks *stacks = &view->profile->stacks;
    for (size_t i = 0; i < view->symbols.count; i++) {
        const sm_symbol *symbol = &view->symbols.items[i];
        const uint32_t file =
            stacks->functions.items[stacks->frames.items[symbol->frame].function].file;
        json_t *frame = sm_must(json_object());
        sm_json_set(frame, "name", sm_json_bytes(symbol->text));
        if (file != 0)
            sm_json_set(frame, "file", sm_json_bytes(sm_path_name(sm_stacks_text(stacks, file))));
        sm_output_text(out, i > 0 ? "," : "");
        sm_write_json_value(out, frame);
    }
}

/* The text of the last stack, of which the next most often shares much. */
typedef struct stack_text {
    sm_buffer text;
    sm_ids nodes;          /* from the root */
    SM_ARRAY(size_t) ends; /* of each one's number in `text` */
    sm_ids path;
} stack_text;

static sm_bytes text_of_stack(stack_text *last, const sm_view *view, uint32_t node)
{
    const sm_view_node *nodes = view->nodes.items;
    while (last->nodes.count > 0 &&
           !(SM_LAST(&last->nodes) <= node && node < nodes[SM_LAST(&last->nodes)].end))
        last->nodes.count--;
    const uint32_t shared = last->nodes.count > 0 ? SM_LAST(&last->nodes) : 0;
    last->ends.count = last->nodes.count;
    last->text.size = last->ends.count > 0 ? SM_LAST(&last->ends) : 0;
    for (; node != shared; node = nodes[node].parent)
        SM_PUSH(&last->path, node);
    while (last->path.count > 0) {
        node = last->path.items[--last->path.count];
        if (last->nodes.count > 0)
            sm_buffer_add_char(&last->text, ',');
        sm_buffer_add_int(&last->text, nodes[node].symbol);
        SM_PUSH(&last->nodes, node);
        SM_PUSH(&last->ends, last->text.size);
    }
    return sm_buffer_bytes(&last->text);
}

static void write_stacks(sm_output *out, sm_time_order *order, size_t thread)
{
    stack_text last = {0};
    sm_time_cursor cursor = sm_time_order_open(order, thread);
    bool is_first = true;
    for (const sm_timed_sample *sample; (sample = sm_time_order_next(&cursor)); is_first = false) {
        sm_output_text(out, is_first ? "[" : ",[");
        sm_output_write(out, text_of_stack(&last, &order->view, sample->node));
        sm_output_text(out, "]");
    }
    sm_buffer_free(&last.text);
    SM_RELEASE(&last.nodes);
    SM_RELEASE(&last.ends);
    SM_RELEASE(&last.path);
}

static void write_profile(sm_output *out, sm_time_order *order, size_t index, bool names_jvm)
{
    const sm_profile *profile = order->view.profile;
    const sm_timed_thread *thread = &order->threads.items[index];
    const scale in = scale_of(order);
    sm_buffer name = sm_timed_thread_name(profile, thread->thread);
    if (names_jvm)
        sm_buffer_printf(&name, " (%s)", sm_timed_jvm_name(profile, thread->jvm));
    sm_write_json_start(out, json_pack("{ss so ss si so}", "type", "sampled", "name",
                                       sm_json_bytes(sm_buffer_bytes(&name)), "unit", in.unit,
                                       "startValue", 0, "endValue",
                                       sm_json_fixed(thread->total, in.decimals)));
    sm_buffer_free(&name);
    sm_output_text(out, ",\"samples\":[");
    write_stacks(out, order, index);
    sm_output_text(out, "],\"weights\":[");
    sm_time_cursor cursor = sm_time_order_open(order, index);
    bool is_first = true;
    for (const sm_timed_sample *sample; (sample = sm_time_order_next(&cursor)); is_first = false)
        sm_write_json_number(out, sample->amount, in.decimals, is_first);
    sm_output_text(out, "]}");
}

static void write_file(sm_output *out, sm_time_order *order, const char *title)
{
    const sm_timed_thread *threads = order->threads.items;
    const size_t count = order->threads.count;
    size_t heaviest = 0;
    for (size_t i = 1; i < count; i++) {
        if (threads[i].total > threads[heaviest].total)
            heaviest = i;
    }
    sm_write_json_start(out,
                        json_pack("{ss so ss sI}", "$schema",
                                  "https://www.speedscope.app/file-format-schema.json", "name",
                                  sm_json_text(title ? title : order->view.metric->key), "exporter",
                                  "stackmill", "activeProfileIndex", (json_int_t)heaviest));
    sm_output_text(out, ",\"shared\":{\"frames\":[");
    write_frames(out, &order->view);
    sm_output_text(out, "]},\"profiles\":[");
    for (size_t i = 0; i < count; i++) {
        sm_output_text(out, i > 0 ? ",\n" : "\n");
        write_profile(out, order, i, threads[0].jvm != threads[count - 1].jvm);
    }
    sm_output_text(out, "]}\n");
}

static sm_status write_speedscope(const sm_job *job, sm_output *out, sm_error *err)
{
    sm_time_order order;
    const sm_status status = sm_order_for(job, "speedscope's format", true, &order, err);
    if (status == SM_OK)
        write_file(out, &order, job->picture.title);
    return sm_time_order_close(&order, status, err);
}

const sm_writer sm_writer_speedscope = {.name = "speedscope",
                                        .endings = {".speedscope.json"},
                                        .needs_samples = true,
                                        .write = write_speedscope};
