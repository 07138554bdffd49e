# ./build.sh test
# shellcheck shell=bash

passed=0 failed=0 skipped=0
failed_tests='' # A line for each, for the end of the output.

JUNIT_LAUNCHER=(org.junit.platform.console.ConsoleLauncher --disable-banner --disable-ansi-colors --details=tree
    --details-theme=ascii --include-engine=junit-jupiter)

# `test short`: a test of each part that reads the JVM's memory, for JDKs that need not run them all.
SHORT_TESTS=(
    'agent.hotspot.JavaFrameTest#aClassKeepsItsNameAfterItIsUnloaded(harness.Jdk)'
    'agent.unwind.MixedStackTest#aRoundTripShowsJavaThenCThenJavaThenC(harness.Jdk)'
    'agent.probes.AllocationTest#onlyTheLeakIsLive(harness.Jdk)'
    'agent.probes.LockTest#eachLocksWaitsAreRightAndIdlingIsNotCounted(harness.Jdk)'
    'agent.probes.PausesTest#fromStartUpEachPauseAgreesWithTheLogOrTheProgram(harness.Jdk)'
    'agent.probes.VirtualWaitTest#eachKindOfWaitHasItsStateAndAWholeStack(harness.Jdk)'
    'agent.calls.CallsTest#loadedClassesAreChangedAndRestoredBesideAnotherAgent(harness.Jdk)'
    'agent.calls.ArchiveTest#stacksAreWholeAndNamedWithAnAotCache(harness.Jdk)'
    'agent.recompile.RecompileTest#inlinedMethodsGetTheirSharesAndTheJvmPrintsNothing(harness.Jdk)'
    'cli.attach.AttachTest#threadsAndClassesFromBeforeTheAttachAreNamedFullyWithoutHsperfdata(harness.Jdk)'
)

# add_results STATUS PASSED FAILED SKIPPED. A runner that fails although no test did counts as one failure.
add_results() {
    passed=$((passed + $2))
    failed=$((failed + ($1 != 0 && $3 == 0 ? 1 : $3)))
    skipped=$((skipped + $4))
}

# count_in_xml XPATH FILE... Prints the number of matching elements in all the files together.
count_in_xml() {
    local counts
    counts=$(xmlstarlet select --text --template --value-of "count($1)" --output + "${@:2}") && echo $((${counts}0))
}

