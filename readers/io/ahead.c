#include "readers/io/ahead.h"

#include "base/memory.h"
#include "base/os/threads.h"

#include <sched.h>
#include <stdatomic.h>

enum { BLOCKS = 8, YIELDS_BEFORE_SLEEP = 200 };

/* Writing to memory that another core has cached is slow, so each thread reuses its own buffers. */
typedef enum filler { PARSER, SECOND_CORE } filler;

struct sm_ahead {
    sm_feed feed;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    _Atomic unsigned changes;
    sm_preview preview;
    /* Counts of blocks; block n is in place n % BLOCKS. The last one taken is still in use. */
    uint64_t begun, taken;
    bool is_reading, is_looking, has_ended, is_stopping;
    bool is_ready[BLOCKS];
    sm_block_read blocks[BLOCKS];
    filler filled_by[BLOCKS];
    filler held_by_parser;     /* who filled the buffer that it will give in exchange */
    SM_ARRAY(char *) spare[2]; /* by filler */
};

/* The functions down to fill_blocks are called with the lock held. */

static void announce(sm_ahead *ahead)
{
    ahead->changes++;
    pthread_cond_broadcast(&ahead->changed);
}

/* The other thread is at a block for less time than it takes to wake from sleep. */
static void wait_briefly(sm_ahead *ahead)
{
    const unsigned seen = ahead->changes;
    pthread_mutex_unlock(&ahead->lock);
    for (int i = 0; i < YIELDS_BEFORE_SLEEP && ahead->changes == seen; i++)
        sched_yield();
    pthread_mutex_lock(&ahead->lock);
    if (ahead->changes == seen)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
}

static bool is_full(const sm_ahead *ahead)
{
    return ahead->begun - ahead->taken == BLOCKS - 1;
}

static bool can_read(const sm_ahead *ahead)
{
    return !ahead->is_reading && !ahead->has_ended && !is_full(ahead);
}

static void fill_block(sm_ahead *ahead, filler who)
{
    const size_t place = ahead->begun++ % BLOCKS;
    sm_block_read *block = &ahead->blocks[place];
    if (ahead->spare[who].count == 0)
        SM_PUSH(&ahead->spare[who], sm_realloc(NULL, SM_BLOCK_BUFFER, 1));
    block->buffer = ahead->spare[who].items[--ahead->spare[who].count];
    ahead->filled_by[place] = who;
    ahead->is_reading = true;
    pthread_mutex_unlock(&ahead->lock);
    block->start = sm_page_start(block->buffer, SM_BLOCK_LEAD);
    char *bytes = block->buffer + block->start;
    block->size = ahead->feed.read(ahead->feed.context, bytes, SM_BLOCK_SIZE, &block->failure);
    block->has_zero = memchr(bytes, 0, block->size) != NULL;
    block->notes.size = 0;
    pthread_mutex_lock(&ahead->lock);
    ahead->is_reading = false;
    ahead->has_ended = block->size == 0 || block->failure.status != SM_OK;

    const sm_preview preview = ahead->preview;
    if (who == SECOND_CORE && preview.look) {
        ahead->is_looking = true;
        announce(ahead);
        pthread_mutex_unlock(&ahead->lock);
        preview.look(preview.context, (sm_bytes){bytes, block->size}, &block->notes);
        pthread_mutex_lock(&ahead->lock);
        ahead->is_looking = false;
    }
    ahead->is_ready[place] = true;
    announce(ahead);
}

static void recycle(sm_ahead *ahead, size_t place)
{
    SM_PUSH(&ahead->spare[ahead->held_by_parser], ahead->blocks[place].buffer);
    ahead->blocks[place].buffer = NULL;
    ahead->held_by_parser = ahead->filled_by[place];
}

static void *fill_blocks(void *context)
{
    sm_ahead *ahead = context;
    pthread_mutex_lock(&ahead->lock);
    while (!ahead->has_ended && !ahead->is_stopping) {
        if (can_read(ahead))
            fill_block(ahead, SECOND_CORE);
        else if (ahead->preview.look)
            wait_briefly(ahead);
        else
            pthread_cond_wait(&ahead->changed, &ahead->lock);
    }
    pthread_mutex_unlock(&ahead->lock);
    return NULL;
}

static void release(sm_ahead *ahead)
{
    for (size_t i = 0; i < BLOCKS; i++) {
        free(ahead->blocks[i].buffer);
        sm_buffer_free(&ahead->blocks[i].notes);
    }
    for (size_t who = 0; who < SM_COUNT_OF(ahead->spare); who++) {
        for (size_t i = 0; i < ahead->spare[who].count; i++)
            free(ahead->spare[who].items[i]);
        SM_RELEASE(&ahead->spare[who]);
    }
    pthread_cond_destroy(&ahead->changed);
    pthread_mutex_destroy(&ahead->lock);
    free(ahead);
}

sm_ahead *sm_ahead_start(sm_feed feed, sm_preview preview)
{
    sm_ahead *ahead = SM_NEW(sm_ahead, 1);
    ahead->feed = feed;
    ahead->preview = preview;
    pthread_mutex_init(&ahead->lock, NULL);
    pthread_cond_init(&ahead->changed, NULL);
    if (sm_start_worker(&ahead->thread, fill_blocks, ahead))
        return ahead;
    release(ahead);
    return NULL;
}

void sm_ahead_preview(sm_ahead *ahead, sm_preview preview)
{
    pthread_mutex_lock(&ahead->lock);
    ahead->preview = (sm_preview){0};
    while (ahead->is_looking)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    for (size_t i = 0; i < BLOCKS; i++) {
        if (ahead->is_ready[i])
            ahead->blocks[i].notes.size = 0;
    }
    ahead->preview = preview;
    pthread_mutex_unlock(&ahead->lock);
}

sm_block_read *sm_ahead_take(sm_ahead *ahead)
{
    pthread_mutex_lock(&ahead->lock);
    if (ahead->taken > 0)
        recycle(ahead, (ahead->taken - 1) % BLOCKS);
    const size_t place = ahead->taken % BLOCKS;
    while (!ahead->is_ready[place]) {
        if (ahead->is_looking && can_read(ahead))
            fill_block(ahead, PARSER);
        else
            wait_briefly(ahead);
    }
    ahead->is_ready[place] = false;
    ahead->taken++;
    /* A thread that only reads is not woken for every block. */
    if (ahead->preview.look || ahead->begun - ahead->taken <= BLOCKS / 2)
        announce(ahead);
    pthread_mutex_unlock(&ahead->lock);
    return &ahead->blocks[place];
}

void sm_ahead_stop(sm_ahead *ahead)
{
    pthread_mutex_lock(&ahead->lock);
    ahead->is_stopping = true;
    announce(ahead);
    pthread_mutex_unlock(&ahead->lock);
    pthread_join(ahead->thread, NULL);
    release(ahead);
}
