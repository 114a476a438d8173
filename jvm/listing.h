/* The list of the JVMs that are running. */
#ifndef SM_JVM_LISTING_H
#define SM_JVM_LISTING_H

#include "base/output.h"

/* Writes a table, and returns the number of JVMs. It only reads /proc. */
size_t sm_list_jvms(sm_output *out);

#endif
