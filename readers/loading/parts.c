/* Each job has a thread of its own, and needs a core to start. The one who adds jobs mostly waits,
 * so its own core serves one job, and the others borrow from the spare ones. Nested parts can
 * therefore always go on, even when no core is spare. */
#include "readers/loading/parts.h"

#include "base/os/threads.h"
#include "model/merge.h"

/* Parts that are read wait in memory for those before them, so only this many may, per core. */
enum { WAITING_PER_CORE = 4 };

typedef enum core { CORE_NONE, CORE_OWN, CORE_SPARE } core;

typedef struct task {
    sm_parts *owner;
    sm_part_reader read;
    void *job;
    sm_profile *part;
    sm_error err;
    core core;
    bool has_thread;
    pthread_t thread;
    bool is_done;
    struct task *next;
} task;

struct sm_parts {
    sm_profile_options options;
    sm_part_taker take;
    void *context;
    int cores;
    task *first, *last; /* not taken yet */
    int waiting;
    bool lends_core;
    sm_error failure;
};

/* These guard the claims to spare cores, and every `is_done` and `lends_core`. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t job_ended = PTHREAD_COND_INITIALIZER;

sm_parts *sm_parts_open(const sm_profile_options *options, sm_part_taker take, void *context)
{
    sm_parts *parts = SM_NEW(sm_parts, 1);
    *parts = (sm_parts){.options = *options, .take = take, .context = context, .cores = sm_jobs()};
    return parts;
}

static void *run_task(void *context)
{
    task *own = context;
    own->part = sm_profile_new(&own->owner->options);
    own->err.status = own->read(own->job, own->part, &own->err);
    pthread_mutex_lock(&lock);
    own->is_done = true;
    if (own->core == CORE_OWN)
        own->owner->lends_core = false;
    else
        sm_return_spare_core();
    pthread_cond_broadcast(&job_ended);
    pthread_mutex_unlock(&lock);
    return NULL;
}

/* The first task must be done. */
static void take_first(sm_parts *parts)
{
    task *first = parts->first;
    parts->first = first->next;
    parts->waiting--;
    if (first->has_thread)
        pthread_join(first->thread, NULL);
    if (parts->failure.status == SM_OK && first->err.status != SM_OK)
        parts->failure = first->err;
    if (parts->failure.status == SM_OK)
        parts->failure.status = parts->take(parts->context, first->part, &parts->failure);
    else
        sm_profile_free(first->part);
    free(first);
}

/* With the lock held. */
static core claim_core(sm_parts *parts)
{
    if (parts->waiting >= WAITING_PER_CORE * parts->cores)
        return CORE_NONE;
    if (!parts->lends_core) {
        parts->lends_core = true;
        return CORE_OWN;
    }
    return sm_claim_spare_core() ? CORE_SPARE : CORE_NONE;
}

/* Takes the parts that end meanwhile. With `wants_core` false, it waits for them all. */
static core wait_for_core(sm_parts *parts, bool wants_core)
{
    core claimed = CORE_NONE;
    pthread_mutex_lock(&lock);
    while (wants_core ? (claimed = claim_core(parts)) == CORE_NONE : parts->first != NULL) {
        if (parts->first && parts->first->is_done) {
            pthread_mutex_unlock(&lock);
            take_first(parts);
            pthread_mutex_lock(&lock);
        } else {
            pthread_cond_wait(&job_ended, &lock);
        }
    }
    pthread_mutex_unlock(&lock);
    return claimed;
}

static void take_those_done(sm_parts *parts)
{
    for (;;) {
        pthread_mutex_lock(&lock);
        const bool is_done = parts->first && parts->first->is_done;
        pthread_mutex_unlock(&lock);
        if (!is_done)
            return;
        take_first(parts);
    }
}

bool sm_parts_add(sm_parts *parts, sm_part_reader read, void *job, bool is_movable)
{
    task *added = SM_NEW(task, 1);
    *added = (task){.owner = parts, .read = read, .job = job, .core = wait_for_core(parts, true)};
    if (parts->first)
        parts->last->next = added;
    else
        parts->first = added;
    parts->last = added;
    parts->waiting++;
    added->has_thread = is_movable && sm_start_worker(&added->thread, run_task, added);
    if (!added->has_thread)
        run_task(added);
    take_those_done(parts);
    return parts->failure.status == SM_OK;
}

sm_status sm_parts_close(sm_parts *parts, sm_error *err)
{
    wait_for_core(parts, false);
    const sm_status status = parts->failure.status;
    if (status != SM_OK)
        *err = parts->failure;
    free(parts);
    return status;
}

sm_status sm_merge_part(void *whole, sm_profile *part, sm_error *err)
{
    return sm_profile_merge(whole, part, err);
}
