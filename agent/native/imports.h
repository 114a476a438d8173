/* Sends the calls that loaded libraries make to a function elsewhere. */
#ifndef SM_AGENT_NATIVE_IMPORTS_H
#define SM_AGENT_NATIVE_IMPORTS_H

#include <stddef.h>
#include <stdint.h>

typedef struct sm_redirect {
    uintptr_t from, to; /* `from` may be 0, for a function that this system lacks */
    const char *name;   /* also finds imports that are not bound yet; or NULL */
    uintptr_t spared;   /* an address in a library that is left alone, or 0 */
} sm_redirect;

/* Searches the libraries that were loaded since `*loads` was set, or all if it is 0, and sets it.
 * Libraries that define `from` or `to` are left alone.
 *
 * One thread at a time. A library may be missed while it is loading, or another is unloading. */
void sm_imports_redirect(const sm_redirect *redirects, size_t count, uint64_t *loads);

/* The same for addresses that the library with this file name has looked up and keeps in variables
 * that start out as 0. */
void sm_variables_redirect(const char *library, const sm_redirect *redirects, size_t count);

#endif
