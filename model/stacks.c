#include "model/stacks.h"

#include "base/limit.h"
#include "base/map.h"
#include "base/text/number.h"
#include "base/text/utf8.h"

void sm_stacks_init(sm_stacks *stacks)
{
    *stacks = (sm_stacks){0};
    SM_PUSH(&stacks->nodes, (sm_node){SM_NONE, SM_NONE, 0});
}

void sm_stacks_free(sm_stacks *stacks)
{
    sm_strings_free(&stacks->strings);
    SM_RELEASE(&stacks->functions);
    SM_RELEASE(&stacks->frames);
    SM_RELEASE(&stacks->nodes);
    sm_index_free(&stacks->function_index);
    sm_index_free(&stacks->frame_index);
    sm_index_free(&stacks->node_index);
    sm_buffer_free(&stacks->scratch);
}

uint32_t sm_stacks_string(sm_stacks *stacks, sm_bytes text)
{
    const uint32_t known = sm_strings_find(&stacks->strings, text);
    if (known != SM_NONE)
        return known;
    if (sm_utf8_is_valid(text))
        return sm_intern(&stacks->strings, text);
    sm_buffer valid = {0};
    sm_utf8_add_valid(&valid, text);
    const uint32_t id = sm_intern(&stacks->strings, sm_buffer_bytes(&valid));
    sm_buffer_free(&valid);
    return id;
}

uint32_t sm_stacks_function(sm_stacks *stacks, sm_function function)
{
    uint32_t id;
    SM_INTERN(id, &stacks->functions, &stacks->function_index, function, sizeof function);
    return id;
}

uint32_t sm_stacks_plain_function(sm_stacks *stacks, sm_bytes name, sm_code code)
{
    const sm_function function = {.name = sm_stacks_string(stacks, name), .code = code};
    return sm_stacks_function(stacks, function);
}

/* All else calls a hidden class "A.0x7f00". The JVM's own symbol for it is "A+0x7f00", to which JDK
 * 17's recorder adds a dot and a hash. */
static void respell_hidden_class(sm_buffer *name)
{
    const sm_bytes text = sm_buffer_bytes(name);
    const size_t plus = sm_bytes_find_last(text, '+');
    if (plus == SM_NOT_FOUND || !sm_bytes_starts(sm_bytes_from(text, plus), "+0x"))
        return;
    sm_bytes hash = sm_bytes_from(text, plus);
    const sm_bytes address = sm_bytes_take_until(&hash, '.');
    int64_t unused;
    if (hash.size > 0 && !sm_parse_int(hash, &unused))
        return;
    name->data[plus] = '.';
    name->size = plus + address.size;
}

uint32_t sm_stacks_class(sm_stacks *stacks, sm_bytes name)
{
    stacks->scratch.size = 0;
    sm_buffer_add_replacing(&stacks->scratch, name, '/', '.');
    respell_hidden_class(&stacks->scratch);
    return sm_stacks_string(stacks, sm_buffer_bytes(&stacks->scratch));
}

uint32_t sm_stacks_java_function(sm_stacks *stacks, sm_bytes owner, sm_bytes name,
                                 sm_bytes signature, sm_bytes file)
{
    sm_function function = {.code = SM_CODE_JAVA};
    function.owner = sm_stacks_class(stacks, owner);
    function.name = sm_stacks_string(stacks, name);
    function.signature = sm_stacks_string(stacks, signature);
    function.file = sm_stacks_string(stacks, file);
    return sm_stacks_function(stacks, function);
}

/* It stays out of the index, because its content may change. Views merge equal functions. */
uint32_t sm_stacks_undefined_function(sm_stacks *stacks)
{
    const uint32_t name = sm_stacks_string(stacks, SM_BYTES("[unknown]"));
    SM_PUSH(&stacks->functions, (sm_function){.name = name, .code = SM_CODE_MARKER});
    return (uint32_t)stacks->functions.count - 1;
}

