#include "base/os/threads.h"

#include "base/os/system.h"

#include <signal.h>

/* Enough for a library that recurses into nested JSON or XML. */
enum { STACK_SIZE = 2 << 20 };

static int jobs;
static _Atomic int spare_cores_used;

void sm_set_jobs(int count)
{
    jobs = count;
}

int sm_jobs(void)
{
    return jobs > 0 ? jobs : sm_core_count();
}

bool sm_claim_spare_core(void)
{
    if (++spare_cores_used < sm_jobs())
        return true;
    spare_cores_used--;
    return false;
}

void sm_return_spare_core(void)
{
    spare_cores_used--;
}

bool sm_has_spare_core(void)
{
    return spare_cores_used + 1 < sm_jobs();
}

bool sm_start_worker(pthread_t *thread, void *(*run)(void *), void *context)
{
    if (sm_jobs() < 2)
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
