/* The table of locks, which all waiting threads share; and the blame thread, which they wake. */
#include "agent/base/clock.h"
#include "agent/probes/blame.h"
#include "agent/probes/contention.h"
#include "agent/probes/lock_table.h"
#include "native-tests/races/fake_jvm.h"
#include "native-tests/races/racing.h"

enum { LOCKS = 2 * LOCK_TABLE_SIZE, WAITS = 1500 };

static struct fake_object locks[LOCKS];
static _Atomic int entered;

static uint32_t follow(unsigned lock) {
    return lock_table_follow(fake_jni, (jobject)&locks[lock % LOCKS].local, 0);
}

static void init_locks(void) {
    for (int i = 0; i < LOCKS; i++)
        fake_object_init(&locks[i], "", i);
    lock_table_switch(fake_jni, true);
}

/* There are more locks than entries, so each makes another give way. */
static void follow_many_locks(unsigned racer) {
    for (unsigned i = 0; i < WAITS; i++) {
        uint32_t id = follow(i + racer), other = follow(i + racer + 1);
        expect(!id || id != other);
        lock_table_note_owner(id, (struct lock_owner){OWNER_ID, racer + 1});
        expect(lock_table_last_owner(id).value <= RACERS);
        atomic_fetch_add_explicit(&entered, id != 0, memory_order_relaxed);
    }
}

TEST(two_locks_never_share_an_id_and_no_reference_is_left_when_the_table_is_off) {
    int references = fake_jvm_reference_count();
    init_locks();
    race_begin(follow_many_locks);
    while (race_goes_on()) {
        if (entered % 64 == 1) {
            lock_table_switch(fake_jni, false);
            lock_table_switch(fake_jni, true);
        }
        sched_yield();
    }
    race_end();
    lock_table_switch(fake_jni, false);

    assert_true(entered > 0);
    assert_int_equal(fake_jvm_reference_count(), references);
}

enum { FEW_LOCKS = LOCK_TABLE_SIZE / 2 / RACERS };
static _Atomic uint32_t ids[FEW_LOCKS];

static void follow_the_same_locks(unsigned racer) {
    (void)racer;
    for (unsigned i = 0; i < WAITS; i++, sched_yield()) {
        uint32_t id = follow(i % FEW_LOCKS), before = atomic_exchange(&ids[i % FEW_LOCKS], id);
        expect(id && (!before || before == id));
    }
}

TEST(threads_that_meet_a_new_lock_together_get_one_id_for_it) {
    init_locks();
    race_begin(follow_the_same_locks);
    race_end();
    lock_table_switch(fake_jni, false);
}

TEST(a_lock_that_is_often_named_keeps_its_id_among_endless_others_and_collections) {
    init_locks();
    uint32_t first = follow(0);
    for (unsigned i = 0; i < 4 * LOCKS; i++) {
        fake_heap.collections += i % 100 == 0;
        uint32_t id = follow(i % 16 ? i % (LOCKS - 1) + 1 : 0);
        assert_true(id && (id == first) == (i % 16 == 0));
    }
    lock_table_switch(fake_jni, false);
}

static void contend(unsigned racer) {
    for (unsigned i = 0; i < WAITS; i++) {
        uintptr_t object = (uintptr_t)&locks[i % LOCKS];
        uint32_t line = contention_enter((struct lock_location){.object = object});
        expect(contention_waiters(object) >= 1);
        contention_note_owner(object, (struct lock_owner){OWNER_ID, i % LOCKS + 1}, racer + 1);
        sched_yield();
        struct lock_owner owner = contention_last_owner(object, 1);
        expect(owner.kind == OWNER_UNKNOWN || owner.value == i % LOCKS + 1);
        contention_leave(line);
    }
}

TEST(locks_that_share_a_line_never_get_each_others_owners_and_no_waiter_stays_counted) {
    struct lock_location lock;
    race_begin(contend);
    while (race_goes_on()) {
        for (uint32_t position = 0, waiters; (waiters = contention_next(&position, &lock)) != 0;)
            assert_in_range(waiters, 1, RACERS);
        sched_yield();
    }
    race_end();
    assert_int_equal(contention_next(&(uint32_t){0}, &lock), 0);
}

static void begin_waits(unsigned racer) {
    (void)racer;
    for (int i = 0; i < WAITS; i++, sched_yield())
        blame_note_wait(now());
}

TEST(the_blame_thread_starts_and_ends_while_waits_begin) {
    static const struct options on = {.lock = MILLISECOND, .memory = 64 * MEGABYTE}, off;
    race_begin(begin_waits);
    do {
        blame_set(&on);
        assert_true(blame_catch_up(true));
        blame_set(&off);
    } while (race_goes_on());
    race_end();
    assert_int_equal(blame_memory(), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            two_locks_never_share_an_id_and_no_reference_is_left_when_the_table_is_off),
        cmocka_unit_test(threads_that_meet_a_new_lock_together_get_one_id_for_it),
        cmocka_unit_test(
            a_lock_that_is_often_named_keeps_its_id_among_endless_others_and_collections),
        cmocka_unit_test(
            locks_that_share_a_line_never_get_each_others_owners_and_no_waiter_stays_counted),
        cmocka_unit_test(the_blame_thread_starts_and_ends_while_waits_begin),
    };
    fake_jvm_start();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
