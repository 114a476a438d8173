#include "readers/hpl/v1/symbols.h"

#include "model/names/failed_walks.h"
#include "readers/hpl/common.h"

void sm_hpl_symbols_clear(sm_hpl_symbols *symbols)
{
    sm_map_free(&symbols->functions);
    sm_map_free(&symbols->undefined);
    sm_map_free(&symbols->threads);
    SM_RELEASE(&symbols->thread_labels);
    SM_RELEASE(&symbols->frames);
}

static uint32_t reserved_function(sm_stacks *stacks, const sm_hpl_record *method, sm_bytes owner)
{
    const sm_code code = sm_bytes_is(method->file, SM_HPL_FAILED_FILE) ? SM_CODE_FAILED
                         : owner.size == 0                             ? SM_CODE_MARKER
                         : sm_bytes_starts(owner, "[native")           ? SM_CODE_NATIVE
                                                                       : SM_CODE_VM;
    sm_function function = {.code = code};
    function.owner = sm_stacks_string(stacks, owner);
    function.name = sm_stacks_string(stacks, method->name);
    return sm_stacks_function(stacks, function);
}

static uint32_t function_of(sm_stacks *stacks, const sm_hpl_record *method)
{
    const sm_bytes owner = sm_hpl_class_name(method->owner);
    if (SM_HPL_IS_RESERVED(method->id))
        return reserved_function(stacks, method, owner);
    if (owner.size > 0)
        return sm_stacks_java_function(stacks, owner, method->name, method->signature,
                                       method->file);
    /* Other readers of the format keep the dot, and stacks must compare equal with theirs. */
    sm_buffer name = {0};
    sm_buffer_add_char(&name, '.');
    sm_buffer_add(&name, method->name);
    const uint32_t function = sm_stacks_java_function(stacks, owner, sm_buffer_bytes(&name),
                                                      method->signature, method->file);
    sm_buffer_free(&name);
    return function;
}

bool sm_hpl_define_method(sm_hpl_symbols *symbols, const sm_hpl_record *method)
{
    sm_stacks *stacks = &symbols->profile->stacks;
    const uint32_t function = function_of(stacks, method);
    uint32_t *meaning = sm_map_at(&symbols->functions, method->id);
    const uint32_t earlier = *meaning;
    *meaning = function;
    if (earlier != SM_NONE && sm_map_get(&symbols->undefined, earlier) != SM_NONE)
        sm_stacks_define(stacks, earlier, function);
    return earlier != SM_NONE && earlier != function;
}

static struct sm_hpl_thread *thread_of(sm_hpl_symbols *symbols, uint64_t id)
{
    uint32_t *at = sm_map_at(&symbols->threads, id);
    if (*at == SM_NONE) {
        *at = (uint32_t)symbols->thread_labels.count;
        SM_PUSH(&symbols->thread_labels, (struct sm_hpl_thread){.id = SM_NONE});
    }
    return &symbols->thread_labels.items[*at];
}

void sm_hpl_define_thread(sm_hpl_symbols *symbols, const sm_hpl_record *thread)
{
    sm_labels *labels = &symbols->profile->labels;
    const uint32_t name = sm_stacks_string(&symbols->profile->stacks, thread->name);
    struct sm_hpl_thread *known = thread_of(symbols, thread->id);
    const bool is_unnamed =
        known->set.thread != 0 && !labels->threads.items[known->set.thread].name;
    if (is_unnamed) {
        labels->threads.items[known->set.thread].name = name;
        return;
    }
    known->set.thread = name != 0 ? sm_labels_thread(labels, (int64_t)thread->id, name) : 0;
    known->id = SM_NONE;
}

uint32_t sm_hpl_labels(sm_hpl_symbols *symbols, uint64_t thread, uint32_t state)
{
    struct sm_hpl_thread *known = thread_of(symbols, thread);
    if (known->id != SM_NONE && known->set.state == state)
        return known->id;
    sm_labels *labels = &symbols->profile->labels;
    if (known->set.thread == 0)
        known->set.thread = sm_labels_unnamed_thread(labels, (int64_t)thread);
    known->set.state = state;
    known->id = sm_labels_set(labels, known->set);
    return known->id;
}

static uint32_t frame_of(sm_hpl_symbols *symbols, const sm_hpl_record *frame)
{
    sm_stacks *stacks = &symbols->profile->stacks;
    uint32_t *function = sm_map_at(&symbols->functions, frame->id);
    if (*function == SM_NONE) {
        *function = sm_stacks_undefined_function(stacks);
        *sm_map_at(&symbols->undefined, *function) = 0;
    }
    const sm_kind kind = frame->bytecode == SM_HPL_BCI_NATIVE ? SM_KIND_NATIVE : SM_KIND_UNKNOWN;
    return sm_stacks_frame(stacks, *function, frame->line, kind);
}

uint32_t sm_hpl_stack(sm_hpl_symbols *symbols, sm_bytes frames)
{
    symbols->frames.count = 0;
    sm_hpl_record frame;
    sm_error unused;
    while (frames.size > 0 && sm_hpl_parse(frames, &frame, SM_NOWHERE, &unused) == SM_OK) {
        SM_PUSH(&symbols->frames, frame_of(symbols, &frame));
        frames = sm_bytes_from(frames, frame.size);
    }
    uint32_t stack = SM_ROOT;
    for (size_t i = symbols->frames.count; i-- > 0;)
        stack = sm_stacks_child(&symbols->profile->stacks, stack, symbols->frames.items[i]);
    return stack;
}

uint32_t sm_hpl_failed_stack(sm_hpl_symbols *symbols, int32_t depth)
{
    sm_stacks *stacks = &symbols->profile->stacks;
    const sm_short name = sm_walk_name(-(int64_t)depth);
    const uint32_t frame = sm_stacks_plain_frame(stacks, sm_bytes_of(name.text), SM_CODE_FAILED);
    return sm_stacks_child(stacks, SM_ROOT, frame);
}
