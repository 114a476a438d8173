/* The loops that see every byte of a large input. Each exists in portable C and with AVX2, and the
 * two give the same results. */
#ifndef SM_BASE_VECTOR_H
#define SM_BASE_VECTOR_H

#include "base/fingerprint.h"

/* `has_shape` takes no text that is shorter. */
enum { SM_VECTOR_SIZE = 32 };

/* A text's shape has a 0 for every digit. */
static inline char sm_shape_of(char c)
{
    return (char)(sm_is_digit(c) ? '0' : c);
}

typedef struct sm_vector_loops {
    sm_fingerprint (*fingerprint)(sm_bytes text);
    /* Whether `shape`, which is as long as `text`, is its shape. */
    bool (*has_shape)(sm_bytes text, const char *shape);
    /* Passes over up to `*count` varints, taking them off it, and gives their size. It stops short
     * near the end of `bytes`, and before any that has more than eight bytes. */
    size_t (*skip_varints)(sm_bytes bytes, uint64_t *count);
} sm_vector_loops;

extern const sm_vector_loops sm_portable_loops;

/* The fastest that this processor can run. */
const sm_vector_loops *sm_fastest_loops(void);

#endif
