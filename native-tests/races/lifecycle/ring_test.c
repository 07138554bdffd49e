/* The ring has no lock: other threads reach it by requests, which the writer thread runs. */
#include "agent/output/ring.h"

#include "agent/base/clock.h"
#include "agent/jfr/event.h"
#include "agent/lifecycle/writer_request.h"
#include "native-tests/races/racing.h"

enum { DUMPS = 30, KEPT = 4 };

static struct ring ring = {.limit.amount = KEPT, .budget = 1 << 20};
static struct wakeup wakeup;
static struct writer_requests requests;
static pthread_mutex_t sending = PTHREAD_MUTEX_INITIALIZER;

static bool dump(void *out, struct error *err) {
    struct ring_cursor cursor = ring_begin_dump(&ring, 0);
    int chunks = 0;
    while (ring_dump(&ring, &cursor, out))
        chunks++;
    return chunks >= KEPT || error_set(err, "only %d chunks", chunks);
}

static void ask_for_dumps(unsigned racer) {
    (void)racer;
    for (int i = 0; i < DUMPS; i++) {
        struct buffer bytes = {0};
        struct error err;
        pthread_mutex_lock(&sending);
        bool is_done = writer_request_send(&requests, dump, &bytes, &err) == REQUEST_DONE;
        pthread_mutex_unlock(&sending);
        expect(is_done && memcmp(bytes.data, "FLR", sizeof "FLR") == 0);
        buffer_free(&bytes);
    }
}

static void add_chunk(void) {
    struct chunk_image image = {.samples = 1};
    event_put_sample(&image.events, &(struct sample_event){.weight = 1});
    ring_add(&ring, &image);
    ring_evict(&ring, &image);
}

TEST(dumps_for_other_threads_are_whole_while_the_ring_turns) {
    for (int i = 0; i < KEPT; i++)
        add_chunk();
    writer_request_init(&requests);
    writer_request_accept(&requests, &wakeup);
    race_begin(ask_for_dumps);
    while (race_goes_on()) {
        add_chunk();
        writer_request_serve(&requests);
        wakeup_wait(&wakeup, now() + MILLISECOND);
    }
    writer_request_accept(&requests, NULL);
    race_end();
    ring_free(&ring);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dumps_for_other_threads_are_whole_while_the_ring_turns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
