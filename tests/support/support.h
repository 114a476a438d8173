/* What the unit tests share: cmocka, seeded random numbers, and profiles read from memory. */
#ifndef SM_TESTS_SUPPORT_H
#define SM_TESTS_SUPPORT_H

#include "readers/reader.h"
#include "writers/writer.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* A number from 0 to `bound` - 1. The same seed gives the same numbers everywhere. */
uint32_t sm_test_random(uint64_t *seed, uint32_t bound);

/* Reads `bytes`, at most `block` at a time, into a finished profile that the caller frees even on
 * failure. `format` is a reader's name, or NULL to let the readers bid. */
sm_status sm_test_try_read(sm_bytes bytes, size_t block, const char *format, sm_profile **profile,
                           sm_error *err);
/* The same, but it must succeed. */
sm_profile *sm_test_read(sm_bytes bytes, size_t block);

/* A job with the usual options and the profile's default metric. */
sm_job sm_test_job(const sm_profile *profile);
/* What the writer of that name gives, ended by a NUL. The caller frees it. */
sm_buffer sm_test_write(const sm_job *job, const char *writer);
/* Checks the profile's collapsed stacks. */
void sm_test_assert_collapsed(const sm_job *job, const char *expected);

#endif
