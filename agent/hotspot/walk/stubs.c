#include "agent/hotspot/walk/stubs.h"

#include <pthread.h>
#include <string.h>

/* A large program has a few thousand. Only the pages that are used take memory. */
enum { STUB_LIMIT = 32768 };

static struct stub {
    uintptr_t begin, size;
    const char *name;
} stubs[STUB_LIMIT];

static _Atomic int stub_count;
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;

/* Without the details in "I2C/C2I adapters(0xbba0)" or "new_array_blob (C2 runtime)". */
static char *copy_name(const char *name)
{
    size_t length = strcspn(name, "(");
    while (length > 0 && name[length - 1] == ' ')
        length--;
    return length > 0 ? strndup(name, length) : NULL;
}

void JNICALL sm_stubs_on_generated(jvmtiEnv *jvmti, const char *name, const void *code, jint size)
{
    (void)jvmti;
    pthread_mutex_lock(&adding);
    const char *copy = name && size > 0 && stub_count < STUB_LIMIT ? copy_name(name) : NULL;
    if (copy) {
        stubs[stub_count] = (struct stub){(uintptr_t)code, (uintptr_t)size, copy};
        stub_count++;
    }
    pthread_mutex_unlock(&adding);
}

/* The event is never turned off, since old JVMs can fail if it is turned on at the wrong moment
 * (JDK-8212155). */
void sm_stubs_start(void)
{
    static bool started;
    if (started)
        return;
    started = true;
    sm_vm_set_event(JVMTI_EVENT_DYNAMIC_CODE_GENERATED, true);
    (*sm_vm.jvmti)->GenerateEvents(sm_vm.jvmti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
}

/* HotSpot also announces the blocks that hold many stubs, so the smallest match is the one. */
const char *sm_stubs_name(uintptr_t address)
{
    const struct stub *best = NULL, *end = stubs + stub_count;
    for (const struct stub *stub = stubs; stub < end; stub++) {
        if (address - stub->begin < stub->size && (!best || stub->size < best->size))
            best = stub;
    }
    return best ? best->name : NULL;
}
