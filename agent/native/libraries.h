/* The libraries of the process, each with a copy of its unwinding tables.
 *
 * A library's own memory is read only while the dynamic linker is locked, so none can be unloaded
 * under us. A signal handler sees the copies, in a list that never changes once it is shown. */
#ifndef SM_AGENT_NATIVE_LIBRARIES_H
#define SM_AGENT_NATIVE_LIBRARIES_H

#include "agent/native/library.h"

typedef struct sm_library_list sm_library_list;

/* These three are safe in a signal handler. The list, which may be NULL, lasts until it is
 * returned. */
const sm_library_list *sm_libraries_borrow(void);
void sm_libraries_return(void);
sm_library *sm_libraries_find(const sm_library_list *list, uintptr_t address);

/* The rest is for the agent's own thread. */

/* Says that the library at this address is never unloaded, so that its tables need no copy. */
void sm_libraries_set_permanent(uintptr_t code);

/* Catches up with what was loaded and unloaded. It is cheap if nothing was. */
void sm_libraries_refresh(void);

/* Frees all. No handler may be running. */
void sm_libraries_forget(void);

typedef struct sm_native_name {
    const char *library;  /* empty if it is not known which one the address was in */
    const char *function; /* as the linker spells it; empty if the library has no name for it */
} sm_native_name;

/* What lay at `address` at an epoch time. The names last until the next call or refresh. */
sm_native_name sm_libraries_name(uintptr_t address, int64_t time_ns);

#endif
