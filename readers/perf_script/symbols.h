/* The frames that the lines of `perf script` output stand for. */
#ifndef SM_READERS_PERF_SCRIPT_SYMBOLS_H
#define SM_READERS_PERF_SCRIPT_SYMBOLS_H

#include "model/stacks.h"

/* Ready when `stacks` is set and the rest is zero. */
typedef struct sm_perf_symbols {
    sm_stacks *stacks;
    sm_strings lines;
    SM_ARRAY(size_t) ends; /* by line: where its frames end */
    sm_ids frames;
    sm_buffer name;
} sm_perf_symbols;

/* Adds the frames of a line without its address to `stack`, leaf first. There are several where
 * the JIT inlined. */
void sm_perf_add_frames(sm_perf_symbols *symbols, sm_bytes text, sm_ids *stack);
void sm_perf_symbols_free(sm_perf_symbols *symbols);

#endif
