# ./build.sh test scripts: tests of the build's own scripts. Each function script_test_NAME runs in an
# empty folder, and fails on its first failing command.
# shellcheck shell=bash

# add_lines FILE LINE...
add_lines() { mkdir -p "$(dirname "$1")" && printf '%s\n' "${@:2}" >>"$1"; }

# Makes a small product that keeps every rule, in the current folder.
make_layered_product() {
    add_lines scripts/layers.txt '# Lowest first.' 'agent: arch base hotspot api entry.c' 'cli: base commands main.c'
    add_lines common/text.h '#pragma once'
    add_lines common/text.c '#include "common/text.h"' '#include "common/ascii.h"' '#include <sys/types.h>'
    add_lines common/ascii.h '#pragma once'
    add_lines common/names.h '#pragma once'
    add_lines common/name_table.c '#include "common/names.h"' '#include "common/rows.h"'
    add_lines common/rows.h '#pragma once'
    add_lines include/sampler.h '#include <stdint.h>'
    add_lines loader/loader.h '#pragma once'
    add_lines loader/loader.c '#include "loader/loader.h"' '#include "agent/base/clock.h"' '#include "common/names.h"'
    add_lines wrapper/wrapper.h '#pragma once'
    add_lines agent/CMakeLists.txt '# No C.'
    add_lines agent/arch/x86/pc.h '#ifdef __x86_64__' '#define PC REG_RIP' '#define PAUSE __asm__("pause")' '#endif'
    add_lines agent/base/clock.h '#include "agent/arch/x86/pc.h"' '/* No jmethodID here, and no REG_RIP:' \
        '#include "agent/api/java.h" */' 'const char *name = "jmethodID";' \
        'int flags = REG_EXTENDED; int install(void) __asm__("__sigaction");'
    add_lines agent/hotspot/method.h '#include "common/text.h"' 'jmethodID id;'
    add_lines agent/api/java.h '#include "agent/hotspot/method.h"' '#include "include/sampler.h"'
    add_lines agent/entry.c '#include "agent/api/java.h"'
    add_lines cli/base/json.h '#include "common/text.h"' '#include "common/names.h"'
    add_lines cli/commands/run.h '#include "cli/base/json.h"' '#include "loader/loader.h"'
    add_lines cli/main.c '#include "cli/commands/run.h"'
}

# assert_finding FILE LINE FINDING. Adding the line to a sound product gives just that one finding.
assert_finding() (
    cd "$(mktemp -d -p .)" || return
    make_layered_product
    add_lines "$1" "$2"
    if lint_layers >findings; then fail "$1: nothing was found in: $2"; fi
    cat findings
    assert_contains findings "$3"
    (($(wc -l <findings) == 1))
)

script_test_layers_accepts_a_product_that_keeps_the_rules() {
    make_layered_product
    lint_layers
}

script_test_layers_finds_an_include_that_goes_up_or_across() {
    assert_finding agent/base/clock.h '#include "agent/api/java.h"' 'clock.h:6: includes agent/api/java.h, but agent/api is above'
    assert_finding agent/arch/x86/pc.h '  #  include"agent/base/clock.h"' 'agent/base is above agent/arch'
    assert_finding agent/api/java.h '#include "agent/entry.c"' 'agent/entry.c is above'
    assert_finding cli/base/json.h '#include "cli/commands/run.h"' 'cli/commands is above cli/base'
    assert_finding cli/main.c '#include "agent/base/clock.h"' 'cli/ may not include agent/'
    assert_finding agent/entry.c '#include "cli/base/json.h"' 'agent/ may not include cli/'
    assert_finding loader/loader.c '#include "cli/base/json.h"' 'loader/ may not include cli/'
    assert_finding common/text.c '#include "agent/base/clock.h"' 'common/ may not include agent/'
    assert_finding common/text.c '#include "cli/base/json.h"' 'common/ may not include cli/'
    assert_finding loader/loader.h '#include "agent/base/clock.h"' 'may include nothing of the project'
}

script_test_layers_finds_an_include_that_would_escape_the_check() {
    assert_finding agent/base/clock.c '#include "clock.h"' "no path from the project's root"
    assert_finding agent/base/clock.h '#include "../api/java.h"' "no path from the project's root"
    assert_finding agent/base/clock.h '#include "agent/base/../api/java.h"' "no path from the project's root"
    assert_finding agent/base/clock.h '#include <agent/api/java.h>' 'in quotes'
    assert_finding agent/base/clock.h '#include <./agent/api/java.h>' 'in quotes'
    assert_finding agent/base/clock.h '#include HEADER' 'includes a macro'
    assert_finding agent/base/table.inc '#include "agent/api/java.h"' 'agent/api is above agent/base'
}

