/* AsyncGetCallTrace can start only from a whole Java frame. Where a thread is in a prologue, an
 * epilogue, a stub or C++, we guess where the nearest such frame is, check the guess against the
 * code cache and the frames below, and have it start there. */
#include "agent/hotspot/walk/walk.h"

#include <dlfcn.h>

#include "agent/hotspot/java_threads.h"
#include "agent/hotspot/vmstructs.h"
#include "agent/hotspot/walk/fault_guard.h"
#include "agent/hotspot/walk/machine.h"

/* HotSpot's JavaThreadState. */
enum { IN_VM = 6, LEAVING_VM = 7, IN_JAVA = 8, BLOCKED = 10 };

enum {
    FRAMES_TO_CONVINCE = 4, /* return addresses that must line up under a guess */
    MOST_ARGUMENTS = 4,     /* words that compiled code may push before it calls a stub */
    MOST_SCRATCH_WORDS = 8, /* that an inlined intrinsic may put on top of its method's frame */
    MOST_NATIVE_FRAMES = 16,
    LARGEST_THREAD = 2048 /* bytes of a JavaThread that we can copy */
};

static struct {
    int state, stack_base, stack_size, anchor_sp, anchor_pc, anchor_fp;
} at;

static bool can_retry, is_guarded;
static size_t copied_size; /* of a JavaThread; 0 unless the JVM can walk a copy */

typedef struct walk {
    sm_vm_thread *thread;
    const ucontext_t *context;
    const sm_native_stack *native;
    sm_call_frame *frames;
    jint capacity;
    sm_stack stack;
    sm_machine_frame anchor; /* the last Java frame, which a thread notes when it leaves Java */
    bool anchor_moved;
    jint depth;
} walk;

static bool find_offsets(void)
{
    const int anchor = sm_vmstructs_offset("JavaThread", "_anchor");
    const int sp = sm_vmstructs_offset("JavaFrameAnchor", "_last_Java_sp");
    const int pc = sm_vmstructs_offset("JavaFrameAnchor", "_last_Java_pc");
    const int fp = sm_vmstructs_offset("JavaFrameAnchor", "_last_Java_fp");
    at.anchor_sp = anchor + sp;
    at.anchor_pc = anchor + pc;
    at.anchor_fp = anchor + fp;
    at.state = sm_vmstructs_offset("JavaThread", "_thread_state");
    at.stack_base = sm_vmstructs_offset("JavaThread Thread", "_stack_base");
    at.stack_size = sm_vmstructs_offset("JavaThread Thread", "_stack_size");
    return (anchor | sp | pc | fp | at.state | at.stack_base | at.stack_size) >= 0;
}

void sm_walk_prepare(void)
{
    static bool prepared;
    if (prepared)
        return;
    prepared = true;
    can_retry = find_offsets() && sm_codecache_prepare();
    const int thread_size = sm_vmstructs_size("JavaThread");
    if (sm_vm_release() == 8 && thread_size <= LARGEST_THREAD)
        copied_size = (size_t)thread_size;
    /* -Xcheck:jni complains of any handler in front of the JVM's, and libjsig allows none. */
    const bool *checks_jni = sm_vmstructs_flag("CheckJNICalls");
    const bool has_libjsig = dlsym(RTLD_DEFAULT, "JVM_begin_signal_setting") != NULL;
    is_guarded = !(checks_jni && *checks_jni) && !has_libjsig && sm_guard_install();
}

static sm_machine_frame read_anchor(const sm_vm_thread *thread)
{
    return (sm_machine_frame){(sm_pc)sm_pointer_at(thread, at.anchor_pc),
                              (sm_slot)sm_pointer_at(thread, at.anchor_sp),
                              (sm_slot)sm_pointer_at(thread, at.anchor_fp)};
}

static void write_anchor(sm_vm_thread *thread, sm_machine_frame frame)
{
    memcpy((char *)thread + at.anchor_pc, &frame.pc, sizeof frame.pc);
    memcpy((char *)thread + at.anchor_sp, &frame.sp, sizeof frame.sp);
    memcpy((char *)thread + at.anchor_fp, &frame.fp, sizeof frame.fp);
}

/* Leaves the first `skip` frames for the caller to fill. */
static jint ask_jvm(const walk *w, const ucontext_t *context, jint skip)
{
    sm_call_trace trace = {.jni = sm_vm_thread_jni(w->thread), .frames = w->frames + skip};
    sm_vm.get_call_trace(&trace, w->capacity - skip, (void *)context);
    return trace.depth > 0 ? trace.depth + skip : trace.depth;
}

