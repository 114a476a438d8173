#include "agent/log/frames.h"

#include <string.h>

#include "agent/calls/hooks.h"
#include "agent/hotspot/walk/stubs.h"
#include "agent/hotspot/walk/walk.h"
#include "agent/native/libraries.h"

#define TRUNCATED "[truncated]"
#define PARTIAL "[partial: virtual thread]"
#define PARTIAL_NATIVE "[partial: native code]"

/* What stands for the stack of a thread that runs no Java. */
static const struct {
    sm_hpl_frame_kind kind;
    const char *owner, *name;
} role_frames[SM_ROLE_COUNT] = {
    [SM_ROLE_COMPILER] = {SM_HPL_FRAME_VM, "[JVM]", "compiler"},
    [SM_ROLE_GC] = {SM_HPL_FRAME_VM, "[JVM]", "gc"},
    [SM_ROLE_VM_OPERATION] = {SM_HPL_FRAME_VM, "[JVM]", "vm_operation"},
    [SM_ROLE_SERVICE] = {SM_HPL_FRAME_VM, "[JVM]", "service"},
    [SM_ROLE_AGENT] = {SM_HPL_FRAME_VM, "[stackmill]", "agent"},
    [SM_ROLE_NATIVE] = {SM_HPL_FRAME_NATIVE, SM_HPL_NATIVE_THREAD, "thread"},
};

/* The stack at hand, with room for markers. Only the pages that are used take memory. */
static sm_log_frame frames[2 * SM_MAX_FRAMES_LIMIT];
static size_t frame_count;

static int native_frames; /* SM_NATIVE_FRAMES_... */

void sm_frames_start(const sm_agent_options *options)
{
    native_frames = options->native_frames;
}

static void add_frame(uint32_t frame, jint line)
{
    if (frame_count < SM_COUNT_OF(frames))
        frames[frame_count++] = (sm_log_frame){frame, line};
}

static void add_marker(const char *name)
{
    add_frame(sm_dictionary_named_frame(SM_HPL_FRAME_MARKER, "", name), 0);
}

static void add_role(sm_thread_role role)
{
    add_frame(sm_dictionary_named_frame(role_frames[role].kind, role_frames[role].owner,
                                        role_frames[role].name),
              0);
}

static sm_root_kind root_kind_of(const sm_method_names *names)
{
    const char *name = names->name;
    if (strcmp(name, "main") == 0 || (names->is_of_thread && strcmp(name, "run") == 0))
        return SM_ROOT_LIFELONG;
    const bool is_final =
        strcmp(name, "exit") == 0 || strcmp(name, "dispatchUncaughtException") == 0;
    return names->is_of_thread && is_final ? SM_ROOT_FINAL : SM_ROOT_NONE;
}

static void define_method(JNIEnv *jni, jmethodID id, sm_method *method)
{
    sm_method_names names;
    if (!sm_methods_names(jni, id, &names))
        return;
    method->logged = sm_dictionary_method(&names);
    method->root = root_kind_of(&names);
    if (strcmp(names.owner, "Ljdk/internal/vm/Continuation;") == 0) {
        if (strcmp(names.name, "enterSpecial") == 0)
            method->continuation = SM_CONTINUATION_MOUNT;
        else if (strcmp(names.name, "enter") == 0)
            method->continuation = SM_CONTINUATION_FIRST;
    }
    sm_method_names_free(&names);
}

/* NULL if the method is unknown or gone. */
static const sm_method *find_method(JNIEnv *jni, jmethodID id, int64_t now_ns)
{
    sm_method *method = sm_methods_find(jni, id, now_ns);
    if (method && !method->logged)
        define_method(jni, id, method);
    return method;
}

static void add_method(const sm_method *method, jint bci)
{
    if (!method)
        add_frame(0, 0);
    else if (bci == SM_HPL_BCI_NATIVE)
        add_frame(method->logged, SM_HPL_BCI_NATIVE);
    else
        add_frame(method->logged, sm_method_line(method->lines, method->line_count, bci));
}

/* AsyncGetCallTrace does not say when it gives up halfway. But a thread that has been under main or
 * run stays there until it ends. */
static bool ends_early(sm_thread *thread, const sm_method *last)
{
    if (!last || !last->logged)
        return false;
    thread->has_lifelong_root |= last->root == SM_ROOT_LIFELONG;
    return thread->has_lifelong_root && last->root == SM_ROOT_NONE;
}

