/* The sampling of unmounted virtual threads, on a simulated clock and a starved machine: reading a
 * thread is slow, and the writer thread wakes late. */
#include "agent/capture/current_thread.h"
#include "native-tests/agent/probes/simulated_virtual.h"
#include <math.h>

#define LENGTH (5 * SECOND)
#define LATEST_WAKEUP (60 * MILLISECOND)

enum { RUNS = 30, MOST_CPU_PERCENT = 3 };

/* So an error of 20% is rare, also for the nap, which has a fortieth of the active threads' time.
 */
static const double MOST_BIAS = 0.04, MOST_SPREAD = 0.08;
/* With a fifth of the time in one GC pause, which a single look at each thread stands for. */
static const double MOST_BIAS_WITH_GC = 0.1, MOST_SPREAD_WITH_GC = 0.2;

static int64_t wall = 1000 * SECOND, cpu;
static uint64_t seed = 1;

SIMULATE(clock_gettime);
SIMULATE(current_thread_random);

int simulate_clock_gettime(clockid_t clock, struct timespec *time) {
    *time = now_as_timespec(clock == CLOCK_MONOTONIC ? wall : cpu);
    return 0;
}

double simulate_current_thread_random(void) { return (double)(next_random(&seed) >> 11) * 0x1p-53; }

static void note_reading(bool is_close) { cpu += is_close ? 4 * MICROSECOND : MICROSECOND; }

static void record(bool has_thread_for_each_request) {
    static const struct options on = {.wait = 20 * MILLISECOND, .memory = 64 * MEGABYTE}, off;
    jvm_world_begin(has_thread_for_each_request, LENGTH, next_random(&seed));
    virtual_waits_set(&on);
    for (int64_t end = wall + LENGTH; wall < end; drain()) {
        bool was_in_gc = is_in_gc(wall - jvm_world.start);
        wall =
            min_i64(virtual_waits_poll(wall) + (int64_t)(next_random(&seed) % LATEST_WAKEUP), end);
        if (was_in_gc && !is_in_gc(wall - jvm_world.start))
            virtual_waits_note_pause(gc_length);
    }
    while (!virtual_waits_catch_up(true))
        drain();
    drain();
    virtual_waits_set(&off);
    jvm_world_end();
}

static void assert_sites_have_their_time(bool has_thread_for_each_request) {
    double sums[SITE_IDLE + 1] = {0}, squares[SITE_IDLE + 1] = {0};
    int64_t cpu_before = cpu;
    for (int run = 0; run < RUNS; run++) {
        record(has_thread_for_each_request);
        for (int site = 0; site <= SITE_IDLE; site++) {
            double error = (double)jvm_world.recorded[site] / (double)jvm_world.spent[site] - 1;
            sums[site] += error;
            squares[site] += error * error;
        }
    }
    for (int site = 0; site <= SITE_IDLE; site++) {
        double bias = sums[site] / RUNS, spread = sqrt(squares[site] / RUNS);
        if (fabs(bias) > (gc_length ? MOST_BIAS_WITH_GC : MOST_BIAS) ||
            spread > (gc_length ? MOST_SPREAD_WITH_GC : MOST_SPREAD))
            fail_msg("site %d is off by %.3f on average, and by %.3f as a root mean square", site,
                     bias, spread);
    }
    assert_in_range(cpu - cpu_before, 1, RUNS * LENGTH / 100 * MOST_CPU_PERCENT);
}

TEST(threads_that_each_serve_one_request_get_their_time_beside_many_idle_ones) {
    assert_sites_have_their_time(true);
}

TEST(old_threads_that_loop_get_their_time_beside_many_idle_ones) {
    assert_sites_have_their_time(false);
}

TEST(a_gc_pause_goes_to_the_waits_that_it_prolongs_and_not_to_those_that_follow_it) {
    gc_length = SECOND;
    assert_sites_have_their_time(false);
    assert_sites_have_their_time(true);
    gc_length = 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_that_each_serve_one_request_get_their_time_beside_many_idle_ones),
        cmocka_unit_test(old_threads_that_loop_get_their_time_beside_many_idle_ones),
        cmocka_unit_test(
            a_gc_pause_goes_to_the_waits_that_it_prolongs_and_not_to_those_that_follow_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
