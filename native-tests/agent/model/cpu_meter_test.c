/* Simulated threads, whose CPU clock is the only time there is. */
#include "agent/model/cpu_meter.h"

#include "agent/base/clock.h"
#include "native-tests/testing.h"

#define TICK (4 * MILLISECOND)
#define LONG_LIFE (400 * SECOND)

struct simulation {
    struct timing timing;
    bool with_perf;
    unsigned java_percent, kernel_percent; /* The rest is native code in user mode. */
    uint64_t seed;
    int64_t weights[ACTIVITY_COUNT], events[ACTIVITY_COUNT];
};

static struct simulation posix(int64_t java, int64_t native) {
    int64_t period = java && native ? min_i64(java, native) : max_i64(java, native);
    return (struct simulation){
        {{java, native}, period, .tick = TICK}, .java_percent = 30, .seed = 88};
}

static struct simulation perf(int64_t java, int64_t native, unsigned kernel_percent) {
    struct simulation run = posix(java, native);
    run.with_perf = true;
    run.kernel_percent = kernel_percent;
    return run;
}

static void charge(struct simulation *run, struct cpu_meter *meter, unsigned place, int64_t time) {
    enum activity activity = place < run->java_percent ? ACTIVITY_JAVA : ACTIVITY_NATIVE;
    int64_t weight = time > 0 ? cpu_meter_charge(meter, &run->timing, activity, time) : 0;
    run->weights[activity] += weight;
    run->events[activity] += weight > 0;
}

/* A POSIX timer's expiry is noticed at the next tick. perf's signal is on time, but is lost if the
 * thread is in the kernel. */
static void run_thread(struct simulation *run, int64_t life) {
    struct cpu_meter meter;
    int64_t period = run->timing.period, kernel_ticks = 0;
    int64_t expiry = cpu_meter_start(&meter, &run->timing, 0, next_random(&run->seed));
    int64_t tick = 1 + (int64_t)(next_random(&run->seed) % TICK);
    int64_t overflow = INT64_MAX;
    while (min_i64(tick, overflow) <= life) {
        unsigned place = next_random(&run->seed) % 100;
        bool in_kernel = place >= 100 - run->kernel_percent;
        if (overflow < tick) {
            charge(run, &meter, place, in_kernel ? 0 : cpu_meter_perf(&meter));
            overflow += period;
            continue;
        }
        kernel_ticks += in_kernel ? TICK : 0;
        if (meter.with_perf) {
            charge(run, &meter, place,
                   cpu_meter_kernel_time(&meter, &run->timing, tick, kernel_ticks));
        } else if (tick >= expiry) {
            charge(run, &meter, place, cpu_meter_timer(&meter, tick));
            expiry += ((tick - expiry) / period + 1) * period;
            if (run->with_perf && cpu_meter_is_ready_for_perf(&meter)) {
                charge(run, &meter, place, cpu_meter_add_perf(&meter, period, tick, kernel_ticks));
                overflow = tick + period;
            }
        }
        tick += TICK;
    }
}

#define assert_near(value, expected) \
    assert_in_range(value, (expected) - (expected) / 33, (expected) + (expected) / 33)

static void assert_shares_hold(const struct simulation *run, int64_t total) {
    assert_near(run->weights[ACTIVITY_JAVA], total / 100 * run->java_percent);
    assert_near(run->weights[ACTIVITY_NATIVE], total / 100 * (100 - run->java_percent));
}

TEST(separate_intervals_give_event_counts_to_match_and_the_true_shares) {
    static const int64_t pairs[][2] = {{10, 10}, {5, 40}, {40, 5}, {10, 15}, {7, 100}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        int64_t java = pairs[i][0] * MILLISECOND, native = pairs[i][1] * MILLISECOND;
        struct simulation run = posix(java, native);
        run_thread(&run, LONG_LIFE);
        assert_shares_hold(&run, LONG_LIFE);
        assert_near(run.events[ACTIVITY_JAVA], LONG_LIFE / 100 * 30 / java);
        assert_near(run.events[ACTIVITY_NATIVE], LONG_LIFE / 100 * 70 / native);
    }
}

TEST(an_activity_that_is_off_gives_its_time_to_no_other) {
    struct simulation run = posix(0, 10 * MILLISECOND);
    run_thread(&run, LONG_LIFE);
    assert_int_equal(run.events[ACTIVITY_JAVA], 0);
    assert_near(run.weights[ACTIVITY_NATIVE], LONG_LIFE / 100 * 70);
}

