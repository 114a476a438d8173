/* What we keep of one loaded library, or of the program itself. For the agent's own thread. */
#ifndef SM_AGENT_NATIVE_LIBRARY_H
#define SM_AGENT_NATIVE_LIBRARY_H

#include <limits.h>
#include <link.h>

#include "agent/native/eh_frame.h"
#include "agent/native/symbols.h"

typedef struct sm_library {
    /* Constant, so a signal handler may read these two lines. */
    uintptr_t code_begin, code_end;
    sm_eh_frame eh_frame; /* empty if the library has none */

    char name[NAME_MAX + 1]; /* its soname, or else its file's name */
    char path[PATH_MAX];
    uintptr_t base;      /* what the loader added to the file's addresses */
    const void *headers; /* where it has its program headers; only to compare */
    Elf64_Phdr first_segment, index_segment;
    size_t mapped_size; /* of this and the copies */
    bool has_read_symbols;
    sm_symbols symbols;

    /* The list's. */
    int64_t known_since_ns;
    struct sm_library *next;
} sm_library;

/* These two are for a callback of dl_iterate_phdr, and do not call malloc. */

/* NULL if it has no code, or there is no memory. Its unwinding tables are copied too, unless it
 * holds `permanent_code`, an address that is never unloaded. */
sm_library *sm_library_copy(const struct dl_phdr_info *info, uintptr_t permanent_code);

/* Whether `info` is that library, and not another that has taken its place. */
bool sm_library_is(const sm_library *library, const struct dl_phdr_info *info);

/* The name of the function that holds `address`, or "". The first call reads the symbols. */
const char *sm_library_function(sm_library *library, uintptr_t address);

void sm_library_free(sm_library *library);

#endif
