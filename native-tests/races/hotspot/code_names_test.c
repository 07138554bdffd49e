/* What hotspot/ learns about methods and stubs, from any number of threads at once. */
#include "agent/hotspot/alias.h"
#include "agent/hotspot/code.h"
#include "agent/hotspot/method_ids.h"
#include "agent/hotspot/stubs.h"
#include "native-tests/races/fake_jvm.h"
#include "native-tests/races/racing.h"
#include <stdio.h>

enum { METHODS = 2000, CLASSES = 500, STUBS = 200, STUB_SIZE = 16 };

static uintptr_t aliases[RACERS][METHODS];

static void make_aliases(unsigned racer) {
    for (uintptr_t i = 0; i < METHODS; i++) {
        uintptr_t method = 8 * (i + 1), alias = aliases[racer][i] = alias_of(method, i);
        expect(alias_method(alias) == method && alias_fits(alias, method, i));
    }
}

TEST(threads_that_meet_a_method_at_once_get_the_same_alias) {
    assert_true(alias_start((size_t)METHODS * 64));
    race_begin(make_aliases);
    race_end();
    for (int i = 1; i < RACERS; i++)
        assert_memory_equal(aliases[i], aliases[0], sizeof aliases[0]);
    alias_stop();
}

static struct fake_object classes[CLASSES];

static void make_ids(unsigned racer) {
    (void)racer;
    for (int i = 0; i < CLASSES; i++)
        method_ids_make(fake_jni, (jclass)&classes[i].local);
}

TEST(threads_can_have_ids_made_for_the_same_classes_at_once) {
    fake_jvm_start();
    for (int i = 0; i < CLASSES; i++)
        fake_object_init(&classes[i], "Ljava/util/List;", 0);
    race_begin(make_ids);
    race_end();
    for (int i = 0; i < CLASSES; i++)
        assert_int_equal(classes[i].value, RACERS);
}

/* A stub is recorded only inside a blob with another name. */
__typeof__(code_find) find_blob __asm__("__wrap_code_find");
__typeof__(code_name) name_blob __asm__("__wrap_code_name");

bool find_blob(uintptr_t pc, struct blob *blob) {
    *blob = (struct blob){.kind = BLOB_INTERPRETER};
    return pc != 0;
}

uintptr_t name_blob(const struct blob *blob) {
    (void)blob;
    return (uintptr_t) "Interpreter";
}

static uintptr_t stub_start(unsigned racer, unsigned number) {
    return (uintptr_t)(1 + racer * STUBS + number) * STUB_SIZE;
}

static void add_stubs(unsigned racer) {
    for (unsigned i = 0; i < STUBS; i++) {
        char name[32], found[32];
        snprintf(name, sizeof name, "stub %u of %u", i, racer);
        stubs_add(name, stub_start(racer, i), STUB_SIZE);
        stubs_name(stub_start(racer, i), found, sizeof found);
        expect(strcmp(found, name) == 0 || strcmp(found, "Interpreter") == 0);
    }
}

TEST(a_stub_has_its_name_or_its_blobs_while_stubs_are_added_and_forgotten) {
    race_begin(add_stubs);
    while (race_goes_on())
        stubs_forget_all();
    race_end();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_that_meet_a_method_at_once_get_the_same_alias),
        cmocka_unit_test(threads_can_have_ids_made_for_the_same_classes_at_once),
        cmocka_unit_test(a_stub_has_its_name_or_its_blobs_while_stubs_are_added_and_forgotten),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
