/* The table of locks, which all waiting threads share; and the blame thread, which they wake. */
#include "agent/base/clock.h"
#include "agent/probes/blame.h"
#include "agent/probes/lock_table.h"
#include "native-tests/races/fake_jvm.h"
#include "native-tests/races/racing.h"

enum { LOCKS = 2 * LOCK_TABLE_SIZE, WAITS = 1500 };

static struct fake_object locks[LOCKS];
static _Atomic int entered;

static uint32_t enter(unsigned lock) {
    return lock_table_enter(fake_jni, (jobject)&locks[lock % LOCKS].local);
}

/* There are more locks than entries, so each wait makes another lock give way. */
static void wait_for_locks(unsigned racer) {
    for (unsigned i = 0; i < WAITS; i++) {
        uint32_t id = enter(i + racer), again = enter(i + racer), other = enter(i + racer + 1);
        expect(!id || !again || id == again);
        expect(!id || id != other);
        lock_table_note_owner(id, (struct lock_owner){OWNER_ID, racer + 1});
        expect(!id || lock_table_last_owner(id).kind == OWNER_ID);
        atomic_fetch_add_explicit(&entered, id != 0, memory_order_relaxed);
        lock_table_leave(fake_jni, other);
        lock_table_leave(fake_jni, again);
        lock_table_leave(fake_jni, id);
    }
}

TEST(a_pinned_lock_keeps_its_id_and_no_reference_is_left_when_the_table_is_off) {
    int references = fake_jvm_reference_count();
    for (int i = 0; i < LOCKS; i++)
        fake_object_init(&locks[i], "", i);
    lock_table_switch(fake_jni, true);
    race_begin(wait_for_locks);
    while (race_goes_on()) {
        uint32_t position = 0, waiters;
        while (lock_table_next_contended(&position, &waiters))
            assert_in_range(waiters, 1, 4 * RACERS);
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

TEST(a_lock_that_is_often_contended_keeps_its_id_among_endless_others) {
    lock_table_switch(fake_jni, true);
    uint32_t first = enter(0);
    lock_table_leave(fake_jni, first);
    for (unsigned i = 0; i < 4 * LOCKS; i++) {
        uint32_t id = enter(i % 16 ? i % (LOCKS - 1) + 1 : 0);
        assert_true(id && (id == first) == (i % 16 == 0));
        lock_table_leave(fake_jni, id);
    }
    lock_table_switch(fake_jni, false);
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
        cmocka_unit_test(a_pinned_lock_keeps_its_id_and_no_reference_is_left_when_the_table_is_off),
        cmocka_unit_test(a_lock_that_is_often_contended_keeps_its_id_among_endless_others),
        cmocka_unit_test(the_blame_thread_starts_and_ends_while_waits_begin),
    };
    fake_jvm_start();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
