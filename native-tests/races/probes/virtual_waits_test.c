/* The table of followed virtual threads and the list of those that wait for locks. The writer
 * thread changes and frees them, while the blame thread and the status read them. */
#include "agent/probes/unmounted_waiters.h"
#include "native-tests/agent/probes/simulated_virtual.h"
#include "native-tests/races/fake_jvm.h"
#include "native-tests/races/racing.h"

enum { RECORDINGS = 5, ROUNDS = 10 };

static atomic_int waiters_seen;

static void note_reading(bool is_close) { (void)is_close; }

static void read_tables(unsigned racer) {
    for (int64_t id = racer + 1; !race_is_stopped(); id = id % ACTIVE + 1) {
        struct buffer list = {0};
        unmounted_waiters_copy(&list);
        const struct unmounted_waiter *all = (const void *)list.data;
        for (size_t i = 0; i < list.size / sizeof *all; i++)
            expect(all[i].lock == 1 && all[i].thread.id <= ACTIVE);
        atomic_fetch_add_explicit(&waiters_seen, list.size != 0, memory_order_relaxed);
        buffer_free(&list);
        struct unmounted_waiter waiter;
        expect(!unmounted_waiters_find(id, &waiter) || waiter.thread.id == id);
        /* There is no heap, so these find the thread in the table but cannot read it. */
        struct virtual_inspection found;
        expect(!virtual_waits_inspect(NULL, id, &found));
        expect(!virtual_waits_search_lock_stacks(1));
        expect(virtual_waits_memory() + unmounted_waiters_memory() < 4 * MEGABYTE);
    }
}

TEST(other_threads_read_the_tables_while_rounds_change_them_and_set_frees_them) {
    static const struct options on = {.wait = MILLISECOND,
                                      .lock = MILLISECOND,
                                      .memory = 64 * MEGABYTE},
                                off;
    jvm_world_begin(false, SECOND, 1);
    /* However slowly this runs, some threads are waiting for the lock. */
    for (int thread = 0; thread < ACTIVE; thread += 2)
        jvm_world.ends[thread][SITE_LOCK] = INT64_MAX;
    jvm_world.start -= SECOND;
    race_begin(read_tables);
    for (int i = 0; i < RECORDINGS; i++) {
        virtual_waits_set(&on);
        int seen = atomic_load_explicit(&waiters_seen, memory_order_relaxed);
        for (int round = 0;
             round < ROUNDS ||
             atomic_load_explicit(&waiters_seen, memory_order_relaxed) < seen + 2 * RACERS;
             round++) {
            while (!virtual_waits_catch_up(true))
                drain();
            drain();
            sched_yield();
        }
        virtual_waits_set(&off);
    }
    race_stop();
    race_end();
    jvm_world_end();

    assert_true(jvm_world.recorded[SITE_LOCK] > 0);
    assert_int_equal(virtual_waits_memory() + unmounted_waiters_memory(), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_threads_read_the_tables_while_rounds_change_them_and_set_frees_them),
    };
    fake_jvm_start();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
