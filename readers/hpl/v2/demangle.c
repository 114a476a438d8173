#include "readers/hpl/v2/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

/* Parts of a mangled name can refer to earlier ones, so a short one can stand for gigabytes. */
enum { LONGEST_NAME = 4096 };

typedef struct output {
    sm_buffer *text;
    size_t size_limit;
    jmp_buf way_out;
} output;

/* The demangler keeps all its state on the stack, so it can be left by a jump. */
static void add_piece(const char *piece, size_t size, void *argument)
{
    output *out = argument;
    if (out->text->size + size > out->size_limit)
        longjmp(out->way_out, 1);
    sm_buffer_add(out->text, (sm_bytes){piece, size});
}

static bool demangle(const char *mangled, sm_buffer *text)
{
    output out = {.text = text, .size_limit = text->size + LONGEST_NAME};
    if (setjmp(out.way_out) != 0)
        return false;
    return cplus_demangle_v3_callback(mangled, DMGL_NO_OPTS, add_piece, &out) != 0;
}

void sm_add_demangled(sm_buffer *out, sm_bytes name)
{
    char mangled[LONGEST_NAME] = "";
    const size_t start = out->size;
    if (name.size < sizeof mangled && sm_bytes_starts(name, "_Z")) {
        memcpy(mangled, name.data, name.size);
        if (demangle(mangled, out))
            return;
    }
    out->size = start;
    sm_buffer_add(out, name);
}
