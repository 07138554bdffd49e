/* Whole recordings, with real timers, signals and the poller thread. Threads start, run, sleep and
 * end, and the JVM call thread works, whether or not there is a recording. Only the JVM and the
 * walks are fakes. This covers thread discovery, the CPU meters and the accounts of blocked time.
 */
#include "agent/sampling/sampling.h"

#include "agent/base/clock.h"
#include "agent/base/health.h"
#include "agent/base/pages.h"
#include "agent/sampling/thread_discovery.h"
#include "agent/symbols/modules.h"
#include "native-tests/races/fake_jvm.h"
#include "native-tests/races/racing.h"
#include <stdlib.h>
#include <unistd.h>

enum { RECORDINGS = 4, CHANGES = 8, QUEUE_SIZE = 1 << 16, THREAD_CAPACITY = 1024 };

__typeof__(walk_interrupted) fake_walk_interrupted __asm__("__wrap_walk_interrupted");
__typeof__(walk_blocked) fake_walk_blocked __asm__("__wrap_walk_blocked");
__typeof__(walk_note_system_call) fake_note_system_call __asm__("__wrap_walk_note_system_call");

/* A walker is only a word here, which each walk writes. */
struct walker {
    uint64_t frame;
};

static struct walk_result fake_walk(struct walker *walker) {
    uint64_t *frame = &walker->frame;
    *frame = frame_native(1, 1);
    return (struct walk_result){.frames = frame, .count = 1, .flaw = MARKER_NONE};
}

struct walk_result fake_walk_interrupted(struct walker *walker, uintptr_t thread,
                                         const ucontext_t *context) {
    (void)thread, (void)context;
    return fake_walk(walker);
}

struct walk_result fake_walk_blocked(struct walker *walker, uintptr_t thread, struct position at) {
    (void)thread, (void)at;
    return fake_walk(walker);
}

void fake_note_system_call(struct walker *walker, long call) { (void)walker, (void)call; }

static struct fake_object thread_objects[RACERS];

static void *run_java_thread(void *object) {
    struct fake_java_thread self;
    fake_jvm_attach(&self);
    thread_discovery_java_thread_started(fake_jni, object);
    for (int i = 0; i < 4; i++) {
        for (int64_t end = now_cpu(0) + 5 * MILLISECOND; now_cpu(0) < end;) {
        }
        usleep(3000);
    }
    thread_discovery_java_thread_ended();
    return NULL;
}

static void act_as_jvm(unsigned racer) {
    for (int allowed = 0; !race_is_stopped();) {
        pthread_t thread;
        if (racer > 0) {
            if (pthread_create(&thread, NULL, run_java_thread, &thread_objects[racer].local) == 0)
                pthread_join(thread, NULL);
            continue;
        }
        thread_discovery_add_agent_thread(&allowed);
        thread_discovery_read_names(fake_jni);
        thread_discovery_apply_filter(fake_jni);
        thread_discovery_free_released(fake_jni);
        usleep(200);
    }
}

static int64_t running_samples, blocked_samples;

/* As the writer does. */
static void drain(void *context) {
    struct queue *queue = context;
    threads_lock();
    struct thread *retired = threads_take(LIST_ACCOUNTED);
    threads_unlock();
    for (uint64_t end = queue->head; queue->tail < end;) {
        const struct sample *sample = queue_front(queue);
        if (!sample) {
            sched_yield();
            continue;
        }
        char name[THREAD_NAME_SIZE];
        struct thread *thread = threads_at(sample->thread);
        thread->wants_name = true;
        bool is_java = thread_discovery_name(thread, name, &(int64_t){0});
        expect(!is_java || strcmp(name, "worker") == 0);
        running_samples += is_java && sample->state == STATE_RUNNING && sample->frame_count &&
                           sample->frames[0] == frame_native(1, 1);
        blocked_samples += sample->state != STATE_RUNNING && sample->frame_count;
        queue_pop(queue);
    }
    while (retired)
        retired = thread_discovery_release(retired);
}

