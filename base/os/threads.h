/* Using more cores. No result may depend on how many there are, or on which does what. */
#ifndef SM_BASE_OS_THREADS_H
#define SM_BASE_OS_THREADS_H

#include <pthread.h>
#include <stdbool.h>

/* --jobs: how many cores to keep busy, or 0 for all. Set before any work starts. */
void sm_set_jobs(int count);
int sm_jobs(void);

/* The cores beside the first, for work that keeps one busy for long. False if none is left. */
bool sm_claim_spare_core(void);
void sm_return_spare_core(void);
/* Without one, a thread that only helps another along does not pay. */
bool sm_has_spare_core(void);

/* False if there is to be only one job, or there is no thread to be had. */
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
