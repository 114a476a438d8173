/* A track's samples, and the tables of the stacks that they use. A frame is a function. */
#include "writers/timed/firefox.h"

typedef struct tables {
    const sm_view *view;
    sm_map stack_rows, frame_rows; /* their keys, in the order of the rows, are nodes and symbols */
    sm_ids path;
} tables;

/* A stack's row must come after that of its caller. */
static uint32_t row_of_stack(tables *t, uint32_t leaf)
{
    const uint32_t known = sm_map_get(&t->stack_rows, leaf);
    if (known != SM_NONE)
        return known;
    for (uint32_t node = leaf; node != 0 && sm_map_get(&t->stack_rows, node) == SM_NONE;
         node = t->view->nodes.items[node].parent)
        SM_PUSH(&t->path, node);
    while (t->path.count > 0) {
        const uint32_t node = t->path.items[--t->path.count];
        const uint32_t row = (uint32_t)t->stack_rows.entries.count;
        *sm_map_at(&t->stack_rows, node) = row;
        uint32_t *frame = sm_map_at(&t->frame_rows, t->view->nodes.items[node].symbol);
        if (*frame == SM_NONE)
            *frame = (uint32_t)t->frame_rows.entries.count - 1;
    }
    return (uint32_t)t->stack_rows.entries.count - 1;
}

typedef enum column { STACK, TIME, WEIGHT } column;

/* The profiler knows three kinds of weight: samples, bytes and milliseconds. */
static const char *weight_type(const sm_metric *metric)
{
    if (strcmp(metric->unit, SM_UNIT_NANOSECONDS) == 0)
        return "tracing-ms";
    return strcmp(metric->unit, SM_UNIT_BYTES) == 0 ? "bytes" : "samples";
}

static void write_column(sm_firefox *file, const sm_firefox_track *track, column which, tables *t)
{
    static const char *const names[] = {"stack", "time", "weight"};
    const sm_metric *metric = file->order.view.metric;
    const int decimals =
        metric->decimals + (strcmp(metric->unit, SM_UNIT_NANOSECONDS) == 0 ? 6 : 0);
    sm_output_printf(file->out, ",\"%s\":[", names[which]);
    bool is_first = true;
    for (size_t i = 0; i < track->samples.count; i++) {
        const uint32_t timeline = file->order.threads.items[track->samples.items[i]].timeline;
        sm_time_cursor cursor = sm_time_order_open(&file->order, track->samples.items[i]);
        int64_t made_up = 0;
        for (const sm_timed_sample *sample; (sample = sm_time_order_next(&cursor));
             is_first = false) {
            if (which == STACK)
                sm_write_json_number(file->out, row_of_stack(t, sample->node), 0, is_first);
            else if (which == WEIGHT)
                sm_write_json_number(file->out, sample->amount, decimals < 18 ? decimals : 18,
                                     is_first);
            else
                sm_firefox_write_time(file, timeline, timeline != SM_NONE ? sample->time : made_up,
                                      is_first);
            made_up = sm_add_clamped(made_up, file->interval);
        }
    }
    sm_output_text(file->out, "]");
}

static void write_stack_table(sm_output *out, const tables *t)
{
    const sm_map_entry *rows = t->stack_rows.entries.items;
    const size_t count = t->stack_rows.entries.count;
    const sm_view_node *nodes = t->view->nodes.items;
    sm_output_printf(out, ",\"stackTable\":{\"length\":%zu,\"prefix\":[", count);
    for (size_t i = 0; i < count; i++) {
        if (nodes[rows[i].key].parent == 0)
            sm_output_text(out, i > 0 ? ",null" : "null");
        else
            sm_write_json_number(out, sm_map_get(&t->stack_rows, nodes[rows[i].key].parent), 0,
                                 i == 0);
    }
    sm_output_text(out, "],\"frame\":[");
    for (size_t i = 0; i < count; i++)
        sm_write_json_number(out, sm_map_get(&t->frame_rows, nodes[rows[i].key].symbol), 0, i == 0);
    sm_output_text(out, "],\"category\":[");
    for (size_t i = 0; i < count; i++)
        sm_write_json_number(out, sm_view_symbol(t->view, (uint32_t)rows[i].key)->category, 0,
                             i == 0);
    sm_output_text(out, "]");
    sm_write_json_column(out, "subcategory", "0", count);
    sm_output_text(out, "}");
}

static void write_frame_tables(sm_firefox *file, const tables *t)
{
    sm_output *out = file->out;
    const sm_map_entry *rows = t->frame_rows.entries.items;
    const size_t count = t->frame_rows.entries.count;
    const sm_symbol *symbols = t->view->symbols.items;
    sm_output_printf(out, ",\"frameTable\":{\"length\":%zu,\"func\":[", count);
    for (size_t i = 0; i < count; i++)
        sm_write_json_number(out, (int64_t)i, 0, i == 0);
    sm_output_text(out, "],\"category\":[");
    for (size_t i = 0; i < count; i++)
        sm_write_json_number(out, symbols[rows[i].key].category, 0, i == 0);
    sm_output_text(out, "]");
    static const char *const of_frames[][2] = {
        {"subcategory", "0"},     {"address", "-1"},         {"inlineDepth", "0"},
        {"nativeSymbol", "null"}, {"innerWindowID", "null"}, {"implementation", "null"},
        {"line", "null"},         {"column", "null"}};
    for (size_t i = 0; i < SM_COUNT_OF(of_frames); i++)
        sm_write_json_column(out, of_frames[i][0], of_frames[i][1], count);

    sm_output_printf(out, "},\"funcTable\":{\"length\":%zu,\"name\":[", count);
    for (size_t i = 0; i < count; i++)
        sm_write_json_number(out, sm_intern(&file->strings, symbols[rows[i].key].text), 0, i == 0);
    sm_output_text(out, "]");
    static const char *const of_functions[][2] = {
        {"isJS", "false"},    {"relevantForJS", "false"}, {"resource", "-1"},
        {"fileName", "null"}, {"lineNumber", "null"},     {"columnNumber", "null"}};
    for (size_t i = 0; i < SM_COUNT_OF(of_functions); i++)
        sm_write_json_column(out, of_functions[i][0], of_functions[i][1], count);
    sm_output_text(out, "}");
}

void sm_firefox_write_samples(sm_firefox *file, const sm_firefox_track *track)
{
    tables t = {.view = &file->order.view};
    size_t count = 0;
    for (size_t i = 0; i < track->samples.count; i++)
        count += file->order.threads.items[track->samples.items[i]].count;
    sm_output_printf(file->out, ",\"samples\":{\"length\":%zu,\"weightType\":\"%s\"", count,
                     weight_type(t.view->metric));
    for (column which = STACK; which <= WEIGHT; which++)
        write_column(file, track, which, &t);
    sm_output_text(file->out, "}");
    write_stack_table(file->out, &t);
    write_frame_tables(file, &t);
    sm_map_free(&t.stack_rows);
    sm_map_free(&t.frame_rows);
    SM_RELEASE(&t.path);
}
