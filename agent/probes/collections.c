#include "agent/probes/collections.h"

#include "agent/base/clock.h"
#include "agent/capture/capture.h"
#include "agent/hotspot/collector.h"
#include "agent/hotspot/heap.h"

struct collection {
    uint32_t number;
    int64_t start, paused;
    struct collection_extra extra;
    char cause[COLLECTOR_CAUSE_SIZE];
};

/* As the pause began. Only the VM thread uses these two. */
static struct {
    uint32_t collections, full_collections;
    int64_t used;
} before;
static struct {
    uint32_t count;
    bool is_pause_counted;
} cycles;

/* The concurrent cycle. The thread that has made it TAKEN may use it. */
enum cycle_state { NONE, OPEN, TAKEN };
static _Atomic enum cycle_state cycle_state;
static struct collection cycle;

static _Atomic int64_t freed_at, used_when_freed;

void collections_note_freed(void) {
    used_when_freed = collector_used();
    freed_at = now();
}

static void submit(struct collection *collection, int64_t end, int64_t used) {
    int64_t freed = freed_at;
    if (freed > collection->start && freed <= end) {
        end = freed;
        used = used_when_freed;
    }
    collection->extra.used_after = used;
    struct capture *capture = capture_enter();
    if (capture)
        capture_submit_with_extra(capture,
                                  &(struct sample){.source = SOURCE_gc_pause,
                                                   .time = collection->start,
                                                   .span = end - collection->start,
                                                   .weight = collection->paused,
                                                   .number = collection->number,
                                                   .is_text = true},
                                  &(struct walk_result){0}, collection->cause, &collection->extra,
                                  sizeof collection->extra);
    capture_leave();
}

void collections_begin_pause(void) {
    before.collections = heap_collections();
    before.full_collections = heap_full_collections();
    before.used = collector_used();
}

/* The JVM formats its line more than once. */
void collections_count_cycle(void) {
    cycles.count += !cycles.is_pause_counted;
    cycles.is_pause_counted = true;
}

uint32_t collections_number(void) {
    return collector_is_shenandoah() ? cycles.count : heap_collections();
}

static struct collection begin_collection(int64_t start) {
    struct collection collection = {.number = collections_number(), .start = start};
    collection.extra.used_before = before.used;
    collection.extra.is_full = heap_full_collections() != before.full_collections;
    collector_cause(collection.cause);
    return collection;
}

static void add_pause(struct collection *collection, int64_t length) {
    collection->paused += length;
    collection->extra.longest_pause = max_i64(collection->extra.longest_pause, length);
}

/* If another thread has the cycle, this pause is left out of its sum. */
static void add_to_cycle(int64_t start, int64_t end) {
    enum cycle_state state = cycle_state;
    if (state == TAKEN || !atomic_compare_exchange_strong(&cycle_state, &state, TAKEN))
        return;
    bool is_new = cycle.number != collections_number();
    if (is_new && state == OPEN)
        submit(&cycle, start, before.used);
    if (is_new)
        cycle = begin_collection(start);
    add_pause(&cycle, end - start);
    if (collector_is_shenandoah())
        collections_note_freed();
    cycle_state = is_new ? OPEN : state;
}

/* G1 and CMS also pause for their marking, which collects nothing and has no cause. */
void collections_end_pause(int64_t start, int64_t end) {
    cycles.is_pause_counted = false;
    if (collector_is_concurrent()) {
        add_to_cycle(start, end);
    } else if (heap_collections() != before.collections) {
        struct collection collection = begin_collection(start);
        add_pause(&collection, end - start);
        submit(&collection, end, collector_used());
    }
}

void collections_check_cycle(void) {
    if (cycle_state != OPEN || !collector_is_idle() ||
        !atomic_compare_exchange_strong(&cycle_state, &(enum cycle_state){OPEN}, TAKEN))
        return;
    struct collection ended = cycle;
    cycle_state = NONE;
    submit(&ended, now(), collector_used());
}
