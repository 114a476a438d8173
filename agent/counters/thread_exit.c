#include "agent/counters/thread_exit.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A program that churns threads would fill the file. What is left out still counts for the
 * process. */
#define LEAST_CPU SM_MILLISECOND
enum { WAITING_LIMIT = 256 };

static _Atomic bool is_wanted;
static _Atomic int waiting;
static sm_farewell *_Atomic newest;

void sm_farewell_leave(JNIEnv *jni, jthread thread)
{
    if (!is_wanted || waiting >= WAITING_LIMIT)
        return;
    const sm_usage usage = sm_usage_of_caller();
    char *name = usage.of[SM_USAGE_CPU] >= LEAST_CPU ? sm_vm_thread_name(jni, thread) : NULL;
    sm_farewell *farewell = name ? malloc(sizeof *farewell + strlen(name) + 1) : NULL;
    if (farewell) {
        *farewell = (sm_farewell){.next = newest, .tid = sm_current_tid(), .usage = usage};
        memcpy(farewell->name, name, strlen(name) + 1);
        waiting++;
        while (!atomic_compare_exchange_weak(&newest, &farewell->next, farewell))
            continue;
    }
    sm_vm_free(name);
}

void sm_farewells_want(bool wanted)
{
    is_wanted = wanted;
    for (sm_farewell *stale = sm_farewells_take(), *next; stale; stale = next) {
        next = stale->next;
        free(stale);
    }
}

sm_farewell *sm_farewells_take(void)
{
    sm_farewell *oldest = NULL;
    for (sm_farewell *at = atomic_exchange(&newest, NULL), *next; at; at = next) {
        next = at->next;
        at->next = oldest;
        oldest = at;
        waiting--;
    }
    return oldest;
}
