#include "base/threads.h"

#include <sched.h>
#include <signal.h>

enum { STACK_SIZE = 512 * 1024 };

bool sm_start_worker(pthread_t *thread, void *(*run)(void *), void *context)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0 && CPU_COUNT(&cores) < 2)
        return false;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    /* It takes no signal, so that the main thread can hold them off by blocking its own. */
    sigset_t all, usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    const int failure = pthread_create(thread, &attributes, run, context);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    pthread_attr_destroy(&attributes);
    return failure == 0;
}

sm_task sm_task_start(void *(*run)(void *), void *context, bool is_large)
{
    sm_task task = {0};
    task.is_running = is_large && sm_start_worker(&task.thread, run, context);
    if (!task.is_running)
        run(context);
    return task;
}

void sm_task_wait(sm_task *task)
{
    if (task->is_running)
        pthread_join(task->thread, NULL);
    task->is_running = false;
}
