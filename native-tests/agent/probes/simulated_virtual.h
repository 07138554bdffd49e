/* A JVM's virtual threads, for the code that samples those without a carrier. The linker redirects
 * all that this code reads of the heap to here. What is read depends only on the time.
 *
 * One set holds IDLE threads that never run, and ACTIVE ones that serve requests. Those all begin
 * together at BEGIN, and spend each request at the SITES in turn. */
#pragma once
#include "agent/base/clock.h"
#include "agent/hotspot/virtual_fields.h"
#include "agent/hotspot/virtual_thread.h"
#include "agent/probes/virtual_look.h"
#include "agent/probes/virtual_waits.h"
#include "native-tests/testing.h"
#include <stdlib.h>

#define BEGIN (100 * MILLISECOND)
#define GC_START (3 * SECOND)

enum { IDLE = 20000, ACTIVE = 200, MOST_REQUESTS = 32, BINS = 1 << 15, QUEUE_SIZE = 1 << 22 };
enum site {
    SITE_SLEEP,
    SITE_NAP,
    SITE_READ,
    SITE_LOCK,
    SITES,
    SITE_IDLE = SITES,
    SITE_BEFORE,
    SITE_GONE
};

static struct {
    struct capture capture;
    int64_t start;
    bool has_thread_for_each_request; /* Otherwise the active threads are the oldest, and loop. */
    int64_t ends[ACTIVE][MOST_REQUESTS * SITES]; /* Of each wait, from `start`. */
    int64_t spent[SITE_GONE], recorded[SITE_GONE];
} jvm_world;

/* The length of a GC pause at GC_START, which a test may set. No wait ends during it. */
static int64_t gc_length;

static inline bool is_in_gc(int64_t time) {
    return time >= GC_START && time < GC_START + gc_length;
}

/* The test defines this. The CPU time that it takes to read a thread may be added to its clocks. */
static void note_reading(bool is_close);

static inline int64_t first_active_id(void) {
    return jvm_world.has_thread_for_each_request ? IDLE + 1 : 1;
}

static inline enum site site_of(int64_t id, int *wait) {
    int64_t index = id - first_active_id(), time = now() - jvm_world.start;
    *wait = 0;
    if (index < 0 || (!jvm_world.has_thread_for_each_request && index >= ACTIVE))
        return id > 0 && id <= IDLE + ACTIVE ? SITE_IDLE : SITE_GONE;
    if (time < BEGIN)
        return jvm_world.has_thread_for_each_request ? SITE_GONE : SITE_BEFORE;
    while (*wait < MOST_REQUESTS * SITES && jvm_world.ends[index % ACTIVE][*wait] <= time)
        ++*wait;
    bool is_own = !jvm_world.has_thread_for_each_request || *wait / SITES == index / ACTIVE;
    return is_own && *wait < MOST_REQUESTS * SITES ? (enum site)(*wait % SITES) : SITE_GONE;
}

#define SIMULATE(function) __typeof__(function) simulate_##function __asm__("__wrap_" #function)
SIMULATE(heap_begin);
SIMULATE(thread_containers_open);
SIMULATE(thread_containers_visit);
SIMULATE(thread_containers_visit_thread);
SIMULATE(thread_containers_prefetch);
SIMULATE(virtual_thread_is);
SIMULATE(virtual_thread_id);
SIMULATE(virtual_thread_next_id);
SIMULATE(virtual_thread_is_in_use);
SIMULATE(virtual_look_briefly);
SIMULATE(virtual_look_closely);

bool simulate_heap_begin(struct heap_reader *reader) {
    return reader && !is_in_gc(now() - jvm_world.start);
}
bool simulate_virtual_thread_is_in_use(void) { return true; }

/* A thread's address is its id, and so is its hash. */
bool simulate_virtual_thread_is(uintptr_t object) { return object != 0; }
int64_t simulate_virtual_thread_id(uintptr_t thread) { return (int64_t)thread; }

int64_t simulate_virtual_thread_next_id(void) {
    int wait;
    site_of(first_active_id(), &wait);
    return IDLE + ACTIVE + 1 +
           (jvm_world.has_thread_for_each_request ? (wait / SITES + 3) * ACTIVE : 0);
}

bool simulate_thread_containers_open(const struct container *container, struct container_set *set) {
    *set = (struct container_set){.length = container->base == CONTAINER_ROOT ? BINS : 0};
    return true;
}

