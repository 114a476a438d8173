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

static sm_bytes text_from(const sm_buffer *out, size_t start)
{
    return sm_bytes_from(sm_buffer_bytes(out), start);
}

/* `part` lies within `out`. */
static void drop(sm_buffer *out, sm_bytes part)
{
    if (part.size == 0)
        return;
    const size_t at = (size_t)(part.data - out->data);
    out->size -= part.size;
    memmove(out->data + at, part.data + part.size, out->size - at);
}

static void add_class(sm_buffer *out, sm_bytes name, sm_naming naming)
{
    const size_t start = out->size;
    if (naming.normalised)
        sm_add_normalised_class(out, name);
    else
        sm_buffer_add(out, name);
    if (naming.no_folders)
        drop(out, sm_mangled_folders(text_from(out, start)));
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
    if (sm_bytes_starts(name, "[") && add_type(out, &descriptor, (sm_naming){.no_folders = true}))
        return;
    const size_t start = out->size;
    sm_buffer_add_replacing(out, name, '/', '.');
    drop(out, sm_mangled_folders(text_from(out, start)));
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

void sm_add_descriptor(sm_buffer *out, sm_bytes descriptor, sm_naming naming)
{
    while (naming.no_folders) {
        const size_t end = sm_bytes_find_char(descriptor, ';');
        const size_t start = sm_bytes_find_char(descriptor, 'L');
        if (end == SM_NOT_FOUND || start > end)
            break;
        sm_buffer_add(out, sm_bytes_head(descriptor, start + 1));
        const size_t name = out->size;
        sm_buffer_add(out, sm_bytes_from(sm_bytes_head(descriptor, end), start + 1));
        drop(out, sm_mangled_folders(text_from(out, name)));
        sm_buffer_add_char(out, ';');
        descriptor = sm_bytes_from(descriptor, end + 1);
    }
    sm_buffer_add(out, descriptor);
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
    if (naming.no_folders && function->code != SM_CODE_THREAD) {
        drop(out, sm_absolute_folders(text_from(out, start)));
        drop(out, sm_ruby_folders(text_from(out, start)));
    }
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
