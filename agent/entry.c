/* Where the JVM enters the agent. */
#include <stdio.h>

#include "agent/calls/redirection.h"
#include "agent/control/commands.h"
#include "agent/counters/thread_exit.h"
#include "agent/events/allocations.h"
#include "agent/events/waits.h"
#include "agent/events/witnesses.h"
#include "agent/hotspot/late_start.h"
#include "agent/hotspot/methods.h"
#include "agent/hotspot/references.h"
#include "agent/hotspot/walk/stubs.h"
#include "agent/java/natives.h"
#include "agent/sampling/bursts.h"
#include "agent/sampling/threads.h"

#define START_PATIENCE (60 * SM_SECOND)
#define EXIT_PATIENCE (5 * SM_SECOND)

static bool live;

static bool go_live(JNIEnv *jni, sm_agent_error *err)
{
    if (!live && sm_vm_inspect(jni, err)) {
        sm_vm_inspect_threads(jni);
        sm_references_prepare();
        live = sm_service_start(jni, err);
        if (live) {
            sm_redirection_prepare();
            sm_natives_enable();
        }
    }
    return live;
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti, (void)thread;
    sm_request request = {.run = sm_agent_begin};
    sm_vm.starting = true;
    if (!go_live(jni, &request.error) || !sm_service_call(&request, START_PATIENCE))
        sm_agent_say("not recording: %s", request.error.text);
    sm_vm.starting = false;
}

static void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    sm_references_on_thread_start(jni);
    sm_threads_on_start(jvmti, jni, thread);
    sm_allocations_on_thread_start();
    sm_bursts_on_thread_start();
}

static void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    sm_bursts_on_thread_end();
    sm_threads_on_end(jvmti, jni, thread);
    sm_farewell_leave(jni, thread);
}

/* The launcher ends the JVM from this method if it finds no main class or main method. */
static bool launch_has_failed(jvmtiEnv *jvmti)
{
    jvmtiFrameInfo frames[16];
    jint count = 0;
    (*jvmti)->GetStackTrace(jvmti, NULL, 0, SM_COUNT_OF(frames), frames, &count);
    bool found = false;
    for (jint i = 0; i < count && !found; i++) {
        jclass type;
        char *name = NULL, *owner = NULL;
        (*jvmti)->GetMethodName(jvmti, frames[i].method, &name, NULL, NULL);
        if (name && strcmp(name, "abort") == 0 &&
            (*jvmti)->GetMethodDeclaringClass(jvmti, frames[i].method, &type) == JVMTI_ERROR_NONE)
            (*jvmti)->GetClassSignature(jvmti, type, &owner, NULL);
        found = owner && strcmp(owner, "Lsun/launcher/LauncherHelper;") == 0;
        sm_vm_free(name);
        sm_vm_free(owner);
    }
    return found;
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jni;
    sm_request request = {.run = launch_has_failed(jvmti) ? sm_agent_abandon : sm_agent_finish};
    if (live && !sm_service_call(&request, EXIT_PATIENCE))
        sm_agent_say("the end of the log may be missing: %s", request.error.text);
}

/* An event is on only if it has a callback, and two matter merely by being on. */
static void JNICALL ignore_event(void)
{
}

static bool connect_to(JavaVM *java, bool attached, sm_agent_error *err)
{
    if (!sm_vm_connect(java, attached, err))
        return false;
    const jvmtiEventCallbacks callbacks = {
        .VMInit = on_vm_init,
        .VMDeath = on_vm_death,
        .ThreadStart = on_thread_start,
        .ThreadEnd = on_thread_end,
        .ClassPrepare = sm_methods_on_class_prepare,
        .MonitorContendedEnter = sm_waits_on_contended,
        .MonitorContendedEntered = sm_waits_on_entered,
        .SampledObjectAlloc = sm_allocations_on_sample,
        .GarbageCollectionStart = sm_witnesses_on_pause,
        .DynamicCodeGenerated = sm_stubs_on_generated,
        .ClassLoad = (jvmtiEventClassLoad)ignore_event,
        .CompiledMethodLoad = (jvmtiEventCompiledMethodLoad)ignore_event,
    };
    (*sm_vm.jvmti)->SetEventCallbacks(sm_vm.jvmti, &callbacks, sizeof callbacks);
    sm_vm_set_event(JVMTI_EVENT_VM_DEATH, true);
    return true;
}

/* A JVM that forks with its own arguments hands ours on twice: in them, and in the environment. */
static bool is_first_load(const char *options)
{
    static bool is_loaded;
    static char first[PATH_MAX];
    if (!is_loaded) {
        snprintf(first, sizeof first, "%s", options);
        is_loaded = true;
        return true;
    }
    if (strncmp(options, first, sizeof first - 1) != 0)
        sm_agent_say("the agent is named twice; ignoring the options '%s'", options);
    return false;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    if (!is_first_load(options ? options : ""))
        return JNI_OK;
    sm_agent_options parsed;
    sm_agent_error err;
    if (sm_agent_options_parse(&parsed, options, &err) && connect_to(vm, false, &err) &&
        sm_agent_load(&parsed, &err)) {
        sm_vm_set_event(JVMTI_EVENT_VM_INIT, true);
        return JNI_OK;
    }
    /* Numbered logs are for JVMs that a build starts, which should not fail for our sake. */
    const bool fatal = err.code == SM_AGENT_BAD_OPTION || !parsed.numbered;
    sm_agent_say("%s%s", fatal ? "" : "not recording: ", err.text);
    return fatal ? JNI_ERR : JNI_OK;
}

static sm_agent_options late_options;

static void start_late(JavaVM *vm, JNIEnv *jni)
{
    sm_agent_error err;
    if (connect_to(vm, false, &err) && sm_agent_load(&late_options, &err))
        on_vm_init(sm_vm.jvmti, jni, NULL);
    else
        sm_agent_say("not recording: %s", err.text);
}

/* Where -Xrun enters. No header declares it. */
JNIEXPORT jint JNICALL JVM_OnLoad(JavaVM *vm, char *options, void *reserved);

JNIEXPORT jint JNICALL JVM_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    if (!is_first_load(options ? options : ""))
        return JNI_OK;
    sm_agent_error err;
    if (!sm_agent_options_parse(&late_options, options, &err)) {
        sm_agent_say("%s", err.text);
        return JNI_ERR;
    }
    sm_start_when_live(vm, start_late);
    return JNI_OK;
}

static bool attach(JavaVM *vm, const char *options, sm_request *request)
{
    sm_agent_error *err = &request->error;
    if (!sm_agent_options_parse(&request->options, options, err))
        return false;
    if (!live && (request->options.stop || request->options.status))
        return sm_agent_fail(err, SM_AGENT_NOT_RECORDING, "the agent is not recording");
    JNIEnv *jni;
    if ((*vm)->GetEnv(vm, (void **)&jni, JNI_VERSION_1_6) != JNI_OK)
        return sm_agent_fail(err, SM_AGENT_UNSUPPORTED_JVM, "this JVM has no JNI 1.6");
    return connect_to(vm, true, err) && go_live(jni, err) &&
           sm_service_call(request, START_PATIENCE);
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    sm_request request = {.run = sm_agent_attach};
    if (attach(vm, options, &request))
        return SM_AGENT_OK;
    /* The answer to a question is nothing to report in the program's output. */
    const bool asked = request.options.stop || request.options.status;
    if (!asked || request.error.code == SM_AGENT_BAD_OPTION)
        sm_agent_say("%s", request.error.text);
    return (jint)request.error.code;
}
