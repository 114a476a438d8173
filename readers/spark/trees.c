/* A spark profile's threads, each a tree whose nodes nest or name each other by index. */
#include "readers/spark/file.h"

#include "base/limit.h"
#include "model/names/spelling.h"

#include <math.h>

enum { THREAD_NODES = 3, NODE_CHILDREN = 2 }; /* the fields that the schema leaves out */

/* A node, or the thread, whose children are being visited. */
typedef struct visit {
    uint32_t stack;
    size_t first_value, value_count; /* of `values`: its own, less those of its children so far */
    size_t first_child;              /* of `waiting` */
    int64_t offset;                  /* in the file */
} visit;

typedef struct walker {
    sm_spark *file;
    sm_decoder decoder;
    uint32_t labels;
    int64_t excess_at;  /* a node whose children weigh more than it does; 0 if there is none */
    bool needs_windows; /* some node has a value for each */
    SM_ARRAY(sm_bytes) nodes; /* of a flat thread; one that has been named has no `data` */
    SM_ARRAY(sm_bytes) waiting;
    SM_ARRAY(visit) path;
    SM_ARRAY(int64_t) values;
} walker;

static sm_bytes text_of(ProtobufCBinaryData data)
{
    return data.len > 0 ? (sm_bytes){(const char *)data.data, data.len} : SM_BYTES("");
}

/* Native code has the class "native", or its library as its class. */
static uint32_t frame_of(sm_stacks *stacks, const Spark__Node *node)
{
    const sm_bytes owner = text_of(node->class_name);
    const sm_bytes name =
        node->method_name.len > 0 ? text_of(node->method_name) : SM_BYTES("[unknown]");
    const sm_code code = sm_module_code(owner);
    uint32_t function;
    if (owner.size == 0 || sm_bytes_is(owner, "native")) {
        function = sm_stacks_function(stacks, sm_function_spelled(stacks, name, SM_CODE_NATIVE));
    } else if (code == SM_CODE_NATIVE || code == SM_CODE_VM) {
        const uint32_t library = sm_stacks_string(stacks, owner);
        function = sm_stacks_function(
            stacks,
            (sm_function){.owner = library, .name = sm_stacks_string(stacks, name), .code = code});
    } else {
        function =
            sm_stacks_java_function(stacks, owner, name, text_of(node->signature), SM_BYTES(""));
    }
    return sm_stacks_frame(stacks, function, node->line, SM_KIND_UNKNOWN);
}

static sm_status enter(walker *w, uint32_t stack, const double *values, size_t count,
                       sm_position where, sm_error *err)
{
    const size_t windows = w->file->windows.count;
    if (windows > 0 && count > windows)
        return sm_fail(err, SM_MALFORMED, where, "a node has %zu values for %s", count,
                       sm_format_counted((int64_t)windows, "time window").text);
    SM_TRY(sm_limit_check(SM_LIMIT_DEPTH, w->path.count, where, err));
    const visit parent = w->path.count > 0 ? SM_LAST(&w->path) : (visit){0};
    SM_PUSH(&w->path, (visit){stack, w->values.count, count, w->waiting.count, where.offset});
    for (size_t i = 0; i < count; i++) {
        const double scaled = values[i] * w->file->unit;
        if (!(scaled >= 0 && scaled < 9e18))
            return sm_fail(err, SM_MALFORMED, where, "a node's value, %g, is impossible",
                           values[i]);
        SM_PUSH(&w->values, llround(scaled));
        if (i < parent.value_count) {
            int64_t *left = &w->values.items[parent.first_value + i];
            *left = sm_add_clamped(*left, -SM_LAST(&w->values));
        } else if (parent.value_count > 0 && SM_LAST(&w->values) > 0) {
            w->excess_at = parent.offset;
        }
    }
    return SM_OK;
}

static sm_status leave(walker *w, sm_error *err)
{
    const sm_spark *file = w->file;
    const visit left = w->path.items[--w->path.count];
    const sm_position where = {w->decoder.path, left.offset, 0};
    w->values.count = left.first_value;
    for (size_t i = 0; i < left.value_count; i++) {
        const sm_sample sample = {.stack = left.stack,
                                  .labels = w->labels,
                                  .metric = file->metric,
                                  .value = w->values.items[left.first_value + i],
                                  .events = SM_UNKNOWN,
                                  .nanos = SM_UNKNOWN,
                                  .time = i < file->windows.count ? file->windows.items[i].start
                                                                  : SM_UNKNOWN};
        if ((double)sample.value < -file->unit / 1000) /* more than rounding */
            w->excess_at = left.offset;
        if (sample.value > 0)
            SM_TRY(sm_place_failure(sm_sink_add(file->out, &sample, err), where, err));
    }
    return SM_OK;
}

