/* Telling the JVM's waits apart, with a made-up JavaThread and made-up monitors. */
#include "agent/hotspot/vm_waits.h"

#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/layout.h"
#include "native-tests/testing.h"
#include <stdatomic.h>

enum { THREADS = 300, ROUNDS = 5 };

struct fake_thread {
    uintptr_t state, sp, waiting_monitor;
};

struct fake_monitor {
    pthread_cond_t condition;
    char name[64];
};

static const struct fake_thread blocked = {THREAD_BLOCKED, .sp = 1};
static atomic_int guards, stalls;
static pthread_barrier_t round_end;

void count_guard(void) __asm__("__wrap_fault_guard_install");
bool is_shenandoah(void) __asm__("__wrap_collector_is_shenandoah");

void count_guard(void) { guards++; }

bool is_shenandoah(void) { return true; }

static enum vm_wait kind_of(const struct fake_monitor *monitor) {
    return vm_waits_of_condition((uintptr_t)&blocked, &monitor->condition);
}

static int set_up(void **state) {
    (void)state;
    vm.thread_state = offsetof(struct fake_thread, state);
    vm.thread_anchor = offsetof(struct fake_thread, sp);
    vm.thread_waiting_monitor = offsetof(struct fake_thread, waiting_monitor);
    return 0;
}

static void *park_and_sleep(void *unused) {
    const struct fake_monitor own[2] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < COUNT_OF(own); i++)
            stalls += kind_of(&own[i]) != VM_WAIT_OTHER;
        pthread_barrier_wait(&round_end);
    }
    return unused;
}

TEST(only_a_threads_first_wait_on_a_condition_makes_system_calls_however_many_threads_wait) {
    pthread_t threads[THREADS];
    guards = 0;
    pthread_barrier_init(&round_end, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, park_and_sleep, NULL), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    assert_int_equal(stalls, 0);
    assert_int_equal(guards, 2 * THREADS);
}

TEST(a_stall_is_recognized_each_time) {
    static const struct fake_monitor failure = {.name = "ShenandoahAllocFailureGC_lock"}, other;
    for (int round = 0; round < ROUNDS; round++) {
        assert_int_equal(kind_of(&other), VM_WAIT_OTHER);
        assert_int_equal(kind_of(&failure), VM_WAIT_ALLOCATION_FAILURE);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            only_a_threads_first_wait_on_a_condition_makes_system_calls_however_many_threads_wait),
        cmocka_unit_test(a_stall_is_recognized_each_time),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
