/* Java threads that follow a given schedule on a simulated clock, for the code that accounts for
 * blocked time. The linker redirects all that this code reads of the outside world to here. */
#pragma once
#include "agent/base/clock.h"
#include "agent/sampling/blocked.h"
#include "agent/sampling/blocked_location.h"
#include "native-tests/testing.h"
#include <stdlib.h>

/* What a thread does. The kinds from SLEEP on are blocked, each in a stack of its own. */
enum activity_kind { RUN, WAIT_FOR_CPU, STOLEN, SLEEP, OTHER_SLEEP, PARK, READ, KIND_COUNT };

struct step {
    enum activity_kind kind;
    int64_t duration;
};

struct simulated_thread {
    struct step steps[64]; /* Repeated for as long as the thread lives. */
    size_t step_count;
    int64_t lifetime;
    uint64_t jitter_seed;     /* Unless 0, each step lasts from 0.5 to 1.5 of its duration. */
    bool has_fixed_signature; /* As if it neither allocated nor changed its last Java frame. */
    uint64_t tag;

    struct thread *entry; /* NULL once it has ended. */
    size_t steps_done;
    int64_t step_left, step_spent;
    int64_t spent[KIND_COUNT]; /* The truth. */
    int64_t recorded[KIND_COUNT], samples[KIND_COUNT], tagged;
    /* The same again for the waits for a CPU, by the step that they follow. */
    int64_t delayed[KIND_COUNT], recorded_delay[KIND_COUNT];
    struct context_switches switches;
    int64_t recorded_until; /* The end of its last blocked sample. */
};

enum { MOST_THREADS = 256, QUEUE_SIZE = 1 << 20, SMALL_QUEUE_SIZE = 1 << 11 };

static struct {
    struct capture capture;
    int64_t time;
    struct simulated_thread threads[MOST_THREADS]; /* By the index of their entry. */
    struct options options;
    struct blocked blocked;
    pid_t last_tid;
    uint64_t seed;
    int64_t cpu_clock_reads, walks, blocked_total;
} world;

static inline enum activity_kind current_kind(const struct simulated_thread *thread) {
    return thread->steps[thread->steps_done % thread->step_count].kind;
}

static inline enum thread_state state_of(enum activity_kind kind) {
    return kind == READ ? STATE_IN_NATIVE : kind == PARK ? STATE_PARKED : STATE_SLEEPING;
}

static inline struct simulated_thread *thread_of(pid_t tid) {
    return &world.threads[threads_index(threads_find(tid))];
}

int simulate_clock(clockid_t clock, struct timespec *time) __asm__("__wrap_clock_gettime");
__typeof__(proc_task_read_schedule) simulate_run_delay __asm__("__wrap_proc_task_read_schedule");
__typeof__(proc_task_read_switches) simulate_switches __asm__("__wrap_proc_task_read_switches");
uint64_t simulate_signature(uintptr_t java_thread) __asm__("__wrap_java_thread_signature");
__typeof__(blocked_location_find) simulate_location __asm__("__wrap_blocked_location_find");

int simulate_clock(clockid_t clock, struct timespec *time) {
    if (clock == CLOCK_MONOTONIC) {
        *time = now_as_timespec(world.time);
        return 0;
    }
    const struct simulated_thread *thread = thread_of(~clock >> 3);
    world.cpu_clock_reads++;
    *time = now_as_timespec(thread->spent[RUN]);
    return thread->entry ? 0 : -1;
}

/* The kernel adds a wait for a CPU to the run delay only when that wait ends. */
struct schedule_statistics simulate_run_delay(pid_t tid) {
    const struct simulated_thread *thread = thread_of(tid);
    int64_t under_way = current_kind(thread) == WAIT_FOR_CPU ? thread->step_spent : 0;
    return (struct schedule_statistics){thread->entry ? thread->spent[WAIT_FOR_CPU] - under_way
                                                      : -1,
                                        thread->switches.voluntary + thread->switches.involuntary};
}

