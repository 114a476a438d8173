/* The watchdog's reports on standard error, laid out like those of Graal's compilation watchdog. */
#ifndef SM_AGENT_WATCHDOG_REPORT_H
#define SM_AGENT_WATCHDOG_REPORT_H

#include "agent/watchdog/signal_stacks.h"

/* `ns` is how long the thread has been stuck, or else busy or blocked. Without a `stack`, Java is
 * asked for one, which takes a safepoint. */
void sm_watch_report(JNIEnv *jni, jthread thread, jint state, const sm_signal_stack *stack,
                     bool stuck, int64_t ns);

#endif