# add_junit_results STATUS FILE... Reads a runner's reports in JUnit's XML format. A report that is
# missing or malformed, or a run without any test, counts as a failure.
add_junit_results() {
    local all bad skips
    if all=$(count_in_xml //testcase "${@:2}") && ((all > 0)); then
        bad=$(count_in_xml '//testcase[failure or error]' "${@:2}")
        skips=$(count_in_xml '//testcase[skipped and not(failure or error)]' "${@:2}")
        failed_tests+=$(xmlstarlet select --text --template --match '//testcase[failure or error]' --nl --value-of \
            'concat("FAILED  ", @classname, " ", @name, ": ", substring(normalize-space(failure | error), 1, 300))' \
            "${@:2}" || true)
        add_results "$1" $((all - bad - skips)) "$bad" "$skips"
    else
        say "No test results could be read from $(shown "$2")"
        add_results 1 0 0 0
    fi
}

# leave_work_folder STATUS. Removes WORK, unless the status tells of a failure.
leave_work_folder() {
    if (($1 == 0)); then
        rm -rf "$WORK"
    else
        say "The recordings and output of this run are kept in $WORK"
    fi
}

# assert_contains FILE TEXT...
assert_contains() {
    local text
    for text in "${@:2}"; do
        grep -qF -- "$text" "$1" || fail "$1 lacks: $text"
    done
}

# assert_lacks FILE REGEX
assert_lacks() { ! grep -E -- "$2" "$1" || fail "$1 has: $2"; }

# run_shell_tests PREFIX LABEL [ARGUMENT]... Runs each function whose name starts with the prefix as a
# test, in a new folder under WORK.
run_shell_tests() {
    local name
    for name in $(compgen -A function "$1"); do
        # In the background, because `set -e` has no effect inside the condition of an `if`.
        (cd "$(mktemp -d -p "$WORK")" && "$name" "${@:3}") >"$WORK/log" 2>&1 &
        if wait $!; then
            echo "ok      $2: ${name#"$1"}"
            add_results 0 1 0 0
        else
            echo "FAILED  $2: ${name#"$1"}"
            tail -n 20 "$WORK/log"
            add_results 1 0 1 0
        fi
    done
}

# Runs the cmocka programs that are built in the folder $1. ctest reports on the programs, and each
# program on its own tests, in a file that native-tests/testing.h names after it. Further arguments go to ctest.
run_ctest() {
    local reports=$1/cmocka status=0 programs failed_programs files crashed silent
    rm -rf "$reports" "$1/ctest.xml"
    mkdir "$reports"
    CMOCKA_MESSAGE_OUTPUT=xml CMOCKA_XML_FILE=$reports/%g.xml ctest --test-dir "$1" --output-junit ctest.xml \
        --output-on-failure --no-tests=error --timeout 300 --parallel "$(nproc)" "${@:2}" || status=$?
    files=("$reports"/*.xml)
    add_junit_results 0 "${files[@]}"
    [[ -e ${files[0]} ]] || return 0
    xmlstarlet select --text --template --match '//testcase[failure or error]' \
        --value-of 'concat("FAILED  ", ../@name, ": ", @name)' --nl --value-of 'failure | error' --nl "${files[@]}" || true

    # A program also counts as a failure if it fails outside its tests, or ends without a report.
    programs=$(count_in_xml //testcase "$1/ctest.xml")
    failed_programs=$(count_in_xml '//testcase[@status != "run"]' "$1/ctest.xml")
    crashed=$((failed_programs - $(count_in_xml '/*[.//failure or .//error]' "${files[@]}" || echo 0)))
    silent=$((programs - ${#files[@]}))
    ((silent == 0)) || say "$silent of $programs programs left no report in $(shown "$reports"); run one alone to see where it ends"
    add_results $((status != 0 && failed_programs == 0)) 0 $((crashed > silent ? crashed : silent)) 0
}

# run_cmocka FOLDER [CMAKE_OPTION]...
run_cmocka() {
    say "cmocka in $(shown "$1")"
    cmake_configure "$@" -DSAMPLER_TESTS=ON
    cmake --build "$1" --parallel "$(nproc)" --target native_tests
    run_ctest "$1"
}

# Prints JUnit's options that select the test class (ThreadTest) or the packages (unwind, agent/jfr,
# agent.jfr) of the name in $1. Fails if there is none.
junit_selectors() {
    local name=${1//.//}
    {
        find java-tests/tests -type f -path "*/$name.java" -printf '--select-class=tests/%P\n'
        find java-tests/tests -mindepth 1 -type d -path "*/$name" -printf '--select-package=tests/%P\n'
    } | sed 's/\.java$//; y|/|.|' | grep .
}

# run_junit JDKS [SELECTOR]...
run_junit() {
    local jdks=$1 status=0 selection=("${@:2}")
    ((${#selection[@]} > 0)) || selection=(--select-package=tests)

    say "JUnit on JDK $(sed -E 's/=[^:]*//g; s/:/, /g' <<<"$jdks")"
    rm -rf "$BUILD/junit"
    make_work_folder test
    prepare_other_libcs
    compile_tests "$WORK/classes"
    run_harness "$jdks" -cp "$JUNIT:$BUILD/jars/*:$WORK/classes:java-tests" "${JUNIT_LAUNCHER[@]}" \
        --reports-dir="$BUILD/junit" "${selection[@]}" || status=$?
    add_junit_results "$status" "$BUILD/junit/TEST-junit-jupiter.xml"
    leave_work_folder "$status"
}

# Tests the HTML page in Chromium and Firefox, and the other output formats in their own readers.
run_node_tests() {
    local status=0
    say "Node's test runner"
    cmake_build "$BUILD" -DSAMPLER_TESTS=ON
    make_work_folder web
    SAMPLER_BUILD=$BUILD SAMPLER_WORK=$WORK SAMPLER_JAVA=$JDK/bin/java SAMPLER_OTLP_PYTHON=$OTLP_PYTHON \
        node --test --test-reporter=spec --test-reporter-destination=stdout \
        --test-reporter=junit --test-reporter-destination="$WORK/node.xml" web-tests/*.test.js || status=$?
    add_junit_results "$status" "$WORK/node.xml"
    leave_work_folder "$status"
}

run_short_fuzz() {
    local status=0
    fuzz_briefly || status=$?
    add_results "$status" $((status == 0)) 0 0
}

report_results() {
    [[ -z $failed_tests ]] || echo "$failed_tests"
    echo "$passed passed, $failed failed, $skipped skipped"
    ((failed == 0))
}

command_test() {
    local versions='' native='' java='' web='' fuzz='' package='' scripts='' selectors=() found jdks
    export SAMPLER_CACHE=off # No test may write to the real cache folder.
    while (($# > 0)); do
        case $1 in
        --jdk)
            (($# > 1)) || bad_usage "--jdk needs versions, such as 8,25, or all"
            versions=$2
            shift
            ;;
        native) native=yes ;;
        java) java=yes ;;
        web) web=yes ;;
        fuzz) fuzz=yes ;;
        package) package=${package:-$OWN_PROCESSOR} ;;
        packages) package=$(buildable_processors) ;;
        scripts) scripts=yes ;;
        short)
            selectors+=("${SHORT_TESTS[@]/#/--select-method=tests.}")
            java=yes
            ;;
        *)
            found=$(junit_selectors "$1") || bad_usage "$1: no such class or package in java-tests/tests"
            mapfile -t -O "${#selectors[@]}" selectors <<<"$found"
            java=yes
            ;;
        esac
        shift
    done
    [[ -n $native$java$web$fuzz$package$scripts ]] || native=yes java=yes web=yes fuzz=yes package=$OWN_PROCESSOR scripts=yes

    need_packages xmlstarlet
    if [[ -n $java ]]; then
        install_missing faketime golang-go jattach junit5 rustc tmux "${WORKLOAD_PACKAGES[@]}"
        jdks=$(target_jdks "${versions#all}")
        [[ -n $versions ]] || jdks=${jdks##*:}
    fi
    if [[ -n $native ]]; then
        install_missing git libcmocka-dev
        run_cmocka "$BUILD"
        run_import_tests "$(uname -m)" "$BUILD"
        run_cmocka "$BUILD/sanitize" -DSAMPLER_SANITIZE=ON '-DCMAKE_C_FLAGS_RELWITHDEBINFO=-O1 -g1'
    fi
    if [[ -n $scripts ]]; then
        install_missing libcmocka-dev
        run_script_tests
    fi
    if [[ -n $fuzz ]]; then
        run_short_fuzz
    fi
    if [[ -n $web ]]; then
        need_node chromium firefox-esr fonts-dejavu-core golang-go libcmocka-dev
        run_node_tests
    fi
    if [[ -n $java ]]; then
        build_product
        run_junit "$jdks" "${selectors[@]}"
    fi
    if [[ -n $package ]] && has_command dpkg-query; then
        install_missing man-db maven procps util-linux
        # shellcheck disable=SC2086 # A word for each processor.
        run_package_tests $package
    elif [[ -n $package ]]; then
        say "The packages are not tested: they are made on Debian and its derivatives"
        add_results 0 0 0 1
    fi
    report_results
}
