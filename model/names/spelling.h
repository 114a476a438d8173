/* Functions whose names arrive as plain text, as in collapsed stacks, pprof and perf script.
 *
 * Every reader of such names comes through here, so a Java method reads the same from all. */
#ifndef SM_MODEL_NAMES_SPELLING_H
#define SM_MODEL_NAMES_SPELLING_H

#include "model/stacks.h"

/* Decides what `name` is, and splits a Java method into its dotted class and the rest. Any other
 * name keeps its text.
 *
 * `hint` is what the input says besides: SM_CODE_OTHER for nothing, SM_CODE_JAVA for code that a
 * JIT made, which may be a stub too. Any other code is believed, except of a marker. */
sm_function sm_function_spelled(sm_stacks *stacks, sm_bytes name, sm_code hint);

/* The JVM descriptor in a system name that is `name` followed by one, as we write them; else 0.
 * All are string ids. */
uint32_t sm_signature_after_name(sm_stacks *stacks, uint32_t name, uint32_t system_name);

/* Where a parameter list starts, or else the name's end. Go's "pkg.(*T).f", "operator()" and
 * "(anonymous namespace)" are parts of the name. */
size_t sm_length_before_parameters(sm_bytes name);

/* Reads a thread's root frame, "[name tid=N]" or "[tid=N]". */
bool sm_parse_thread_frame(sm_bytes text, sm_bytes *name, int64_t *id);

/* The hint that the path of a program or library gives. */
sm_code sm_module_code(sm_bytes path);
/* A stand-in for a path, such as "[java]", from which sm_module_code gives `code` again. */
const char *sm_module_name(sm_code code);
/* The frame of an address with no symbol: "[libc.so.6]", or "[unknown]" without a module. */
uint32_t sm_module_frame(sm_stacks *stacks, sm_bytes path);

#endif
