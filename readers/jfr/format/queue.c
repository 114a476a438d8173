#include "readers/jfr/format/queue.h"

/* A smaller chunk does not pay for a thread. After a larger one, the memory for two matters more
 * than the time. */
enum { SMALLEST_TO_OVERLAP = 64 << 10, LARGEST_TO_OVERLAP = 48 << 20 };

static void *fetch(void *context)
{
    sm_jfr_queue *queue = context;
    queue->failure.status =
        sm_jfr_take_chunk(queue->in, &queue->catalogue, &queue->next, &queue->failure);
    return NULL;
}

sm_status sm_jfr_queue_take(sm_jfr_queue *queue, sm_jfr_chunk *chunk, sm_error *err)
{
    if (!queue->is_fetched) {
        sm_jfr_exchange_chunks(chunk, &queue->next);
        fetch(queue);
    }
    sm_task_wait(&queue->task);
    sm_jfr_exchange_chunks(chunk, &queue->next);
    if (queue->failure.status != SM_OK) {
        *err = queue->failure;
        return err->status;
    }
    queue->is_fetched = !chunk->is_last && sm_has_spare_core() &&
                        chunk->bytes.size >= SMALLEST_TO_OVERLAP &&
                        chunk->bytes.size <= LARGEST_TO_OVERLAP;
    if (queue->is_fetched)
        queue->task = sm_task_start(fetch, queue, true);
    return SM_OK;
}

void sm_jfr_queue_close(sm_jfr_queue *queue)
{
    sm_task_wait(&queue->task);
    sm_jfr_chunk_free(&queue->next);
    sm_jfr_catalogue_free(&queue->catalogue);
}
