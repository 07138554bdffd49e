/* The thread table, which signal handlers read without a lock. */
#include "agent/model/threads.h"
#include "native-tests/races/racing.h"

enum { ROUNDS = 4000, SAME_BUCKET = 1 << 16 };

/* Each racer has an entry that stays, in one hash chain with the entries that all of them add and
 * retire. */
static void come_and_go(unsigned racer) {
    pid_t own_tid = (pid_t)(1 + racer * SAME_BUCKET), passing_tid = own_tid + RACERS * SAME_BUCKET;
    struct thread *own = threads_at(racer);
    for (int round = 0; round < ROUNDS; round++) {
        threads_lock();
        struct thread *passing = threads_add(passing_tid);
        expect(threads_find(own_tid) == own);
        threads_unlock();
        struct thread *found = threads_find(own_tid);
        expect(!found || found == own);
        threads_set_os_name(own, (char[OS_NAME_SIZE]){"racer"});
        if (!passing) {
            sched_yield();
            continue;
        }
        threads_lock();
        threads_retire(passing);
        threads_unlock();
    }
}

TEST(threads_are_found_while_others_are_added_retired_and_used_again) {
    assert_true(threads_start(64));
    for (int racer = 0; racer < RACERS; racer++)
        threads_add(1 + racer * SAME_BUCKET);
    race_begin(come_and_go);
    while (race_goes_on()) {
        char name[OS_NAME_SIZE];
        for (uint32_t i = 0; i < threads_limit(); i++)
            if (threads_at(i)->phase == PHASE_LIVE)
                threads_get_os_name(threads_at(i), name);
        threads_lock();
        struct thread *retired = threads_take(LIST_RETIRED);
        threads_unlock();
        while (retired) {
            expect(retired->phase == PHASE_ENDED && retired->number++ == 0);
            threads_lock();
            retired = threads_move(retired, LIST_FREE);
            threads_unlock();
        }
    }
    race_end();
    assert_int_equal(threads_live_count(), RACERS);
    threads_stop();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_are_found_while_others_are_added_retired_and_used_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