struct context_switches simulate_switches(pid_t tid) {
    return thread_of(tid)->switches;
}

/* The step whose stack the thread is in. A wait for a CPU is a part of the step before it. */
static inline enum activity_kind current_place(const struct simulated_thread *thread) {
    size_t before = (thread->steps_done + thread->step_count - 1) % thread->step_count;
    return current_kind(thread) == WAIT_FOR_CPU ? thread->steps[before].kind : current_kind(thread);
}

uint64_t simulate_signature(uintptr_t java_thread) {
    const struct simulated_thread *thread = (const struct simulated_thread *)java_thread;
    return thread->has_fixed_signature ? 1 : 1 + (uint64_t)thread->spent[RUN];
}

/* A stack is one frame, whose method handle is the kind of step. */
struct blocked_location simulate_location(struct walker *walker, const struct options *options,
                                          const struct thread *entry, uintptr_t java_thread,
                                          int64_t cpu, bool was_busy) {
    static uint64_t frame;
    (void)walker, (void)java_thread, (void)cpu, (void)was_busy;
    const struct simulated_thread *thread = thread_of(entry->tid);
    bool is_runnable = current_kind(thread) == WAIT_FOR_CPU && options->wait;
    enum activity_kind kind = is_runnable ? current_place(thread) : current_kind(thread);
    struct blocked_location found = {.state = state_of(kind), .lacks_leaf = is_runnable};
    if (kind >= SLEEP)
        found.kind = is_runnable && kind == READ ? FOUND_RUNNABLE : FOUND_BLOCKED;
    else
        found.kind = is_runnable ? FOUND_PREEMPTED : FOUND_RUNNING;
    found.has_stack =
        kind >= SLEEP && (options->wait || blocked_location_interval(options, found.state));
    if (found.has_stack) {
        world.walks++;
        frame = frame_java(KIND_C2, (struct method_handle){kind}, 0);
        found.stack = (struct walk_result){
            .frames = &frame, .count = 1, .method = HEALTH_walkedFromOutside, .flaw = MARKER_NONE};
        found.context.tag = thread->tag;
    }
    return found;
}

/* Does the writer's part. */
static inline void drain(void) {
    struct queue *queue = &world.capture.queue;
    for (const struct sample *sample; (sample = queue_front(queue)) != NULL; queue_pop(queue)) {
        struct simulated_thread *thread = &world.threads[sample->thread];
        enum activity_kind place = sample->frame_count ? frame_handle(sample->frames[0]).bits : RUN;
        enum activity_kind kind = sample->state == STATE_WAITING_FOR_CPU ? WAIT_FOR_CPU : place;
        thread->recorded_delay[place] += kind == WAIT_FOR_CPU ? sample->weight : 0;
        assert_int_equal(sample->state,
                         kind == WAIT_FOR_CPU ? STATE_WAITING_FOR_CPU : state_of(kind));
        assert_true(sample->weight > 0 && sample->span >= 0);
        assert_true(sample->time + sample->span <= world.time);
        thread->recorded[kind] += sample->weight;
        thread->samples[kind]++;
        thread->tagged += sample->context.tag ? sample->weight : 0;
        if (kind == WAIT_FOR_CPU)
            continue;
        assert_true(sample->time >= thread->recorded_until);
        thread->recorded_until = sample->time + sample->span;
        world.blocked_total += sample->weight;
    }
}

static inline void begin_step(struct simulated_thread *thread) {
    int64_t duration = thread->steps[thread->steps_done % thread->step_count].duration;
    thread->step_spent = 0;
    thread->switches.voluntary += current_kind(thread) >= SLEEP;
    thread->switches.involuntary +=
        current_kind(thread) == WAIT_FOR_CPU && current_place(thread) < SLEEP;
    thread->step_left =
        thread->jitter_seed
            ? duration / 2 + (int64_t)(next_random(&thread->jitter_seed) % (uint64_t)duration)
            : duration;
}

