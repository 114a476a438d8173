#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <pthread.h>
#include <sched.h>
#include <string.h>

#include "agent/id_map.h"
#include "agent/sampling/queue.h"
#include "agent/system.h"

enum { WRITERS = 4, RECORDS = 5000, IDS = 1000 };

typedef struct record {
    int writer, number, size;
    unsigned char bytes[];
} record;

static sm_queue queue;

static void *write_records(void *argument)
{
    const int writer = *(const int *)argument;
    uint64_t random = (uint64_t)writer;
    for (int number = 0; number < RECORDS; number++) {
        const int size = (int)sm_random_between(&random, 0, 300);
        record *next;
        while (!(next = sm_queue_reserve(&queue, sizeof *next + (size_t)size)))
            sched_yield();
        *next = (record){writer, number, size};
        memset(next->bytes, number, (size_t)size);
        sm_queue_commit(next);
    }
    return NULL;
}

static void queue_delivers_every_record_whole_and_in_order(void **state)
{
    (void)state;
    assert_true(sm_queue_init(&queue, 65536));
    pthread_t threads[WRITERS];
    int writers[WRITERS], expected[WRITERS] = {0};
    for (int i = 0; i < WRITERS; i++) {
        writers[i] = i;
        assert_int_equal(pthread_create(&threads[i], NULL, write_records, &writers[i]), 0);
    }
    for (int left = WRITERS * RECORDS; left > 0; left--) {
        const record *oldest;
        while (!(oldest = sm_queue_peek(&queue)))
            sched_yield();
        assert_int_equal(oldest->number, expected[oldest->writer]++);
        for (int i = 0; i < oldest->size; i++)
            assert_int_equal(oldest->bytes[i], oldest->number % 256);
        sm_queue_release(&queue);
    }
    for (int i = 0; i < WRITERS; i++)
        pthread_join(threads[i], NULL);
    assert_null(sm_queue_peek(&queue));
    sm_queue_free(&queue);
}

static void queue_refuses_when_full_and_waits_for_a_commit(void **state)
{
    (void)state;
    assert_true(sm_queue_init(&queue, 4096));
    void *first = sm_queue_reserve(&queue, 2040), *second = sm_queue_reserve(&queue, 2040);
    assert_null(sm_queue_reserve(&queue, 1));
    sm_queue_commit(second);
    assert_null(sm_queue_peek(&queue));
    sm_queue_commit(first);
    assert_ptr_equal(sm_queue_peek(&queue), first);
    sm_queue_release(&queue);
    assert_ptr_equal(sm_queue_reserve(&queue, 2040), first);
    sm_queue_free(&queue);
}

static void queue_keeps_to_its_first_pages_while_it_is_read(void **state)
{
    (void)state;
    assert_true(sm_queue_init(&queue, 1 << 20));
    for (int i = 0; i < 10000; i++) {
        unsigned char *room = sm_queue_reserve(&queue, 1000);
        assert_in_range(room - queue.memory, 0, queue.capacity / 8);
        sm_queue_commit(room);
        assert_ptr_equal(sm_queue_peek(&queue), room);
        sm_queue_release(&queue);
    }
    sm_queue_free(&queue);
}

static void idmap_agrees_with_an_array(void **state)
{
    (void)state;
    static char values[IDS];
    void *model[IDS] = {0};
    sm_idmap map = {0};
    uint64_t random = 7;
    assert_null(sm_idmap_remove(&map, 8));
    for (int round = 0; round < 100000; round++) {
        const int64_t index = sm_random_between(&random, 1, IDS - 1);
        const uintptr_t id = (uintptr_t)index * 8;
        assert_ptr_equal(sm_idmap_get(&map, id), model[index]);
        if (sm_random_between(&random, 0, 2) == 0) {
            assert_ptr_equal(sm_idmap_remove(&map, id), model[index]);
            model[index] = NULL;
        } else {
            model[index] = &values[round % IDS];
            assert_true(sm_idmap_put(&map, id, model[index]));
        }
    }
    assert_null(sm_idmap_get(&map, 0));
    sm_idmap_free(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queue_delivers_every_record_whole_and_in_order),
        cmocka_unit_test(queue_refuses_when_full_and_waits_for_a_commit),
        cmocka_unit_test(queue_keeps_to_its_first_pages_while_it_is_read),
        cmocka_unit_test(idmap_agrees_with_an_array),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
