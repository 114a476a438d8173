#include "agent/hotspot/java_threads.h"

#include <dlfcn.h>

#include "agent/hotspot/vmstructs.h"

static struct {
    int os_thread, tid, state, stack_base, stack_size, allocated, buffer, buffer_start, buffer_top;
} offsets;
static jfieldID java_id, java_status;
static jclass virtual_type;
static int release;

void sm_vm_inspect_threads(JNIEnv *jni)
{
    static const char thread[] = "JavaThread Thread";
    offsets.os_thread = sm_vmstructs_offset(thread, "_osthread");
    offsets.tid = sm_vmstructs_offset("OSThread", "_thread_id");
    offsets.state = sm_vmstructs_offset(thread, "_thread_state");
    offsets.stack_base = sm_vmstructs_offset(thread, "_stack_base");
    offsets.stack_size = sm_vmstructs_offset(thread, "_stack_size");
    offsets.allocated = sm_vmstructs_offset(thread, "_allocated_bytes");
    offsets.buffer = sm_vmstructs_offset(thread, "_tlab");
    offsets.buffer_start = sm_vmstructs_offset("ThreadLocalAllocBuffer", "_start");
    offsets.buffer_top = sm_vmstructs_offset("ThreadLocalAllocBuffer", "_top");

    /* JVMTI has had the JDK's number since 9. */
    jint version = 0;
    (*sm_vm.jvmti)->GetVersionNumber(sm_vm.jvmti, &version);
    release = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
    if (release < 9)
        release = 8;

    java_id = (*jni)->GetFieldID(jni, sm_vm.thread_type, "tid", "J");
    (*jni)->ExceptionClear(jni);
    if (release < 10)
        java_status = (*jni)->GetFieldID(jni, sm_vm.thread_type, "threadStatus", "I");
    (*jni)->ExceptionClear(jni);
    if (release >= 19)
        virtual_type = sm_vm_boot_class(jni, "java/lang/VirtualThread");
}

int sm_vm_release(void)
{
    return release;
}

bool sm_vm_has_stack_handshakes(void)
{
    return release >= 16;
}

jclass sm_vm_boot_class(JNIEnv *jni, const char *name)
{
    const void *symbol = dlsym(sm_vm.library, "JVM_FindClassFromBootLoader");
    jclass(JNICALL * find_class)(JNIEnv *, const char *);
    memcpy(&find_class, &symbol, sizeof symbol);
    jclass type = symbol ? find_class(jni, name) : NULL;
    (*jni)->ExceptionClear(jni);
    jclass kept = type ? (*jni)->NewGlobalRef(jni, type) : NULL;
    (*jni)->DeleteLocalRef(jni, type);
    return kept;
}

int64_t sm_vm_java_id(JNIEnv *jni, jthread thread)
{
    return java_id ? (*jni)->GetLongField(jni, thread, java_id) : 0;
}

/* Before JDK 10, GetThreadState takes a lock of the thread's, which one that is ending may have
 * freed. The field has the same bits, but for those of native code, suspension and interruption. */
jint sm_vm_thread_state(jthread thread)
{
    enum { IN_NATIVE = 4 }; /* HotSpot's JavaThreadState */
    jint state = 0;
    if (!java_status) {
        (*sm_vm.jvmti)->GetThreadState(sm_vm.jvmti, thread, &state);
        return state;
    }
    JNIEnv *jni = sm_vm_thread_jni(sm_vm_current_thread());
    state = (*jni)->GetIntField(jni, thread, java_status);
    sm_vm_thread *vm_thread;
    int tid;
    if (state & JVMTI_THREAD_STATE_RUNNABLE && offsets.state >= 0 &&
        sm_vm_identify(jni, thread, &vm_thread, &tid) &&
        sm_int_at(vm_thread, offsets.state) == IN_NATIVE)
        state |= JVMTI_THREAD_STATE_IN_NATIVE;
    return state;
}

bool sm_vm_is_virtual(JNIEnv *jni, jthread thread)
{
    return virtual_type && (*jni)->IsInstanceOf(jni, thread, virtual_type);
}

bool sm_vm_has_virtual_threads(void)
{
    jint status = 0;
    if (virtual_type)
        (*sm_vm.jvmti)->GetClassStatus(sm_vm.jvmti, virtual_type, &status);
    return status & JVMTI_CLASS_STATUS_INITIALIZED;
}

int sm_vm_thread_tid(const sm_vm_thread *thread)
{
    return sm_int_at(sm_pointer_at(thread, offsets.os_thread), offsets.tid);
}

static uintptr_t word_at(const sm_vm_thread *thread, int offset)
{
    return (uintptr_t)sm_pointer_at(thread, offset);
}

sm_stack_range sm_vm_thread_stack(const sm_vm_thread *thread)
{
    if (!thread || offsets.stack_base < 0 || offsets.stack_size < 0)
        return (sm_stack_range){0};
    const uintptr_t base = word_at(thread, offsets.stack_base);
    return (sm_stack_range){base - word_at(thread, offsets.stack_size), base};
}

/* HotSpot adds a thread's buffer to its count only when it retires the buffer. */
static int64_t read_allocated_bytes(const sm_vm_thread *thread)
{
    const uintptr_t start = word_at(thread, offsets.buffer + offsets.buffer_start);
    const uintptr_t top = word_at(thread, offsets.buffer + offsets.buffer_top);
    return (int64_t)(word_at(thread, offsets.allocated) + top - start);
}

/* A collection may be retiring the buffer. A call into the JVM returns only when it has. */
int64_t sm_vm_allocated_bytes(JNIEnv *jni)
{
    if (offsets.allocated < 0 || offsets.buffer < 0 || offsets.buffer_start < 0 ||
        offsets.buffer_top < 0)
        return SM_NO_VALUE;
    const sm_vm_thread *thread = sm_vm_current_thread();
    int64_t earlier, bytes = read_allocated_bytes(thread);
    do {
        earlier = bytes;
        (*jni)->ExceptionCheck(jni);
        bytes = read_allocated_bytes(thread);
    } while (bytes != earlier);
    return bytes;
}
