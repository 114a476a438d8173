/* Turns a memory fault during a stack walk into a failed walk.
 *
 * AsyncGetCallTrace reads stacks at moments when they need not make sense, and has crashed JVMs
 * that way. The guard stands in front of the JVM's handlers and passes every other fault on. */
#ifndef SM_AGENT_HOTSPOT_FAULT_GUARD_H
#define SM_AGENT_HOTSPOT_FAULT_GUARD_H

#include <stdbool.h>

enum { SM_GUARD_COUNT = 64 };

/* Installs the handlers, once. Returns whether they are in place. */
bool sm_guard_install(void);

/* Calls `run`, and returns false if it faulted. No other thread may be using guard `index`. After
 * a fault the caller must return from its signal handler, which unblocks the fault's signal. */
bool sm_guard_run(int index, void (*run)(void *), void *argument);

#endif
