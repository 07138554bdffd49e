/* Runs common/version.cmake on small git repositories made for the purpose. */
#include "common/version.h"
#include "native-tests/testing.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Shell commands for the scripts below. `generate FOLDER` writes version.c for the sources in
 * FOLDER, and `expect VERSION` checks that file. The folder "project" has one commit, $commit. */
static const char prologue[] =
    "set -e; unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE;"
    "export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1;"
    "work=$(mktemp -d); trap 'rm -rf \"$work\"' EXIT; cd \"$work\";"
    "generate() { '" CMAKE "' -DSOURCE=\"$work/$1\" -DRELEASE=1.2.3 -DOUTPUT=\"$work/version.c\""
    "  -P \"$1/common/version.cmake\"; };"
    "expect() { grep -qF \"\\\"$1\\\"\" version.c || { cat version.c; false; }; };"
    "save() { git -C project add -A; git -C project -c user.name=test -c user.email=test commit "
    "-qm x;"
    "  commit=$(git -C project rev-parse HEAD | cut -c 1-7); };"
    "mkdir -p project/common; git init -q project; echo one >project/file;"
    "cp '" SOURCE_DIR "/.gitattributes' project;"
    /* If this project is itself an export, its copy of the script has a hash in it. */
    "sed -E 's/^set\\(commit \"[0-9a-f]+\"/set(commit \"$''Format:%H$\"/' '" SOURCE_DIR
    "/common/version.cmake' >project/common/version.cmake; save;";

static void assert_script_passes(const char *script) {
    char command[sizeof prologue + 1024];
    assert_true((size_t)snprintf(command, sizeof command, "%s%s", prologue, script) <
                sizeof command);
    assert_int_equal(system(command), 0); /* NOLINT(cert-env33-c): the script is our own. */
}

TEST(the_version_of_this_build_starts_with_the_release_number) {
    size_t length = strlen(SAMPLER_VERSION);
    assert_memory_equal(version_string, SAMPLER_VERSION, length);
    assert_true(version_string[length] == '+' || version_string[length] == '\0');
}

TEST(the_version_follows_changes_and_commits) {
    assert_script_passes("generate project; expect 1.2.3+$commit;"
                         "echo two >project/file; generate project; expect 1.2.3+$commit.dirty;"
                         "save; generate project; expect 1.2.3+$commit");
}

TEST(an_unchanged_version_is_not_written_again) {
    assert_script_passes("generate project; touch -d @1000 version.c; generate project;"
                         "test $(stat -c %Y version.c) = 1000");
}

TEST(an_export_has_the_commit_that_it_was_made_from) {
    assert_script_passes("git -C project archive --prefix=export/ HEAD | tar -x;"
                         "generate export; expect 1.2.3+$commit");
}

TEST(a_plain_copy_has_the_release_number_alone_even_inside_another_repository) {
    assert_script_passes("mkdir project/copy; cp -r project/common project/copy;"
                         "generate project/copy; expect 1.2.3");
}

TEST(a_checkout_builds_without_git) {
    assert_script_passes("(PATH=/nonexistent; generate project); expect 1.2.3");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_version_of_this_build_starts_with_the_release_number),
        cmocka_unit_test(the_version_follows_changes_and_commits),
        cmocka_unit_test(an_unchanged_version_is_not_written_again),
        cmocka_unit_test(an_export_has_the_commit_that_it_was_made_from),
        cmocka_unit_test(a_plain_copy_has_the_release_number_alone_even_inside_another_repository),
        cmocka_unit_test(a_checkout_builds_without_git),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
