#include "agent/recompile/spare_cpu.h"

#include "native-tests/testing.h"
#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[32];

static int set_up(void **state) {
    (void)state;
    stpcpy(folder, "/tmp/spare_cpu_test.XXXXXX");
    return !mkdtemp(folder) || chdir(folder) || mkdir("cpu", 0700) || mkdir("cpu/a", 0700) ||
           mkdir("a", 0700) || mkdir("a/b", 0700);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int tear_down(void **state) {
    (void)state;
    return chdir("/") || nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static void save(const char *path, const char *text) {
    FILE *file = fopen(path, "we");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static double quota_for(const char *groups) {
    save("groups", groups);
    return spare_cpu_read_quota("groups", folder);
}

TEST(the_lowest_quota_on_the_way_to_the_root_applies) {
    save("a/b/cpu.max", "max 100000\n");
    assert_true(isinf(quota_for("0::/a/b\n")));
    save("a/cpu.max", "150000 100000\n");
    save("cpu.max", "400000 100000\n");
    assert_true(quota_for("0::/a/b\n") == 1.5);
    assert_true(quota_for("0::/outside/the/container\n") == 4);
}

TEST(version_1_has_its_quota_under_the_cpu_controller) {
    save("cpu/cpu.cfs_quota_us", "-1\n");
    save("cpu/cpu.cfs_period_us", "100000\n");
    save("cpu/a/cpu.cfs_quota_us", "25000\n");
    save("cpu/a/cpu.cfs_period_us", "50000\n");
    assert_true(quota_for("3:cpuset:/\n2:cpu,cpuacct:/a\n") == 0.5);
    assert_true(isinf(quota_for("3:cpuset:/a\n2:cpu,cpuacct:/\n")));
}

TEST(a_missing_or_garbled_list_gives_no_quota) {
    assert_true(isinf(spare_cpu_read_quota("missing", folder)));
    assert_true(isinf(quota_for("\n:\nnonsense\n0::")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fresh_test(the_lowest_quota_on_the_way_to_the_root_applies),
        fresh_test(version_1_has_its_quota_under_the_cpu_controller),
        fresh_test(a_missing_or_garbled_list_gives_no_quota),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
