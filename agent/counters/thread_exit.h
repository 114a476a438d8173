/* The last figures of Java threads, which they leave as they end: after that they are gone. */
#ifndef SM_AGENT_COUNTERS_THREAD_EXIT_H
#define SM_AGENT_COUNTERS_THREAD_EXIT_H

#include "agent/counters/usage.h"
#include "agent/hotspot/vm.h"

typedef struct sm_farewell {
    struct sm_farewell *next;
    int tid;
    sm_usage usage;
    char name[];
} sm_farewell;

/* On the thread that is ending. It costs two system calls while farewells are wanted. */
void sm_farewell_leave(JNIEnv *jni, jthread thread);

void sm_farewells_want(bool wanted);
/* Those left since the last call, oldest first. The caller frees each. */
sm_farewell *sm_farewells_take(void);

#endif
