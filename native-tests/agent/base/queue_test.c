#include "agent/base/queue.h"

#include "native-tests/testing.h"
#include <pthread.h>
#include <sched.h>

enum { CAPACITY = 4096, PRODUCERS = 4, RECORDS_EACH = 5000, LONGEST = 300 };

struct record {
    uint32_t producer, number, length;
    uint8_t bytes[];
};

static _Alignas(8) uint8_t memory[CAPACITY];
static struct queue queue;

static void start_empty(void) {
    memset(memory, 0, sizeof memory);
    queue_init(&queue, memory, sizeof memory);
}

static struct record *reserve(uint32_t producer, uint32_t number, uint32_t length) {
    struct record *record = queue_reserve(&queue, sizeof *record + length);
    if (record) {
        *record = (struct record){producer, number, length};
        memset(record->bytes, (uint8_t)(number + producer), length);
    }
    return record;
}

static bool push(uint32_t producer, uint32_t number, uint32_t length) {
    struct record *record = reserve(producer, number, length);
    if (record)
        queue_commit(record);
    return record != NULL;
}

static void pop_expecting(uint32_t number) {
    const struct record *record = queue_front(&queue);
    assert_non_null(record);
    assert_int_equal((uintptr_t)record % 8, 0);
    assert_int_equal(record->number, number);
    assert_true(record->bytes + record->length <= memory + CAPACITY);
    for (uint32_t i = 0; i < record->length; i++)
        assert_int_equal(record->bytes[i], (uint8_t)(number + record->producer));
    queue_pop(&queue);
}

TEST(an_uncommitted_record_holds_back_the_ones_behind_it) {
    start_empty();
    struct record *first = reserve(0, 1, 10);
    assert_true(push(0, 2, 10));
    assert_null(queue_front(&queue));
    queue_commit(first);
    pop_expecting(1);
    pop_expecting(2);
    assert_null(queue_front(&queue));
}

TEST(a_full_queue_refuses_a_record_and_loses_none) {
    enum { SLOT = 64, LENGTH = SLOT - 8 - sizeof(struct record), FITTING = CAPACITY / SLOT };
    start_empty();
    assert_null(queue_reserve(&queue, CAPACITY));
    for (uint32_t i = 0; i < FITTING; i++)
        assert_true(push(0, i, LENGTH));
    assert_int_equal(queue_backlog(&queue), CAPACITY);
    assert_false(push(0, 0, 0));

    pop_expecting(0);
    assert_true(push(0, FITTING, LENGTH));
    for (uint32_t i = 1; i <= FITTING; i++)
        pop_expecting(i);
    assert_int_equal(queue_backlog(&queue), 0);
}

TEST(records_of_any_size_stay_whole_and_in_order_as_the_queue_wraps) {
    start_empty();
    uint64_t seed = 1;
    uint32_t pushed = 0, popped = 0;
    while (pushed < RECORDS_EACH) {
        while (push(0, pushed, next_random(&seed) % LONGEST))
            pushed++;
        assert_true(pushed > popped);
        for (uint64_t left = 1 + next_random(&seed) % 40; left > 0 && popped < pushed; left--)
            pop_expecting(popped++);
        if (popped == pushed) /* Bytes from before the queue wrapped must not pass for a record. */
            assert_null(queue_front(&queue));
    }
}

static void *produce(void *producer) {
    uint64_t seed = (uintptr_t)producer + 1;
    for (uint32_t i = 0; i < RECORDS_EACH; i++)
        while (!push((uint32_t)(uintptr_t)producer, i, next_random(&seed) % LONGEST))
            sched_yield();
    return NULL;
}

TEST(each_record_of_many_producers_arrives_once_and_in_its_producers_order) {
    start_empty();
    pthread_t threads[PRODUCERS];
    uint32_t next[PRODUCERS] = {0};
    for (uintptr_t i = 0; i < PRODUCERS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, produce, (void *)i), 0);
    for (int left = PRODUCERS * RECORDS_EACH; left > 0; left--) {
        const struct record *record;
        while (!(record = queue_front(&queue)))
            sched_yield();
        assert_in_range(record->producer, 0, PRODUCERS - 1);
        pop_expecting(next[record->producer]++);
    }
    for (int i = 0; i < PRODUCERS; i++)
        pthread_join(threads[i], NULL);
    assert_null(queue_front(&queue));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_uncommitted_record_holds_back_the_ones_behind_it),
        cmocka_unit_test(a_full_queue_refuses_a_record_and_loses_none),
        cmocka_unit_test(records_of_any_size_stay_whole_and_in_order_as_the_queue_wraps),
        cmocka_unit_test(each_record_of_many_producers_arrives_once_and_in_its_producers_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
