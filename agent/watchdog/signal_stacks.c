/* Each question has a slot, whose `turn` starts as the id of the thread that is asked. That
 * thread's handler and the asker, when it gives up, both try to swap the id out, so only one of
 * them gets the slot. A signal that comes too late finds none. */
#include "agent/watchdog/signal_stacks.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/sampling/samples.h"
#include "agent/sampling/signals.h"
#include "schema/hpl.h"

/* Long enough for a busy thread to get its turn on a crowded processor. */
#define PATIENCE (100 * SM_MILLISECOND)

enum { UNANSWERED = 0, WALKING = -1, ANSWERED = -2 };

typedef struct slot {
    _Atomic int turn;
    sm_vm_thread *vm_thread;
    jint depth;
    int64_t cpu_ns;
    sm_call_frame frames[SM_SIGNAL_STACK_FRAMES];
} slot;

static slot slots[SM_SIGNAL_STACKS_AT_ONCE];
static int signal_number;

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    const int saved_errno = errno, self = sm_current_tid();
    for (slot *s = slots; s < slots + SM_COUNT_OF(slots); s++) {
        int tid = self;
        if (!atomic_compare_exchange_strong(&s->turn, &tid, WALKING))
            continue;
        s->depth = sm_samples_walk(s->vm_thread, context, s->frames, SM_SIGNAL_STACK_FRAMES);
        s->cpu_ns = sm_clock_ns(CLOCK_THREAD_CPUTIME_ID);
        s->turn = ANSWERED;
        break;
    }
    errno = saved_errno;
}

/* Not the sampler's signal, as two of a kind that are pending become one. */
bool sm_signal_stacks_prepare(void)
{
    /* Both are ignored by default, so a handler changes nothing for those who send them. */
    static const int candidates[] = {SIGURG, SIGWINCH};
    signal_number = sm_signal_claim(on_signal, candidates, SM_COUNT_OF(candidates));
    return signal_number != 0;
}

/* A walk that has begun is waited for, whatever the deadline. */
static bool await_answer(slot *s, int64_t deadline_ns)
{
    const struct timespec moment = sm_timespec(SM_MILLISECOND / 5);
    for (int turn; (turn = s->turn) != ANSWERED; nanosleep(&moment, NULL)) {
        if (turn == UNANSWERED)
            return false;
        if (turn != WALKING && sm_now_ns() > deadline_ns)
            atomic_compare_exchange_strong(&s->turn, &turn, UNANSWERED);
    }
    return true;
}

static void copy_answer(const slot *s, sm_signal_stack *stack)
{
    stack->frames = s->depth > 0 ? malloc((size_t)s->depth * sizeof *stack->frames) : NULL;
    if (s->depth > 0 && !stack->frames)
        return;
    stack->depth = s->depth;
    stack->cpu_ns = s->cpu_ns;
    for (jint i = 0; i < s->depth; i++) {
        /* JVMTI's location is negative only in a native method. */
        const jint bci = s->frames[i].bci;
        const bool is_unknown = bci < 0 && bci != SM_HPL_BCI_NATIVE;
        stack->frames[i] =
            (jvmtiFrameInfo){s->frames[i].method, is_unknown ? SM_LOCATION_UNKNOWN : bci};
    }
}

void sm_signal_stacks_take(sm_signal_stack *stacks, int count)
{
    const bool has_signal = sm_signal_stacks_prepare(); /* other code may have taken it since */
    for (int i = 0; i < count; i++) {
        slots[i].vm_thread = stacks[i].vm_thread;
        slots[i].turn = stacks[i].tid;
        int tid = stacks[i].tid;
        if (!has_signal || syscall(SYS_tgkill, getpid(), tid, signal_number) != 0)
            atomic_compare_exchange_strong(&slots[i].turn, &tid, UNANSWERED);
    }
    const int64_t deadline_ns = sm_now_ns() + PATIENCE;
    for (int i = 0; i < count; i++) {
        stacks[i].depth = -1;
        stacks[i].frames = NULL;
        if (await_answer(&slots[i], deadline_ns))
            copy_answer(&slots[i], &stacks[i]);
    }
}