void sm_stacks_define(sm_stacks *stacks, uint32_t undefined, uint32_t function)
{
    stacks->functions.items[undefined] = stacks->functions.items[function];
}

uint32_t sm_stacks_frame(sm_stacks *stacks, uint32_t function, int64_t line, sm_kind kind)
{
    const sm_frame frame = {function, line > 0 && line <= INT32_MAX ? (int32_t)line : 0, kind};
    const uint64_t key = sm_pair(function, (uint32_t)frame.line << 3 | kind);
    sm_probe probe = sm_index_probe(&stacks->frame_index, sm_hash_word(key));
    for (uint32_t id; (id = sm_index_next(&stacks->frame_index, &probe)) != SM_NONE;) {
        if (memcmp(&stacks->frames.items[id], &frame, sizeof frame) == 0)
            return id;
    }
    sm_index_insert(&stacks->frame_index, probe, stacks->frames.count);
    SM_PUSH(&stacks->frames, frame);
    return (uint32_t)stacks->frames.count - 1;
}

uint32_t sm_stacks_plain_frame(sm_stacks *stacks, sm_bytes name, sm_code code)
{
    return sm_stacks_frame(stacks, sm_stacks_plain_function(stacks, name, code), 0,
                           SM_KIND_UNKNOWN);
}

uint32_t sm_stacks_truncated_frame(sm_stacks *stacks)
{
    return sm_stacks_plain_frame(stacks, SM_BYTES("[truncated]"), SM_CODE_MARKER);
}

static uint32_t find_child(const sm_stacks *stacks, uint32_t parent, uint32_t frame)
{
    const sm_node *nodes = stacks->nodes.items;
    const uint32_t first = nodes[parent].first_child;
    if (first == 0)
        return SM_NONE;
    if (nodes[first].frame == frame)
        return first;
    sm_probe probe = sm_index_probe(&stacks->node_index, sm_hash_word(sm_pair(parent, frame)));
    for (uint32_t id; (id = sm_index_next(&stacks->node_index, &probe)) != SM_NONE;) {
        if (nodes[id].parent == parent && nodes[id].frame == frame)
            return id;
    }
    return SM_NONE;
}

static uint32_t add_child(sm_stacks *stacks, uint32_t parent, uint32_t frame)
{
    const size_t id = stacks->nodes.count;
    if (id >= SM_NONE - 1)
        sm_out_of_memory();
    if (stacks->nodes.items[parent].first_child == 0) {
        stacks->nodes.items[parent].first_child = (uint32_t)id;
    } else {
        const uint64_t hash = sm_hash_word(sm_pair(parent, frame));
        sm_index_insert(&stacks->node_index, sm_index_probe(&stacks->node_index, hash), id);
    }
    SM_PUSH(&stacks->nodes, (sm_node){parent, frame, 0});
    return (uint32_t)id;
}

/* Each node gains at most one such child, so the tree stays within twice the limit. */
static uint32_t overflow_child(sm_stacks *stacks, uint32_t parent)
{
    stacks->overflowed = true;
    const uint32_t truncated = sm_stacks_truncated_frame(stacks);
    if (stacks->nodes.items[parent].frame == truncated)
        return parent;
    const uint32_t known = find_child(stacks, parent, truncated);
    return known != SM_NONE ? known : add_child(stacks, parent, truncated);
}

uint32_t sm_stacks_child(sm_stacks *stacks, uint32_t parent, uint32_t frame)
{
    const uint32_t known = find_child(stacks, parent, frame);
    if (known != SM_NONE)
        return known;
    if (stacks->nodes.count > (uint64_t)sm_limit_value(SM_LIMIT_NODES))
        return overflow_child(stacks, parent);
    return add_child(stacks, parent, frame);
}

uint32_t sm_stacks_unknown(sm_stacks *stacks)
{
    const uint32_t frame = sm_stacks_plain_frame(stacks, SM_BYTES("[unknown]"), SM_CODE_MARKER);
    return sm_stacks_child(stacks, SM_ROOT, frame);
}
