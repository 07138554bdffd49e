/* The counts of methods, as several readers see them. */
#include "agent/calls/methods.h"

#include "agent/calls/call_counts.h"
#include "native-tests/testing.h"

enum { PLENTY = 64 << 20 };

static struct method_list list;
static struct methods_reader *first, *second;
static int32_t add_number, remove_number;

static int32_t choose(const char *name) {
    return method_table_select(&methods_table, &list,
                               &(struct counted_method){"shop/Cart", name, "()V", .access = 0});
}

static struct methods_reader *open_reader(const char *text) {
    static struct options options;
    struct methods_reader *reader = methods_open_reader();
    options_init(&options);
    assert_true(options_parse(&options, text, &(struct error){0}));
    methods_configure_reader(reader, &options);
    return reader;
}

static int set_up(void **state) {
    (void)state;
    assert_true(call_counts_begin());
    methods_reset_if_unread(PLENTY);
    add_number = choose("add");
    remove_number = choose("remove");
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    methods_close_reader(first);
    methods_close_reader(second);
    first = second = NULL;
    return 0;
}

/* Counts calls as the rewritten bytecode does. */
static void call(int32_t number, int times) {
    uint32_t slot = 2 * (uint32_t)number;
    for (int i = 0; i < times; i++) {
        call_counts_miss(slot, 1);
        if (call_counts_tables.left[slot] && --call_counts_tables.left[slot] == 0)
            methods_mark_hot(slot);
    }
}

static void add_text(void *text, const struct counted_method *method, const uint64_t counts[2]) {
    sprintf(strchr(text, '\0'), "%s=%d ", method->name, (int)counts[0]);
}

static const char *take(void (*function)(struct methods_reader *, method_taker *, void *),
                        struct methods_reader *reader) {
    static char text[200];
    text[0] = '\0';
    function(reader, add_text, text);
    return text;
}

TEST(each_reader_has_its_own_methods_from_when_it_came) {
    first = open_reader("calls=shop.Cart");
    call(add_number, 5);
    call(remove_number, 2);
    methods_reset_if_unread(PLENTY);
    second = open_reader("calls=shop.Cart.add");
    call(add_number, 3);
    call(remove_number, 1);

    assert_string_equal(take(methods_take_growth, second), "add=3 ");
    assert_string_equal(take(methods_take_growth, first), "add=8 remove=3 ");
    call(remove_number, 1);
    assert_string_equal(take(methods_take_growth, second), "");
    assert_string_equal(take(methods_take_growth, first), "remove=1 ");
}

TEST(a_method_is_hot_once_for_each_reader_at_its_own_threshold) {
    first = open_reader("calls=*,hot-entries=10");
    call(add_number, 9);
    second = open_reader("calls=*,hot-entries=4");
    call(add_number, 1);
    assert_string_equal(take(methods_take_hot, second), "");
    assert_string_equal(take(methods_take_hot, first), "add=10 ");
    call(add_number, 3);
    assert_string_equal(take(methods_take_hot, first), "");
    assert_string_equal(take(methods_take_hot, second), "add=4 ");
}

/* No recording is on, so the sample cannot be queued, and the next check reports the method.
 * Without the crossing, that would take two checks. */
TEST(the_thread_that_counts_crosses_each_readers_threshold_in_turn) {
    first = open_reader("calls=*,hot-entries=10,hot-check=sync");
    second = open_reader("calls=*,hot-entries=4,hot-check=sync");
    call(add_number, 4);
    assert_string_equal(take(methods_take_hot, first), "");
    assert_string_equal(take(methods_take_hot, second), "add=4 ");
    assert_int_equal(call_counts_tables.left[2 * (size_t)add_number], 6);
    call(add_number, 6);
    assert_string_equal(take(methods_take_hot, first), "add=10 ");
    assert_string_equal(take(methods_take_hot, second), "");
}

TEST(an_unloaded_method_is_kept_until_every_reader_has_its_count) {
    first = open_reader("calls=shop.Cart.add");
    second = open_reader("calls=shop.Cart.add");
    call(add_number, 7);
    method_table_unload(&methods_table, &list);
    list = (struct method_list){0};
    assert_string_equal(take(methods_take_growth, first), "add=7 ");
    for (int flush = 0; flush < 3; flush++)
        assert_string_equal(take(methods_take_growth, first), "");
    size_t held = methods_memory();

    assert_string_equal(take(methods_take_growth, second), "add=7 ");
    take(methods_take_growth, second);
    assert_true(methods_memory() < held);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fresh_test(each_reader_has_its_own_methods_from_when_it_came),
        fresh_test(a_method_is_hot_once_for_each_reader_at_its_own_threshold),
        fresh_test(the_thread_that_counts_crosses_each_readers_threshold_in_turn),
        fresh_test(an_unloaded_method_is_kept_until_every_reader_has_its_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
