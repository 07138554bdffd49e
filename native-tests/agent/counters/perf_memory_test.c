#include "agent/counters/perf_memory.h"
#include "native-tests/testing.h"
#include <pthread.h>
#include <sched.h>
#include <stdio.h>

enum { SIZE = 8192, OWN_COUNT = 2 };

static struct {
    _Alignas(8) uint8_t bytes[SIZE];
    _Atomic uintptr_t top;
} jvm;
#define PROLOGUE ((volatile struct perf_prologue *)jvm.bytes)

/* A thread of the JVM that adds an entry, one load or store at a time. */
enum step { LOAD_TOP, STORE_TOP, LOAD_COUNT, STORE_COUNT, STORE_USED, WRITE, STEP_COUNT };
static struct adder {
    enum step step;
    uintptr_t place;
    uint32_t count;
    struct buffer entry;
    int finished;
} adder;

static void encode(struct buffer *out, const char *prefix, int number) {
    char name[64];
    snprintf(name, sizeof name, "%s.%d", prefix, number);
    perfdata_encode(out, &(struct perf_entry){name, NULL, number, PERF_VARIABLE, PERF_NONE}, 0);
}

static void take_step(void) {
    if (adder.step == LOAD_TOP) {
        if (!adder.entry.size)
            encode(&adder.entry, "application", adder.finished);
        adder.place = atomic_load(&jvm.top);
    } else if (adder.step == STORE_TOP) {
        atomic_store(&jvm.top, adder.place + adder.entry.size);
    } else if (adder.step == LOAD_COUNT) {
        adder.count = PROLOGUE->entry_count;
    } else if (adder.step == STORE_COUNT) {
        PROLOGUE->entry_count = adder.count + 1;
    } else if (adder.step == STORE_USED) {
        PROLOGUE->used = (uint32_t)(adder.place + adder.entry.size - (uintptr_t)jvm.bytes);
    } else {
        memcpy((void *)adder.place, adder.entry.data, adder.entry.size);
        buffer_free(&adder.entry);
        adder.finished++;
    }
    adder.step = (adder.step + 1) % STEP_COUNT;
}

static void take_steps(int count) {
    while (count-- > 0)
        take_step();
}

static void finish_entry(void) {
    while (adder.step != LOAD_TOP)
        take_step();
}

static void start_jvm(int64_t end_time) {
    memset(jvm.bytes, 0, SIZE);
    memcpy(jvm.bytes,
           &(struct perf_prologue){{0xca, 0xfe, 0xc0, 0xc0}, 1, 2, 0, 1, .first_entry = 32},
           sizeof(struct perf_prologue));
    jvm.top = (uintptr_t)jvm.bytes + sizeof(struct perf_prologue);
    adder = (struct adder){.finished = -1};
    perfdata_encode(
        &adder.entry,
        &(struct perf_entry){"sun.rt.createVmEndTime", NULL, end_time, PERF_VARIABLE, PERF_NONE},
        0);
    take_steps(STEP_COUNT);
}

static struct perf_memory memory_with(bool (*await_grace)(void *, int64_t), void *context) {
    return (struct perf_memory){jvm.bytes, SIZE, &jvm.top, await_grace, context};
}

static bool append_own(const struct perf_memory *memory, size_t offset, int first) {
    struct buffer entries = {0};
    for (int i = 0; i < OWN_COUNT; i++)
        encode(&entries, "own", first + i);
    bool is_added = perf_memory_append(memory, offset, &entries, OWN_COUNT);
    buffer_free(&entries);
    return is_added;
}

/* Readers go by the count, by `used`, or up to a size of 0. All must find the same. */
static void assert_complete(int own) {
    int next[2] = {0};
    struct perf_entry entry;
    struct perfdata data = perfdata_open(jvm.bytes, SIZE);
    assert_true(perfdata_next(&data, &entry));
    while (perfdata_next(&data, &entry)) {
        bool is_own = *entry.name == 'o';
        char name[64];
        snprintf(name, sizeof name, "%s.%d", is_own ? "own" : "application", next[is_own]);
        assert_string_equal(entry.name, name);
        assert_int_equal(entry.value, next[is_own]++);
    }
    static const uint8_t zeros[SIZE];
    assert_null(data.fault);
    assert_int_equal(next[0], adder.finished);
    assert_int_equal(next[1], own);
    assert_int_equal(data.at, PROLOGUE->used);
    assert_int_equal(data.at, jvm.top - (uintptr_t)jvm.bytes);
    assert_memory_equal(jvm.bytes + data.at, zeros, SIZE - data.at);
}

