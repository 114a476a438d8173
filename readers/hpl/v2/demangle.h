/* Makes the linker's name of a C++ function readable. */
#ifndef SM_READERS_HPL_V2_DEMANGLE_H
#define SM_READERS_HPL_V2_DEMANGLE_H

#include "base/text/buffer.h"

/* Adds "os::javaTimeNanos" for "_ZN2os13javaTimeNanosEv": without parameters, and without the
 * suffix of a compiler's copy, such as ".cold". Any other name is added as it is. */
void sm_add_demangled(sm_buffer *out, sm_bytes name);

#endif
