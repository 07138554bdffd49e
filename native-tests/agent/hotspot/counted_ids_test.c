#include "agent/hotspot/counted_ids.h"
#include "agent/hotspot/layout.h"
#include "native-tests/testing.h"

enum { CAPACITY = 1 << 20 };

struct fake_method {
    const struct fake_method *constant;
    uint16_t number;
};

/* A class with two methods, and an id for one more number. */
struct fake_class {
    const void *ids_address, *methods_address;
    uintptr_t ids[4];
    struct {
        uintptr_t count;
        const struct fake_method *all[2];
    } methods;
    struct fake_method own[2];
};

static uintptr_t make_class(struct fake_class *class, uintptr_t first_id) {
    static bool is_started;
    is_started = is_started || counted_ids_start();
    assert_true(is_started);
    vm.class_method_ids = offsetof(struct fake_class, ids_address);
    vm.class_methods = offsetof(struct fake_class, methods_address);
    vm.method_array_data = sizeof(uintptr_t);
    vm.method_const = offsetof(struct fake_method, constant);
    vm.const_number = offsetof(struct fake_method, number);
    *class = (struct fake_class){class->ids,
                                 &class->methods,
                                 {3, first_id, first_id + 1, first_id + 2},
                                 {2, {&class->own[0], &class->own[1]}},
                                 {{&class->own[0], 0}, {&class->own[1], 1}}};
    return (uintptr_t) class;
}

TEST(an_id_follows_its_method_through_a_redefinition) {
    static struct fake_class class;
    static const struct fake_method replacement = {&replacement, 1};
    uintptr_t address = make_class(&class, 10);
    assert_int_equal(counted_ids_resolve(11), 0);
    assert_true(counted_ids_note(11, address, 1));
    assert_int_equal(counted_ids_resolve(11), (uintptr_t) & class.own[1]);

    class.methods.all[0] = &replacement;
    class.methods.all[1] = &class.own[0];
    assert_int_equal(counted_ids_resolve(11), (uintptr_t)&replacement);
    assert_false(counted_ids_note(12, address, 2)); /* As for an obsolete method. */
}

TEST(an_id_of_an_unloaded_class_never_names_the_class_that_takes_its_place) {
    static struct fake_class class;
    assert_true(counted_ids_note(20, make_class(&class, 20), 0));
    make_class(&class, 30);
    assert_int_equal(counted_ids_resolve(20), 0);
}

TEST(an_entry_passes_to_another_id_only_once_its_class_is_unloaded) {
    static struct fake_class first, second;
    uintptr_t later = make_class(&second, 40 + CAPACITY);
    assert_true(counted_ids_note(40, make_class(&first, 40), 0));
    assert_false(counted_ids_note(40 + CAPACITY, later, 0));
    assert_int_equal(counted_ids_resolve(40 + CAPACITY), 0);
    assert_int_equal(counted_ids_resolve(40), (uintptr_t)&first.own[0]);

    first.ids_address = NULL;
    assert_true(counted_ids_note(40 + CAPACITY, later, 0));
    assert_int_equal(counted_ids_resolve(40 + CAPACITY), (uintptr_t)&second.own[0]);
    assert_int_equal(counted_ids_resolve(40), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_id_follows_its_method_through_a_redefinition),
        cmocka_unit_test(an_id_of_an_unloaded_class_never_names_the_class_that_takes_its_place),
        cmocka_unit_test(an_entry_passes_to_another_id_only_once_its_class_is_unloaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
