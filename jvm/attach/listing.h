/* The list of the JVMs that are running. */
#ifndef SM_JVM_ATTACH_LISTING_H
#define SM_JVM_ATTACH_LISTING_H

#include "base/arena.h"
#include "base/memory.h"

typedef struct sm_listed_jvm {
    int pid;
    const char *user;
    const char *program; /* its command line from the main class on, with spaces */
} sm_listed_jvm;

typedef SM_ARRAY(sm_listed_jvm) sm_listed_jvms;

/* It only reads /proc. The texts go into `texts`, and the caller releases the list. */
sm_listed_jvms sm_list_jvms(sm_arena *texts);

#endif