void simulate_thread_containers_prefetch(const struct container_set *set, const uint32_t *bins,
                                         unsigned count) {
    (void)set, (void)bins, (void)count;
}

bool simulate_thread_containers_visit(const struct container_set *set, uint32_t bin,
                                      container_visitor *visit, void *context) {
    if (set->length && site_of(bin % BINS, &(int){0}) != SITE_GONE)
        visit(context, &(struct container_member){.object = bin % BINS, .hash = bin % BINS});
    return true;
}

bool simulate_thread_containers_visit_thread(const struct container_set *set, uint32_t hash,
                                             int64_t id, container_visitor *visit, void *context) {
    (void)id;
    return simulate_thread_containers_visit(set, hash, visit, context);
}

enum look_result simulate_virtual_look_briefly(struct virtual_looker *looker,
                                               const struct container_member *member,
                                               struct virtual_look *look) {
    (void)looker;
    note_reading(false);
    look->state = STATE_PARKED;
    look->stratum = 1 + site_of((int64_t)member->object, &(int){0});
    return look->stratum == 1 + SITE_GONE ? LOOK_MOUNTED : LOOK_UNMOUNTED;
}

/* A stack is one frame, whose method handle is the site. */
enum look_result simulate_virtual_look_closely(struct virtual_looker *looker,
                                               struct capture *capture,
                                               const struct container_member *member,
                                               struct virtual_look *look) {
    (void)capture;
    note_reading(true);
    int wait;
    enum site site = site_of((int64_t)member->object, &wait);
    if (site == SITE_GONE)
        return LOOK_MOUNTED;
    uint64_t frame = frame_java(KIND_C2, (struct method_handle){site}, 0);
    struct walk_result stack = {
        .frames = &frame, .count = 1, .method = HEALTH_walkedFromOutside, .flaw = MARKER_NONE};
    struct known_stack *known = &looker->known[site];
    if (!known->stack)
        *known =
            (struct known_stack){site, .stack = blocked_stack_table_hold(&looker->stacks, &stack)};
    *look = (struct virtual_look){STATE_PARKED,
                                  1 + site,
                                  *known,
                                  .is_lock = site == SITE_LOCK,
                                  .lock = site == SITE_LOCK,
                                  .values = (uint64_t)wait,
                                  .thread.id = (int64_t)member->object};
    return LOOK_UNMOUNTED;
}

/* Does the writer's part. */
static inline void drain(void) {
    struct queue *queue = &jvm_world.capture.queue;
    for (const struct sample *sample; (sample = queue_front(queue)) != NULL; queue_pop(queue))
        if (sample->source == SOURCE_time)
            jvm_world.recorded[frame_handle(sample->frames[0]).bits] += sample->weight;
}

/* `spent` gets the truth for a recording of that length. */
static inline void jvm_world_begin(bool has_thread_for_each_request, int64_t length,
                                   uint64_t seed) {
    static const int64_t means[SITES] = {100 * MILLISECOND, 16 * MILLISECOND, 250 * MILLISECOND,
                                         330 * MILLISECOND};
    memset(&jvm_world, 0, sizeof jvm_world);
    jvm_world.start = now();
    jvm_world.has_thread_for_each_request = has_thread_for_each_request;
    jvm_world.spent[SITE_IDLE] = IDLE * length;
    for (int thread = 0; thread < ACTIVE; thread++) {
        for (int64_t wait = 0, from = BEGIN; wait < (int64_t)MOST_REQUESTS * SITES; wait++) {
            int64_t mean = means[wait % SITES];
            int64_t to = from + mean / 2 + (int64_t)(next_random(&seed) % (uint64_t)mean);
            to = is_in_gc(to) ? GC_START + gc_length : to;
            jvm_world.spent[wait % SITES] += min_i64(to, length) - min_i64(from, length);
            from = jvm_world.ends[thread][wait] = to;
        }
    }
    virtual_fields.thread_class = 1;
    queue_init(&jvm_world.capture.queue, calloc(1, QUEUE_SIZE), QUEUE_SIZE);
    capture_switch(&jvm_world.capture);
}

static inline void jvm_world_end(void) {
    capture_switch(NULL);
    free(jvm_world.capture.queue.bytes);
}
