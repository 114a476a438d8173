/* Signals that ask us to end, held back so that we can tidy up in another process first. */
#ifndef SM_JVM_INTERRUPT_H
#define SM_JVM_INTERRUPT_H

#include <stdbool.h>
#include <stdint.h>

void sm_hold_interrupts(void);
/* One that has come since the last nap takes its course now. */
void sm_release_interrupts(void);

/* Sleeps for up to `nanos`. Returns false if such a signal has come since the last call. */
bool sm_nap(int64_t nanos);

#endif
