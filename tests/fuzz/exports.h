/* The fuzz target for logs as collectors export them. */
#ifndef SM_TESTS_FUZZ_EXPORTS_H
#define SM_TESTS_FUZZ_EXPORTS_H

#include "base/text/bytes.h"

/* Returns whether the input was unwrapped or turned round. */
bool sm_fuzz_exports(sm_bytes input);

#endif
