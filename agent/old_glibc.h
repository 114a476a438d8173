/* Included before every file of the agent, so that a library built on a new glibc loads on 2.17.
 *
 * glibc 2.34 gave the thread and dl functions new versions when it moved them into libc, and kept
 * the old ones. A test lists any function that is missing here. */
#ifndef SM_AGENT_OLD_GLIBC_H
#define SM_AGENT_OLD_GLIBC_H

#include <features.h>

#ifdef __GLIBC__

#ifdef __x86_64__
#define SM_OLDEST(name) __asm__(".symver " #name "," #name "@GLIBC_2.2.5")
__asm__(".symver pthread_condattr_setclock,pthread_condattr_setclock@GLIBC_2.3.3");
#else
#define SM_OLDEST(name) __asm__(".symver " #name "," #name "@GLIBC_2.17")
SM_OLDEST(pthread_condattr_setclock);
#endif

SM_OLDEST(dladdr);
SM_OLDEST(dlclose);
SM_OLDEST(dlerror);
SM_OLDEST(dlopen);
SM_OLDEST(dlsym);
SM_OLDEST(pthread_attr_setstacksize);
SM_OLDEST(pthread_create);
SM_OLDEST(pthread_detach);
SM_OLDEST(pthread_getspecific);
SM_OLDEST(pthread_join);
SM_OLDEST(pthread_sigmask);

/* From 2.38, _GNU_SOURCE redirects strtol and scanf to C23 variants, which old systems lack. */
#undef __GLIBC_USE_C2X_STRTOL
#undef __GLIBC_USE_C23_STRTOL
#define __GLIBC_USE_C2X_STRTOL 0 /* NOLINT: the name is glibc's */
#define __GLIBC_USE_C23_STRTOL 0 /* NOLINT */

#endif
#endif
