/* Code that finds a function by name, as FFM and JNA do, calls it through no library's imports. So
 * we stand in for dlsym, and hand out the function's hook. */
#ifndef SM_AGENT_CALLS_LOOKUPS_H
#define SM_AGENT_CALLS_LOOKUPS_H

#include "agent/native/imports.h"

/* `on_lookup` is called for each lookup in a named library. One comes between the loading of a
 * library and its first use. */
sm_redirect sm_lookups_redirect(void (*on_lookup)(void));

#endif
