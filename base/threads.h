/* Using a second core. Work is divided the same way without one, so results never depend on it. */
#ifndef SM_BASE_THREADS_H
#define SM_BASE_THREADS_H

#include <pthread.h>
#include <stdbool.h>

/* False if there is no second core, or no thread to be had. */
bool sm_start_worker(pthread_t *thread, void *(*run)(void *), void *context);

/* Work that goes on while its owner does something else. Neither may write what the other uses. */
typedef struct sm_task {
    pthread_t thread;
    bool is_running;
} sm_task;

/* Without a worker, or unless it `is_large` enough to pay for one, the work is done at once. */
sm_task sm_task_start(void *(*run)(void *), void *context, bool is_large);
void sm_task_wait(sm_task *task);

#endif
