#include "readers/io/ahead.h"

#include "base/memory.h"
#include "base/os/threads.h"

enum { BLOCKS = 8 };

struct sm_ahead {
    sm_feed feed;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    /* Counts of blocks; block n is in place n % BLOCKS. The last one taken is still in use. */
    uint64_t filled, taken;
    bool is_stopping;
    sm_block_read blocks[BLOCKS];
};

/* Once the ring is full it waits until half is free, so that it is not woken for every block. */
static bool wait_for_room(sm_ahead *ahead)
{
    pthread_mutex_lock(&ahead->lock);
    if (ahead->filled - ahead->taken >= BLOCKS - 1) {
        while (ahead->filled - ahead->taken > BLOCKS / 2 && !ahead->is_stopping)
            pthread_cond_wait(&ahead->changed, &ahead->lock);
    }
    const bool goes_on = !ahead->is_stopping;
    pthread_mutex_unlock(&ahead->lock);
    return goes_on;
}

static void *fill_blocks(void *context)
{
    sm_ahead *ahead = context;
    for (bool has_more = true; has_more && wait_for_room(ahead);) {
        sm_block_read *block = &ahead->blocks[ahead->filled % BLOCKS];
        block->size = ahead->feed.read(ahead->feed.context, block->buffer + SM_BLOCK_LEAD,
                                       SM_BLOCK_SIZE, &block->failure);
        block->has_zero = memchr(block->buffer + SM_BLOCK_LEAD, 0, block->size) != NULL;
        has_more = block->size > 0 && block->failure.status == SM_OK;
        pthread_mutex_lock(&ahead->lock);
        ahead->filled++;
        pthread_mutex_unlock(&ahead->lock);
        pthread_cond_signal(&ahead->changed);
    }
    return NULL;
}

static void release(sm_ahead *ahead)
{
    for (size_t i = 0; i < BLOCKS; i++)
        free(ahead->blocks[i].buffer);
    pthread_cond_destroy(&ahead->changed);
    pthread_mutex_destroy(&ahead->lock);
    free(ahead);
}

sm_ahead *sm_ahead_start(sm_feed feed)
{
    sm_ahead *ahead = SM_NEW(sm_ahead, 1);
    ahead->feed = feed;
    pthread_mutex_init(&ahead->lock, NULL);
    pthread_cond_init(&ahead->changed, NULL);
    for (size_t i = 0; i < BLOCKS; i++)
        ahead->blocks[i].buffer = sm_realloc(NULL, SM_BLOCK_LEAD + SM_BLOCK_SIZE, 1);
    if (sm_start_worker(&ahead->thread, fill_blocks, ahead))
        return ahead;
    release(ahead);
    return NULL;
}

sm_block_read *sm_ahead_take(sm_ahead *ahead)
{
    pthread_mutex_lock(&ahead->lock);
    while (ahead->taken == ahead->filled)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    sm_block_read *block = &ahead->blocks[ahead->taken++ % BLOCKS];
    const bool has_room = ahead->filled - ahead->taken <= BLOCKS / 2;
    pthread_mutex_unlock(&ahead->lock);
    if (has_room)
        pthread_cond_signal(&ahead->changed);
    return block;
}

void sm_ahead_stop(sm_ahead *ahead)
{
    pthread_mutex_lock(&ahead->lock);
    ahead->is_stopping = true;
    pthread_mutex_unlock(&ahead->lock);
    pthread_cond_signal(&ahead->changed);
    pthread_join(ahead->thread, NULL);
    release(ahead);
}
