/* The list of libraries, with a dynamic linker that makes them up. */
#include "agent/symbols/modules.h"

#include "native-tests/races/racing.h"
#include <link.h>
#include <stdio.h>

/* In all, they are more than the table has slots, so that slots are used again. */
enum { LOADED = 64, GENERATIONS = 72, SIZE = 64 };

static uint8_t memory[LOADED][SIZE];
static unsigned generation;
static bool lacks_memory;

typedef int visitor(struct dl_phdr_info *info, size_t size, void *data);
int list_libraries(visitor *visit, void *data) __asm__("__wrap_dl_iterate_phdr");
char *copy_path(const char *path) __asm__("__wrap_strdup");
char *real_strdup(const char *text) __asm__("__real_strdup");

/* A library's size and its unwind index both tell its generation. */
int list_libraries(visitor *visit, void *data) {
    char name[32];
    const ElfW(Phdr)
        segments[] = {{.p_type = PT_LOAD, .p_filesz = 1, .p_memsz = 1 + generation % SIZE},
                      {.p_type = PT_GNU_EH_FRAME, .p_vaddr = 1 + generation % SIZE}};
    snprintf(name, sizeof name, "lib%u.so", generation);
    for (int i = 0; i < LOADED; i++) {
        struct dl_phdr_info info = {(uintptr_t)memory[i], name, segments, COUNT_OF(segments),
                                    .dlpi_adds = generation + 1};
        if (visit(&info, sizeof info, data))
            break;
    }
    return 0;
}

char *copy_path(const char *path) { return lacks_memory ? NULL : real_strdup(path); }

/* Only the first racer calls modules_describe, whose lock would hide a race of the others. */
static void look_up(unsigned racer) {
    static struct module_description description;
    for (uint64_t seed = racer + 1; !race_is_stopped();) {
        uintptr_t pc = (uintptr_t)memory[next_random(&seed) % LOADED];
        struct module module;
        if (!modules_find(pc, &module))
            continue;
        expect(module.low == pc && module.high == module.unwind_index);
        if (racer == 0 && modules_describe(module.id, &description))
            expect(description.module.high == module.high);
    }
}

/* A signal handler can be preempted for any length of time. Here one never goes on after its
 * look-up. */
static void look_up_once(unsigned racer) {
    struct module module;
    modules_find((uintptr_t)memory[racer], &module);
}

static void assert_listed(void) {
    struct module module;
    assert_true(modules_find((uintptr_t)memory[0], &module));
    assert_int_equal(module.high - module.low, 1 + generation % SIZE);
}

static void load_all_generations(void (*run)(unsigned racer)) {
    assert_true(modules_start(NULL));
    race_begin(run);
    for (int i = 0; i < GENERATIONS; i++) {
        generation++;
        modules_refresh();
    }
    race_stop();
    race_end();
    assert_listed();
    modules_stop();
}

TEST(a_module_is_found_whole_or_not_at_all_while_libraries_come_and_go) {
    load_all_generations(look_up);
}

TEST(a_slot_may_be_used_again_under_a_handler_that_was_held_up) {
    load_all_generations(look_up_once);
}

TEST(a_library_that_found_no_memory_is_listed_once_there_is_some) {
    assert_true(modules_start(NULL));
    generation++;
    lacks_memory = true;
    modules_refresh();
    lacks_memory = false;
    modules_refresh();
    assert_listed();
    modules_stop();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_module_is_found_whole_or_not_at_all_while_libraries_come_and_go),
        cmocka_unit_test(a_slot_may_be_used_again_under_a_handler_that_was_held_up),
        cmocka_unit_test(a_library_that_found_no_memory_is_listed_once_there_is_some),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
