/* Compiled `for` loops, which have no safepoint in JDK 8 and with the serial or parallel collector.
 * Whatever needs a safepoint then holds every other thread until the longest such loop has ended.
 */
#ifndef SM_AGENT_HOTSPOT_COUNTED_LOOPS_H
#define SM_AGENT_HOTSPOT_COUNTED_LOOPS_H

#include <jni.h>
#include <stdbool.h>

bool sm_loops_have_safepoints(void);

/* Call before the JVM's compilers run. */
void sm_loops_add_safepoints(void);

/* From JDK 21, a running JVM takes a safepoint when it first hands out JVMTI. Call this before: it
 * waits for the loops that are under way, and holds up only the caller. */
void sm_loops_await(JavaVM *java);

#endif
