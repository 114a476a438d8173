#include "agent/calls/thread_starts.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "agent/calls/functions.h"
#include "agent/sampling/bursts.h"
#include "agent/sampling/sampler.h"

/* A thread whose stack is no larger than this gets another of this size for our handler. */
enum { SMALL_STACK = 64 * 1024 };

typedef struct task {
    void *(*run)(void *);
    void *argument;
    bool has_small_stack, is_ending;
    void *signal_stack; /* or NULL */
} task;

static int (*create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

/* Its destructor runs however the thread ends. */
static pthread_key_t task_key;

static void *add_signal_stack(void)
{
    const stack_t stack = {.ss_sp = sm_map_memory(SMALL_STACK), .ss_size = SMALL_STACK};
    if (stack.ss_sp)
        sigaltstack(&stack, NULL);
    return stack.ss_sp;
}

/* The program may have put one of its own in its place. */
static void remove_signal_stack(void *memory)
{
    stack_t current;
    if (sigaltstack(NULL, &current) == 0 &&
        (current.ss_sp != memory || sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0))
        munmap(memory, SMALL_STACK);
}

/* The program's own keys are newer, so their destructors would run after ours and go unsampled. A
 * key that is set again gets a second turn, after those. */
static void end_thread(void *argument)
{
    task *own = argument;
    if (!own->is_ending) {
        own->is_ending = true;
        pthread_setspecific(task_key, own);
        return;
    }
    if (sm_sampler_is_on()) {
        sm_bursts_on_thread_end();
        sm_threads_on_native_end();
    }
    if (own->signal_stack)
        remove_signal_stack(own->signal_stack);
    free(own);
}

SM_HOOK_CODE static void *run_thread(void *argument)
{
    task *own = argument;
    if (own->has_small_stack)
        own->signal_stack = add_signal_stack();
    pthread_setspecific(task_key, own);
    sm_threads_on_native_start();
    sm_bursts_on_thread_start();
    errno = 0;
    return own->run(own->argument);
}

SM_HOOK_CODE static int hook_create(pthread_t *thread, const pthread_attr_t *attributes,
                                    void *(*run)(void *), void *argument)
{
    task *boxed = sm_sampler_is_on() ? malloc(sizeof *boxed) : NULL;
    if (!boxed)
        return create(thread, attributes, run, argument);
    size_t stack_size = SIZE_MAX;
    if (attributes)
        pthread_attr_getstacksize(attributes, &stack_size);
    *boxed = (task){run, argument, .has_small_stack = stack_size <= SMALL_STACK};
    const int error = create(thread, attributes, run_thread, boxed);
    if (error)
        free(boxed);
    return error;
}

sm_redirect sm_thread_starts_redirect(void)
{
    if (pthread_key_create(&task_key, end_thread) != 0)
        return (sm_redirect){0};
    const void *original = dlsym(RTLD_DEFAULT, "pthread_create");
    memcpy(&create, (const void *)&original, sizeof original);
    return (sm_redirect){.from = (uintptr_t)original,
                         .to = (uintptr_t)hook_create,
                         .name = "pthread_create",
                         .spared = (uintptr_t)sm_vm.get_call_trace};
}