static void add_java_frames(JNIEnv *jni, sm_thread *thread, const sm_sample *sample)
{
    const int64_t now_ns = sm_now_ns();
    const sm_method *method = NULL;
    sm_continuation_part callee = SM_CONTINUATION_NONE;
    for (jint i = 0; i < sample->depth; i++) {
        method = find_method(jni, sample->frames[i].method, now_ns);
        /* A resumed virtual thread leaves its older frames on the heap until it returns to them. */
        const sm_continuation_part part = method ? method->continuation : SM_CONTINUATION_NONE;
        if (part == SM_CONTINUATION_MOUNT && callee != SM_CONTINUATION_FIRST && i > 0)
            add_marker(PARTIAL);
        callee = part;
        add_method(method, sample->frames[i].bci);
    }
    /* Some JVMs do not walk on from a virtual thread into its carrier. */
    if (sample->truncated || callee != SM_CONTINUATION_NONE)
        add_marker(sample->truncated ? TRUNCATED : PARTIAL);
    else if (ends_early(thread, method))
        add_marker(TRUNCATED);
}

/* Functions without names, which follow each other in one library, become one frame. */
static void add_native_function(uintptr_t address, int64_t time_ns)
{
    const sm_native_name name = sm_libraries_name(address, time_ns);
    uint32_t frame = 0;
    if (*name.library)
        frame = sm_dictionary_named_frame(SM_HPL_FRAME_NATIVE, name.library, name.function);
    if (*name.function || frame_count == 0 || frames[frame_count - 1].frame != frame)
        add_frame(frame, 0);
}

static void add_native_frames(const sm_sample *sample)
{
    const uintptr_t *addresses = sm_sample_addresses(sample);
    const bool in_stub = sample->native_base == SM_BASE_STUB;
    const int count = sample->native_depth - in_stub;
    if (native_frames != SM_NATIVE_FRAMES_NONE) {
        bool is_program = !sample->belated_call; /* else the top frames are the agent's */
        if (!is_program && count > 0)
            add_native_function(sample->belated_call, sample->time_ns);
        for (int i = 0; i < count; i++) {
            if (sm_is_hook(addresses[i]))
                is_program = true;
            else if (is_program)
                add_native_function(addresses[i], sample->time_ns);
        }
        if (sample->native_base == SM_BASE_MISSING)
            add_marker(PARTIAL_NATIVE);
    }
    const char *stub = in_stub ? sm_stubs_name(addresses[count]) : NULL;
    if (stub)
        add_frame(sm_dictionary_named_frame(SM_HPL_FRAME_VM, "", stub), 0);
}

/* A Java thread runs native code alone as it starts and ends, and if native code attached it. */
static void add_frames_without_java(const sm_thread *thread, const sm_sample *sample)
{
    if (thread->role == SM_ROLE_JAVA || thread->role == SM_ROLE_NATIVE ||
        native_frames == SM_NATIVE_FRAMES_ALL)
        add_native_frames(sample);
    if (thread->role != SM_ROLE_JAVA)
        add_role(thread->role);
    else if (frame_count == 0)
        add_frame(sm_dictionary_failed_walk(sample->depth), 0);
}

sm_log_frames sm_frames_of_sample(JNIEnv *jni, sm_thread *thread, const sm_sample *sample)
{
    frame_count = 0;
    if (sample->depth > 0) {
        add_native_frames(sample);
        add_java_frames(jni, thread, sample);
    } else if (sample->depth == SM_WALK_NO_JAVA_FRAME || sample->depth == SM_WALK_THREAD_EXIT) {
        add_frames_without_java(thread, sample);
    } else if (sample->depth == SM_WALK_THREAD_START) {
        add_frame(sm_dictionary_named_frame(SM_HPL_FRAME_VM, "[JVM]", "thread_start"), 0);
    } else {
        add_frame(sm_dictionary_failed_walk(sample->depth), 0);
    }
    return (sm_log_frames){frames, frame_count};
}

sm_log_frames sm_frames_of_trace(JNIEnv *jni, const jvmtiFrameInfo *trace, jint depth,
                                 bool truncated)
{
    const int64_t now_ns = sm_now_ns();
    frame_count = 0;
    for (jint i = 0; i < depth; i++) {
        /* No method has more than 65535 bytes of code. */
        jint bci = trace[i].location > UINT16_MAX ? SM_WALK_BCI_UNKNOWN : (jint)trace[i].location;
        if (trace[i].location < 0)
            bci = SM_HPL_BCI_NATIVE;
        add_method(find_method(jni, trace[i].method, now_ns), bci);
    }
    if (truncated)
        add_marker(TRUNCATED);
    if (depth == 0)
        add_frame(sm_dictionary_failed_walk(SM_WALK_NO_JAVA_FRAME), 0);
    return (sm_log_frames){frames, frame_count};
}
