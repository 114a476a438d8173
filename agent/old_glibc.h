/* Included before every file of the agent, so that a library built on a new glibc loads on 2.17.
 *
 * glibc 2.34 moved the thread and dl functions into libc. A reference with any version would also
 * name libc, where an old glibc lacks them; one with no version finds them wherever the JVM has
 * loaded them. A test lists any function that is missing here. */
#ifndef SM_AGENT_OLD_GLIBC_H
#define SM_AGENT_OLD_GLIBC_H

#include <features.h>

#ifdef __GLIBC__

#define SM_UNVERSIONED(name) __asm__(".symver " #name "," #name "@")

SM_UNVERSIONED(dladdr);
SM_UNVERSIONED(dlopen);
SM_UNVERSIONED(dlsym);
SM_UNVERSIONED(pthread_attr_getstacksize);
SM_UNVERSIONED(pthread_attr_setstacksize);
SM_UNVERSIONED(pthread_condattr_setclock);
SM_UNVERSIONED(pthread_create);
SM_UNVERSIONED(pthread_getspecific);
SM_UNVERSIONED(pthread_key_create);
SM_UNVERSIONED(pthread_mutex_timedlock);
SM_UNVERSIONED(pthread_mutex_trylock);
SM_UNVERSIONED(pthread_setspecific);

/* From 2.38, _GNU_SOURCE redirects strtol and scanf to C23 variants, which old systems lack. */
#undef __GLIBC_USE_C2X_STRTOL
#undef __GLIBC_USE_C23_STRTOL
#define __GLIBC_USE_C2X_STRTOL 0 /* NOLINT: the name is glibc's */
#define __GLIBC_USE_C23_STRTOL 0 /* NOLINT */

#endif
#endif
