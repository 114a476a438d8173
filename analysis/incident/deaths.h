/* How the JVMs died: each death once, though a console and a crash log both tell of it. */
#ifndef SM_ANALYSIS_INCIDENT_DEATHS_H
#define SM_ANALYSIS_INCIDENT_DEATHS_H

#include "model/profile.h"

typedef SM_ARRAY(sm_death) sm_deaths;

/* Those that ended a JVM first, then those that ended a thread. The caller releases them. */
sm_deaths sm_deaths_of(const sm_profile *profile);
/* The heap limit of the JVM that died, from any of its files; SM_UNKNOWN if none tells. */
int64_t sm_death_heap_limit(const sm_profile *profile, const sm_death *death);
/* Adds "OutOfMemoryError: Java heap space" or "SIGSEGV". */
void sm_add_death_name(sm_buffer *out, const sm_profile *profile, const sm_death *death);

#endif
