/* The names of the code that HotSpot generates beside Java methods: intrinsics, adapters, dispatch
 * stubs and entries to its runtime. */
#ifndef SM_AGENT_HOTSPOT_STUBS_H
#define SM_AGENT_HOTSPOT_STUBS_H

#include "agent/hotspot/vm.h"

/* JVMTI's callback. */
void JNICALL sm_stubs_on_generated(jvmtiEnv *jvmti, const char *name, const void *code, jint size);

/* Learns the stubs that there are, and from then on all new ones. For the agent's own thread. */
void sm_stubs_start(void);

/* The name, which lasts, of the stub that holds `address`; or NULL. */
const char *sm_stubs_name(uintptr_t address);

#endif
