#include "model/names/names.h"

#include "model/names/paths.h"

/* A hidden class's name ends in a dot and an address or number, which is no package's end. */
static sm_bytes without_package(sm_bytes name)
{
    for (size_t at = name.size; at-- > 1;) {
        if (name.data[at - 1] == '.' && !sm_is_digit(name.data[at]))
            return sm_bytes_from(name, at);
    }
    return name;
}

static void add_class(sm_buffer *out, sm_bytes name, sm_naming naming)
{
    const size_t start = out->size;
    if (naming.normalised)
        sm_add_normalised_class(out, name);
    else
        sm_buffer_add(out, name);
    if (naming.simple && out->size > start) {
        const sm_bytes simple = without_package(sm_bytes_from(sm_buffer_bytes(out), start));
        memmove(out->data + start, simple.data, simple.size);
        out->size = start + simple.size;
    }
}

static const char *primitive_name(char code)
{
    static const char codes[] = "BCDFIJSZ";
    static const char *const names[] = {"byte", "char", "double", "float",
                                        "int",  "long", "short",  "boolean"};
    const char *found = memchr(codes, code, sizeof codes - 1);
    return found ? names[found - codes] : NULL;
}

/* Takes one type off a descriptor and adds it as Java spells it. */
static bool add_type(sm_buffer *out, sm_bytes *descriptor, sm_naming naming)
{
    size_t dimensions = 0;
    while (sm_bytes_skip(descriptor, "["))
        dimensions++;
    if (sm_bytes_skip(descriptor, "L")) {
        sm_buffer dotted = {0};
        sm_buffer_add_replacing(&dotted, sm_bytes_take_until(descriptor, ';'), '/', '.');
        add_class(out, sm_buffer_bytes(&dotted), naming);
        sm_buffer_free(&dotted);
    } else if (descriptor->size > 0 && primitive_name(descriptor->data[0])) {
        sm_buffer_add_text(out, primitive_name(descriptor->data[0]));
        *descriptor = sm_bytes_from(*descriptor, 1);
    } else {
        return false;
    }
    while (dimensions-- > 0)
        sm_buffer_add_text(out, "[]");
    return true;
}

void sm_add_class_name(sm_buffer *out, sm_bytes name)
{
    sm_bytes descriptor = name;
    if (!sm_bytes_starts(name, "[") || !add_type(out, &descriptor, (sm_naming){0}))
        sm_buffer_add_replacing(out, name, '/', '.');
}

/* What is no descriptor is shown as it stands. */
static void add_parameters(sm_buffer *out, sm_bytes signature, sm_naming naming)
{
    const size_t start = out->size;
    sm_bytes rest = signature;
    bool is_valid = sm_bytes_skip(&rest, "(");
    sm_buffer_add_char(out, '(');
    while (is_valid && !sm_bytes_starts(rest, ")")) {
        if (out->size > start + 1)
            sm_buffer_add_text(out, ", ");
        is_valid = add_type(out, &rest, naming);
    }
    sm_buffer_add_char(out, ')');
    if (!is_valid) {
        out->size = start;
        sm_buffer_add(out, signature);
    }
}

/* Of the name that `out` holds from `start` on. */
static void drop_folders(sm_buffer *out, size_t start)
{
    const sm_bytes folders = sm_absolute_folders(sm_bytes_from(sm_buffer_bytes(out), start));
    if (folders.size == 0)
        return;
    const size_t at = (size_t)(folders.data - out->data);
    out->size -= folders.size;
    memmove(out->data + at, folders.data + folders.size, out->size - at);
}

void sm_add_frame_name(sm_buffer *out, const sm_stacks *stacks, const sm_frame *frame,
                       sm_naming naming)
{
    const sm_function *function = &stacks->functions.items[frame->function];
    const size_t start = out->size;
    if (function->owner != 0) {
        const bool is_class = function->code == SM_CODE_JAVA;
        add_class(out, sm_stacks_text(stacks, function->owner), is_class ? naming : (sm_naming){0});
        sm_buffer_add_char(out, '.');
    }
    sm_buffer_add(out, sm_stacks_text(stacks, function->name));
    if (naming.no_folders && function->code != SM_CODE_THREAD)
        drop_folders(out, start);
    if (naming.signatures && function->signature != 0)
        add_parameters(out, sm_stacks_text(stacks, function->signature), naming);
    if (naming.lines && frame->line > 0) {
        sm_buffer_add_char(out, ':');
        sm_buffer_add_int(out, frame->line);
    }
}

void sm_add_leaf_name(sm_buffer *out, const sm_stacks *stacks, uint32_t stack, sm_naming naming)
{
    sm_add_frame_name(out, stacks, &stacks->frames.items[stacks->nodes.items[stack].frame], naming);
}