static jint ask_jvm_from(const walk *w, sm_machine_frame frame, jint skip)
{
    ucontext_t context;
    memset(&context, 0, sizeof context);
    sm_machine_set_top_frame(&context, frame);
    return ask_jvm(w, &context, skip);
}

static bool is_failure_to_retry(jint depth)
{
    return depth <= SM_WALK_UNKNOWN_NOT_JAVA && depth >= SM_WALK_NOT_WALKABLE_JAVA;
}

/* The caller of a whole frame of fixed size. */
static sm_machine_frame caller_of(const walk *w, sm_machine_frame frame, const sm_code *code)
{
    return (sm_machine_frame){sm_stack_read(&w->stack, frame.sp, code->frame_words - 1),
                              frame.sp + code->frame_words,
                              sm_stack_read(&w->stack, frame.sp, code->frame_words - 2)};
}

/* Whether `frame`, and the frames under it, could be waiting for calls to return. */
static bool lines_up(const walk *w, sm_machine_frame frame)
{
    for (int seen = 0; seen < FRAMES_TO_CONVINCE; seen++) {
        if (!sm_stack_holds(&w->stack, frame.sp))
            return false;
        const sm_code code = sm_codecache_find(frame.pc);
        if (code.kind == SM_CODE_INTERPRETER || code.kind == SM_CODE_ENTRY) {
            const sm_pc below = sm_stack_read(&w->stack, frame.fp, 1);
            return below && frame.fp > frame.sp &&
                   (code.kind == SM_CODE_ENTRY || sm_codecache_find(below).kind > SM_CODE_DEAD);
        }
        /* Deoptimization and continuations replace return addresses, but never the first. */
        if (code.kind != SM_CODE_COMPILED || !sm_machine_follows_call(&code, frame.pc))
            return seen > 1 && code.kind > SM_CODE_DEAD;
        frame = caller_of(w, frame, &code);
    }
    return true;
}

/* Walks from `frame`, which is in a call. `leaf` is the method that it called, or NULL. */
static bool walk_from(walk *w, sm_machine_frame frame, const sm_code *leaf)
{
    /* The address of the call, not of what follows, has the right line and inlined methods. */
    if (sm_codecache_find(frame.pc).kind == SM_CODE_COMPILED)
        frame.pc--;
    const jint depth = ask_jvm_from(w, frame, leaf ? 1 : 0);
    if (depth <= 0)
        return false;
    if (leaf)
        w->frames[0] = (sm_call_frame){.bci = 0, .method = sm_codecache_method(leaf)};
    w->depth = depth;
    return true;
}

static bool try_guesses(walk *w, const sm_guesses *guesses, int arguments, const sm_code *leaf)
{
    for (int i = 0; i < guesses->count; i++) {
        sm_machine_frame frame = guesses->frames[i];
        if (!sm_stack_holds(&w->stack, frame.sp))
            continue;
        for (int pushed = 0; pushed <= arguments; pushed++, frame.sp++) {
            if (lines_up(w, frame) && walk_from(w, frame, leaf))
                return true;
        }
    }
    return false;
}

/* Follows frame pointers through C++ and stubs to the first frame of another kind. */
static void guess_by_frame_pointers(const walk *w, sm_slot fp, sm_guesses *guesses)
{
    for (int seen = 0; seen < MOST_NATIVE_FRAMES && sm_stack_holds(&w->stack, fp); seen++) {
        const sm_pc pc = sm_stack_read(&w->stack, fp, 1);
        const sm_slot outer = sm_stack_read(&w->stack, fp, 0);
        const sm_code_kind kind = sm_codecache_find(pc).kind;
        if (kind != SM_CODE_NATIVE && kind != SM_CODE_STUB) {
            sm_guess(guesses, pc, fp + 2, outer);
            return;
        }
        if ((uintptr_t)outer <= (uintptr_t)fp)
            return;
        fp = outer;
    }
}

/* Where the native frames have been unwound, their caller is known, unless it is a stub. */
static void guess_by_unwinding(const walk *w, sm_guesses *guesses)
{
    const sm_native_stack *native = w->native;
    if (!native || native->end != SM_NATIVE_OUTSIDE)
        return;
    const sm_machine_frame frame = {(sm_pc)sm_pointer_at(&native->pc, 0),
                                    (sm_slot)sm_pointer_at(&native->sp, 0),
                                    (sm_slot)sm_pointer_at(&native->fp, 0)};
    if (sm_codecache_find(frame.pc).kind == SM_CODE_STUB)
        guess_by_frame_pointers(w, frame.fp, guesses);
    else
        sm_guess(guesses, frame.pc, frame.sp, frame.fp);
}

