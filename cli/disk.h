/* Small operations on files and folders. */
#ifndef SM_CLI_DISK_H
#define SM_CLI_DISK_H

#include "base/buffer.h"

/* Makes a folder and those above it. Returns 0, or the first errno that is not "it exists". */
int sm_make_folders(const char *name);

/* Replaces `text` by the first megabytes of an open file, which it closes. `fd` may be -1.
 * Returns false with errno set. */
bool sm_read_and_close(int fd, sm_buffer *text);

/* Copies what a regular file holds now. Returns false with errno set. */
bool sm_copy_file(int from, int to);

#endif
