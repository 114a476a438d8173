/* Sends the calls that loaded libraries make to a function elsewhere. */
#ifndef SM_AGENT_NATIVE_IMPORTS_H
#define SM_AGENT_NATIVE_IMPORTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct sm_redirect {
    uintptr_t from, to; /* `from` may be 0, for a function that this system lacks */
    const char *name;   /* also finds imports that are not bound yet; or NULL */
} sm_redirect;

/* Leaves alone the libraries that define `from` or `to`. Returns false if one is still being
 * loaded, or may be: try again later. One thread at a time. */
bool sm_imports_redirect(const sm_redirect *redirects, size_t count);

/* Grows whenever a library is loaded. */
uint64_t sm_imports_load_count(void);

#endif
