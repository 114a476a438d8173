/* Finds what generated code an address belongs to, by reading HotSpot's code cache. All but
 * sm_codecache_prepare is safe in a signal handler. */
#ifndef SM_AGENT_HOTSPOT_CODE_CACHE_H
#define SM_AGENT_HOTSPOT_CODE_CACHE_H

#include "agent/hotspot/vm.h"

typedef enum sm_code_kind {
    SM_CODE_NATIVE, /* outside the code cache */
    SM_CODE_DEAD,   /* free space, or a method that no thread can be running */
    SM_CODE_INTERPRETER,
    SM_CODE_COMPILED, /* a Java method with a frame */
    SM_CODE_STUB,
    SM_CODE_ENTRY /* where Java returns to the C++ that called it */
} sm_code_kind;

typedef const unsigned char *sm_pc;

typedef struct sm_code {
    sm_code_kind kind;
    char *blob;
    sm_pc begin, end;
    sm_pc complete;  /* from where the frame is built; NULL if HotSpot does not say */
    int frame_words; /* with the return address; 0 if the size varies */
} sm_code;

/* Returns false if this JVM's layout is unknown. */
bool sm_codecache_prepare(void);

sm_code sm_codecache_find(sm_pc pc);

/* Whether `pc` is in the stub through which C++ calls Java. */
bool sm_codecache_in_call_stub(sm_pc pc);

/* The id of a compiled method that is on the caller's stack, or NULL. */
jmethodID sm_codecache_method(const sm_code *code);

/* Tells HotSpot that a stub's frame is whole at `pc`, so that it agrees to walk from there. */
void sm_codecache_mark_complete(const sm_code *code, sm_pc pc);

#endif
