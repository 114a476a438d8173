/* What the fuzzers run: a target per reader, and a few for the other parsers. */
#ifndef SM_TESTS_FUZZ_TARGETS_H
#define SM_TESTS_FUZZ_TARGETS_H

#include "base/memory.h"

/* The targets' names. The caller releases it. */
sm_texts sm_fuzz_targets(void);

/* Any input may be refused. Beyond what the sanitizers catch, it aborts if a refusal has no
 * message or if outputs disagree on a total. Returns whether the input was taken. */
bool sm_fuzz(const char *target, sm_bytes input);

#endif