/* A resumed virtual thread has only its top frames on the stack, and they return to a stub. Too few
 * may be there to line up, and old return addresses among their slots might do so instead. */
static bool ends_at_barrier(const walk *w, sm_machine_frame frame)
{
    for (int seen = 0; seen < 2; seen++) {
        const sm_code code = sm_codecache_find(frame.pc);
        if (code.kind != SM_CODE_COMPILED || !sm_machine_follows_call(&code, frame.pc))
            return code.kind == SM_CODE_STUB;
        frame = caller_of(w, frame, &code);
    }
    return false;
}

/* String and maths intrinsics push words within a compiled method, whose frame the JVM then looks
 * for in the wrong place. Returns how many there are. */
static int count_scratch_words(const walk *w, sm_machine_frame top, const sm_code *code)
{
    const sm_machine_frame caller = caller_of(w, top, code);
    if (ends_at_barrier(w, caller))
        return 0;
    const sm_code usual = sm_codecache_find(caller.pc);
    for (int words = 0; words <= MOST_SCRATCH_WORDS; words++, top.sp++) {
        /* A deoptimized caller does not line up, but the frame under it does. */
        const bool skips_caller = usual.kind == SM_CODE_COMPILED && words == usual.frame_words;
        if (lines_up(w, caller_of(w, top, code)))
            return skips_caller ? 0 : words;
    }
    return 0;
}

static void walk_from_registers(walk *w)
{
    const sm_machine_frame top = sm_machine_top_frame(w->context);
    const sm_code code = sm_codecache_find(top.pc);
    sm_guesses guesses = {.count = 0};
    w->depth = SM_WALK_UNKNOWN_JAVA;
    if (code.kind == SM_CODE_COMPILED &&
        sm_machine_guess_at_edge(w->context, &code, &w->stack, &guesses)) {
        /* Here the JVM could take an old return address for the caller's, so it is not asked. */
        try_guesses(w, &guesses, 0, &code);
        return;
    }
    if (code.kind == SM_CODE_COMPILED || code.kind == SM_CODE_INTERPRETER) {
        const int scratch = code.kind == SM_CODE_COMPILED ? count_scratch_words(w, top, &code) : 0;
        if (scratch > 0)
            w->depth = ask_jvm_from(w, (sm_machine_frame){top.pc, top.sp + scratch, top.fp}, 0);
        else
            w->depth = ask_jvm(w, w->context, 0);
        if (!is_failure_to_retry(w->depth))
            return;
    }
    if (code.kind == SM_CODE_NATIVE)
        guess_by_unwinding(w, &guesses);
    sm_machine_guess_frameless(w->context, &code, &w->stack, &guesses);
    if (code.kind == SM_CODE_NATIVE || code.kind == SM_CODE_STUB)
        guess_by_frame_pointers(w, top.fp, &guesses);
    if (try_guesses(w, &guesses, MOST_ARGUMENTS, NULL))
        return;
    /* The JVM follows a half-built call stub's frame blindly. */
    if ((code.kind == SM_CODE_NATIVE || code.kind == SM_CODE_STUB) &&
        (is_guarded || !sm_codecache_in_call_stub(top.pc)))
        w->depth = ask_jvm(w, w->context, 0);
}

/* Going from a stub to its compiled caller, the JVM takes the inlined methods and the line of the
 * code after the call, which may be unrelated. Only the compiled method itself is certain. */
static void drop_inlined_leaves(walk *w, const sm_code *caller)
{
    jmethodID method = sm_codecache_method(caller);
    for (jint i = 0; i < w->depth && w->depth < w->capacity; i++) {
        if (w->frames[i].method == method) {
            w->depth -= i;
            memmove(w->frames, w->frames + i, (size_t)w->depth * sizeof *w->frames);
            w->frames[0].bci = SM_WALK_BCI_UNKNOWN;
            return;
        }
    }
}

/* JDK 8 finds the thread by the JNIEnv that it is given. So a copy can have another anchor
 * while other threads read the true one. */
static void walk_copy(walk *w, sm_machine_frame anchor)
{
    _Alignas(64) char copy[LARGEST_THREAD];
    walk of_copy = *w;
    of_copy.thread = memcpy(copy, w->thread, copied_size);
    write_anchor(of_copy.thread, anchor);
    w->depth = ask_jvm(&of_copy, w->context, 0);
}

