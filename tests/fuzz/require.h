/* The claims of fuzz targets. */
#ifndef SM_TESTS_FUZZ_REQUIRE_H
#define SM_TESTS_FUZZ_REQUIRE_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static inline void sm_require(bool holds, const char *claim)
{
    if (!holds) {
        fprintf(stderr, "this does not hold: %s\n", claim);
        abort();
    }
}

#endif
