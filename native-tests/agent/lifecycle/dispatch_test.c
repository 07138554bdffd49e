#include "agent/lifecycle/dispatch.h"
#include "agent/lifecycle/jvm_call_thread.h"
#include "native-tests/testing.h"

enum { CAPACITY = 1 << 14 };

static struct queue queue;
static int added_for_each, refused;

static bool add_sample(void) {
    struct sample *sample = queue_reserve(&queue, sizeof *sample);
    if (sample)
        queue_commit(sample);
    return sample != NULL;
}

bool __wrap_writer_add(struct writer *writer, const struct sample *sample);
void __wrap_jvm_call_thread_ask(unsigned tasks, int64_t timeout);

/* Other threads add samples while this one is written. */
bool __wrap_writer_add(struct writer *writer, const struct sample *sample) {
    (void)writer, (void)sample;
    for (int i = 0; i < added_for_each; i++)
        refused += !add_sample();
    return false;
}

void __wrap_jvm_call_thread_ask(unsigned tasks, int64_t timeout) { (void)tasks, (void)timeout; }

static void make_room_in_queue_of(size_t backlog, int added) {
    static _Alignas(8) uint8_t bytes[CAPACITY];
    static struct writer writer;
    memset(bytes, 0, sizeof bytes);
    queue_init(&queue, bytes, sizeof bytes);
    while (queue_backlog(&queue) < backlog)
        assert_true(add_sample());
    added_for_each = added;
    refused = 0;
    assert_true(threads_start(4) && threads_add(1));
    dispatch_make_room(&(struct dispatch){.queue = &queue, .writers = {&writer}, .count = 1});
    threads_stop();
}

TEST(there_is_room_afterwards_even_if_samples_come_faster_than_they_are_written) {
    make_room_in_queue_of(CAPACITY / 2, 2);
    assert_true(queue_backlog(&queue) < CAPACITY / 2);
    assert_true(add_sample());
}

TEST(no_sample_is_dropped_while_the_writer_keeps_up) {
    make_room_in_queue_of(CAPACITY / 4, 1);
    assert_int_equal(refused, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            there_is_room_afterwards_even_if_samples_come_faster_than_they_are_written),
        cmocka_unit_test(no_sample_is_dropped_while_the_writer_keeps_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
