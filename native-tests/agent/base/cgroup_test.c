/* The files are written after the kernel's documentation. CpuQuotaTest has a real group, of version
 * 1. */
#include "agent/base/cgroup.h"

#include "common/units.h"
#include "native-tests/agent/scratch.h"
#include <sys/stat.h>

static struct cgroup cgroup;

/* Makes the folders too. Each @ in the text stands for the test's folder. */
static void save(const char *path, const char *text) {
    char folder[PATH_MAX];
    for (const char *end = path; (end = strchr(end + 1, '/')) != NULL;) {
        snprintf(folder, sizeof folder, "%.*s", (int)(end - path), path);
        mkdir(folder, 0700);
    }
    struct buffer bytes = {0};
    for (; *text; text++)
        buffer_append_text(&bytes, *text == '@' ? scratch : (char[]){*text, '\0'});
    write_whole(path, bytes.data, bytes.size);
    buffer_free(&bytes);
}

static void begin(const char *groups, const char *mounts) {
    cgroup = (struct cgroup){.proc = scratch};
    save("cgroup", groups);
    save("mountinfo", mounts);
}

/* 0 if there is no quota. */
static double lowest_cpus(void) {
    struct cgroup_reading reading = cgroup_read(&cgroup);
    return cgroup_lowest(&reading) ? cgroup_cpus(cgroup_lowest(&reading)) : 0;
}

static void save_statistics(const char *path, int periods, int throttled, int millis) {
    char text[256];
    snprintf(text, sizeof text,
             "usage_usec 9\ncore_sched.force_idle_usec 0\nnr_periods %d\nnr_throttled %d\n"
             "throttled_usec %d000\nnr_bursts 0\nburst_usec 0\n",
             periods, throttled, millis);
    save(path, text);
}

#define UNIFIED "30 24 0:26 / @/v2 rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"

TEST(the_lowest_quota_on_the_way_to_the_root_applies) {
    begin("0::/a/b\n", "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n" UNIFIED);
    save("cpu.max", "1000 100000\n"); /* Above the mount point. */
    save("v2/a/b/cpu.max", "max 100000\n");
    assert_true(lowest_cpus() == 0);
    save("v2/a/cpu.max", "150000 100000\n");
    save("v2/cpu.max", "400000 100000\n");
    assert_true(lowest_cpus() == 1.5);
    assert_int_equal(cgroup.version, 2);
}

