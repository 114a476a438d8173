/* A hash so long that it can stand for the bytes: among a billion texts, the chance that any two
 * share one is below 1 in 10^20. It does not withstand someone who constructs such a pair. */
#ifndef SM_BASE_FINGERPRINT_H
#define SM_BASE_FINGERPRINT_H

#include "base/text/bytes.h"

typedef struct sm_fingerprint {
    uint64_t low, high;
} sm_fingerprint;

/* For base/vector.h, which says whether the processor can run it. */
sm_fingerprint sm_fingerprint_with_avx2(sm_bytes text);

#endif
