/* Metrics that the application makes and changes, in C and in Java, while the agent reads them. */
#include "agent/counters/counters.h"
#include "agent/counters/gauges.h"
#include "agent/counters/java_clients.h"
#include "agent/counters/java_metrics.h"
#include "include/sampler.h"
#include "native-tests/races/fake_jvm.h"
#include "native-tests/races/racing.h"
#include <stdio.h>
#include <stdlib.h>

enum { LIVES = 20, ADDS = 50, GAUGE_VALUE = 7 };

static void *change_metrics(void *unused) {
    sampler_counter *counter = sampler_counter_of("count", SAMPLER_UNIT_EVENTS);
    sampler_variable *variable = sampler_variable_of("text", SAMPLER_UNIT_NONE);
    for (int i = 0; i < ADDS; i++) {
        sampler_counter_add(counter, 1);
        sampler_variable_set_text(variable, i % 2 ? "short" : "a longer one");
    }
    return unused;
}

static void start_threads(unsigned racer) {
    (void)racer;
    for (int life = 0; life < LIVES; life++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, change_metrics, NULL) == 0)
            pthread_join(thread, NULL);
    }
}

struct search {
    const char *name;
    int64_t value;
};

static void check_entry(void *context, const struct perf_entry *entry) {
    struct search *search = context;
    expect(!entry->text || !strcmp(entry->text, "short") || !strcmp(entry->text, "a longer one"));
    if (strcmp(entry->name, search->name) == 0)
        search->value = entry->value;
}

static int64_t read_value(const char *name) {
    struct search search = {name, 0};
    counters_read(fake_jni);
    counters_list(check_entry, &search);
    return search.value;
}

TEST(a_counter_never_goes_back_and_ends_exact_while_its_threads_come_and_go) {
    race_begin(start_threads);
    for (int64_t before = 0, count; race_goes_on(); before = count)
        expect((count = read_value("count")) >= before);
    race_end();
    assert_int_equal(read_value("count"), RACERS * LIVES * ADDS);
}

struct gauge_data {
    int64_t value;
    atomic_bool was_read;
};

static int64_t read_gauge(void *argument) {
    struct gauge_data *data = argument;
    atomic_store_explicit(&data->was_read, true, memory_order_relaxed);
    sched_yield();
    return data->value;
}

/* Each gauge is closed, and its data freed, while it is being read or just after. */
static void open_and_close_gauges(unsigned racer) {
    char name[16];
    snprintf(name, sizeof name, "gauge%u", racer);
    for (int life = 0; life < LIVES; life++) {
        struct gauge_data *data = malloc(sizeof *data);
        *data = (struct gauge_data){.value = GAUGE_VALUE};
        sampler_gauge *gauge = sampler_gauge_of(name, SAMPLER_UNIT_NONE, read_gauge, data);
        expect(gauge != NULL);
        while (gauge && !atomic_load_explicit(&data->was_read, memory_order_relaxed))
            sched_yield();
        sampler_gauge_close(gauge);
        free(data);
    }
}

TEST(a_gauges_data_is_unused_once_the_gauge_is_closed) {
    race_begin(open_and_close_gauges);
    for (int round = 0; race_goes_on(); round++) {
        counters_read(fake_jni);
        if (round % 4 == 0)
            gauges_stop();
    }
    race_end();
    assert_int_equal(read_value("gauge0"), GAUGE_VALUE);
    gauges_stop();
}

enum { SLOT_COUNT = (1 << 10) + 1, COPIES = RACERS * LIVES };

static struct copy_of_api {
    struct fake_object type, buffer;
    struct context_slot slots[SLOT_COUNT];
    int number;
} all_copies[2][COPIES], *copies;

/* As a class loader does that has the jar. Its counter stands at 1. */
static void load_copies(unsigned racer) {
    static const struct metric_spec spec = {"loads", METRIC_COUNTER, PERF_EVENTS};
    for (struct copy_of_api *copy = copies + racer; copy < copies + COPIES; copy += RACERS) {
        jclass type = fake_object_init(&copy->type, "Lsampler/Agent;", 1);
        jobject buffer = fake_object_init(&copy->buffer, "", 0);
        copy->buffer.buffer = copy->slots;
        copy->buffer.buffer_size = sizeof copy->slots;
        copy->number = java_metrics_prepare(fake_jni) ? java_clients_add(fake_jni, type) : -1;
        expect(copy->number > CONTEXT_OF_C);
        if (copy->number < 0)
            return;
        java_clients_add_level(fake_jni, copy->number, 0, buffer);
        expect(java_clients_add_metric(copy->number, 0, &spec, &(struct error){0}));
        sched_yield();
    }
}

/* The main thread unloads copies between races, as a collection would while it holds none. */
TEST(copies_of_the_java_api_register_and_take_over_numbers_while_they_are_read) {
    int64_t threshold = 0;
    for (int round = 1; round <= 2; round++) {
        copies = all_copies[round - 1];
        race_begin(load_copies);
        while (race_goes_on()) {
            java_clients_set_slow(++threshold);
            counters_read(fake_jni);
            context_read(0, 1);
        }
        race_end();
        assert_int_equal(read_value("loads"), round * COPIES);
        for (struct copy_of_api *copy = copies; copy < copies + COPIES; copy++) {
            assert_int_equal(copy->slots[SLOT_COUNT - 1].owner, threshold);
            copy->type.is_collected = true;
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_counter_never_goes_back_and_ends_exact_while_its_threads_come_and_go),
        cmocka_unit_test(a_gauges_data_is_unused_once_the_gauge_is_closed),
        cmocka_unit_test(copies_of_the_java_api_register_and_take_over_numbers_while_they_are_read),
    };
    fake_jvm_start();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
