#include "readers/hpl/v2/dictionary.h"

#include "base/limit.h"
#include "model/names/failed_walks.h"
#include "model/names/spelling.h"
#include "readers/hpl/common.h"
#include "readers/hpl/v2/demangle.h"

void sm_hpl_dictionary_free(sm_hpl_dictionary *dictionary)
{
    SM_RELEASE(&dictionary->functions);
    SM_RELEASE(&dictionary->stacks);
    SM_RELEASE(&dictionary->texts);
    sm_map_free(&dictionary->threads);
}

/* A number from 0 to `count`. */
static size_t take_reference(sm_hpl_fields *fields, size_t count, const char *fault)
{
    const size_t number = (size_t)sm_hpl_number(fields);
    if (number <= count)
        return number;
    sm_hpl_fault(fields, fault);
    return 0;
}

void sm_hpl_add_thread(sm_hpl_dictionary *dictionary, sm_hpl_fields *fields)
{
    sm_profile *profile = dictionary->profile;
    const int64_t id = sm_hpl_number(fields);
    const uint32_t name = sm_stacks_string(&profile->stacks, sm_hpl_string(fields));
    *sm_map_at(&dictionary->threads, (uint64_t)id) = sm_labels_thread(&profile->labels, id, name);
}

uint32_t sm_hpl_take_thread(sm_hpl_dictionary *dictionary, sm_hpl_fields *fields)
{
    const int64_t id = sm_hpl_number(fields);
    const uint32_t thread = id > 0 ? sm_map_get(&dictionary->threads, (uint64_t)id) : 0;
    if (thread != SM_NONE)
        return thread;
    sm_hpl_fault(fields, "its thread is not defined");
    return 0;
}

void sm_hpl_add_text(sm_hpl_dictionary *dictionary, sm_hpl_fields *fields)
{
    const uint32_t string = sm_stacks_string(&dictionary->profile->stacks, sm_hpl_string(fields));
    SM_PUSH(&dictionary->texts, (struct sm_hpl_text){.string = string});
}

static struct sm_hpl_text *take_text(sm_hpl_dictionary *dictionary, sm_hpl_fields *fields)
{
    const size_t number = take_reference(fields, dictionary->texts.count, "a text is not defined");
    return number > 0 ? &dictionary->texts.items[number - 1] : NULL;
}

uint32_t sm_hpl_take_text(sm_hpl_dictionary *dictionary, sm_hpl_fields *fields)
{
    const struct sm_hpl_text *text = take_text(dictionary, fields);
    return text ? text->string : 0;
}

uint32_t sm_hpl_take_class_label(sm_hpl_dictionary *dictionary, sm_sink *out, sm_hpl_fields *fields)
{
    struct sm_hpl_text *text = take_text(dictionary, fields);
    if (!text)
        return 0;
    if (text->class_label == 0) {
        const sm_bytes signature = sm_stacks_text(&dictionary->profile->stacks, text->string);
        text->class_label = sm_sink_class_label(out, sm_hpl_class_name(signature));
    }
    return text->class_label;
}

void sm_hpl_add_method(sm_hpl_dictionary *dictionary, sm_hpl_fields *fields)
{
    const sm_bytes file = sm_hpl_string(fields);
    const sm_bytes owner = sm_hpl_class_name(sm_hpl_string(fields));
    const sm_bytes name = sm_hpl_string(fields);
    const sm_bytes signature = sm_hpl_string(fields);
    SM_PUSH(&dictionary->functions,
            sm_stacks_java_function(&dictionary->profile->stacks, owner, name, signature, file));
}

/* A native function reads as perf names it: without its library, unless it has no name. */
static uint32_t native_function(sm_stacks *stacks, sm_bytes library, sm_bytes name)
{
    if (name.size == 0) {
        const uint32_t frame = sm_module_frame(stacks, library);
        return stacks->frames.items[frame].function;
    }
    sm_function function = {.code = SM_CODE_NATIVE};
    if (sm_module_code(library) == SM_CODE_VM)
        function.code = SM_CODE_VM;
    sm_buffer readable = {0};
    sm_add_demangled(&readable, name);
    function.name = sm_stacks_string(stacks, sm_buffer_bytes(&readable));
    sm_buffer_free(&readable);
    function.file = sm_stacks_string(stacks, sm_path_name(library));
    return sm_stacks_function(stacks, function);
}