/* As JVMTI's ThreadStart event would. A lifetime of 0 is for ever. */
static inline struct simulated_thread *start_thread(struct simulated_thread plan) {
    struct thread *entry = threads_add(++world.last_tid);
    assert_non_null(entry);
    struct simulated_thread *thread = &world.threads[threads_index(entry)];
    *thread = plan;
    while (thread->steps[thread->step_count].duration)
        thread->step_count++;
    thread->lifetime = plan.lifetime ? plan.lifetime : INT64_MAX;
    thread->entry = entry;
    begin_step(thread);
    entry->started.time = world.time;
    entry->started.cpu = 0;
    entry->is_selected = true;
    entry->java_thread = (uintptr_t)thread;
    return thread;
}

#define START(...) start_thread((struct simulated_thread){__VA_ARGS__})

static inline void advance_thread(struct simulated_thread *thread, int64_t duration) {
    int64_t lived = min_i64(duration, thread->lifetime);
    for (int64_t left = lived, part; left > 0; left -= part) {
        part = min_i64(left, thread->step_left);
        thread->spent[current_kind(thread)] += part;
        thread->delayed[current_place(thread)] += current_kind(thread) == WAIT_FOR_CPU ? part : 0;
        thread->step_spent += part;
        if ((thread->step_left -= part) == 0) {
            thread->steps_done++;
            begin_step(thread);
        }
    }
    if ((thread->lifetime -= lived) == 0) { /* As JVMTI's ThreadEnd event would. */
        thread->entry->ended.time = world.time + lived;
        thread->entry->ended.cpu = thread->spent[RUN];
        thread->entry->java_thread = 0;
        thread->entry = NULL;
    }
}

/* Lets time pass without a poll. */
static inline void pass(int64_t duration) {
    for (uint32_t i = 0; i < threads_limit(); i++)
        if (world.threads[i].entry)
            advance_thread(&world.threads[i], duration);
    world.time += duration;
}

/* Lets time pass with polls at random moments, `gap` apart on average, and one at the end. */
static inline void poll_for(int64_t duration, int64_t gap) {
    for (int64_t end = world.time + duration; world.time < end;) {
        pass(min_i64(end - world.time,
                     gap / 2 + (int64_t)(next_random(&world.seed) % (uint64_t)gap)));
        blocked_poll(&world.blocked);
        drain();
    }
}

/* These two return how often the queue had to be drained on the way. */
static inline int flush(bool is_complete) {
    int drains = 0;
    for (uint32_t next = 0; !blocked_flush(&world.blocked, &next, is_complete); drains++)
        drain();
    drain();
    return drains;
}

static inline int finish(void) {
    int drains = 0;
    for (; !blocked_finish(&world.blocked); drains++)
        drain();
    drain();
    return drains;
}

static inline void change_options(int64_t native, int64_t wait) {
    flush(true);
    world.options.native = native;
    world.options.wait = wait;
    blocked_invalidate(&world.blocked);
    drain();
}

static inline int64_t sum_from(const int64_t times[KIND_COUNT], enum activity_kind first) {
    int64_t sum = 0;
    for (int kind = first; kind < KIND_COUNT; kind++)
        sum += times[kind];
    return sum;
}

static inline void world_begin(int64_t interval, uint64_t seed) {
    memset(&world, 0, sizeof world);
    world.time = 1000 * SECOND;
    world.seed = seed;
    world.options.native = world.options.wait = interval;
    queue_init(&world.capture.queue, calloc(1, QUEUE_SIZE), QUEUE_SIZE);
    assert_true(threads_start(MOST_THREADS));
    assert_true(blocked_init(&world.blocked, &world.options, &world.capture, NULL, 1 << 20));
}

/* Every stack must have been released. */
static inline void world_end(void) {
    finish();
    assert_int_equal(world.blocked.stacks.size, 0);
    assert_int_equal(world.blocked.tracked_count, 0);
    blocked_free(&world.blocked);
    threads_stop();
    free(world.capture.queue.bytes);
}
