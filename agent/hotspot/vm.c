#include "agent/hotspot/vm.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>

#include "agent/hotspot/counted_loops.h"
#include "agent/hotspot/vmstructs.h"
#include "agent/proc.h"
#include "schema/hsperfdata.h"

sm_jvm sm_vm;

static jfieldID eetop; /* the field of java.lang.Thread that holds its JavaThread */
static pthread_key_t thread_key;
static ptrdiff_t jni_offset;
static int os_thread_offset, tid_offset;

static bool fail_unsupported(sm_agent_error *err, const char *missing)
{
    return sm_agent_fail(err, SM_AGENT_UNSUPPORTED_JVM,
                         "this JVM has no %s; the agent needs HotSpot 8 or later", missing);
}

/* A launcher may have loaded libjvm privately, so find it through one of its functions. */
static void *open_jvm_library(JavaVM *java)
{
    Dl_info info;
    const void *function = sm_pointer_at(&(*java)->GetEnv, 0);
    return dladdr(function, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

/* Without this, compiled code maps only its safepoints to methods and lines. CompiledMethodLoad
 * events have the same effect, but make the JVM describe every compilation. */
static void ask_for_debug_information(void)
{
    bool *flag = sm_vmstructs_flag("DebugNonSafepoints");
    if (flag) {
        *flag = true;
        return;
    }
    const jvmtiCapabilities wanted = {.can_generate_compiled_method_load_events = 1};
    (*sm_vm.jvmti)->AddCapabilities(sm_vm.jvmti, &wanted);
    sm_vm_set_event(JVMTI_EVENT_COMPILED_METHOD_LOAD, true);
}

bool sm_vm_connect(JavaVM *java, bool attached, sm_agent_error *err)
{
    if (sm_vm.jvmti)
        return true;
    sm_vm.java = java;
    sm_vm.attached = attached;
    sm_vm.start_ns = sm_clock_ns(CLOCK_REALTIME);
    sm_vm.library = open_jvm_library(java);
    const void *walker = sm_vm.library ? dlsym(sm_vm.library, "AsyncGetCallTrace") : NULL;
    if (!walker)
        return fail_unsupported(err, "AsyncGetCallTrace");
    memcpy(&sm_vm.get_call_trace, &walker, sizeof walker);
    if (!sm_vmstructs_open(sm_vm.library))
        return fail_unsupported(err, "gHotSpotVMStructs");
    if (attached)
        sm_loops_await(java);
    jvmtiEnv *jvmti;
    if ((*java)->GetEnv(java, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return fail_unsupported(err, "JVMTI 1.2");
    const jvmtiCapabilities wanted = {.can_get_source_file_name = 1, .can_get_line_numbers = 1};
    if ((*jvmti)->AddCapabilities(jvmti, &wanted) != JVMTI_ERROR_NONE)
        return fail_unsupported(err, "line numbers for agents");
    sm_vm.jvmti = jvmti;
    ask_for_debug_information();
    return true;
}

static sm_vm_thread *read_eetop(JNIEnv *jni, jthread thread)
{
    const jlong address = (*jni)->GetLongField(jni, thread, eetop);
    return (sm_vm_thread *)sm_pointer_at(&address, 0);
}

/* HotSpot keeps each thread under a pthread key. Reading that never allocates, as GetEnv may. */
static bool find_thread_key(const sm_vm_thread *current)
{
    for (thread_key = 0; thread_key < PTHREAD_KEYS_MAX; thread_key++) {
        if (pthread_getspecific(thread_key) == current)
            return true;
    }
    return false;
}

static bool inspect_threads(JNIEnv *jni)
{
    jclass type = (*jni)->FindClass(jni, "java/lang/Thread");
    eetop = type ? (*jni)->GetFieldID(jni, type, "eetop", "J") : NULL;
    (*jni)->ExceptionClear(jni);
    jthread thread;
    if (!eetop || (*sm_vm.jvmti)->GetCurrentThread(sm_vm.jvmti, &thread) != JVMTI_ERROR_NONE)
        return false;
    if (!sm_vm.thread_type && !(sm_vm.thread_type = (*jni)->NewGlobalRef(jni, type)))
        return false;
    const sm_vm_thread *current = read_eetop(jni, thread);
    jni_offset = (const char *)jni - (const char *)current;
    os_thread_offset = sm_vmstructs_offset("JavaThread Thread", "_osthread");
    tid_offset = sm_vmstructs_offset("OSThread", "_thread_id");
    return current && os_thread_offset >= 0 && tid_offset >= 0 && find_thread_key(current);
}

static int64_t process_start_ns(void)
{
    enum { START_TIME = 22 };
    char text[1024];
    const int64_t since_boot = sm_proc_read(0, "stat", text, sizeof text)
                                   ? sm_proc_stat_field(text, START_TIME, sm_proc_tick_ns())
                                   : SM_NO_VALUE;
    return since_boot < 0 ? 0
                          : sm_clock_ns(CLOCK_REALTIME) - sm_clock_ns(CLOCK_BOOTTIME) + since_boot;
}

bool sm_vm_inspect(JNIEnv *jni, sm_agent_error *err)
{
    if (!inspect_threads(jni))
        return fail_unsupported(err, "thread structures that the agent knows");
    /* Without the counter, the time of our own loading is as good, unless we came late. */
    const volatile int64_t *begin_ms = sm_vm_perf_counter("sun.rt.createVmBeginTime");
    if (begin_ms && *begin_ms > 0)
        sm_vm.start_ns = *begin_ms * SM_MILLISECOND;
    else if (sm_vm.attached)
        sm_vm.start_ns = process_start_ns();
    char *version = NULL;
    (*sm_vm.jvmti)->GetSystemProperty(sm_vm.jvmti, "java.vm.version", &version);
    snprintf(sm_vm.version, sizeof sm_vm.version, "%s", version ? version : "");
    sm_vm_free(version);
    return true;
}

void sm_vm_set_event(jvmtiEvent event, bool on)
{
    const jvmtiEventMode mode = on ? JVMTI_ENABLE : JVMTI_DISABLE;
    (*sm_vm.jvmti)->SetEventNotificationMode(sm_vm.jvmti, mode, event, NULL);
}

void sm_vm_expect_references(JNIEnv *jni, jint count)
{
    if ((*jni)->EnsureLocalCapacity(jni, count + 16) != JNI_OK)
        (*jni)->ExceptionClear(jni);
}

void sm_vm_free(void *memory)
{
    if (memory)
        (*sm_vm.jvmti)->Deallocate(sm_vm.jvmti, memory);
}

char *sm_vm_thread_name(JNIEnv *jni, jthread thread)
{
    jvmtiThreadInfo info;
    if ((*sm_vm.jvmti)->GetThreadInfo(sm_vm.jvmti, thread, &info) != JVMTI_ERROR_NONE)
        return NULL;
    (*jni)->DeleteLocalRef(jni, info.thread_group);
    (*jni)->DeleteLocalRef(jni, info.context_class_loader);
    return info.name;
}

const char *sm_vm_state_name(jint state)
{
    switch (state & JVMTI_JAVA_LANG_THREAD_STATE_MASK) {
    case JVMTI_JAVA_LANG_THREAD_STATE_RUNNABLE:
        return "RUNNABLE";
    case JVMTI_JAVA_LANG_THREAD_STATE_BLOCKED:
        return "BLOCKED";
    case JVMTI_JAVA_LANG_THREAD_STATE_WAITING:
        return "WAITING";
    case JVMTI_JAVA_LANG_THREAD_STATE_TIMED_WAITING:
        return "TIMED_WAITING";
    default:
        return "";
    }
}

bool sm_vm_identify(JNIEnv *jni, jthread thread, sm_vm_thread **vm_thread, int *tid)
{
    /* An ending thread clears eetop before it frees these structures, so a value is good if
     * eetop is still set after it was read. */
    *vm_thread = read_eetop(jni, thread);
    if (!*vm_thread)
        return false;
    const char *os_thread = sm_pointer_at(*vm_thread, os_thread_offset);
    if (!os_thread || read_eetop(jni, thread) != *vm_thread)
        return false;
    *tid = sm_int_at(os_thread, tid_offset);
    return read_eetop(jni, thread) == *vm_thread && *tid > 0;
}

sm_vm_thread *sm_vm_current_thread(void)
{
    return pthread_getspecific(thread_key);
}

JNIEnv *sm_vm_thread_jni(sm_vm_thread *thread)
{
    return (JNIEnv *)((char *)thread + jni_offset);
}

const volatile int64_t *sm_vm_perf_counter(const char *name)
{
    const void *start = sm_vmstructs_static("PerfMemory", "_prologue");
    const char *header = start ? sm_pointer_at(start, 0) : NULL;
    const size_t *capacity = sm_vmstructs_static("PerfMemory", "_capacity");
    if (!header || !capacity)
        return NULL;
    return (const volatile int64_t *)sm_hsperfdata_find(header, *capacity, name, 'J');
}