TEST(an_interval_below_the_tick_gives_fewer_and_heavier_samples) {
    struct simulation run = posix(MILLISECOND, MILLISECOND);
    run_thread(&run, LONG_LIFE);
    assert_shares_hold(&run, LONG_LIFE);
    assert_int_equal(run.events[ACTIVITY_JAVA] + run.events[ACTIVITY_NATIVE], LONG_LIFE / TICK);
}

static void assert_short_lives_add_up(struct simulation run, int64_t life) {
    int64_t count = LONG_LIFE / life;
    for (int64_t i = 0; i < count; i++)
        run_thread(&run, life);
    assert_shares_hold(&run, count * life);
}

TEST(short_lived_threads_add_up_to_their_time_although_timers_fire_on_ticks) {
    assert_short_lives_add_up(posix(TICK, TICK), MILLISECOND);
    assert_short_lives_add_up(posix(TICK, TICK), 10 * MILLISECOND);
    assert_short_lives_add_up(posix(10 * MILLISECOND, 10 * MILLISECOND), 4 * MILLISECOND);
    assert_short_lives_add_up(posix(TICK, 10 * TICK), 3 * MILLISECOND);
    assert_short_lives_add_up(posix(5 * TICK, TICK), 10 * MILLISECOND);
    assert_short_lives_add_up(perf(MILLISECOND, MILLISECOND, 0), 500 * MICROSECOND);
    assert_short_lives_add_up(perf(MILLISECOND, MILLISECOND, 30), 8 * MILLISECOND);
}

TEST(time_in_the_kernel_that_perf_misses_goes_to_native_code) {
    static const unsigned kernel_percents[] = {0, 5, 50, 70};
    for (size_t i = 0; i < COUNT_OF(kernel_percents); i++) {
        struct simulation run = perf(MILLISECOND, MILLISECOND, kernel_percents[i]);
        run_thread(&run, LONG_LIFE / 4);
        assert_shares_hold(&run, LONG_LIFE / 4);
        assert_near(run.events[ACTIVITY_JAVA], LONG_LIFE / 400 * 30 / MILLISECOND);
    }
}

TEST(perf_serves_one_interval_below_the_tick_and_one_above) {
    struct simulation run = perf(MILLISECOND, 40 * MILLISECOND, 20);
    run_thread(&run, LONG_LIFE / 4);
    assert_shares_hold(&run, LONG_LIFE / 4);
    assert_near(run.events[ACTIVITY_NATIVE], LONG_LIFE / 400 * 70 / (40 * MILLISECOND));
}

TEST(perf_skips_a_signal_when_it_is_ahead_of_the_cpu_clock) {
    struct timing timing = perf(MILLISECOND, MILLISECOND, 0).timing;
    struct cpu_meter meter;
    cpu_meter_start(&meter, &timing, 0, 1);
    cpu_meter_add_perf(&meter, MILLISECOND, 0, 0);
    for (int i = 0; i < 6; i++)
        assert_int_equal(cpu_meter_perf(&meter), MILLISECOND);
    assert_int_equal(cpu_meter_kernel_time(&meter, &timing, TICK, 0), 0);
    assert_int_equal(cpu_meter_perf(&meter), 0);
    assert_int_equal(cpu_meter_perf(&meter), MILLISECOND);
}

TEST(unseen_time_is_taken_once_and_only_beyond_the_slack) {
    struct timing timing = posix(TICK, TICK).timing;
    struct cpu_meter meter;
    cpu_meter_start(&meter, &timing, SECOND, 1);
    assert_int_equal(cpu_meter_take_unsampled(&meter, 2 * SECOND, SECOND), 0);
    assert_int_equal(cpu_meter_take_unsampled(&meter, 3 * SECOND, SECOND), 2 * SECOND);
    assert_int_equal(cpu_meter_take_unsampled(&meter, 3 * SECOND, 0), 0);
    assert_int_equal(cpu_meter_timer(&meter, 3 * SECOND + TICK), TICK);
}

#define SHORT (100 * MICROSECOND)

struct walks {
    int64_t weight, deep_weight, cost, count;
    bool is_worth_warning;
};

/* A thread that is deep in a stack for half of each cycle. Signals come a little unevenly. */
static struct walks run_walks(int64_t life, int64_t cycle, int64_t deep_cost, int64_t other_cost) {
    struct timing timing = perf(SHORT, SHORT, 0).timing;
    struct cpu_meter meter;
    struct walks walks = {0};
    uint64_t seed = 88;
    cpu_meter_start(&meter, &timing, 0, 1);
    for (int64_t cpu = 0, due; cpu < life; cpu += due) {
        due = min_i64(SHORT / 2 + (int64_t)(next_random(&seed) % SHORT), life - cpu);
        int64_t weight = cpu_meter_throttle(&meter, ACTIVITY_JAVA, due);
        bool is_deep = cpu % cycle < cycle / 2;
        int64_t cost = is_deep ? deep_cost : other_cost;
        if (!weight)
            continue;
        walks.is_worth_warning |= cpu_meter_note_walk(&meter, ACTIVITY_JAVA, weight, cost);
        walks.weight += weight;
        walks.deep_weight += is_deep ? weight : 0;
        walks.cost += cost;
        walks.count++;
    }
    return walks;
}

