#include "agent/probes/budget.h"

#include "agent/base/clock.h"
#include "native-tests/testing.h"
#include <math.h>

enum { UNIT = 1000 };

/* Makes `events` in a row on each visit, with `gap` of CPU time before each. */
struct site {
    int events;
    int64_t gap, cost, weight;
    int64_t made, recorded, total;
};

static struct site site_of(int events, int64_t gap, int64_t cost, int64_t weight) {
    return (struct site){.events = events, .gap = gap, .cost = cost, .weight = weight};
}

/* Visits the sites in turn for that much of the program's own CPU time. Returns the cost. */
static int64_t run(struct budget *budget, struct site *sites, size_t count, int64_t cpu) {
    uint64_t seed = 1;
    int64_t spent = 0;
    for (size_t turn = 0; cpu > 0; turn++) {
        struct site *site = &sites[turn % count];
        for (int i = 0; i < site->events; i++) {
            budget_earn(budget, site->gap, site->gap);
            cpu -= site->gap;
            double draw = (double)(next_random(&seed) >> 11) * 0x1p-53;
            int64_t factor = budget_factor(budget, site->weight, draw);
            site->made++;
            if (!factor)
                continue;
            site->recorded++;
            site->total += factor * site->weight;
            budget_spend(budget, site->cost);
            spent += site->cost;
        }
    }
    return spent;
}

static void assert_total(const struct site *site) {
    double truth = (double)(site->made * site->weight);
    assert_true(site->recorded > 100);
    assert_true(fabs((double)site->total / truth - 1) < 4 / sqrt((double)site->recorded));
}

TEST(cheap_events_are_all_recorded) {
    struct budget budget = budget_new(UNIT);
    struct site site = site_of(1, 100 * MICROSECOND, 4 * MICROSECOND, UNIT);
    run(&budget, &site, 1, SECOND);
    assert_int_equal(site.recorded, site.made);
    assert_int_equal(site.total, site.made * UNIT);
}

TEST(costly_events_take_a_twentieth_of_the_time_and_still_add_up) {
    for (int64_t cost = 5 * MICROSECOND; cost <= 5 * MILLISECOND; cost *= 10) {
        struct budget budget = budget_new(UNIT);
        struct site site = site_of(1, cost / 50, cost, UNIT);
        int64_t cpu = max_i64(cost, 50 * MICROSECOND) * 100000;
        assert_in_range(run(&budget, &site, 1, cpu), cpu / 20, cpu / 17);
        assert_total(&site);
    }
}

TEST(a_shallow_site_does_not_get_the_weight_of_the_deep_one_before_it) {
    for (int events = 1; events <= 10000; events *= 10) {
        struct budget budget = budget_new(UNIT);
        struct site sites[] = {site_of(events, 5 * MICROSECOND, 100 * MICROSECOND, UNIT),
                               site_of(events, 5 * MICROSECOND, MICROSECOND, UNIT)};
        assert_true(run(&budget, sites, 2, 20 * SECOND) < 20 * SECOND / 18);
        assert_total(&sites[0]);
        assert_total(&sites[1]);
    }
}

/* Independent draws would leave each site with an error of 1 / sqrt(recorded). */
TEST(runs_of_events_from_one_site_have_little_random_error) {
    for (int events = 500; events < 520; events++) {
        struct budget budget = budget_new(UNIT);
        struct site sites[] = {site_of(events, MICROSECOND, 2 * MICROSECOND, UNIT),
                               site_of(4000, MICROSECOND, 2 * MICROSECOND, UNIT)};
        run(&budget, sites, 2, SECOND);
        double error = fabs((double)sites[0].total / (double)(sites[0].made * UNIT) - 1);
        assert_true(sites[0].recorded < sites[0].made / 10);
        assert_true(error < 0.75 / sqrt((double)sites[0].recorded));
    }
}

TEST(a_heavy_event_in_a_flood_of_light_ones_is_recorded_as_it_is) {
    struct budget budget = budget_new(UNIT);
    struct site sites[] = {site_of(5000, MICROSECOND, 50 * MICROSECOND, UNIT),
                           site_of(1, MICROSECOND, 50 * MICROSECOND, UNIT * INT64_C(5000))};
    run(&budget, sites, 2, SECOND);
    assert_true(sites[0].recorded < sites[0].made / 100);
    assert_int_equal(sites[1].recorded, sites[1].made);
    assert_int_equal(sites[1].total, sites[1].made * sites[1].weight);
}

TEST(a_long_quiet_time_saves_up_for_a_short_burst_only) {
    struct budget budget = budget_new(UNIT);
    struct site site = site_of(1, MICROSECOND, 50 * MICROSECOND, UNIT);
    budget_earn(&budget, HOUR, HOUR);
    run(&budget, &site, 1, 50 * MICROSECOND);
    assert_int_equal(site.recorded, site.made);
    assert_true(run(&budget, &site, 1, 10 * MILLISECOND) < 20 * MILLISECOND);
}

TEST(a_thread_that_only_waits_recovers_its_budget_after_a_flood) {
    struct budget budget = budget_new(UNIT);
    struct site site = site_of(1, MICROSECOND, 50 * MICROSECOND, UNIT);
    run(&budget, &site, 1, SECOND);
    assert_int_equal(budget_factor(&budget, UNIT, 0.9), 0);
    budget_earn(&budget, 0, MINUTE);
    assert_int_equal(budget_factor(&budget, UNIT, 0.9), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cheap_events_are_all_recorded),
        cmocka_unit_test(costly_events_take_a_twentieth_of_the_time_and_still_add_up),
        cmocka_unit_test(a_shallow_site_does_not_get_the_weight_of_the_deep_one_before_it),
        cmocka_unit_test(runs_of_events_from_one_site_have_little_random_error),
        cmocka_unit_test(a_heavy_event_in_a_flood_of_light_ones_is_recorded_as_it_is),
        cmocka_unit_test(a_long_quiet_time_saves_up_for_a_short_burst_only),
        cmocka_unit_test(a_thread_that_only_waits_recovers_its_budget_after_a_flood),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