/* A scripted grace period. The context is a number in base DIGIT. Each call lets the JVM finish its
 * entry, and then take as many steps as the lowest digit says. */
enum { DIGIT = 2 * STEP_COUNT };
static bool await_scripted(void *context, int64_t deadline) {
    (void)deadline;
    int *script = context;
    finish_entry();
    take_steps(*script % DIGIT);
    *script /= DIGIT;
    return true;
}

TEST(no_entry_is_lost_wherever_the_jvm_stands_at_each_of_our_steps) {
    int added = 0, refused = 0;
    for (int first = 0; first < DIGIT * DIGIT * DIGIT * DIGIT; first++) {
        start_jvm(1);
        int script = first;
        struct perf_memory memory = memory_with(await_scripted, &script);

        bool is_added = append_own(&memory, perf_memory_find_end(&memory, 0), 0);

        finish_entry();
        assert_complete(is_added ? OWN_COUNT : 0);
        assert_int_equal(is_added, first % DIGIT == 0);
        added += is_added;
        refused += !is_added;
    }
    assert_true(added > 0 && refused > 0);
}

TEST(nothing_is_added_while_the_jvm_starts) {
    int script = 0;
    struct perf_memory memory = memory_with(await_scripted, &script);
    start_jvm(0);

    assert_int_equal(perf_memory_find_end(&memory, 0), 0);
}

TEST(entries_that_do_not_fit_leave_no_trace) {
    int script = 0, own = 0;
    struct perf_memory memory = memory_with(await_scripted, &script);
    start_jvm(1);

    while (append_own(&memory, perf_memory_find_end(&memory, 0), own))
        own += OWN_COUNT;

    assert_in_range(PROLOGUE->used, SIZE - 100, SIZE - 1);
    assert_complete(own);
}

/* Odd while the other thread is adding an entry. */
static atomic_uint phase;
static atomic_bool has_ended;

static void *add_in_parallel(void *seed) {
    for (int i = 0; i < 40; i++) {
        phase++;
        for (int step = 0; step < STEP_COUNT; step++) {
            take_step();
            if (next_random(seed) % 8 == 0)
                sched_yield();
        }
        phase++;
        if (next_random(seed) % 2 == 0)
            sched_yield();
    }
    has_ended = true;
    return NULL;
}

static bool await_thread(void *context, int64_t deadline) {
    (void)context, (void)deadline;
    for (unsigned seen = phase; seen % 2 == 1 && phase == seen;)
        sched_yield();
    return true;
}

TEST(no_entry_is_lost_while_another_thread_adds_its_own) {
    struct perf_memory memory = memory_with(await_thread, NULL);
    uint64_t seed = 1;
    for (int round = 0; round < 100; round++) {
        start_jvm(1);
        has_ended = false;
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, add_in_parallel, &seed), 0);
        int own = 0;
        for (; !has_ended && own < 100; sched_yield())
            own += append_own(&memory, perf_memory_find_end(&memory, 0), own) ? OWN_COUNT : 0;
        pthread_join(thread, NULL);

        assert_complete(own);
    }
}

TEST(a_text_is_cut_to_its_room_and_the_next_entry_is_aligned) {
    start_jvm(1);
    int script = 0;
    struct perf_memory memory = memory_with(await_scripted, &script);
    struct buffer entries = {0};
    size_t text = perfdata_encode(
        &entries, &(struct perf_entry){"text", "warm-up", 0, PERF_CONSTANT, PERF_STRING}, 5);
    size_t number = perfdata_encode(
        &entries, &(struct perf_entry){"number", NULL, -3, PERF_COUNTER, PERF_BYTES}, 5);
    size_t offset = perf_memory_find_end(&memory, 0);

    assert_true(perf_memory_append(&memory, offset, &entries, 2));

    assert_string_equal((char *)jvm.bytes + offset + text, "warm");
    assert_int_equal((offset + number) % 8, 0);
    assert_true(*(int64_t *)(jvm.bytes + offset + number) == -3);
    buffer_free(&entries);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_entry_is_lost_wherever_the_jvm_stands_at_each_of_our_steps),
        cmocka_unit_test(nothing_is_added_while_the_jvm_starts),
        cmocka_unit_test(entries_that_do_not_fit_leave_no_trace),
        cmocka_unit_test(no_entry_is_lost_while_another_thread_adds_its_own),
        cmocka_unit_test(a_text_is_cut_to_its_room_and_the_next_entry_is_aligned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
