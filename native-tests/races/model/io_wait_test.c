#include "agent/model/io_wait.h"

#include "native-tests/races/racing.h"
#include <stdio.h>

enum { NAMES = IO_TARGET_LIMIT };

static _Atomic uint16_t numbers[NAMES];

static void add_all(unsigned racer) {
    char name[16];
    for (unsigned i = 0; i < NAMES; i++) {
        unsigned which = (i + racer * NAMES / RACERS) % NAMES;
        snprintf(name, sizeof name, "%u", which);
        uint16_t number = io_targets_add(name, NULL);
        expect(strcmp(io_targets_name(number), name) == 0);
        uint16_t other = atomic_exchange_explicit(&numbers[which], number, memory_order_relaxed);
        expect(!other || other == number);
    }
}

TEST(threads_that_add_the_same_targets_get_the_same_numbers_while_another_reads_them) {
    race_begin(add_all);
    size_t letters = 0;
    while (race_goes_on())
        for (uint16_t i = 1; i <= (uint16_t)NAMES; i++)
            letters += io_targets_name(i) ? strlen(io_targets_name(i)) : 0;
    race_end();
    assert_true(io_targets_memory() > letters / racing.main_rounds);
    io_targets_forget();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            threads_that_add_the_same_targets_get_the_same_numbers_while_another_reads_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
