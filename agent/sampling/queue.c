#include "agent/sampling/queue.h"

#include <string.h>
#include <sys/mman.h>

#include "agent/system.h"

enum { UNFINISHED, COMMITTED, PADDING };
enum { USUAL_SHARE = 16 }; /* the part of the ring that is in use while its reader keeps up */

/* Free space is all zero, so a header reads UNFINISHED from the moment that it is reserved. */
typedef struct header {
    _Atomic uint32_t state;
    uint32_t size; /* with this header */
} header;

static header *header_at(const sm_queue *queue, uint64_t position)
{
    return (header *)(queue->memory + (position & (queue->capacity - 1)));
}

bool sm_queue_init(sm_queue *queue, size_t capacity)
{
    queue->memory = sm_map_memory(capacity);
    queue->capacity = capacity;
    queue->head = 0;
    queue->tail = 0;
    return queue->memory != NULL;
}

void sm_queue_free(sm_queue *queue)
{
    if (queue->memory)
        munmap(queue->memory, queue->capacity);
    queue->memory = NULL;
}

void *sm_queue_reserve(sm_queue *queue, size_t size)
{
    size = sizeof(header) + ((size + 7) & ~(size_t)7);
    uint64_t head = queue->head;
    size_t padding;
    do {
        /* A record never wraps: the rest of the ring is skipped instead. */
        const size_t to_end = queue->capacity - (head & (queue->capacity - 1));
        padding = size > to_end ? to_end : 0;
        if (head + padding + size > queue->tail + queue->capacity)
            return NULL;
    } while (!atomic_compare_exchange_weak(&queue->head, &head, head + padding + size));
    if (padding) {
        header_at(queue, head)->size = (uint32_t)padding;
        header_at(queue, head)->state = PADDING;
    }
    header *reserved = header_at(queue, head + padding);
    reserved->size = (uint32_t)size;
    return reserved + 1;
}

void sm_queue_commit(void *record)
{
    ((header *)record - 1)->state = COMMITTED;
}

void *sm_queue_peek(sm_queue *queue)
{
    if (header_at(queue, queue->tail)->state == PADDING)
        sm_queue_release(queue);
    header *oldest = header_at(queue, queue->tail);
    return oldest->state == COMMITTED ? oldest + 1 : NULL;
}

/* A ring that is mostly empty would else touch all of its pages in time. */
static void rewind_if_empty(sm_queue *queue)
{
    uint64_t tail = queue->tail;
    const size_t offset = tail & (queue->capacity - 1);
    const uint64_t start = tail - offset + queue->capacity;
    if (offset >= queue->capacity / USUAL_SHARE &&
        atomic_compare_exchange_strong(&queue->head, &tail, start))
        queue->tail = start;
}

void sm_queue_release(sm_queue *queue)
{
    header *oldest = header_at(queue, queue->tail);
    const size_t size = oldest->size;
    memset(oldest, 0, size);
    queue->tail += size;
    rewind_if_empty(queue);
}
