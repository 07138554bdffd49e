#include "agent/output/file_claim.h"
#include "native-tests/agent/scratch.h"
#include <fnmatch.h>
#include <sys/stat.h>

static char path[PATH_MAX];
static struct error err;

static int claim(const char *pattern, bool overwrite) {
    return file_claim_expand("file", pattern, 0, path, &err)
               ? file_claim_open(path, overwrite, &err)
               : -1;
}

static off_t size_of(const char *name) {
    struct stat status;
    assert_int_equal(stat(name, &status), 0);
    return status.st_size;
}

static void assert_named(const char *ending) {
    char expected[PATH_MAX + 64];
    snprintf(expected, sizeof expected, "%s/a-%d%s", scratch, (int)getpid(), ending);
    assert_string_equal(path, expected);
}

TEST(a_pattern_becomes_a_full_path) {
    char host[HOST_NAME_MAX + 2] = "/";
    assert_true(file_claim_expand("file", "a-%p-%n-%%.jfr", 0, path, &err));
    assert_named("-0-%.jfr");
    assert_true(file_claim_expand("file", "/%t", 0, path, &err));
    assert_int_equal(strlen(path), strlen("/20260131-140320"));
    assert_int_equal(fnmatch("/2*[0-9]-[0-2]*[0-9]", path, 0), 0);
    assert_true(file_claim_expand("file", "/%h", 0, path, &err));
    gethostname(host + 1, HOST_NAME_MAX);
    assert_string_equal(path, host);
    setenv("HOME", "/home/100%p", 1);
    assert_true(file_claim_expand("file", "~/x.jfr", 0, path, &err));
    assert_string_equal(path, "/home/100%p/x.jfr");
}

TEST(a_path_that_cannot_hold_a_recording_is_refused_without_blocking) {
    static char endless[PATH_MAX];
    memset(endless, 'x', sizeof endless - 1);
    const char *const cases[][2] = {{"fifo", "not a regular file"},
                                    {".", "it is a folder"},
                                    {"none/a.jfr", "its folder does not exist"},
                                    {"a%q", "%q stands for nothing"},
                                    {"a%", "% stands for nothing"},
                                    {endless, "too long"}};
    assert_int_equal(mkfifo("fifo", 0600), 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(claim(cases[i][0], true), -1);
        assert_contains(err.text, cases[i][1]);
    }
}

TEST(an_old_recording_is_emptied_and_the_descriptor_closes_on_exec) {
    write_whole("a.jfr", "old", 3);
    int fd = claim("a.jfr", true);
    assert_int_equal(fcntl(fd, F_GETFD), FD_CLOEXEC);
    assert_int_equal(size_of("a.jfr"), 0);
    close(fd);
}

TEST(a_file_in_use_is_left_alone_and_the_name_gets_a_suffix) {
    int first = claim("a.jfr", true);
    assert_int_equal(write(first, "live", 4), 4);
    int second = claim("a.jfr", true);
    assert_named(".jfr");
    int third = claim("a.jfr", true);
    assert_named("-2.jfr");
    assert_int_equal(size_of("a.jfr"), 4);
    assert_int_equal(close(first) || close(second) || close(third), 0);
}

TEST(a_file_that_took_the_recordings_place_is_kept) {
    write_whole("a.jfr", "theirs", 6);
    assert_int_equal(close(claim("a.jfr", false)), 0);
    assert_named(".jfr");
    assert_int_equal(size_of("a.jfr"), 6);
}

TEST(the_users_own_link_is_followed) {
    write_whole("target", "old", 3);
    assert_int_equal(symlink("target", "a.jfr"), 0);
    assert_int_equal(close(claim("a.jfr", true)), 0);
    assert_int_equal(size_of("target"), 0);
}

TEST(another_users_link_is_refused) {
    write_whole("target", "old", 3);
    assert_int_equal(symlink("target", "a.jfr"), 0);
    if (lchown("a.jfr", geteuid() + 1, (gid_t)-1) != 0)
        skip(); /* Only root can give a link away. */
    assert_int_equal(claim("a.jfr", true), -1);
    assert_contains(err.text, "another user's link");
    assert_int_equal(size_of("target"), 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_pattern_becomes_a_full_path),
        scratch_test(a_path_that_cannot_hold_a_recording_is_refused_without_blocking),
        scratch_test(an_old_recording_is_emptied_and_the_descriptor_closes_on_exec),
        scratch_test(a_file_in_use_is_left_alone_and_the_name_gets_a_suffix),
        scratch_test(a_file_that_took_the_recordings_place_is_kept),
        scratch_test(the_users_own_link_is_followed),
        scratch_test(another_users_link_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