/* Each node may be named once. That rules out cycles, and trees that multiply by sharing. */
static sm_status queue_indexed(walker *w, const int32_t *indexes, size_t count, sm_position where,
                               sm_error *err)
{
    for (size_t i = 0; i < count; i++) {
        if ((size_t)indexes[i] >= w->nodes.count)
            return sm_fail(err, SM_MALFORMED, where,
                           "node index %d is out of range: the thread has %s", (int)indexes[i],
                           sm_format_counted((int64_t)w->nodes.count, "node").text);
        sm_bytes *node = &w->nodes.items[indexes[i]];
        if (!node->data)
            return sm_fail(err, SM_MALFORMED, where,
                           "node %d is named twice: the tree has a cycle or a shared node",
                           (int)indexes[i]);
        SM_PUSH(&w->waiting, *node);
        node->data = NULL;
    }
    return SM_OK;
}

static sm_status visit_node(walker *w, sm_bytes bytes, sm_error *err)
{
    sm_stacks *stacks = &w->file->out->profile->stacks;
    const sm_position where = sm_decoder_position(&w->decoder, bytes);
    ProtobufCMessage *message;
    sm_decoder_release(&w->decoder);
    SM_TRY(sm_decode(&w->decoder, &spark__node__descriptor, bytes, &message, err));
    const Spark__Node *node = (const Spark__Node *)message;
    SM_TRY(sm_limit_check(SM_LIMIT_NAME,
                          node->class_name.len + node->method_name.len + node->signature.len, where,
                          err));
    const uint32_t stack = sm_stacks_child(stacks, SM_LAST(&w->path).stack, frame_of(stacks, node));
    w->needs_windows |= node->n_values > 0;
    SM_TRY(node->n_values > 0 ? enter(w, stack, node->values, node->n_values, where, err)
                              : enter(w, stack, &node->value, 1, where, err));
    for (sm_bytes child; sm_take_block(&bytes, NODE_CHILDREN, &child);)
        SM_PUSH(&w->waiting, child);
    return queue_indexed(w, node->children, node->n_children, where, err);
}

static sm_status visit_thread(walker *w, sm_bytes bytes, sm_error *err)
{
    sm_profile *profile = w->file->out->profile;
    const sm_position where = sm_decoder_position(&w->decoder, bytes);
    ProtobufCMessage *message;
    sm_decoder_release(&w->decoder);
    SM_TRY(sm_decode(&w->decoder, &spark__thread__descriptor, bytes, &message, err));
    const Spark__Thread *thread = (const Spark__Thread *)message;
    SM_TRY(sm_limit_check(SM_LIMIT_NAME, thread->name.len, where, err));
    const uint32_t name = sm_stacks_string(&profile->stacks, text_of(thread->name));
    const sm_label_set set = {.thread = sm_labels_thread(&profile->labels, SM_UNKNOWN, name)};
    w->labels = sm_labels_set(&profile->labels, set);
    /* A thread's value is the sum of its roots', and so adds nothing where it is left out. */
    SM_TRY(thread->n_values > 0
               ? enter(w, SM_ROOT, thread->values, thread->n_values, where, err)
               : enter(w, SM_ROOT, &thread->value, thread->value != 0, where, err));
    w->nodes.count = 0;
    for (sm_bytes node; sm_take_block(&bytes, THREAD_NODES, &node);) {
        if (thread->n_roots > 0)
            SM_PUSH(&w->nodes, node);
        else
            SM_PUSH(&w->waiting, node);
    }
    return queue_indexed(w, thread->roots, thread->n_roots, where, err);
}

static sm_status walk_thread(walker *w, sm_bytes bytes, sm_error *err)
{
    SM_TRY(visit_thread(w, bytes, err));
    while (w->path.count > 0) {
        if (w->waiting.count > SM_LAST(&w->path).first_child)
            SM_TRY(visit_node(w, w->waiting.items[--w->waiting.count], err));
        else
            SM_TRY(leave(w, err));
    }
    for (size_t i = 0; i < w->nodes.count; i++) {
        if (w->nodes.items[i].data) {
            sm_sink_damage(w->file->out, sm_decoder_position(&w->decoder, w->nodes.items[i]),
                           "no root leads to node %zu, so it is left out", i);
            break;
        }
    }
    return SM_OK;
}

sm_status sm_spark_read_threads(sm_spark *file, sm_error *err)
{
    walker w = {.file = file, .decoder = {.path = file->decoder.path, .file = file->decoder.file}};
    sm_status status = SM_OK;
    sm_bytes rest = file->decoder.file;
    for (sm_bytes thread; status == SM_OK && sm_take_block(&rest, SM_SPARK_THREADS, &thread);)
        status = walk_thread(&w, thread, err);
    if (w.excess_at > 0)
        sm_sink_damage(file->out, (sm_position){NULL, w.excess_at, 0},
                       "some frames weigh less than their callees, whose weight is kept");
    /* The windows follow the threads, and protobuf has no mark at its end. */
    if (w.needs_windows && file->windows.count == 0)
        sm_sink_damage(file->out, (sm_position){NULL, (int64_t)file->decoder.file.size, 0},
                       "it ends before its time windows, so threads may be cut off too");
    sm_decoder_free(&w.decoder);
    SM_RELEASE(&w.nodes);
    SM_RELEASE(&w.waiting);
    SM_RELEASE(&w.path);
    SM_RELEASE(&w.values);
    return status;
}
