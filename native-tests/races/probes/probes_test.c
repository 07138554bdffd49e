/* What the threads that report their own events share: budgets that pass from one thread to the
 * next, the heap sampler's interval, and the table of waits for monitors. */
#include "agent/base/clock.h"
#include "agent/base/health.h"
#include "agent/probes/heap_sampler.h"
#include "agent/probes/locks.h"
#include "agent/probes/throttle.h"
#include "agent/probes/wait_table.h"
#include "native-tests/races/fake_jvm.h"
#include "native-tests/races/racing.h"

enum { LIVES = 20, EVENTS = 200, INTERVAL = 1024, SAME_SLOT = 1 << 20 };

static _Atomic int64_t left_out;

static void *report_events(void *unused) {
    for (int i = 0; i < EVENTS; i++) {
        int64_t time = now();
        if (throttle_admit(SOURCE_lock, 1, 1, time))
            throttle_charge(SOURCE_lock, time - 100 * MICROSECOND);
        else
            atomic_fetch_add_explicit(&left_out, 1, memory_order_relaxed);
    }
    return unused;
}

static void start_threads(unsigned racer) {
    (void)racer;
    for (int life = 0; life < LIVES; life++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, report_events, NULL) == 0)
            pthread_join(thread, NULL);
    }
}

TEST(threads_that_overspend_are_throttled_while_they_inherit_budgets_from_one_another) {
    race_begin(start_threads);
    race_end();
    assert_true(left_out > 0);
    assert_int_equal(health_get(HEALTH_thinned), left_out);
}

/* With the times given, the interval always seems due to be lowered. */
static void note_picks(unsigned racer) {
    (void)racer;
    for (int i = 0; i < LIVES * EVENTS; i++) {
        double chance = heap_sampler_note_sample(INTERVAL, now() + i % 2 * SECOND);
        expect(chance > 0 && chance <= 1);
    }
}

TEST(one_thread_at_a_time_changes_the_heap_samplers_interval) {
    heap_sampler_set(INTERVAL);
    race_begin(note_picks);
    for (int round = 0; race_goes_on(); round++)
        heap_sampler_set(INTERVAL << round % 4);
    race_end();
    heap_sampler_set(INTERVAL);
    assert_in_range(fake_heap_sampling_interval, 1, INTERVAL);
}

/* Each wait is another thread's, and all begin their search at the same slot. */
static void wait_for_monitors(unsigned racer) {
    for (int64_t i = 1; i <= EVENTS; i++) {
        struct fake_object object;
        jthread thread = fake_object_init(&object, "", (i * RACERS + racer) * SAME_SLOT);
        locks_begin_wait(NULL, fake_jni, thread, NULL);
        sched_yield();
        locks_end_wait(NULL, fake_jni, thread, NULL);
    }
}

TEST(each_wait_for_a_monitor_finds_a_slot_and_gives_it_back) {
    assert_true(locks_prepare(fake_jni, &(struct error){0}));
    race_begin(wait_for_monitors);
    race_end();
    assert_int_equal(health_get(HEALTH_droppedBusy), 0);
}

static _Atomic int64_t waited, recorded_by_waiters;

static void wait_in_table(unsigned racer) {
    for (int i = 0; i < LIVES * EVENTS; i++) {
        int64_t start = now(), began;
        struct wait_slot *slot =
            wait_table_add(WAIT_PARK, (racer + 1) * (int64_t)SAME_SLOT, start, start, start);
        sched_yield();
        int64_t since = wait_table_remove(slot, &began), end = now();
        expect(began == start && since >= start && since <= end);
        atomic_fetch_add_explicit(&waited, end - start, memory_order_relaxed);
        atomic_fetch_add_explicit(&recorded_by_waiters, end - since, memory_order_relaxed);
    }
}

TEST(each_moment_of_a_wait_goes_either_to_its_thread_or_to_the_writer) {
    int64_t taken = 0;
    assert_true(wait_table_create());
    race_begin(wait_in_table);
    for (int64_t round = 0; race_goes_on(); round++) {
        struct wait_slot *slot = wait_table_find(WAIT_PARK, (round % RACERS + 1) * SAME_SLOT);
        int64_t since = slot ? slot->since : 0, time = now();
        if (since && wait_table_take(slot, since, time))
            taken += time - since;
    }
    race_end();
    assert_true(taken > 0);
    assert_int_equal(recorded_by_waiters + taken, waited);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            threads_that_overspend_are_throttled_while_they_inherit_budgets_from_one_another),
        cmocka_unit_test(one_thread_at_a_time_changes_the_heap_samplers_interval),
        cmocka_unit_test(each_wait_for_a_monitor_finds_a_slot_and_gives_it_back),
        cmocka_unit_test(each_moment_of_a_wait_goes_either_to_its_thread_or_to_the_writer),
    };
    fake_jvm_start();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
