/* What `pauses` shares between threads: the VM thread's notes of safepoints, the open cycle of a
 * concurrent collector, and the table of stalls. */
#include "agent/probes/safepoint_log.h"

#include "agent/base/clock.h"
#include "agent/capture/capture.h"
#include "agent/capture/current_thread.h"
#include "agent/hotspot/collector.h"
#include "agent/hotspot/jvm_imports.h"
#include "agent/hotspot/perf_counters.h"
#include "agent/hotspot/safepoint_counters.h"
#include "agent/hotspot/vm_waits.h"
#include "agent/probes/collections.h"
#include "agent/probes/stall_hooks.h"
#include "agent/probes/stalls.h"
#include "native-tests/races/fake_jvm.h"
#include "native-tests/races/racing.h"
#include <semaphore.h>
#include <unistd.h>

enum { QUEUE_SIZE = 1 << 22, SAFEPOINTS = 20000, REACHING = 3, WORKING = 40, CYCLES = 2000 };

static struct capture capture = {.walker_count = RACERS + 1};
static _Atomic int64_t count, reaching, stopped, between;
static struct jvm_import *semaphore_import;

#define WRAP(function, fake) __typeof__(function)(fake) __asm__("__wrap_" #function)
WRAP(perf_counters_find, find_counter);
WRAP(jvm_imports_hook, note_hook);
WRAP(vm_waits_of_semaphore, call_it_a_stall);
WRAP(vm_waits_is_on_init_lock, is_on_no_lock);
WRAP(walk_callers, walk_nothing);
WRAP(collector_is_concurrent, is_concurrent);
WRAP(collector_is_idle, is_idle);

const volatile void *find_counter(const char *name) {
    return strstr(name, "SyncTime")        ? &reaching
           : strstr(name, "safepointTime") ? &stopped
           : strstr(name, "application")   ? &between
                                           : &count;
}

bool note_hook(struct jvm_import *import, bool is_wanted) {
    if (strcmp(import->name, "sem_wait") == 0)
        semaphore_import = import;
    return is_wanted;
}

enum vm_wait call_it_a_stall(uintptr_t thread, const void *semaphore) {
    (void)thread, (void)semaphore;
    return VM_WAIT_ZGC_STALL;
}

bool is_on_no_lock(uintptr_t thread) {
    (void)thread;
    return false;
}

struct walk_result walk_nothing(struct walker *walker, uintptr_t thread) {
    (void)walker, (void)thread;
    sched_yield();
    return (struct walk_result){0};
}

bool is_concurrent(void) { return true; }

bool is_idle(void) { return true; }

static void drain(void (*take)(const struct sample *sample)) {
    for (const struct sample *sample; (sample = queue_front(&capture.queue)) != NULL;) {
        take(sample);
        queue_pop(&capture.queue);
    }
}

static void add(_Atomic int64_t *counter, int64_t amount) {
    atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

static void make_safepoints(unsigned racer) {
    for (int i = 0; i < SAFEPOINTS; i++) {
        if (racer) {
            expect(safepoint_counters_pending(now()) <= SAFEPOINTS);
            continue;
        }
        safepoint_log_note(i % 2 ? "Odd" : "Even");
        add(&count, 1);
        add(&reaching, REACHING);
        add(&stopped, WORKING);
        safepoint_log_note("");
    }
}

static int64_t seen_count, seen_time, seen_reaching;

static void take_safepoint(const struct sample *sample) {
    struct safepoint_extra extra;
    sample_read_extra(sample, &extra, sizeof extra);
    seen_count += extra.count;
    seen_time += sample->span;
    seen_reaching += sample->weight;
}

TEST(the_sums_are_exact_however_the_notes_and_the_polls_interleave) {
    assert_true(safepoint_log_set(true));
    race_begin(make_safepoints);
    while (race_goes_on()) {
        safepoint_log_poll(false);
        drain(take_safepoint);
    }
    race_end();
    safepoint_log_catch_up();
    drain(take_safepoint);
    safepoint_log_set(false);
    assert_int_equal(seen_count, SAFEPOINTS);
    assert_int_equal(seen_reaching, SAFEPOINTS * REACHING);
    assert_int_equal(seen_time, SAFEPOINTS * (REACHING + WORKING));
}

static void pause_or_check(unsigned racer) {
    for (int i = 0; i < CYCLES; i++, sched_yield()) {
        if (racer) {
            collections_check_cycle();
            continue;
        }
        collections_begin_pause();
        atomic_fetch_add_explicit(&fake_heap.collections, 1, memory_order_relaxed);
        collections_end_pause(1, 2);
    }
}

static unsigned times_seen[CYCLES + 1], cycles_seen;

static void take_cycle(const struct sample *sample) {
    assert_int_equal(++times_seen[sample->number], 1);
    assert_int_equal(sample->weight, 1);
    cycles_seen++;
}

TEST(no_cycle_is_queued_twice) {
    race_begin(pause_or_check);
    race_end();
    collections_check_cycle();
    drain(take_cycle);
    assert_true(cycles_seen > 0);
}

enum { STALLS = 2 };

static int wait_long(sem_t *semaphore) {
    (void)semaphore;
    return usleep(550 * 1000);
}

static void stall(unsigned racer) {
    static struct fake_java_thread java_threads[RACERS];
    fake_jvm_attach(&java_threads[racer]);
    threads_lock();
    struct thread *thread = threads_add(current_thread_tid());
    thread->java_thread = (uintptr_t)&java_threads[racer];
    thread->is_selected = true;
    threads_unlock();
    for (int i = 0; i < STALLS; i++)
        expect(((int (*)(sem_t *))semaphore_import->hook)(&(sem_t){0}) == 0);
}

static int64_t stalls_seen, spans[RACERS];

static void take_stall(const struct sample *sample) {
    stalls_seen += !(sample->number & STALL_GOES_ON);
    spans[sample->thread] += sample->span;
}

TEST(each_stall_counts_once_and_its_parts_cover_it) {
    assert_true(stall_hooks_set(true));
    semaphore_import->next = wait_long;
    int64_t start = now();
    race_begin(stall);
    while (race_goes_on()) {
        stalls_catch_up();
        drain(take_stall);
        usleep(200);
    }
    race_end();
    drain(take_stall);
    stall_hooks_set(false);
    assert_int_equal(stalls_seen, RACERS * STALLS);
    for (int i = 0; i < RACERS; i++)
        assert_in_range(spans[i], 550 * MILLISECOND * STALLS, now() - start);
}

int main(void) {
    static uint64_t queue[QUEUE_SIZE / sizeof(uint64_t)];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sums_are_exact_however_the_notes_and_the_polls_interleave),
        cmocka_unit_test(no_cycle_is_queued_twice),
        cmocka_unit_test(each_stall_counts_once_and_its_parts_cover_it),
    };
    fake_jvm_start();
    queue_init(&capture.queue, (void *)queue, QUEUE_SIZE);
    if (!threads_start(RACERS))
        return 1;
    capture_switch(&capture);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
