/* Small operations on files and folders. */
#ifndef SM_BASE_OS_DISK_H
#define SM_BASE_OS_DISK_H

#include "base/text/buffer.h"

/* Calls `make`, which sets errno if it fails, for each folder down to `name`. Returns 0, or the
 * first errno that is not "it exists". */
int sm_make_folders(const char *name, bool (*make)(const char *path));

/* Replaces `text` by the first megabytes of an open file, which it closes. `fd` may be -1.
 * Returns false with errno set. */
bool sm_read_and_close(int fd, sm_buffer *text);

/* Copies what a regular file holds now. Returns false with errno set. */
bool sm_copy_file(int from, int to);

#endif
