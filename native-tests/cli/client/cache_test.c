/* The copies of recordings in the user's cache folder. */
#include "cli/client/cache.h"
#include "native-tests/cli/tool.h"

#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SIZE = 1000, NOBODY = 65534 };

static char home[PATH_MAX];
static struct error err;
static int recording;

static int enter_new_home(void **state) {
    (void)state;
    static const char bytes[SIZE] = "FLR";
    char name[] = "home-XXXXXX";
    if (!mkdtemp(name) || chdir(name) != 0 || !getcwd(home, sizeof home))
        return -1;
    file_save("original", bytes, sizeof bytes);
    recording = open("original", O_RDONLY);
    return setenv("HOME", home, 1) || unsetenv("XDG_CACHE_HOME") || unsetenv(CACHE_VARIABLE);
}

static int leave_home(void **state) {
    (void)state;
    close(recording);
    return chdir("..");
}

static struct cached_file keep(int64_t limit) {
    struct cached_file kept;
    if (!cache_keep(recording, limit, &kept, &err))
        fail_msg("%s", err.text);
    return kept;
}

static const char *refusal(int64_t limit) {
    struct cached_file kept;
    assert_false(cache_keep(recording, limit, &kept, &err));
    return err.text;
}

static bool exists(const char *path) { return access(path, F_OK) == 0; }

static unsigned mode_of(const char *path) {
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status.st_mode & 07777;
}

static void make_folders(void) {
    assert_int_equal(mkdir(".cache", 0700) || mkdir(".cache/sampler", 0700), 0);
}

static void save_old(const char *path, time_t seconds) {
    static const char bytes[SIZE];
    file_save(path, bytes, sizeof bytes);
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){{seconds, 0}, {seconds, 0}}, 0),
                     0);
}

static void give_away(const char *path) {
    if (geteuid() != 0 || lchown(path, NOBODY, NOBODY) != 0) {
        print_message("only root can give a file to another user\n");
        skip();
    }
}

TEST(copies_are_whole_private_and_never_share_a_name) {
    mode_t mask = umask(0);
    struct cached_file first = keep(INT64_MAX), second = keep(INT64_MAX);
    umask(mask);
    assert_string_not_equal(first.path, second.path);
    assert_int_equal(strlen(first.path), strlen(home) + strlen("/.cache/sampler/1231-235959.jfr"));
    assert_int_equal(lseek(second.fd, 0, SEEK_END), SIZE);
    assert_int_equal(mode_of(first.path), 0600);
    assert_int_equal(mode_of(".cache/sampler"), 0700);
    assert_int_equal(mode_of(".cache"), 0700);
}

TEST(the_oldest_go_first_and_no_file_that_is_not_ours) {
    make_folders();
    save_old(".cache/sampler/1231-235959-2.jfr", 200);
    save_old(".cache/sampler/0101-000000.jfr", 300);
    save_old(".cache/sampler/incident.jfr", 100);
    assert_int_equal(symlink("incident.jfr", ".cache/sampler/0202-000000.jfr"), 0);
    struct cached_file kept = keep(2 * (int64_t)SIZE);
    assert_false(exists(".cache/sampler/1231-235959-2.jfr"));
    assert_true(exists(".cache/sampler/0101-000000.jfr") && exists(kept.path));
    keep(SIZE);
    assert_false(exists(".cache/sampler/0101-000000.jfr"));
    assert_true(exists(".cache/sampler/0202-000000.jfr"));
}

TEST(a_copy_stays_while_its_run_reads_it) {
    struct cached_file first = keep(SIZE);
    keep(SIZE);
    assert_true(exists(first.path));
    close(first.fd);
    keep(SIZE);
    assert_false(exists(first.path));
}

TEST(a_recording_over_the_limit_displaces_nothing) {
    struct cached_file first = keep(SIZE);
    close(first.fd);
    assert_contains(refusal(SIZE - 1), "over the limit of 999b");
    assert_true(exists(first.path));
}

TEST(a_copy_that_fails_halfway_leaves_no_file) {
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){SIZE / 2, before.rlim_max});
    bool is_kept = cache_keep(recording, SIZE, &(struct cached_file){0}, &err);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_false(is_kept);
    assert_int_equal(rmdir(".cache/sampler"), 0);
}

TEST(a_folder_that_others_can_write_to_is_made_private) {
    make_folders();
    assert_int_equal(chmod(".cache/sampler", 0777), 0);
    keep(SIZE);
    assert_int_equal(mode_of(".cache/sampler"), 0700);
}

TEST(the_base_comes_from_xdg_then_home_then_the_account) {
    char path[PATH_MAX];
    setenv("XDG_CACHE_HOME", "/tmp/elsewhere//", 1);
    assert_true(cache_find_base(path, &err));
    assert_string_equal(path, "/tmp/elsewhere");
    setenv("XDG_CACHE_HOME", "relative", 1);
    assert_true(cache_find_base(path, &err));
    assert_contains(path, home);
    unsetenv("HOME");
    const struct passwd *account = getpwuid(geteuid());
    assert_int_equal(cache_find_base(path, &err), account != NULL);
    if (account)
        assert_ptr_equal(strstr(path, account->pw_dir), path);
}

TEST(under_sudo_the_callers_home_is_left_alone) {
    char path[PATH_MAX];
    give_away(".");
    assert_true(cache_find_base(path, &err));
    assert_null(strstr(path, home));
}

TEST(another_users_folder_or_link_is_refused) {
    make_folders();
    give_away(".cache/sampler");
    assert_contains(refusal(SIZE), "is another user's");
    assert_int_equal(rmdir(".cache/sampler") || symlink("..", ".cache/sampler"), 0);
    give_away(".cache/sampler");
    assert_contains(refusal(SIZE), "another user's link");
}

TEST(the_variable_is_off_or_a_size) {
    int64_t limit;
    assert_true(cache_read_limit(&limit, &err) && limit == 512 << 20);
    setenv(CACHE_VARIABLE, "OFF", 1);
    assert_true(cache_read_limit(&limit, &err) && limit == 0);
    setenv(CACHE_VARIABLE, "2mb", 1);
    assert_true(cache_read_limit(&limit, &err) && limit == 2 << 20);
    setenv(CACHE_VARIABLE, "lots", 1);
    assert_contains(tool_run("record 0").err, "SAMPLER_CACHE=lots: not a number");
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, enter_new_home, leave_home)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(copies_are_whole_private_and_never_share_a_name),
        CASE(the_oldest_go_first_and_no_file_that_is_not_ours),
        CASE(a_copy_stays_while_its_run_reads_it),
        CASE(a_recording_over_the_limit_displaces_nothing),
        CASE(a_copy_that_fails_halfway_leaves_no_file),
        CASE(a_folder_that_others_can_write_to_is_made_private),
        CASE(the_base_comes_from_xdg_then_home_then_the_account),
        CASE(under_sudo_the_callers_home_is_left_alone),
        CASE(another_users_folder_or_link_is_refused),
        CASE(the_variable_is_off_or_a_size),
    };
    return cmocka_run_group_tests(tests, tool_enter_folder, tool_leave_folder);
}
