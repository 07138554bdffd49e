/* Live objects and the address tracker: threads add objects while collections end, one thread
 * sweeps, and the writer lists. */
#include "agent/probes/live.h"

#include "agent/base/clock.h"
#include "agent/capture/current_thread.h"
#include "agent/hotspot/g1.h"
#include "agent/probes/address_tracker.h"
#include "native-tests/races/fake_jvm.h"
#include "native-tests/races/racing.h"
#include <stdlib.h>

enum { OBJECTS = 600, ALLOCATORS = RACERS - 1, PLENTY = 64 << 20 };

static struct fake_object objects[ALLOCATORS][OBJECTS];

__typeof__(g1_load) pretend_g1 __asm__("__wrap_g1_load");
__typeof__(g1_is_humongous) is_humongous __asm__("__wrap_g1_is_humongous");

bool pretend_g1(void) { return true; }

/* Only the first allocator is told that its objects are humongous, so they go to the tracker. The
 * thread that runs the pauses finds none, so each pause collects them all. */
static _Thread_local bool sees_humongous;

bool is_humongous(uintptr_t address) {
    (void)address;
    return sees_humongous;
}

/* Of the other allocator's objects, every second one is soon collected. */
static void allocate(unsigned racer) {
    sees_humongous = racer == 0;
    for (int i = 0; i < OBJECTS; i++) {
        struct sample *event = calloc(1, current_thread_copy_size(0, ""));
        event->time = now();
        event->weight = 1;
        expect(live_admit() == 0);
        live_add(fake_jni, fake_object_init(&objects[racer][i], "", 0), event, 0);
        atomic_store_explicit(&objects[racer][i].is_collected, i % 2, memory_order_relaxed);
        sched_yield();
    }
}

static void collect_and_sweep(void) {
    atomic_fetch_add_explicit(&fake_heap.collections, 1, memory_order_relaxed);
    address_tracker_note_pause();
    if (live_wants_sweep())
        live_sweep(fake_jni);
}

static void allocate_or_collect(unsigned racer) {
    if (racer < ALLOCATORS)
        allocate(racer);
    for (int i = 0; racer == ALLOCATORS && i < OBJECTS / 10; i++, sched_yield())
        collect_and_sweep();
}

static void count_object(void *count, const struct live_object *object) {
    *(int *)count += (int)object->weight;
}

static int count_survivors(void) {
    int count = 0;
    live_list(count_object, &count);
    return count;
}

TEST(exactly_the_survivors_are_left_after_objects_were_added_collected_and_listed_at_once) {
    fake_jvm_start();
    live_set_budget(fake_jni, PLENTY);
    race_begin(allocate_or_collect);
    while (race_goes_on())
        expect(count_survivors() <= ALLOCATORS * OBJECTS && live_memory() < PLENTY);
    race_end();
    collect_and_sweep();
    assert_int_equal(count_survivors(), OBJECTS / 2);
    assert_int_equal(address_tracker_count(), 0);
    live_set_budget(fake_jni, 0);
    assert_int_equal(live_memory(), 0);
    assert_int_equal(fake_jvm_reference_count(), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            exactly_the_survivors_are_left_after_objects_were_added_collected_and_listed_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
