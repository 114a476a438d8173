/* The few calls that are Linux's alone. Elsewhere each does what POSIX allows. */
#ifndef SM_BASE_OS_SYSTEM_H
#define SM_BASE_OS_SYSTEM_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* How many cores this process may use; at least 1. */
int sm_core_count(void);

/* Asks for huge pages under a large block from malloc. */
void sm_prefer_huge_pages(void *block);

/* A file in TMPDIR that has no name, and so goes when it is closed. -1 if none can be made. */
int sm_open_nameless_file(void);

/* As memrchr. */
const void *sm_last_byte(const void *data, char byte, size_t size);

/* Writes to `to` at most `size` bytes of `from`, starting `at` there. Returns as write does. */
ssize_t sm_copy_some(int from, off_t at, size_t size, int to);

/* The folder that this program is in. False, with errno set, where there is no /proc to tell. */
bool sm_program_folder(char folder[PATH_MAX]);

#endif
