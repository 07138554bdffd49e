/* The accounting of time off the CPU, checked against what simulated threads really did. */
#include "agent/base/health.h"
#include "native-tests/agent/sampling/simulated_threads.h"
#include <inttypes.h>

#define MS MILLISECOND
#define INTERVAL (10 * MS)

#define assert_within(value, expected, tolerance)                                         \
    do {                                                                                  \
        int64_t value_ = (value), expected_ = (expected);                                 \
        if (llabs(value_ - expected_) > (tolerance))                                      \
            fail_msg("%s is %" PRId64 ", not about %" PRId64, #value, value_, expected_); \
    } while (0)

#define assert_recorded(thread, kind, percent)                     \
    assert_within((thread)->recorded[kind], (thread)->spent[kind], \
                  (thread)->spent[kind] / 100 * (percent))

/* A nanosecond passes, so that the threads of a test start after the recording. */
static int set_up(void **state) {
    (void)state;
    world_begin(INTERVAL, 88);
    pass(1);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    world_end();
    return 0;
}

static int64_t recorded_off_cpu(const struct simulated_thread *thread) {
    return sum_from(thread->recorded, WAIT_FOR_CPU);
}

static int64_t spent_off_cpu(const struct simulated_thread *thread) {
    return sum_from(thread->spent, WAIT_FOR_CPU);
}

TEST(a_thread_that_stays_blocked_gives_one_sample_for_each_flush) {
    struct simulated_thread *thread = START(.steps = {{PARK, HOUR}});
    for (int flushes = 1; flushes <= 3; flushes++) {
        poll_for(SECOND, INTERVAL);
        pass(3 * MS);
        flush(false);
        assert_int_equal(thread->samples[PARK], flushes);
        assert_int_equal(thread->recorded[PARK], thread->spent[PARK]);
    }
}

TEST(wall_time_is_cpu_time_plus_blocked_time_plus_waiting_for_a_cpu) {
    struct simulated_thread *thread =
        START(.steps = {{SLEEP, 40 * MS}, {WAIT_FOR_CPU, 25 * MS}, {RUN, 35 * MS}});
    poll_for(10 * SECOND, INTERVAL);
    finish();
    assert_int_equal(thread->spent[RUN] + recorded_off_cpu(thread), 10 * SECOND);
    assert_int_equal(thread->recorded[SLEEP], 4 * SECOND);
    assert_int_equal(thread->recorded[WAIT_FOR_CPU], 2500 * MS);
}

static void assert_each_stack_gets_its_time(bool has_fixed_signature, int64_t scale) {
    struct simulated_thread *thread =
        START(.steps = {{SLEEP, 3 * scale},
                        {RUN, MS},
                        {OTHER_SLEEP, 9 * scale},
                        {RUN, MS},
                        {PARK, 5 * scale},
                        {RUN, MS},
                        {READ, 20 * scale},
                        {RUN, MS}},
              .jitter_seed = 7, .has_fixed_signature = has_fixed_signature);
    poll_for(20000 * scale, INTERVAL);
    finish();
    for (int kind = SLEEP; kind < KIND_COUNT; kind++)
        assert_recorded(thread, kind, has_fixed_signature ? 12 : 5);
}

TEST(each_stack_gets_the_time_that_the_thread_was_blocked_in_it) {
    assert_each_stack_gets_its_time(false, 10 * MS);
}

TEST(each_stack_gets_its_time_even_if_the_signature_never_changes) {
    assert_each_stack_gets_its_time(true, 100 * MS);
}

TEST(a_long_period_keeps_its_time_although_its_clock_was_last_read_long_before_its_end) {
    struct simulated_thread *thread =
        START(.steps = {{SLEEP, 5 * SECOND}, {RUN, MS}, {PARK, 50 * MS}, {RUN, MS}});
    poll_for(100 * SECOND, INTERVAL);
    finish();
    assert_recorded(thread, PARK, 15);
}

TEST(time_goes_to_the_tag_that_the_thread_had) {
    struct simulated_thread *thread = START(.steps = {{PARK, SECOND}, {RUN, MS}});
    poll_for(SECOND + MS / 2, INTERVAL);
    thread->tag = 5;
    poll_for(SECOND, INTERVAL);
    pass(MS); /* It is back in the same stack before the next poll. */
    thread->tag = 0;
    poll_for(500 * MS, INTERVAL);
    finish();
    assert_within(thread->tagged, SECOND, 2 * INTERVAL);
}

TEST(periods_shorter_than_their_interval_are_added_up_to_one) {
    change_options(2 * MS, 100 * MS);
    struct simulated_thread *thread =
        START(.steps = {{SLEEP, 5 * MS}, {RUN, 5 * MS}, {READ, 5 * MS}, {RUN, 5 * MS}});
    poll_for(20 * SECOND, 2 * MS);
    assert_in_range(thread->samples[SLEEP], 45, 50);
    assert_in_range(thread->samples[READ], 990, 1000);
    assert_recorded(thread, READ, 3);
    assert_in_range(spent_off_cpu(thread) - recorded_off_cpu(thread), 0, 100 * MS);
}

TEST(a_thread_that_wakes_between_any_two_polls_is_walked_only_as_often_as_wait_needs) {
    change_options(INTERVAL, 5 * INTERVAL);
    struct simulated_thread *thread =
        START(.steps = {{SLEEP, MS}, {RUN, MS / 2}, {PARK, 3 * MS}, {RUN, MS / 2}},
              .jitter_seed = 7);
    poll_for(2 * SECOND, INTERVAL);
    world.walks = 0;
    poll_for(200 * SECOND, INTERVAL);
    finish();
    assert_in_range(world.walks, 3000, 4000);
    assert_recorded(thread, SLEEP, 10);
    assert_recorded(thread, PARK, 5);
}

TEST(such_a_thread_keeps_the_time_of_its_long_waits) {
    change_options(INTERVAL, 5 * INTERVAL);
    struct simulated_thread *mixed = START(.jitter_seed = 7, .steps = {{SLEEP, 100 * MS}});
    mixed->step_count = COUNT_OF(mixed->steps);
    for (size_t i = 1; i < mixed->step_count; i++)
        mixed->steps[i] = (struct step){i % 2 ? RUN : PARK, MS};
    poll_for(200 * SECOND, INTERVAL);
    finish();
    assert_recorded(mixed, SLEEP, 3);
}

TEST(such_a_thread_is_still_walked_in_every_poll_if_it_blocks_in_native_methods) {
    change_options(INTERVAL, 5 * INTERVAL);
    START(.steps = {{READ, 4 * MS}, {RUN, MS}}, .jitter_seed = 9);
    poll_for(200 * SECOND, INTERVAL);
    assert_in_range(world.walks, 15000, 17000);
}

/* As the poller and the writer do once the thread is gone. */
static void release_ended_threads(void) {
    for (uint32_t i = 0; i < threads_limit(); i++) {
        struct thread *entry = threads_at(i);
        if (entry->phase != PHASE_LIVE || entry->java_thread)
            continue;
        threads_retire(entry);
        blocked_forget(&world.blocked, entry);
        threads_move(threads_take(LIST_RETIRED), LIST_FREE);
    }
    drain();
}

/* One starts each millisecond. Returns the share of their blocked time that was recorded. */
static int64_t percent_recorded_of_short_lives(int64_t lifetime) {
    enum { THREADS = 20000 };
    world.blocked_total = 0;
    for (int64_t i = 0, next_poll = 0; i < THREADS + 200; i++) {
        if (i < THREADS)
            START(.steps = {{SLEEP, HOUR}}, .lifetime = lifetime);
        pass(MS / 2);
        if (i >= next_poll) {
            blocked_poll(&world.blocked);
            release_ended_threads();
            next_poll = i + 5 + (int64_t)(next_random(&world.seed) % 11);
        }
        pass(MS / 2);
    }
    return world.blocked_total * 100 / (THREADS * lifetime);
}

TEST(threads_that_live_for_less_than_a_poll_interval_add_up_to_their_time) {
    for (int64_t lifetime = MS; lifetime <= 32 * MS; lifetime *= 2)
        assert_in_range(percent_recorded_of_short_lives(lifetime), 95, 105);
}

TEST(a_thread_that_outlives_a_poll_interval_gets_exactly_its_own_time) {
    pass(7 * MS);
    struct simulated_thread *thread = START(.steps = {{SLEEP, HOUR}}, .lifetime = 95 * MS);
    poll_for(SECOND, INTERVAL);
    assert_int_equal(thread->recorded[SLEEP], 95 * MS);
}

TEST(late_polls_keep_the_totals_right) {
    struct simulated_thread *thread =
        START(.steps = {{SLEEP, 30 * MS}, {RUN, 5 * MS}, {WAIT_FOR_CPU, 10 * MS}, {RUN, 5 * MS}},
              .jitter_seed = 3);
    poll_for(100 * MS, INTERVAL);
    poll_for(100 * SECOND, 70 * INTERVAL);
    finish();
    assert_int_equal(recorded_off_cpu(thread), spent_off_cpu(thread));
    assert_recorded(thread, SLEEP, 1);
}

TEST(only_a_complete_flush_queues_less_than_an_interval) {
    change_options(INTERVAL, SECOND);
    pass(1);
    struct simulated_thread *thread =
        START(.steps = {{SLEEP, 100 * MS}, {WAIT_FOR_CPU, 50 * MS}, {RUN, 50 * MS}});
    poll_for(280 * MS, INTERVAL);
    flush(false);
    assert_int_equal(recorded_off_cpu(thread), 0);
    flush(true);
    assert_int_equal(thread->recorded[SLEEP], 180 * MS);
    assert_int_equal(thread->recorded[WAIT_FOR_CPU], 50 * MS);
}

TEST(forgetting_a_thread_queues_its_time_once) {
    struct simulated_thread *thread = START(.steps = {{PARK, HOUR}});
    poll_for(SECOND, INTERVAL);
    blocked_forget(&world.blocked, thread->entry);
    blocked_forget(&world.blocked, thread->entry);
    drain();
    assert_int_equal(thread->recorded[PARK], SECOND);
    assert_int_equal(world.blocked.tracked_count, 0);
}

TEST(a_thread_that_ends_between_two_polls_has_its_last_sleep_on_its_last_stack) {
    struct simulated_thread *thread =
        START(.steps = {{SLEEP, 100 * MS}, {RUN, 100 * MS}}, .lifetime = 350 * MS);
    poll_for(150 * MS, INTERVAL);
    pass(SECOND);
    release_ended_threads();
    assert_int_equal(thread->recorded[SLEEP], 200 * MS);
}

TEST(only_selected_threads_of_the_application_are_recorded) {
    struct simulated_thread *agent = START(.steps = {{PARK, HOUR}});
    struct simulated_thread *thread = START(.steps = {{PARK, HOUR}});
    agent->entry->is_agent = true;
    for (int i = 0; i < 5; i++) {
        thread->entry->is_selected = i % 2;
        change_options(INTERVAL, INTERVAL);
        poll_for(SECOND, INTERVAL);
    }
    finish();
    assert_int_equal(agent->recorded[PARK], 0);
    assert_int_equal(thread->recorded[PARK], 2 * SECOND);
}

TEST(time_is_recorded_exactly_while_its_option_is_on) {
    struct simulated_thread *parked = START(.steps = {{PARK, HOUR}});
    struct simulated_thread *reading = START(.steps = {{READ, HOUR}});
    struct simulated_thread *waiting = START(.steps = {{RUN, 5 * MS}, {WAIT_FOR_CPU, 5 * MS}});
    poll_for(SECOND, INTERVAL);
    change_options(INTERVAL, 0);
    poll_for(2 * SECOND, INTERVAL);
    change_options(0, INTERVAL);
    poll_for(4 * SECOND, INTERVAL);
    change_options(0, 0);
    assert_int_equal(world.blocked.stacks.size, 0);
    pass(8 * SECOND); /* The poller makes no polls. */
    change_options(INTERVAL, INTERVAL);
    poll_for(16 * SECOND, INTERVAL);
    finish();
    assert_within(parked->recorded[PARK], 21 * SECOND, INTERVAL);
    assert_within(reading->recorded[READ], 19 * SECOND, INTERVAL);
    assert_within(waiting->recorded[WAIT_FOR_CPU], 21 * SECOND / 2, 2 * INTERVAL);
}

TEST(a_small_queue_is_drained_on_the_way_and_loses_nothing) {
    enum { THREADS = 100 };
    int64_t dropped = health_get(HEALTH_droppedQueueFull);
    queue_init(&world.capture.queue, world.capture.queue.bytes, SMALL_QUEUE_SIZE);
    for (int i = 0; i < THREADS; i++)
        START(.steps = {{PARK, HOUR}});
    poll_for(SECOND, INTERVAL);
    assert_true(flush(false) > 0);
    poll_for(SECOND, INTERVAL);
    assert_true(finish() > 0);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(world.threads[i].recorded[PARK], 2 * SECOND);
    assert_int_equal(health_get(HEALTH_droppedQueueFull), dropped);
}

TEST(a_poll_that_finds_the_queue_full_drops_samples_and_counts_them) {
    enum { THREADS = 100 };
    int64_t dropped = health_get(HEALTH_droppedQueueFull), samples = 0;
    queue_init(&world.capture.queue, world.capture.queue.bytes, SMALL_QUEUE_SIZE);
    for (int i = 0; i < THREADS; i++)
        START(.steps = {{PARK, SECOND}, {RUN, HOUR}});
    poll_for(SECOND + 5 * INTERVAL, INTERVAL);
    for (int i = 0; i < THREADS; i++)
        samples += world.threads[i].samples[PARK];
    assert_in_range(samples, 1, THREADS - 1);
    assert_int_equal(health_get(HEALTH_droppedQueueFull) - dropped, THREADS - samples);
}

TEST(steal_time_of_a_busy_thread_counts_as_waiting_for_a_cpu) {
    struct simulated_thread *thread = START(.steps = {{RUN, 3 * MS}, {STOLEN, MS}});
    poll_for(100 * SECOND, INTERVAL);
    assert_within(thread->recorded[WAIT_FOR_CPU], thread->spent[STOLEN], 100 * INTERVAL / 3);
}

TEST(a_long_wait_for_a_cpu_is_counted_once_and_in_few_samples) {
    struct simulated_thread *thread =
        START(.steps = {
                  {SLEEP, 50 * MS}, {RUN, 50 * MS}, {WAIT_FOR_CPU, 10 * SECOND}, {RUN, 50 * MS}});
    poll_for(5 * SECOND, INTERVAL);
    assert_within(thread->recorded[WAIT_FOR_CPU], 4400 * MS, 600 * MS);
    poll_for(10 * SECOND, INTERVAL);
    finish();
    assert_recorded(thread, WAIT_FOR_CPU, 1);
    assert_within(thread->recorded[SLEEP], 100 * MS, 2 * INTERVAL);
    assert_in_range(thread->samples[WAIT_FOR_CPU], 10, 20);
}

TEST(a_busy_thread_keeps_its_short_sleeps_on_an_overloaded_machine) {
    change_options(2 * MS, 2 * MS);
    struct simulated_thread *thread =
        START(.steps = {{RUN, 7 * MS}, {WAIT_FOR_CPU, 60 * MS}, {RUN, 8 * MS}, {SLEEP, MS}},
              .jitter_seed = 5);
    poll_for(100 * SECOND, 2 * MS);
    finish();
    assert_recorded(thread, SLEEP, 5);
}

TEST(the_wait_for_a_cpu_after_waking_does_not_count_as_being_blocked) {
    enum { CYCLES = 100 };
    struct simulated_thread *thread = START(.steps = {{SLEEP, 50 * MS},
                                                      {WAIT_FOR_CPU, 80 * MS},
                                                      {RUN, 30 * MS},
                                                      {PARK, 100 * MS},
                                                      {RUN, 30 * MS}});
    poll_for(CYCLES * (290 * MS), INTERVAL);
    finish();
    /* Polls cannot tell when a period ended any closer than their interval. */
    assert_within(thread->recorded[SLEEP], thread->spent[SLEEP], CYCLES * INTERVAL);
    assert_within(thread->recorded[PARK], thread->spent[PARK], CYCLES * INTERVAL);
}

/* Most steps are shorter than the time between two polls. */
TEST(each_step_gets_its_time_together_with_the_waits_for_a_cpu_that_follow_it) {
    for (int64_t scale = MS / 4; scale <= 16 * MS; scale *= 4) {
        struct simulated_thread *thread = START(.steps = {{SLEEP, 2 * scale},
                                                          {WAIT_FOR_CPU, 3 * scale},
                                                          {RUN, scale},
                                                          {READ, 12 * scale},
                                                          {WAIT_FOR_CPU, scale},
                                                          {RUN, scale},
                                                          {WAIT_FOR_CPU, 8 * scale},
                                                          {RUN, scale},
                                                          {PARK, 4 * scale},
                                                          {RUN, scale},
                                                          {PARK, 4 * scale},
                                                          {RUN, scale}},
                                                .jitter_seed = 11, .lifetime = 200 * SECOND);
        poll_for(201 * SECOND, INTERVAL);
        for (int kind = SLEEP; kind < KIND_COUNT; kind++) {
            int64_t truth = thread->spent[kind] + thread->delayed[kind];
            assert_within(thread->recorded[kind] + thread->recorded_delay[kind], truth, truth / 10);
        }
        assert_within(thread->recorded_delay[RUN], thread->delayed[RUN],
                      (thread->spent[RUN] + thread->delayed[RUN]) / 10);
    }
}

TEST(threads_that_stay_blocked_are_walked_once_and_take_turns_to_have_their_clocks_read) {
    enum { THREADS = 200, POLLS = 1000 };
    for (int i = 0; i < THREADS; i++)
        START(.steps = {{PARK, HOUR}});
    poll_for(SECOND, INTERVAL);
    world.cpu_clock_reads = 0;
    poll_for(POLLS * INTERVAL, INTERVAL);
    assert_in_range(world.cpu_clock_reads, 8 * POLLS, 16 * POLLS);
    assert_int_equal(world.walks, THREADS);

    blocked_invalidate(&world.blocked);
    blocked_poll(&world.blocked);
    assert_int_equal(world.walks, 2 * THREADS);
}

TEST(polling_is_idle_only_with_wait_off_and_no_change_in_native_methods) {
    START(.steps = {{READ, 5 * SECOND}, {RUN, HOUR}});
    poll_for(4 * SECOND, INTERVAL);
    assert_false(blocked_is_idle(&world.blocked, world.time));
    world.options.wait = 0;
    assert_true(blocked_is_idle(&world.blocked, world.time));
    poll_for(2 * SECOND, INTERVAL);
    assert_false(blocked_is_idle(&world.blocked, world.time));
}

static int64_t random_below(int64_t limit) {
    return (int64_t)(next_random(&world.seed) % (uint64_t)limit);
}

/* A thread must run to get from one kind of step to another. Steps last from 0.1 to 400 ms. */
static struct simulated_thread *start_random_thread(int64_t lifetime) {
    static const enum activity_kind kinds[] = {WAIT_FOR_CPU, SLEEP, OTHER_SLEEP, PARK, READ};
    struct simulated_thread plan = {.lifetime = lifetime,
                                    .jitter_seed = next_random(&world.seed),
                                    .has_fixed_signature = random_below(4) == 0};
    for (int64_t i = 0, count = 2 + 2 * random_below(8); i < count; i++)
        plan.steps[i] = (struct step){i % 2 ? kinds[random_below(COUNT_OF(kinds))] : RUN,
                                      100 * MICROSECOND << random_below(i % 2 ? 13 : 9)};
    return start_thread(plan);
}

/* Time can go missing only at the ends of a thread's account: before the first poll, and in a
 * remainder of less than an interval. That bound does not grow with the thread's life. */
static void check_random_schedules(uint64_t seed) {
    enum { THREADS = 8, ROUNDS = 60 };
    world_begin(INTERVAL, seed);
    pass(1);
    struct simulated_thread *threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        threads[i] = start_random_thread(i % 2 ? 0 : SECOND + random_below(20 * SECOND));
    poll_for(5 * INTERVAL, INTERVAL);
    for (int round = 0; round < ROUNDS; round++) {
        poll_for(1 + random_below(SECOND), INTERVAL << random_below(5));
        int64_t action = random_below(6);
        if (action < 2)
            flush(action);
        else if (action == 2)
            change_options(INTERVAL << random_below(2), INTERVAL << random_below(2));
    }
    finish();
    for (int i = 0; i < THREADS; i++) {
        int64_t error = recorded_off_cpu(threads[i]) - spent_off_cpu(threads[i]);
        if (llabs(error) > 3 * INTERVAL)
            fail_msg("seed %" PRIu64 ", thread %d: off by %" PRId64 " ns", seed, i, error);
        for (int kind = SLEEP; kind < KIND_COUNT; kind++)
            assert_true(threads[i]->spent[kind] > 0 || threads[i]->recorded[kind] == 0);
    }
    world_end();
}

TEST(on_random_schedules_each_threads_samples_add_up_to_its_time_off_the_cpu) {
    for (uint64_t seed = 1; seed <= 200; seed++)
        check_random_schedules(seed * 0x9e3779b97f4a7c15U);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fresh_test(a_thread_that_stays_blocked_gives_one_sample_for_each_flush),
        fresh_test(wall_time_is_cpu_time_plus_blocked_time_plus_waiting_for_a_cpu),
        fresh_test(each_stack_gets_the_time_that_the_thread_was_blocked_in_it),
        fresh_test(each_stack_gets_its_time_even_if_the_signature_never_changes),
        fresh_test(
            a_long_period_keeps_its_time_although_its_clock_was_last_read_long_before_its_end),
        fresh_test(time_goes_to_the_tag_that_the_thread_had),
        fresh_test(periods_shorter_than_their_interval_are_added_up_to_one),
        fresh_test(a_thread_that_wakes_between_any_two_polls_is_walked_only_as_often_as_wait_needs),
        fresh_test(such_a_thread_keeps_the_time_of_its_long_waits),
        fresh_test(such_a_thread_is_still_walked_in_every_poll_if_it_blocks_in_native_methods),
        fresh_test(threads_that_live_for_less_than_a_poll_interval_add_up_to_their_time),
        fresh_test(a_thread_that_outlives_a_poll_interval_gets_exactly_its_own_time),
        fresh_test(late_polls_keep_the_totals_right),
        fresh_test(only_a_complete_flush_queues_less_than_an_interval),
        fresh_test(forgetting_a_thread_queues_its_time_once),
        fresh_test(a_thread_that_ends_between_two_polls_has_its_last_sleep_on_its_last_stack),
        fresh_test(only_selected_threads_of_the_application_are_recorded),
        fresh_test(time_is_recorded_exactly_while_its_option_is_on),
        fresh_test(a_small_queue_is_drained_on_the_way_and_loses_nothing),
        fresh_test(a_poll_that_finds_the_queue_full_drops_samples_and_counts_them),
        fresh_test(steal_time_of_a_busy_thread_counts_as_waiting_for_a_cpu),
        fresh_test(a_long_wait_for_a_cpu_is_counted_once_and_in_few_samples),
        fresh_test(a_busy_thread_keeps_its_short_sleeps_on_an_overloaded_machine),
        fresh_test(the_wait_for_a_cpu_after_waking_does_not_count_as_being_blocked),
        fresh_test(
            threads_that_stay_blocked_are_walked_once_and_take_turns_to_have_their_clocks_read),
        fresh_test(each_step_gets_its_time_together_with_the_waits_for_a_cpu_that_follow_it),
        fresh_test(polling_is_idle_only_with_wait_off_and_no_change_in_native_methods),
        cmocka_unit_test(on_random_schedules_each_threads_samples_add_up_to_its_time_off_the_cpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
