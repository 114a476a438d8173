/* The few calls that are Linux's alone. Elsewhere each does what POSIX allows. */
#ifndef SM_BASE_SYSTEM_H
#define SM_BASE_SYSTEM_H

#include <stddef.h>

/* How many cores this process may use; at least 1. */
int sm_core_count(void);

/* Asks for huge pages under a large block from malloc. */
void sm_prefer_huge_pages(void *block);

/* A file in TMPDIR that has no name, and so goes when it is closed. -1 if none can be made. */
int sm_open_nameless_file(void);

#endif
