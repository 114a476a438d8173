#include "agent/calls/thread_starts.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "agent/calls/functions.h"
#include "agent/sampling/bursts.h"
#include "agent/sampling/threads.h"

typedef struct task {
    void *(*run)(void *);
    void *argument;
} task;

static int (*create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

/* The end of a thread that does not return is found by a scan. */
SM_HOOK_CODE static void *run_thread(void *boxed)
{
    const task own = *(const task *)boxed;
    free(boxed);
    sm_threads_on_native_start();
    sm_bursts_on_thread_start();
    errno = 0;
    void *result = own.run(own.argument);
    sm_bursts_on_thread_end();
    sm_threads_on_native_end();
    return result;
}

SM_HOOK_CODE static int hook_create(pthread_t *thread, const pthread_attr_t *attributes,
                                    void *(*run)(void *), void *argument)
{
    task *boxed = malloc(sizeof *boxed);
    if (!boxed)
        return create(thread, attributes, run, argument);
    *boxed = (task){run, argument};
    const int error = create(thread, attributes, run_thread, boxed);
    if (error)
        free(boxed);
    return error;
}

sm_redirect sm_thread_starts_redirect(void)
{
    const void *original = dlsym(RTLD_DEFAULT, "pthread_create");
    memcpy(&create, (const void *)&original, sizeof original);
    return (sm_redirect){.from = (uintptr_t)original,
                         .to = (uintptr_t)hook_create,
                         .name = "pthread_create",
                         .spared = (uintptr_t)sm_vm.get_call_trace};
}
