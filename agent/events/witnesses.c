#include "agent/events/witnesses.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "agent/hotspot/references.h"

typedef struct witness_entry {
    struct witness_entry *next;
    jweak reference;
    int64_t stamp;
} witness_entry;

static _Atomic int64_t pauses, last_witnessed;
static witness_entry *witnesses;
static int64_t judged_before;

void JNICALL sm_witnesses_on_pause(jvmtiEnv *jvmti)
{
    (void)jvmti;
    pauses++;
}

int64_t sm_witnesses_stamp(JNIEnv *jni, jweak *witness)
{
    const int64_t stamp = pauses;
    if (atomic_exchange(&last_witnessed, stamp) == stamp || (*jni)->ExceptionCheck(jni))
        return stamp;
    jobject garbage = (*jni)->NewByteArray(jni, 0);
    (*jni)->ExceptionClear(jni);
    if (garbage)
        *witness = sm_weak_reference(jni, garbage);
    (*jni)->DeleteLocalRef(jni, garbage);
    return stamp;
}

int64_t sm_witnesses_start(void)
{
    const jvmtiCapabilities wanted = {.can_generate_garbage_collection_events = 1};
    (*sm_vm.jvmti)->AddCapabilities(sm_vm.jvmti, &wanted);
    sm_vm_set_event(JVMTI_EVENT_GARBAGE_COLLECTION_START, true);
    judged_before = ++pauses;
    return judged_before;
}

static void drop(JNIEnv *jni, witness_entry **link)
{
    witness_entry *entry = *link;
    *link = entry->next;
    (*jni)->DeleteWeakGlobalRef(jni, entry->reference);
    free(entry);
}

void sm_witnesses_stop(JNIEnv *jni)
{
    sm_vm_set_event(JVMTI_EVENT_GARBAGE_COLLECTION_START, false);
    while (witnesses)
        drop(jni, &witnesses);
}

void sm_witnesses_add(JNIEnv *jni, jweak witness, int64_t stamp)
{
    witness_entry *entry = malloc(sizeof *entry);
    if (!entry) {
        (*jni)->DeleteWeakGlobalRef(jni, witness);
        return;
    }
    *entry = (witness_entry){witnesses, witness, stamp};
    witnesses = entry;
}

int64_t sm_witnesses_ask(JNIEnv *jni)
{
    for (witness_entry **link = &witnesses; *link;) {
        if ((*jni)->IsSameObject(jni, (*link)->reference, NULL))
            judged_before = sm_greater(judged_before, (*link)->stamp + 1);
        if ((*link)->stamp < judged_before)
            drop(jni, link);
        else
            link = &(*link)->next;
    }
    return judged_before;
}
