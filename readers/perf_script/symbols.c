#include "readers/perf_script/symbols.h"

#include "model/names/spelling.h"
#include "readers/perf_script/lines.h"

/* When the known lines take more than this they are forgotten, and the frequent ones return. */
enum { KNOWN_BUDGET = 32 << 20 };

/* Parameters leave the name, so that overloads are one box. A Java method keeps them apart from it,
 * for --signatures. */
static uint32_t frame_of(sm_perf_symbols *symbols, sm_bytes symbol, sm_code hint, sm_kind kind)
{
    sm_stacks *stacks = symbols->stacks;
    symbols->name.size = 0;
    for (size_t i = 0; i < symbol.size; i++) {
        if (symbol.data[i] != '"' && symbol.data[i] != '\'')
            sm_buffer_add_char(&symbols->name, symbol.data[i]);
    }
    const sm_bytes whole = sm_buffer_bytes(&symbols->name);
    const size_t length = sm_length_before_parameters(whole);
    const sm_bytes name = sm_bytes_trim(sm_bytes_head(whole, length));
    if (name.size == 0)
        return sm_module_frame(stacks, name);
    /* Only the parameters tell "Result a.B.run()" from prose. */
    sm_function function = sm_function_spelled(stacks, whole, hint);
    const bool is_java = function.code == SM_CODE_JAVA && function.owner != 0;
    if (is_java) {
        const sm_bytes method = sm_stacks_text(stacks, function.name);
        const size_t end = sm_length_before_parameters(method);
        function.name = sm_stacks_string(stacks, sm_bytes_head(method, end));
        function.signature = sm_stacks_string(stacks, sm_bytes_from(method, end));
    } else {
        function = sm_function_spelled(stacks, name, hint);
    }
    if (is_java && kind == SM_KIND_UNKNOWN)
        kind = SM_KIND_COMPILED;
    return sm_stacks_frame(stacks, sm_stacks_function(stacks, function), 0, kind);
}

/* Adds a line's frames, outermost first. JVMTI agents join inlined ones as "outer->inner". */
static void learn_line(sm_perf_symbols *symbols, sm_bytes text)
{
    sm_perf_frame line = sm_perf_parse_frame(text);
    const bool is_inlined = sm_bytes_is(line.module, "inlined");
    if (line.symbol.size == 0 || sm_bytes_is(line.symbol, "[unknown]")) {
        SM_PUSH(&symbols->frames,
                sm_module_frame(symbols->stacks, is_inlined ? SM_BYTES("") : line.module));
        return;
    }
    sm_code hint = sm_module_code(line.module);
    if (hint == SM_CODE_OTHER && sm_bytes_starts(line.module, "/") &&
        !sm_bytes_starts(line.module, "//anon"))
        hint = SM_CODE_NATIVE;
    sm_kind kind = is_inlined ? SM_KIND_INLINED : SM_KIND_UNKNOWN;
    const bool has_chains = hint == SM_CODE_JAVA || hint == SM_CODE_OTHER;
    for (; line.symbol.size > 0; kind = SM_KIND_INLINED) {
        const sm_bytes name =
            sm_bytes_head(line.symbol, has_chains ? sm_bytes_find(line.symbol, "->") : SIZE_MAX);
        const bool is_whole = sm_bytes_ends(name, "operator");
        SM_PUSH(&symbols->frames, frame_of(symbols, is_whole ? line.symbol : name, hint, kind));
        line.symbol = sm_bytes_from(line.symbol, is_whole ? SIZE_MAX : name.size + 2);
    }
}

static void forget_lines(sm_perf_symbols *symbols)
{
    sm_strings_free(&symbols->lines);
    SM_RELEASE(&symbols->ends);
    SM_RELEASE(&symbols->frames);
}

void sm_perf_add_frames(sm_perf_symbols *symbols, sm_bytes text, sm_ids *stack)
{
    if (symbols->lines.arena.total > KNOWN_BUDGET)
        forget_lines(symbols);
    text = text.size > 0 ? text : SM_BYTES("[unknown]");
    const uint32_t line = sm_intern(&symbols->lines, text) - 1;
    if (line == symbols->ends.count) {
        learn_line(symbols, text);
        SM_PUSH(&symbols->ends, symbols->frames.count);
    }
    const size_t first = line > 0 ? symbols->ends.items[line - 1] : 0;
    for (size_t i = symbols->ends.items[line]; i-- > first;)
        SM_PUSH(stack, symbols->frames.items[i]);
}

void sm_perf_symbols_free(sm_perf_symbols *symbols)
{
    forget_lines(symbols);
    sm_buffer_free(&symbols->name);
}
