/* A lock-free ring of records of any length, for many signal handlers and one reader. */
#ifndef SM_AGENT_SAMPLING_QUEUE_H
#define SM_AGENT_SAMPLING_QUEUE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct sm_queue {
    unsigned char *memory;
    size_t capacity;
    _Atomic uint64_t head, tail; /* bytes ever reserved, and ever released; both may skip ahead */
} sm_queue;

/* `capacity` is a power of two. */
bool sm_queue_init(sm_queue *queue, size_t capacity);
void sm_queue_free(sm_queue *queue);

/* Room for a record, aligned to 8 bytes, or NULL when the queue is full. Fill it, then commit. */
void *sm_queue_reserve(sm_queue *queue, size_t size);
void sm_queue_commit(void *record);

/* The oldest record, or NULL if there is none or it is not yet committed. */
void *sm_queue_peek(sm_queue *queue);
void sm_queue_release(sm_queue *queue);

#endif
