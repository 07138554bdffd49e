/* How the time source downsamples for a consumer whose interval is longer than the agent's. */
#include "agent/jfr/scan.h"
#include "agent/model/threads.h"
#include "agent/sources/source_set.h"
#include "native-tests/testing.h"

#define INTERVAL (100 * MILLISECOND)

static struct options options;
static struct source_environment environment;
static struct encoder encoder;
static struct source_set sources_of_consumer;
static int64_t elapsed;

struct total {
    int64_t count, weight;
};

static int set_up(void **state) {
    (void)state;
    static struct symbol_cache symbols;
    options_init(&options);
    options.java = options.wait = INTERVAL;
    options.counters = 0;
    environment = (struct source_environment){.combined = options, .consumers = 2};
    environment.combined.java = environment.combined.wait = MILLISECOND;
    encoder = (struct encoder){.chunk = 1, .flush = 1};
    assert_true(threads_start(4) && threads_add(1));
    assert_true(encoder_open(&encoder, &options, &symbols));
    assert_true(source_set_open(&sources_of_consumer, &encoder, &environment));
    source_set_configure(&sources_of_consumer, NULL);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    source_set_close(&sources_of_consumer);
    encoder_close(&encoder);
    threads_stop();
    return 0;
}

/* The thread is in that state for `nanos`, which the agent queues in samples of 10 ms. */
static void spend(enum thread_state state, int64_t nanos) {
    const int64_t piece = 10 * MILLISECOND;
    for (int64_t end = elapsed + nanos; elapsed < end; elapsed += piece)
        source_set_encode(&sources_of_consumer,
                          &(struct sample){.time = encoder.origin + elapsed,
                                           .weight = piece,
                                           .span = state == STATE_RUNNING ? 0 : piece,
                                           .state = state,
                                           .walk_counter = HEALTH_walkedDecoded,
                                           .flaw = MARKER_NONE});
}

static struct total recorded(enum thread_state state) {
    struct total total = {0};
    source_set_flush(&sources_of_consumer, false);
    for (const uint8_t *at = encoder.events.data; at < encoder.events.data + encoder.events.size;
         at = scan_event(at).end) {
        struct sample_event event = event_read_sample(scan_event(at).fields);
        total.count += event.state == state;
        total.weight += event.state == state ? event.weight : 0;
    }
    return total;
}

TEST(a_long_wait_that_comes_in_pieces_is_one_sample) {
    spend(STATE_PARKED, 50 * INTERVAL);

    assert_int_equal(recorded(STATE_PARKED).count, 1);
    assert_int_equal(recorded(STATE_PARKED).weight, 50 * INTERVAL);
}

TEST(short_waits_between_long_ones_keep_their_share_of_the_time) {
    for (int i = 0; i < 100; i++) {
        spend(i % 2 ? STATE_PARKED : STATE_MONITOR, 5 * INTERVAL);
        spend(STATE_SLEEPING, 3 * INTERVAL / 10);
    }

    assert_in_range(recorded(STATE_SLEEPING).weight, 29 * INTERVAL, 31 * INTERVAL);
    assert_int_equal(recorded(STATE_PARKED).weight, 250 * INTERVAL);
}

TEST(downsampling_goes_on_until_the_agent_has_fallen_back_to_the_last_consumers_interval) {
    environment.consumers = 1;
    spend(STATE_RUNNING, 20 * INTERVAL);

    assert_int_equal(recorded(STATE_RUNNING).count, 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fresh_test(a_long_wait_that_comes_in_pieces_is_one_sample),
        fresh_test(short_waits_between_long_ones_keep_their_share_of_the_time),
        fresh_test(
            downsampling_goes_on_until_the_agent_has_fallen_back_to_the_last_consumers_interval),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
