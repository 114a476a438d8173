/* The watchdog's reports on standard error, laid out like those of Graal's compilation watchdog. */
#ifndef SM_AGENT_WATCHDOG_REPORT_H
#define SM_AGENT_WATCHDOG_REPORT_H

#include "agent/hotspot/vm.h"

/* `ns` is how long the thread has been stuck, or else busy or blocked. */
void sm_watch_report(JNIEnv *jni, jthread thread, jint state, bool stuck, int64_t ns);

#endif
