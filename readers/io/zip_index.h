/* The index that ends a zip archive. libarchive stops before it when it reads a stream, so it
 * neither finds what follows nor misses a member whose header is damaged. */
#ifndef SM_READERS_IO_ZIP_INDEX_H
#define SM_READERS_IO_ZIP_INDEX_H

#include "readers/io/input.h"

/* Consumes the index, which starts within the bytes that `in` holds, and counts its entries. */
sm_status sm_take_zip_index(sm_input *in, int64_t *entries, sm_error *err);

#endif
