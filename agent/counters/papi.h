/* libpapi, loaded when a PAPI event is first named. For one thread only.
 *
 * A failure is one of PAPI's negative codes. */
#ifndef SM_AGENT_COUNTERS_PAPI_H
#define SM_AGENT_COUNTERS_PAPI_H

#include "agent/system.h"

#define SM_PAPI_PREFIX "PAPI:"

/* Returns NULL, or why the library cannot be used. */
const char *sm_papi_load(void);

/* The rest needs the library. */
int sm_papi_find(const char *name, int *code);
/* Components for such things as energy and the network know no threads. */
bool sm_papi_counts_threads(int code);
/* Whether it is one of perf's software events, and then which. */
bool sm_papi_as_software(const char *name, uint64_t *config);
/* Starts an event set for `code` alone, in the component that the event belongs to. */
int sm_papi_open(int code, int tid, bool descendants, int *set);
bool sm_papi_read(int set, uint64_t *count);
void sm_papi_close(int set);
const char *sm_papi_explain(int failure);

#endif