TEST(version_1_has_its_quota_under_the_cpu_controller_also_beside_version_2) {
    begin("3:cpuset:/other\n2:cpu,cpuacct:/a:b\n0::/a\n", UNIFIED
          "31 24 0:27 / @/cpuset rw - cgroup cgroup rw,cpuset\n"
          "32 24 0:28 / @/cpu,cpuacct rw shared:7 master:1 - cgroup cgroup rw,cpu,cpuacct\n");
    save("v2/a/cpu.max", "10000 100000\n");
    save("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    save("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    save("cpu,cpuacct/a:b/cpu.cfs_quota_us", "25000\n");
    save("cpu,cpuacct/a:b/cpu.cfs_period_us", "50000\n");
    save("cpu,cpuacct/a:b/cpu.stat", "nr_periods 7\nnr_throttled 3\nthrottled_time 12345\n");
    struct cgroup_reading reading = cgroup_read(&cgroup);
    assert_int_equal(reading.count, 1);
    assert_true(cgroup_cpus(reading.limits) == 0.5);
    assert_int_equal(reading.limits->periods, 7);
    assert_int_equal(reading.limits->throttled_periods, 3);
    assert_int_equal(reading.limits->throttled_time, 12345);
    save("cgroup", "3:cpuset:/a:b\n2:cpu,cpuacct:/\n");
    assert_true(lowest_cpus() == 0);
}

TEST(a_container_has_its_own_group_mounted_with_or_without_a_namespace) {
    save("a b/cpu.max", "200000 100000\n");
    save("a b/app/cpu.max", "50000 100000\n");
    const char *mount = "30 24 0:26 /pod\\134x2d1/c @/a\\040b ro - cgroup2 cgroup rw\n";
    begin("0::/pod\\x2d1/c\n", mount);
    assert_true(lowest_cpus() == 2);
    begin("0::/pod\\x2d1/c/app\n", mount);
    assert_true(lowest_cpus() == 0.5);
    begin("0::/pod\\x2d1/capp\n", mount);
    assert_true(lowest_cpus() == 0);

    mount = "30 24 0:26 / @/a\\040b ro - cgroup2 cgroup rw\n";
    begin("0::/\n", mount);
    assert_true(lowest_cpus() == 2);
    begin("0::/../outside\n", mount);
    assert_true(lowest_cpus() == 0);
}

TEST(of_several_mounts_the_one_in_sight_with_most_ancestors_is_taken) {
    save("own/cpu.max", "max 100000\n");
    save("v2/pod/cpu.max", "300000 100000\n");
    begin("0::/pod/c\n", "29 24 0:26 /pod/c @/own rw - cgroup2 cgroup2 rw\n" UNIFIED);
    assert_true(lowest_cpus() == 3);
    save("v2/cpu.max", "400000 100000\n");
    begin("0::/pod/c\n", UNIFIED "31 30 0:26 /pod/c @/v2 rw - cgroup2 cgroup2 rw\n");
    assert_true(lowest_cpus() == 4);
}

TEST(missing_or_garbled_files_give_no_quota) {
    cgroup = (struct cgroup){.proc = "missing"};
    assert_true(lowest_cpus() == 0);
    begin("\n:\nnonsense\n0::", UNIFIED);
    assert_true(lowest_cpus() == 0);
    begin("0::/\n", " - cgroup2 \n\n1 2 - cgroup2 x\\04" UNIFIED UNIFIED);
    save("v2/cpu.max", "5000 0\n");
    assert_true(lowest_cpus() == 0);
}

TEST(the_limit_that_throttles_is_told_from_the_lowest) {
    begin("0::/pod/c\n", UNIFIED);
    save("v2/pod/c/cpu.max", "100000 100000\n");
    save("v2/pod/cpu.max", "200000 100000\n");
    save_statistics("v2/pod/c/cpu.stat", 50, 40, 900);
    save_statistics("v2/pod/cpu.stat", 100, 1, 10);
    struct cgroup_reading before = cgroup_read(&cgroup);
    assert_int_equal(cgroup_compare(&before, &before).quota, 100 * MILLISECOND);
    save_statistics("v2/pod/cpu.stat", 110, 8, 310);
    struct cgroup_reading after = cgroup_read(&cgroup);
    struct cgroup_limit limit = cgroup_compare(&before, &after);
    assert_int_equal(limit.quota, 200 * MILLISECOND);
    assert_int_equal(limit.throttled_periods, 7);
    assert_int_equal(limit.throttled_time, 300 * MILLISECOND);
}

TEST(a_quota_may_come_and_go_and_a_move_adds_no_old_throttling) {
    begin("0::/a\n", UNIFIED);
    save_statistics("v2/a/cpu.stat", 0, 0, 0);
    struct cgroup_reading unlimited = cgroup_read(&cgroup);
    save("v2/a/cpu.max", "50000 100000\n");
    save_statistics("v2/a/cpu.stat", 5, 5, 250);
    struct cgroup_reading limited = cgroup_read(&cgroup);
    assert_int_equal(cgroup_compare(&unlimited, &limited).throttled_time, 250 * MILLISECOND);
    save("v2/a/cpu.max", "max 100000\n");
    save_statistics("v2/a/cpu.stat", 7, 7, 350);
    unlimited = cgroup_read(&cgroup);
    assert_int_equal(cgroup_compare(&limited, &unlimited).throttled_time, 100 * MILLISECOND);
    assert_int_equal(cgroup_compare(&limited, &unlimited).quota, 50 * MILLISECOND);
    assert_int_equal(cgroup_compare(&unlimited, &unlimited).quota, 0);

    save("cgroup", "0::/b\n");
    save("v2/b/cpu.max", "25000 100000\n");
    save_statistics("v2/b/cpu.stat", 9000, 9000, 500000);
    save("v2/b/cpu.stat.local", "throttled_usec 500000000\n");
    struct cgroup_reading moved = cgroup_read(&cgroup);
    assert_int_equal(cgroup_compare(&limited, &moved).quota, 25 * MILLISECOND);
    assert_int_equal(cgroup_compare(&limited, &moved).throttled_time, 0);
}

TEST(throttling_by_a_group_outside_the_container_shows_without_a_quota) {
    begin("0::/\n", UNIFIED);
    save("v2/cpu.max", "400000 100000\n");
    save_statistics("v2/cpu.stat", 10, 0, 0);
    save("v2/cpu.stat.local", "throttled_usec 1000\n");
    struct cgroup_reading before = cgroup_read(&cgroup);
    save("v2/cpu.stat.local", "throttled_usec 701000\n");
    struct cgroup_reading after = cgroup_read(&cgroup);
    assert_int_equal(cgroup_compare(&before, &after).quota, 0);
    assert_int_equal(cgroup_compare(&before, &after).throttled_time, 700 * MILLISECOND);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_lowest_quota_on_the_way_to_the_root_applies),
        scratch_test(version_1_has_its_quota_under_the_cpu_controller_also_beside_version_2),
        scratch_test(a_container_has_its_own_group_mounted_with_or_without_a_namespace),
        scratch_test(of_several_mounts_the_one_in_sight_with_most_ancestors_is_taken),
        scratch_test(missing_or_garbled_files_give_no_quota),
        scratch_test(the_limit_that_throttles_is_told_from_the_lowest),
        scratch_test(a_quota_may_come_and_go_and_a_move_adds_no_old_throttling),
        scratch_test(throttling_by_a_group_outside_the_container_shows_without_a_quota),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
