#include "agent/recompile/pace.h"

#include "common/units.h"
#include "native-tests/testing.h"
#include <math.h>

TEST(with_a_cpu_to_spare_any_method_is_compiled_at_once) {
    struct cpu_load load = {.used = 1, .spare = 1, .quota = INFINITY};
    assert_true(pace_allows(load, 5 * SECOND));
    struct pace pace = {0};
    pace_note(&pace, 0, 5 * SECOND);
    assert_true(pace_allows_now(&pace, load, 5 * SECOND, SECOND));
}

TEST(without_one_only_short_compilations_are_allowed) {
    struct cpu_load load = {.used = 1, .quota = INFINITY};
    assert_true(pace_allows(load, 100 * MILLISECOND));
    assert_false(pace_allows(load, 250 * MILLISECOND));
    load.quota = 0.5;
    assert_false(pace_allows(load, 100 * MILLISECOND));
}

/* Under a quota that the application uses up, it loses all the time that the compiler takes. */
TEST(compilations_take_less_than_a_tenth_of_a_quota_in_any_second) {
    enum { COMPILATIONS = 300 };
    uint64_t seed = 7;
    for (int halves = 1; halves <= 4; halves++) {
        struct cpu_load load = {.used = halves / 2.0, .quota = halves / 2.0};
        int64_t starts[COMPILATIONS], ends[COMPILATIONS], time = 0;
        struct pace pace = {0};
        for (int count = 0; count < COMPILATIONS;) {
            int64_t cost =
                (int64_t)(next_random(&seed) % 400 >> next_random(&seed) % 6) * MILLISECOND;
            if (!pace_allows(load, cost))
                continue;
            while (!pace_allows_now(&pace, load, time, cost))
                time += 10 * MILLISECOND;
            starts[count] = time;
            time = ends[count] = starts[count] + cost;
            pace_note(&pace, starts[count], time);
            int64_t taken = 0;
            for (int i = count++; i >= 0 && ends[i] > time - SECOND; i--)
                taken += ends[i] - (starts[i] > time - SECOND ? starts[i] : time - SECOND);
            assert_in_range(taken, 0, (int64_t)(0.1 * load.quota * SECOND));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_a_cpu_to_spare_any_method_is_compiled_at_once),
        cmocka_unit_test(without_one_only_short_compilations_are_allowed),
        cmocka_unit_test(compilations_take_less_than_a_tenth_of_a_quota_in_any_second),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
