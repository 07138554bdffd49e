/* Runs RACERS threads while the main thread goes on. cmocka's assertions are for the main thread,
 * so the others use `expect`. */
#pragma once
#include "native-tests/testing.h"
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { RACERS = 3 };

static struct {
    pthread_t threads[RACERS];
    void (*run)(unsigned racer);
    atomic_int running, failed_line;
    atomic_bool is_stopped;
    unsigned main_rounds;
} racing;

/* Relaxed, here and below: the test must not order what the product leaves unordered. */
#define expect(condition)  \
    ((condition) ? (void)0 \
                 : atomic_store_explicit(&racing.failed_line, __LINE__, memory_order_relaxed))

static inline void *run_racer(void *racer) {
    racing.run((unsigned)(uintptr_t)racer);
    atomic_fetch_sub_explicit(&racing.running, 1, memory_order_relaxed);
    return NULL;
}

static inline void race_begin(void (*run)(unsigned racer)) {
    racing.run = run;
    racing.running = RACERS;
    racing.failed_line = 0;
    racing.is_stopped = false;
    racing.main_rounds = 0;
    for (uintptr_t i = 0; i < RACERS; i++)
        assert_int_equal(pthread_create(&racing.threads[i], NULL, run_racer, (void *)i), 0);
}

/* Whether any racer is still running. It is true the first time in any case: the sanitizer finds a
 * race with a thread that has just ended too. */
static inline bool race_goes_on(void) {
    sched_yield();
    return !racing.main_rounds++ || atomic_load_explicit(&racing.running, memory_order_relaxed) > 0;
}

/* For racers that run until the main thread has finished: it calls race_stop, and then race_end. */
static inline void race_stop(void) {
    atomic_store_explicit(&racing.is_stopped, true, memory_order_relaxed);
}

static inline bool race_is_stopped(void) {
    sched_yield();
    return atomic_load_explicit(&racing.is_stopped, memory_order_relaxed);
}

static inline void race_end(void) {
    for (int i = 0; i < RACERS; i++)
        pthread_join(racing.threads[i], NULL);
    if (racing.failed_line)
        fail_msg("a thread did not find what line %d expects", racing.failed_line);
}