static struct walker *new_walker(void) { return calloc(1, sizeof(struct walker)); }

static void change_everything(struct sampling *sampling, struct queue *queue, int round) {
    static const char *const filters[] = {"", "worker", "", "nobody"};
    struct options options = {.java = (1 + round % 2 * 4) * MILLISECOND,
                              .native = MILLISECOND,
                              .wait = round % 3 ? MILLISECOND : 0,
                              .timer = TIMER_POSIX};
    stpcpy(options.thread, filters[round % COUNT_OF(filters)]);
    struct error err;
    assert_true(sampling_change(sampling, &options, drain, queue, &err));
    assert_string_equal(sampling_timer_kind(sampling), "posix");
    if (round % 2)
        return;
    options.timer = TIMER_PERF;
    bool has_perf = sampling_can_use_perf(&options, &err);
    assert_int_equal(sampling_change(sampling, &options, drain, queue, &err), has_perf);
    assert_string_equal(sampling_timer_kind(sampling), has_perf ? "perf" : "posix");
}

static void record_once(void) {
    static struct capture capture;
    struct error err;
    capture = (struct capture){.walker_count = 2};
    queue_init(&capture.queue, pages_map(QUEUE_SIZE), QUEUE_SIZE);
    for (unsigned i = 0; i < 2; i++)
        capture.walkers[i] = (struct capture_walker){
            .walker = new_walker(),
            .stack_top = (char *)pages_map(CAPTURE_STACK_SIZE) + CAPTURE_STACK_SIZE};
    struct walker *walker = new_walker();
    assert_true(threads_start(THREAD_CAPACITY));
    struct sampling *sampling =
        sampling_create(&(struct options){.java = MILLISECOND, .native = MILLISECOND}, &capture,
                        walker, 1 << 20, &err);
    assert_non_null(sampling);
    proc_task_check();
    capture_switch(&capture);
    sampling_accept_threads(sampling);
    assert_true(sampling_start(sampling, &err));
    for (int round = 0; round < CHANGES; round++) {
        usleep(15000);
        sampling_flush(sampling, round % 2, drain, &capture.queue);
        change_everything(sampling, &capture.queue, round);
        usleep(15000);
        struct walker *old = walker;
        sampling_set_walker(sampling, walker = new_walker());
        free(old);
    }
    sampling_stop(sampling, drain, &capture.queue);
    sampling_destroy(sampling);
    threads_stop();
    free(walker);
    for (unsigned i = 0; i < 2; i++) {
        free(capture.walkers[i].walker);
        pages_unmap((char *)capture.walkers[i].stack_top - CAPTURE_STACK_SIZE, CAPTURE_STACK_SIZE);
    }
    pages_unmap(capture.queue.bytes, QUEUE_SIZE);
}

TEST(recordings_start_change_and_stop_among_threads_that_come_and_go_and_leave_nothing) {
    fake_jvm_start();
    assert_true(modules_start(NULL));
    int64_t memory = health_get(HEALTH_memory);
    for (int i = 0; i < RACERS; i++)
        fake_object_init(&thread_objects[i], "worker", i + 2);
    race_begin(act_as_jvm);
    /* On a busy machine it can take more recordings to get both kinds of samples. */
    for (int i = 0;
         i < RECORDINGS || (i < 25 * RECORDINGS && !(running_samples && blocked_samples)); i++)
        record_once();
    race_stop();
    race_end();
    thread_discovery_free_released(fake_jni);
    assert_true(running_samples > 0 && blocked_samples > 0);
    assert_int_equal(fake_jvm_reference_count(), 0);
    assert_int_equal(health_get(HEALTH_memory), memory);
    modules_stop();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            recordings_start_change_and_stop_among_threads_that_come_and_go_and_leave_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