TEST(cheap_walks_are_not_throttled) {
    struct walks walks = run_walks(SECOND, SECOND, SHORT / 20, SHORT / 20);
    assert_int_equal(walks.weight, SECOND);
    assert_near(walks.count, SECOND / SHORT);
    assert_false(walks.is_worth_warning);
}

TEST(costly_walks_take_a_fifth_of_the_time_and_their_weights_add_up) {
    for (int64_t cost = SHORT; cost <= 100 * SHORT; cost *= 10) {
        struct walks walks = run_walks(100 * SECOND, SECOND, cost, cost);
        assert_in_range(walks.weight, 100 * SECOND, 100 * SECOND + 5 * cost);
        assert_near(walks.cost, 20 * SECOND);
        assert_true(walks.is_worth_warning);
    }
}

TEST(deep_and_shallow_stacks_keep_their_shares_however_fast_they_alternate) {
    for (int64_t cycle = 7 * SHORT; cycle < 2 * SECOND; cycle *= 3)
        assert_near(run_walks(100 * SECOND, cycle, 4 * SHORT, SHORT / 20).deep_weight, 50 * SECOND);
}

TEST(one_slow_walk_throttles_nothing_and_many_throttle_only_their_own_activity) {
    struct timing timing = perf(SHORT, SHORT, 0).timing;
    struct cpu_meter meter;
    cpu_meter_start(&meter, &timing, 0, 1);
    cpu_meter_note_walk(&meter, ACTIVITY_JAVA, SHORT, SECOND);
    assert_int_equal(cpu_meter_throttle(&meter, ACTIVITY_JAVA, SHORT), SHORT);
    for (int i = 0; i < 20; i++)
        cpu_meter_note_walk(&meter, ACTIVITY_JAVA, SHORT, SECOND);
    assert_true(cpu_meter_throttle(&meter, ACTIVITY_JAVA, SHORT) > 2 * SHORT);
    assert_int_equal(cpu_meter_throttle(&meter, ACTIVITY_JAVA, SHORT), 0);
    assert_int_equal(cpu_meter_throttle(&meter, ACTIVITY_NATIVE, SHORT), SHORT);
}

TEST(varied_steps_avoid_the_period_but_average_it_and_each_gives_a_sample) {
    enum { DRAWS = 2000 };
    struct simulation run = perf(10 * MILLISECOND, 10 * MILLISECOND, 0);
    int64_t period = run.timing.period, sum = 0;
    for (int i = 0; i < DRAWS; i++) {
        struct cpu_meter meter;
        int64_t step = cpu_meter_vary_step(period, next_random(&run.seed));
        assert_in_range(max_i64(step - period, period - step), period / 100, period / 16);
        cpu_meter_start(&meter, &run.timing, 0, 1);
        cpu_meter_add_perf(&meter, step, 0, 0);
        assert_int_equal(cpu_meter_charge(&meter, &run.timing, ACTIVITY_JAVA, step), step);
        sum += step;
    }
    assert_in_range(sum / DRAWS, period - period / 200, period + period / 200);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(separate_intervals_give_event_counts_to_match_and_the_true_shares),
        cmocka_unit_test(an_activity_that_is_off_gives_its_time_to_no_other),
        cmocka_unit_test(an_interval_below_the_tick_gives_fewer_and_heavier_samples),
        cmocka_unit_test(short_lived_threads_add_up_to_their_time_although_timers_fire_on_ticks),
        cmocka_unit_test(time_in_the_kernel_that_perf_misses_goes_to_native_code),
        cmocka_unit_test(perf_serves_one_interval_below_the_tick_and_one_above),
        cmocka_unit_test(perf_skips_a_signal_when_it_is_ahead_of_the_cpu_clock),
        cmocka_unit_test(varied_steps_avoid_the_period_but_average_it_and_each_gives_a_sample),
        cmocka_unit_test(unseen_time_is_taken_once_and_only_beyond_the_slack),
        cmocka_unit_test(cheap_walks_are_not_throttled),
        cmocka_unit_test(costly_walks_take_a_fifth_of_the_time_and_their_weights_add_up),
        cmocka_unit_test(deep_and_shallow_stacks_keep_their_shares_however_fast_they_alternate),
        cmocka_unit_test(one_slow_walk_throttles_nothing_and_many_throttle_only_their_own_activity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