script_test_layers_finds_an_unknown_folder_and_a_stray_root_file() {
    assert_finding agent/misc/util.c 'int x;' 'agent/misc/: is no layer'
    assert_finding cli/viewer/main.js 'let x;' 'cli/viewer/: is no layer'
    assert_finding agent/util.h 'int x;' 'agent/util.h: only entry points'
    assert_finding cli/util.c 'int x;' 'cli/util.c: only entry points'
}

script_test_layers_finds_a_common_module_that_a_side_does_not_use() {
    assert_finding common/spare.h 'int x;' 'common/spare.h: common/ is for what both sides use, but neither'
    assert_finding common/spare.c 'int x;' 'common/spare.c: common/ is for what both sides use, but neither'
    add_lines common/spare.h '#pragma once'
    make_layered_product
    add_lines cli/main.c '#include "common/spare.h"'
    lint_layers >findings || true
    assert_contains findings 'common/spare.h' 'only the tool uses'
    sed -i /spare/d cli/main.c
    add_lines loader/loader.c '#include "common/spare.h"'
    lint_layers >findings || true
    assert_contains findings 'common/spare.h' 'only the agent uses'
}

script_test_layers_finds_jmethodid_and_processor_code_outside_their_folders() {
    assert_finding agent/api/java.h "int quote = '\"'; jmethodID id; char *text = \"\";" 'java.h:3: jmethodID belongs'
    assert_finding agent/base/clock.h '#if defined(__x86_64__)' 'depends on the processor'
    assert_finding agent/hotspot/method.h '#define SP(context) context[REG_RSP]' 'depends on the processor'
    assert_finding cli/main.c 'int r = REG_R12;' 'depends on the processor'
    assert_finding common/text.c '__asm__ volatile("pause");' 'depends on the processor'
    assert_finding agent/base/switch.S 'ret' 'assembly belongs'
}

# add_cmocka_program NAME STATEMENT. Adds a program to ctest's list in the current folder. Its first
# test passes, and its second runs the statement.
add_cmocka_program() {
    gcc -D_GNU_SOURCE -I "$SCRIPTS/.." -o "$1" -x c - -lcmocka <<END
#include "native-tests/testing.h"
#include <stdlib.h>
TEST(first) {}
TEST(second) { $2; }
int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(first), cmocka_unit_test(second)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
END
    echo "add_test($1 $PWD/$1)" >>CTestTestfile.cmake
}

# assert_results 'PASSED FAILED SKIPPED' COMMAND...
assert_results() {
    local passed=0 failed=0 skipped=0
    "${@:2}" >output 2>&1
    [[ "$passed $failed $skipped" == "$1" ]] || fail "${*:2}: counted $passed $failed $skipped, not $1"
}

script_test_cmocka_results_count_each_test_and_show_each_failure() {
    add_cmocka_program passing ''
    add_cmocka_program skipping 'skip()'
    assert_results '3 0 1' run_ctest "$PWD"
    add_cmocka_program failing 'assert_string_equal("left", "right")'
    assert_results '4 1 1' run_ctest "$PWD"
    assert_contains output 'failing: second' '"left" != "right"'
}

script_test_a_cmocka_program_that_crashes_or_ends_early_counts_as_failed() {
    local statement
    ulimit -c 0
    for statement in 'abort()' 'exit(0)'; do
        rm -f CTestTestfile.cmake
        add_cmocka_program broken "$statement"
        assert_results '0 1 0' run_ctest "$PWD"
        add_cmocka_program passing ''
        assert_results '2 1 0' run_ctest "$PWD"
    done
    # As LeakSanitizer does: after the report has been written.
    add_cmocka_program broken 'atexit(abort)'
    printf 'add_test(%s ./%s)\n' broken broken passing passing >CTestTestfile.cmake
    assert_results '4 1 0' run_ctest "$PWD"
    rm broken
    assert_results '2 1 0' run_ctest "$PWD"
}

script_test_a_runner_without_a_sound_report_counts_as_failed() {
    echo '<testsuite><testcase/><testcase><skipped/></testcase></testsuite>' >good.xml
    echo '<testsuite><testcase><error/></testcase><testcase><failure/></testcase></testsuite>' >bad.xml
    echo '<testsuite/>' >empty.xml
    echo '<testsuite><testcase/>' >cut.xml
    assert_results '1 0 1' add_junit_results 0 good.xml
    assert_results '1 1 1' add_junit_results 1 good.xml
    assert_results '1 2 1' add_junit_results 1 good.xml bad.xml
    assert_results '0 1 0' add_junit_results 0 empty.xml
    assert_results '0 1 0' add_junit_results 0 cut.xml good.xml
    assert_results '0 1 0' add_junit_results 0 absent.xml
}

run_script_tests() {
    say "The scripts"
    WORK=$(mktemp -d -t sampler-scripts.XXXXXX)
    local before=$failed
    run_shell_tests script_test_ scripts
    leave_work_folder $((failed - before))
}