/* The JVM refuses an anchor whose pc is not filled in yet, and one in a runtime stub. */
static void walk_from_anchor(walk *w, int state)
{
    /* Only in these states does no other thread read the anchor, so that we may lend it a value. */
    const bool is_ours = state == IN_VM || state == LEAVING_VM || state == IN_JAVA;
    sm_machine_frame frame = w->anchor;
    if (!frame.pc && is_ours)
        frame.pc = sm_stack_read(&w->stack, frame.sp, -1);
    const sm_code code = sm_codecache_find(frame.pc);
    sm_code unsure_caller = {.kind = SM_CODE_NATIVE};
    if (code.kind == SM_CODE_STUB && code.frame_words > 0) {
        /* This lasts, so walks also get past the stub when the call has led back into Java. */
        if (!code.complete || frame.pc < code.complete)
            sm_codecache_mark_complete(&code, frame.pc);
        const sm_machine_frame caller = caller_of(w, frame, &code);
        if (!(is_ours || (state == BLOCKED && copied_size > 0)) || !lines_up(w, caller)) {
            unsure_caller = sm_codecache_find(caller.pc);
        } else if (is_ours) {
            frame = caller;
        } else {
            walk_copy(w, caller);
            return;
        }
    }
    w->anchor_moved = code.kind > SM_CODE_DEAD && frame.pc != w->anchor.pc;
    if (w->anchor_moved)
        write_anchor(w->thread, frame);
    w->depth = ask_jvm(w, w->context, 0);
    if (unsure_caller.kind == SM_CODE_COMPILED)
        drop_inlined_leaves(w, &unsure_caller);
}

/* A signal can also arrive on an alternate stack, of which we know nothing. */
static bool find_stack(walk *w)
{
    const char *base = sm_pointer_at(w->thread, at.stack_base);
    const uintptr_t size = (uintptr_t)sm_pointer_at(w->thread, at.stack_size);
    w->stack = (sm_stack){sm_machine_top_frame(w->context).sp, (sm_slot)base};
    return (uintptr_t)base - (uintptr_t)w->stack.low < size;
}

static void run_walk(void *argument)
{
    walk *w = argument;
    if (!can_retry || !find_stack(w)) {
        w->depth = ask_jvm(w, w->context, 0);
        return;
    }
    const int state = sm_int_at(w->thread, at.state);
    w->anchor = read_anchor(w->thread);
    if (state == IN_JAVA && !w->anchor.sp) {
        walk_from_registers(w);
        return;
    }
    /* Before a call has been made, what lies where its return address goes may be old. */
    if (!w->anchor.sp || (state == IN_JAVA && !w->anchor.pc)) {
        w->depth = ask_jvm(w, w->context, 0);
        if (!w->anchor.sp && w->depth < 0 && w->depth != SM_WALK_THREAD_EXIT)
            w->depth = SM_WALK_NO_JAVA_FRAME;
        if (!is_failure_to_retry(w->depth))
            return;
    }
    walk_from_anchor(w, state);
}

sm_native_base sm_walk_native(const void *context, sm_native_stack *native)
{
    if (!can_retry) { /* Generated code cannot be told from a library's. */
        native->depth = 0;
        native->end = SM_NATIVE_LOST;
        return SM_BASE_WHOLE;
    }
    sm_native_unwind(context, native);
    if (native->end != SM_NATIVE_OUTSIDE)
        return native->end == SM_NATIVE_ROOT ? SM_BASE_WHOLE : SM_BASE_MISSING;
    /* Outside the code cache too, it is likely in a library that has only just been loaded. */
    const sm_code_kind kind = sm_codecache_find((sm_pc)sm_pointer_at(&native->pc, 0)).kind;
    const bool in_call = native->depth > 0;
    if (kind != SM_CODE_STUB && kind != SM_CODE_NATIVE)
        return SM_BASE_WHOLE;
    native->addresses[native->depth++] = native->pc - in_call;
    return kind == SM_CODE_STUB ? SM_BASE_STUB : SM_BASE_MISSING;
}

jint sm_walk(sm_vm_thread *thread, void *context, const sm_native_stack *native, int guard,
             sm_call_frame *frames, jint capacity)
{
    walk w = {.thread = thread,
              .context = context,
              .native = native,
              .frames = frames,
              .capacity = capacity};
    if (!sm_guard_run(guard, run_walk, &w))
        w.depth = SM_WALK_UNKNOWN_STATE;
    if (w.anchor_moved)
        write_anchor(thread, w.anchor);
    return w.depth;
}

bool sm_walk_is_parked(sm_vm_thread *thread)
{
    return at.state < 0 || sm_int_at(thread, at.state) == BLOCKED;
}
