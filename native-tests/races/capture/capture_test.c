/* The walkers that threads claim, and a capture that is switched off under its users. */
#include "agent/capture/capture.h"

#include "native-tests/races/racing.h"
#include <stdlib.h>

enum { RECORDINGS = 30, SAMPLES = 20, QUEUE_SIZE = 1 << 12, WALKERS = RACERS - 1 };

/* A walker is only a word here, which its user writes and reads as a walk would. */
struct walker {
    uint64_t frame;
};

static void submit_samples(unsigned racer) {
    while (!race_is_stopped()) {
        struct capture *capture = capture_enter();
        struct capture_walker *claim = capture ? capture_claim_walker(capture) : NULL;
        if (claim) {
            uint64_t *frame = &claim->walker->frame;
            *frame = racer;
            sched_yield();
            capture_submit(capture, &(struct sample){.thread = racer},
                           &(struct walk_result){.frames = frame, .count = 1, .flaw = MARKER_NONE});
            capture_release_walker(claim);
        }
        capture_leave();
    }
}

static void record_once(void) {
    struct capture *capture = aligned_alloc(_Alignof(struct capture), sizeof *capture);
    *capture = (struct capture){.walker_count = WALKERS};
    queue_init(&capture->queue, calloc(1, QUEUE_SIZE), QUEUE_SIZE);
    for (int i = 0; i < WALKERS; i++)
        capture->walkers[i].walker = malloc(sizeof(struct walker));
    capture_switch(capture);
    for (int taken = 0; taken < SAMPLES; sched_yield()) {
        const struct sample *sample = queue_front(&capture->queue);
        if (!sample)
            continue;
        expect(sample->frames[0] == sample->thread);
        queue_pop(&capture->queue);
        taken++;
    }
    capture_switch(NULL);
    for (int i = 0; i < WALKERS; i++)
        free(capture->walkers[i].walker);
    free(capture->queue.bytes);
    free(capture);
}

TEST(a_walker_has_one_user_and_a_capture_has_none_once_it_is_off) {
    race_begin(submit_samples);
    for (int i = 0; i < RECORDINGS; i++)
        record_once();
    race_stop();
    race_end();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_walker_has_one_user_and_a_capture_has_none_once_it_is_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
