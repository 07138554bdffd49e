/* Counts that many threads add to while one reads them. */
#include "agent/calls/call_counts.h"
#include "agent/calls/methods.h"
#include "native-tests/races/racing.h"

enum { LIVES = 100, ADDS = 50, COUNTS = 4, PLENTY = 64 << 20 };

static struct slots slots = SLOTS(COUNTS, COUNTS);

static void add_in_many_blocks(unsigned racer) {
    for (int life = 0; life < LIVES; life++) {
        struct slots_block *block = slots_open(&slots, (pid_t)racer + 1);
        for (int i = 0; i < ADDS; i++)
            slots_add(block, 1, 1);
        sched_yield();
        slots_close(block);
    }
}

static void add_part(void *sum, pid_t tid, uint64_t count) {
    (void)tid;
    *(uint64_t *)sum += count;
}

TEST(a_sum_never_goes_back_and_ends_exact_while_blocks_open_and_close) {
    uint64_t before = 0, sum = 0;
    race_begin(add_in_many_blocks);
    while (race_goes_on()) {
        uint64_t summed = 0, listed = 0;
        slots_sum(&slots, 1, 1, &summed);
        slots_list(&slots, 1, add_part, &listed);
        expect(before <= summed && summed <= listed);
        before = listed;
    }
    race_end();
    slots_sum(&slots, 1, 1, &sum);
    assert_int_equal(sum, RACERS * LIVES * ADDS);
}

/* As a thread does that loads a class, makes its method hot, and ends. */
static void *run_class(void *list) {
    int32_t number = method_table_select(
        &methods_table, list, &(struct counted_method){"Holder", "run", "()V", .access = 0});
    expect(number >= 0);
    for (int i = 0; number >= 0 && i < ADDS; i++)
        call_counts_miss(2 * (uint32_t)number, number + 1);
    methods_mark_hot(2 * (uint32_t)number);
    method_table_deselect_rest(&methods_table, list, NULL);
    return NULL;
}

static void load_and_unload(unsigned racer) {
    (void)racer;
    for (int life = 0; life < LIVES; life++) {
        struct method_list list = {0};
        pthread_t thread;
        if (pthread_create(&thread, NULL, run_class, &list) == 0)
            pthread_join(thread, NULL);
        method_table_unload(&methods_table, &list);
    }
}

static void add_entries(void *sum, const struct counted_method *method, const uint64_t counts[2]) {
    expect(strcmp(method->name, "run") == 0 && counts[1] == 0);
    *(uint64_t *)sum += counts[0];
}

TEST(each_call_is_reported_once_while_classes_and_threads_come_and_go) {
    uint64_t growth = 0, unused = 0;
    assert_true(call_counts_begin());
    methods_reset_if_unread(PLENTY);
    const struct options options = {.calls = "Holder", .hot_entries = ADDS, .hot_check = HOT_SYNC};
    struct methods_reader *reader = methods_open_reader();
    methods_configure_reader(reader, &options);
    race_begin(load_and_unload);
    while (race_goes_on()) {
        struct methods_reader *passing = methods_open_reader();
        methods_configure_reader(passing, &options);
        methods_take_growth(passing, add_entries, &unused);
        methods_take_growth(reader, add_entries, &growth);
        methods_take_hot(reader, add_entries, &unused);
        methods_close_reader(passing);
        methods_list(add_entries, &unused);
        expect(methods_memory() < PLENTY);
    }
    race_end();
    methods_take_growth(reader, add_entries, &growth);
    assert_int_equal(growth, RACERS * LIVES * ADDS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sum_never_goes_back_and_ends_exact_while_blocks_open_and_close),
        cmocka_unit_test(each_call_is_reported_once_while_classes_and_threads_come_and_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
