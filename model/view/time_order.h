/* A view's samples, thread by thread and in the order of time.
 *
 *     SM_TRY(sm_time_order_build(&order, profile, &query, false, err));
 *     for (size_t i = 0; i < order.threads.count; i++) {
 *         sm_time_cursor cursor = sm_time_order_open(&order, i);
 *         for (const sm_timed_sample *sample; (sample = sm_time_order_next(&cursor));)
 *             use(sample);
 *     }
 *     return sm_time_order_close(&order, SM_OK, err);
 *
 * Memory is bounded however many samples there are, at the price of more passes over the sample
 * log. So take the threads in their order. */
#ifndef SM_MODEL_VIEW_TIME_ORDER_H
#define SM_MODEL_VIEW_TIME_ORDER_H

#include "model/view/view.h"

typedef struct sm_timed_sample {
    int64_t time;    /* on its thread's timeline, or SM_UNKNOWN */
    int64_t amount;  /* in the metric's unit and decimals, or in nanoseconds: see `counts_time` */
    uint32_t weight; /* an index into the profile's weights */
    uint32_t node;   /* of the view */
} sm_timed_sample;

/* The samples of one thread in one metric. */
typedef struct sm_timed_thread {
    uint32_t metric;
    uint32_t timeline; /* SM_NONE for samples that have no time */
    uint32_t jvm;      /* SM_NONE if unknown */
    uint32_t thread;   /* of sm_labels; 0 for samples that have none */
    size_t count;
    int64_t total;
    sm_range range;
    size_t first_slice, slice_count;
} sm_timed_thread;

typedef struct sm_time_order {
    sm_view view;
    bool counts_time; /* amounts are the nanoseconds that samples stand for */
    /* By JVM, metric and timeline, and then by name. */
    SM_ARRAY(sm_timed_thread) threads;

    sm_index thread_index;
    SM_ARRAY(size_t) slice_starts; /* how many samples come before each slice, and then in all */
    size_t first_held, end_held;   /* the slices that are in memory */
    sm_timed_sample *held;
    sm_error failure;
} sm_time_order;

typedef struct sm_time_cursor {
    sm_time_order *order;
    size_t slice, end_slice;
    const sm_timed_sample *at, *end;
} sm_time_cursor;

/* The profile must keep its samples. With `prefers_time`, the query's metric is given as time if
 * that is known. Close the order even if this fails. */
sm_status sm_time_order_build(sm_time_order *order, const sm_profile *profile,
                              const sm_query *query, bool prefers_time, sm_error *err);
/* One cursor works at a time. A thread may be opened again. */
sm_time_cursor sm_time_order_open(sm_time_order *order, size_t thread);
/* NULL after the thread's last. The sample lasts until the next call. */
const sm_timed_sample *sm_time_order_next(sm_time_cursor *cursor);
/* Frees the order. Passes on `status`, or fails if the sample log could not be read. */
sm_status sm_time_order_close(sm_time_order *order, sm_status status, sm_error *err);

#endif
