#include "agent/jfr/chunk.h"
#include "agent/jfr/event.h"
#include "agent/jfr/pools.h"
#include "agent/jfr/scan.h"
#include "agent/output/ring.h"
#include "common/jfr/encode.h"
#include "native-tests/testing.h"

enum { SAMPLES_PER_CHUNK = 10, TICKS_PER_SAMPLE = 100, TICKS_PER_CHUNK = 1000 };

static struct ring ring;
static struct buffer events, pools;

static int set_up(void **state) {
    (void)state;
    ring = (struct ring){.budget = 1 << 20};
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    ring_free(&ring);
    buffer_free(&events);
    buffer_free(&pools);
    return 0;
}

static void put_health(int64_t ticks, int64_t samples) {
    flush_put_health(&events, ticks, (int64_t[HEALTH_FIELD_COUNT]){[HEALTH_samples] = samples});
}

static void add_chunk(void) {
    int64_t start = (int64_t)ring.added * TICKS_PER_CHUNK;
    struct chunk_image image = {0};
    buffer_clear(&events);
    for (int64_t i = 0; i < SAMPLES_PER_CHUNK; i++)
        event_put_sample(
            &events, &(struct sample_event){.ticks = start + i * TICKS_PER_SAMPLE, .weight = 1});
    put_health(start + TICKS_PER_CHUNK, SAMPLES_PER_CHUNK);
    assert_true(chunk_image_add(
        &image,
        &(struct flush){&events, &pools, .new_chunk = true, .start_ticks = start,
                        .end_ticks = start + TICKS_PER_CHUNK, .samples = SAMPLES_PER_CHUNK},
        true));
    ring_evict(&ring, &image);
    ring_add(&ring, &image);
}

struct found {
    int64_t count, first_ticks, weight, health_samples;
    bool has_ended;
};

static void read_events(const uint8_t *at, const uint8_t *end, struct found *found) {
    for (struct scanned_event event; at < end; at = event.end) {
        event = scan_event(at);
        if (event_is_sample(event.type)) {
            struct sample_event sample = event_read_sample(event.fields);
            found->first_ticks = found->count++ ? found->first_ticks : sample.ticks;
            found->weight += sample.weight;
        } else if (event.type == JFR_HEALTH) {
            scan_number(&event.fields);
            found->health_samples += (int64_t)scan_number(&event.fields);
        }
    }
}

static struct found read_dump(struct ring_cursor cursor) {
    struct found found = {0};
    for (struct buffer chunk = {0}; ring_dump(&ring, &cursor, &chunk); buffer_free(&chunk)) {
        assert_false(found.has_ended);
        found.has_ended = chunk.data[CHUNK_HEADER_SIZE - 1] & CHUNK_IS_LAST;
        read_events(chunk.data + CHUNK_HEADER_SIZE, chunk.data + chunk.size, &found);
    }
    return found;
}

TEST(a_dump_of_a_ring_by_count_has_exactly_the_newest_samples) {
    for (int64_t limit = 1; limit <= 35; limit++) {
        ring_free(&ring);
        ring = (struct ring){.limit.amount = limit, .budget = ring.budget};
        for (int i = 0; i < 6; i++)
            add_chunk();
        struct found found = read_dump(ring_begin_dump(&ring, 0));
        assert_int_equal(found.count, limit);
        assert_int_equal(found.first_ticks, (60 - limit) * TICKS_PER_SAMPLE);
        assert_in_range(found.health_samples, limit - 1, limit);
        assert_true(found.has_ended);
        assert_in_range(ring.samples, limit, limit + SAMPLES_PER_CHUNK - 1);
    }
}

TEST(a_dump_goes_back_no_further_than_the_ring_or_the_request) {
    ring.limit.nanos = 2500;
    for (int i = 0; i < 6; i++)
        add_chunk();
    assert_int_equal(read_dump(ring_begin_dump(&ring, 0)).first_ticks, 3500);
    assert_int_equal(read_dump(ring_begin_dump(&ring, 9000)).first_ticks, 3500);
    assert_int_equal(read_dump(ring_begin_dump(&ring, 250)).count, 2);
}

TEST(the_ring_stays_within_its_budget) {
    ring = (struct ring){.limit.amount = 1000000, .budget = 4096};
    for (int i = 0; i < 100; i++)
        add_chunk();
    assert_in_range(ring.bytes, 2048, 4096 + 256);
    struct found found = read_dump(ring_begin_dump(&ring, 0));
    assert_int_equal(found.first_ticks,
                     INT64_C(100) * TICKS_PER_CHUNK - (int64_t)found.count * TICKS_PER_SAMPLE);
}

TEST(a_dump_that_the_ring_overtakes_has_no_last_chunk) {
    ring.limit.amount = 20;
    for (int i = 0; i < 3; i++)
        add_chunk();
    struct ring_cursor cursor = ring_begin_dump(&ring, 0);
    add_chunk();
    assert_false(read_dump(cursor).has_ended);
}

TEST(a_sample_that_spans_the_cut_keeps_the_part_after_it) {
    struct buffer left = {0};
    struct found found = {0};
    event_put_sample(&events, &(struct sample_event){
                                  .ticks = 0, .span = 100, .weight = 7, .state = STATE_PARKED});
    event_put_sample(&events, &(struct sample_event){
                                  .ticks = 100, .span = 400, .weight = 80, .state = STATE_PARKED});
    trim_events(&(struct trim){.from = 400}, &events, &left);
    read_events(left.data, left.data + left.size, &found);
    assert_int_equal(found.count, 1);
    assert_int_equal(found.first_ticks, 400);
    assert_int_equal(found.weight, 20);
    buffer_free(&left);
}

static void put_thread(struct pools *to, uint64_t id, const char *name) {
    struct buffer *out = pools_add_as(to, POOL_THREAD, id);
    jfr_put_string(out, name);
    buffer_append(out, (uint8_t[5]){0}, 5);
}

TEST(a_self_contained_flush_gets_just_the_entries_that_it_uses) {
    struct pools source = {0};
    struct chunk_image image = {0};
    struct buffer chosen = {0};
    put_thread(&source, 1, "wanted");
    put_thread(&source, 2, "unused");
    unsigned count = pools_take(&source, &pools);
    assert_true(
        chunk_image_add(&image, &(struct flush){&events, &pools, count, .new_chunk = true}, false));
    event_put_sample(&events, &(struct sample_event){.thread = 1});
    event_put_sample(&events, &(struct sample_event){.thread = 1});

    assert_int_equal(chunk_image_select(&image, &events, &chosen), 1);

    put_thread(&source, 1, "wanted");
    buffer_clear(&pools);
    pools_take(&source, &pools);
    assert_int_equal(chosen.size, pools.size);
    assert_memory_equal(chosen.data, pools.data, pools.size);
    buffer_free(&chosen);
    chunk_image_free(&image);
    pools_end_chunk(&source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fresh_test(a_dump_of_a_ring_by_count_has_exactly_the_newest_samples),
        fresh_test(a_dump_goes_back_no_further_than_the_ring_or_the_request),
        fresh_test(the_ring_stays_within_its_budget),
        fresh_test(a_dump_that_the_ring_overtakes_has_no_last_chunk),
        fresh_test(a_sample_that_spans_the_cut_keeps_the_part_after_it),
        fresh_test(a_self_contained_flush_gets_just_the_entries_that_it_uses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