void sm_hpl_add_named_frame(sm_hpl_dictionary *dictionary, sm_hpl_fields *fields)
{
    static const sm_code codes[] = {[SM_HPL_FRAME_MARKER] = SM_CODE_MARKER,
                                    [SM_HPL_FRAME_VM] = SM_CODE_VM,
                                    [SM_HPL_FRAME_NATIVE] = SM_CODE_NATIVE,
                                    [SM_HPL_FRAME_KERNEL] = SM_CODE_KERNEL};
    sm_stacks *stacks = &dictionary->profile->stacks;
    const size_t kind = (size_t)sm_hpl_number(fields);
    const sm_bytes owner = sm_hpl_string(fields);
    const sm_bytes name = sm_hpl_string(fields);
    if (kind == SM_HPL_FRAME_NATIVE && !sm_bytes_is(owner, SM_HPL_NATIVE_THREAD)) {
        SM_PUSH(&dictionary->functions, native_function(stacks, owner, name));
        return;
    }
    sm_function function = {.code = kind < SM_COUNT_OF(codes) ? codes[kind] : SM_CODE_OTHER};
    function.owner = sm_stacks_string(stacks, owner);
    function.name = sm_stacks_string(stacks, name);
    SM_PUSH(&dictionary->functions, sm_stacks_function(stacks, function));
}

void sm_hpl_add_failed_walk(sm_hpl_dictionary *dictionary, sm_hpl_fields *fields)
{
    const sm_short name = sm_walk_name(sm_hpl_number(fields));
    SM_PUSH(&dictionary->functions,
            sm_stacks_plain_function(&dictionary->profile->stacks, sm_bytes_of(name.text),
                                     SM_CODE_FAILED));
}

static struct sm_hpl_stack take_stack(const sm_hpl_dictionary *dictionary, sm_hpl_fields *fields)
{
    const size_t number =
        take_reference(fields, dictionary->stacks.count, "a stack is not defined");
    return number > 0 ? dictionary->stacks.items[number - 1] : (struct sm_hpl_stack){SM_ROOT, 0};
}

uint32_t sm_hpl_take_stack(sm_hpl_dictionary *dictionary, sm_hpl_fields *fields)
{
    return take_stack(dictionary, fields).node;
}

static uint32_t take_frame(sm_hpl_dictionary *dictionary, sm_hpl_fields *fields)
{
    sm_stacks *stacks = &dictionary->profile->stacks;
    const size_t number =
        take_reference(fields, dictionary->functions.count, "a frame is not defined");
    const int64_t line = sm_hpl_signed(fields);
    if (number == 0)
        return sm_stacks_plain_frame(stacks, SM_BYTES("[unknown]"), SM_CODE_MARKER);
    const sm_kind kind = line == SM_HPL_BCI_NATIVE ? SM_KIND_NATIVE : SM_KIND_UNKNOWN;
    return sm_stacks_frame(stacks, dictionary->functions.items[number - 1], line, kind);
}

sm_status sm_hpl_add_stacks(sm_hpl_dictionary *dictionary, sm_hpl_fields *fields, sm_position where,
                            sm_error *err)
{
    struct sm_hpl_stack stack = take_stack(dictionary, fields);
    while (fields->rest.size > 0) {
        SM_TRY(sm_limit_check(SM_LIMIT_DEPTH, ++stack.depth, where, err));
        const uint32_t frame = take_frame(dictionary, fields);
        stack.node = sm_stacks_child(&dictionary->profile->stacks, stack.node, frame);
        SM_PUSH(&dictionary->stacks, stack);
    }
    return SM_OK;
}
