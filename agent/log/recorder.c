#include "agent/log/recorder.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/hotspot/methods.h"
#include "schema/hpl.h"

enum { FLUSH_BYTES = 256 * 1024 };

/* The frames that are no Java methods: one for each role, then these. */
enum { TRUNCATED = SM_ROLE_COUNT, PARTIAL, RESERVED_COUNT };

static const struct {
    const char *owner, *name;
} reserved_frames[RESERVED_COUNT] = {
    [SM_ROLE_COMPILER] = {"[JVM]", "compiler"},
    [SM_ROLE_GC] = {"[JVM]", "gc"},
    [SM_ROLE_VM_OPERATION] = {"[JVM]", "vm_operation"},
    [SM_ROLE_SERVICE] = {"[JVM]", "service"},
    [SM_ROLE_AGENT] = {"[stackmill]", "agent"},
    [SM_ROLE_NATIVE] = {"[native]", "thread"},
    [TRUNCATED] = {"", "[truncated]"},
    [PARTIAL] = {"", "[partial: virtual thread]"},
};

static sm_log *out;
static sm_log body; /* the frame records of the sample at hand; never a file */
static jint body_depth;
static const char *logged_state;
static bool reserved_logged[RESERVED_COUNT];

static void write_plain_method(uint64_t id, const char *file, const char *owner, const char *name)
{
    sm_log_tag(out, SM_HPL_METHOD);
    sm_log_u64(out, id);
    sm_log_string(out, file);
    sm_log_string(out, owner);
    sm_log_string(out, name);
}

static void write_fact(const char *key, const char *value)
{
    write_plain_method(SM_HPL_FACT_ID, SM_HPL_FACT_FILE, key, value);
}

static void write_number(const char *key, int64_t value)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, value);
    write_fact(key, text);
}

void sm_recorder_start(sm_log *log, const sm_agent_options *options)
{
    out = log;
    body = (sm_log){.fd = -1};
    logged_state = "";
    memset(reserved_logged, 0, sizeof reserved_logged);
    write_number(SM_HPL_KEY_VERSION, SM_HPL_FORMAT_VERSION);
    write_fact(SM_HPL_KEY_EVENT, options->wall ? "wall" : "cpu");
    write_number(SM_HPL_KEY_INTERVAL, sm_agent_options_interval(options));
    if (sm_vm.start_ns > 0)
        write_number(SM_HPL_KEY_JVM_START, sm_vm.start_ns);
    write_fact(SM_HPL_KEY_JVM_VERSION, sm_vm.version);
    write_number(SM_HPL_KEY_PID, getpid());
    if (sm_vm.attached)
        write_number(SM_HPL_KEY_ATTACHED, 1);
}

void sm_recorder_stop(void)
{
    sm_log_close(&body);
}

void sm_recorder_dropped(int64_t count)
{
    if (count > 0)
        write_number(SM_HPL_KEY_DROPPED, count);
}

static void define_thread(JNIEnv *jni, sm_thread *thread)
{
    const char *name = sm_thread_name(jni, thread);
    if (thread->name_logged)
        return;
    thread->name_logged = true;
    sm_log_tag(out, SM_HPL_THREAD);
    sm_log_u64(out, (uint64_t)thread->id);
    sm_log_string(out, name);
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
    method->logged = true;
    method->root = root_kind_of(&names);
    if (strcmp(names.owner, "Ljdk/internal/vm/Continuation;") == 0) {
        if (strcmp(names.name, "enterSpecial") == 0)
            method->continuation = SM_CONTINUATION_MOUNT;
        else if (strcmp(names.name, "enter") == 0)
            method->continuation = SM_CONTINUATION_FIRST;
    }
    sm_log_tag(out, SM_HPL_SIGNED_METHOD);
    sm_log_u64(out, (uintptr_t)id);
    sm_log_string(out, names.file);
    sm_log_string(out, names.owner);
    sm_log_string(out, names.generic_owner);
    sm_log_string(out, names.name);
    sm_log_string(out, names.signature);
    sm_log_string(out, names.generic_signature);
    sm_method_names_free(&names);
}

static void add_frame(jint bci, jint line, uint64_t id)
{
    sm_log_tag(&body, line > 0 ? SM_HPL_LINE_FRAME : SM_HPL_FRAME);
    sm_log_i32(&body, bci);
    if (line > 0)
        sm_log_i32(&body, line);
    sm_log_u64(&body, id);
    body_depth++;
}

static void add_reserved_frame(int frame)
{
    const uint64_t id = SM_HPL_FACT_ID + 1 + (uint64_t)frame;
    if (!reserved_logged[frame])
        write_plain_method(id, "", reserved_frames[frame].owner, reserved_frames[frame].name);
    reserved_logged[frame] = true;
    add_frame(0, 0, id);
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
    sm_method *method = NULL;
    sm_continuation_part callee = SM_CONTINUATION_NONE;
    for (jint i = 0; i < sample->depth; i++) {
        const sm_call_frame *frame = &sample->frames[i];
        method = sm_methods_find(jni, frame->method, now_ns);
        if (method && !method->logged)
            define_method(jni, frame->method, method);
        /* A resumed virtual thread leaves its older frames on the heap until it returns to them. */
        const sm_continuation_part part = method ? method->continuation : SM_CONTINUATION_NONE;
        if (part == SM_CONTINUATION_MOUNT && callee != SM_CONTINUATION_FIRST && i > 0)
            add_reserved_frame(PARTIAL);
        callee = part;
        if (method)
            add_frame(frame->bci, sm_method_line(method->lines, method->line_count, frame->bci),
                      (uintptr_t)frame->method);
        else /* An id that is never defined, so readers show it as unknown. */
            add_frame(frame->bci, 0, 0);
    }
    /* Some JVMs do not walk on from a virtual thread into its carrier. */
    if (sample->truncated || callee != SM_CONTINUATION_NONE)
        add_reserved_frame(sample->truncated ? TRUNCATED : PARTIAL);
    else if (ends_early(thread, method))
        add_reserved_frame(TRUNCATED);
}

/* Fills `body`, and returns the depth to declare. */
static jint add_frames(JNIEnv *jni, sm_thread *thread, const sm_sample *sample)
{
    body.pending_size = 0;
    body_depth = 0;
    if (sample->depth == 0 && thread->role != SM_ROLE_JAVA)
        add_reserved_frame((int)thread->role);
    else
        add_java_frames(jni, thread, sample);
    return body_depth > 0 ? body_depth : sample->depth;
}

void sm_recorder_write(JNIEnv *jni, sm_thread *thread, const sm_sample *sample)
{
    define_thread(jni, thread);
    const jint depth = add_frames(jni, thread, sample);
    if (body.error)
        out->error = body.error;
    const char *state = sm_vm_state_name(sample->state);
    if (strcmp(state, logged_state) != 0)
        write_fact(SM_HPL_KEY_STATE, state);
    logged_state = state;
    for (int i = 0; i < sample->weight; i++) {
        sm_log_tag(out, SM_HPL_TIMED_SAMPLE);
        sm_log_i32(out, depth);
        sm_log_u64(out, (uint64_t)thread->id);
        sm_log_u64(out, (uint64_t)(sample->time_ns / SM_SECOND));
        sm_log_u64(out, (uint64_t)(sample->time_ns % SM_SECOND));
        sm_log_bytes(out, body.pending, body.pending_size);
        if (out->pending_size >= FLUSH_BYTES)
            sm_log_flush(out);
    }
}
