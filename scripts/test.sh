# ./build.sh test
# shellcheck shell=bash

passed=0 failed=0 skipped=0

# add_results STATUS PASSED FAILED SKIPPED. A runner that fails outside any test counts once.
add_results() {
    passed=$((passed + $2))
    failed=$((failed + ($1 != 0 && $3 == 0 ? 1 : $3)))
    skipped=$((skipped + $4))
}

# leave_work_folder STATUS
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

# run_cmocka FOLDER [CMAKE_OPTION]...
run_cmocka() {
    local status=0 counts
    say "cmocka in $(shown "$1")"
    cmake_build "$@" -DSAMPLER_TESTS=ON
    (cd "$1" && ctest --output-on-failure --no-tests=error --timeout 300 --parallel "$(nproc)") || status=$?
    # ctest counts programs; its log has each test. One that began and has no verdict crashed.
    read -ra counts < <(awk '
        /\[ RUN      \]/ { began++; open = 1 }
        /\[       OK \]/ && open { ok++; open = 0 }
        /\[  SKIPPED \]/ && open { skips++; open = 0 }
        /\[  FAILED  \]/ { open = 0 }
        END { print ok + 0, began - ok - skips, skips + 0 }' "$1/Testing/Temporary/LastTest.log")
    add_results "$status" "${counts[@]}"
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
    local jdks=$1 status=0 counts selection=("${@:2}")
    ((${#selection[@]} > 0)) || selection=(--select-package=tests)

    say "JUnit on JDK $(sed -E 's/=[^:]*//g; s/:/, /g' <<<"$jdks")"
    make_work_folder test
    compile_tests "$WORK/classes"
    run_harness "$jdks" -cp "$JUNIT:$WORK/classes:java-tests" \
        org.junit.platform.console.ConsoleLauncher --disable-banner --disable-ansi-colors \
        --details=tree --details-theme=ascii --include-engine=junit-jupiter --reports-dir="$BUILD/junit" \
        "${selection[@]}" | tee "$WORK/junit.log" || status=$?
    read -ra counts < <(awk '
        /^\[ +[0-9]+ tests successful/ { ok += $2 }
        /^\[ +[0-9]+ (tests|containers) failed/ { bad += $2 }
        /^\[ +[0-9]+ (tests|containers) (skipped|aborted)/ { skips += $2 }
        END { print ok + 0, bad + 0, skips + 0 }' "$WORK/junit.log")
    # Not --fail-if-no-tests, which also fails a class that is skipped as a whole.
    [[ ${counts[*]} != '0 0 0' ]] || status=1
    add_results "$status" "${counts[@]}"
    leave_work_folder "$status"
}

# The browser, and the readers of the other formats.
run_node_tests() {
    local status=0 counts
    say "Node's test runner"
    cmake_build "$BUILD" -DSAMPLER_TESTS=ON
    make_work_folder web
    SAMPLER_BUILD=$BUILD SAMPLER_WORK=$WORK SAMPLER_JAVA=$JDK/bin/java SAMPLER_OTLP_PYTHON=$OTLP_PYTHON \
        node --test --test-reporter=spec web-tests/*.test.js | tee "$WORK/node.log" || status=$?
    read -ra counts < <(awk '$2 ~ /^(pass|fail|skipped)$/ { n[$2] = $3 }
        END { print n["pass"] + 0, n["fail"] + 0, n["skipped"] + 0 }' "$WORK/node.log")
    add_results "$status" "${counts[@]}"
    leave_work_folder "$status"
}

run_short_fuzz() {
    local status=0
    fuzz_briefly || status=$?
    add_results "$status" $((status == 0)) 0 0
}

command_test() {
    local versions='' native='' java='' web='' fuzz='' package='' scripts='' selectors=() found jdks
    while (($# > 0)); do
        case $1 in
        --jdk)
            (($# > 1)) || bad_usage "--jdk needs versions, such as 8,25"
            versions=$2
            shift
            ;;
        native) native=yes ;;
        java) java=yes ;;
        web) web=yes ;;
        fuzz) fuzz=yes ;;
        package) package=yes ;;
        scripts) scripts=yes ;;
        *)
            found=$(junit_selectors "$1") || bad_usage "$1: no such class or package in java-tests/tests"
            mapfile -t -O "${#selectors[@]}" selectors <<<"$found"
            java=yes
            ;;
        esac
        shift
    done
    [[ -n $native$java$web$fuzz$package$scripts ]] || native=yes java=yes web=yes fuzz=yes package=yes scripts=yes

    need_packages git golang-go jattach libcmocka-dev junit5 tmux "${WORKLOAD_PACKAGES[@]}"
    jdks=$(target_jdks "$versions")
    if [[ -n $native ]]; then
        run_cmocka "$BUILD"
        run_cmocka "$BUILD/sanitize" -DSAMPLER_SANITIZE=ON '-DCMAKE_C_FLAGS_RELWITHDEBINFO=-O1 -g1'
    fi
    if [[ -n $scripts ]]; then
        run_script_tests
    fi
    if [[ -n $fuzz ]]; then
        run_short_fuzz
    fi
    if [[ -n $web ]]; then
        need_node chromium fonts-dejavu-core golang-go
        run_node_tests
    fi
    if [[ -n $java ]]; then
        build_product
        run_junit "$jdks" "${selectors[@]}"
    fi
    if [[ -n $package ]] && has_command dpkg-query; then
        need_packages dpkg-dev man-db
        build_product
        run_package_tests
    elif [[ -n $package ]]; then
        say "The packages are not tested: they are made on Debian and its kin"
        add_results 0 0 0 1
    fi
    echo "$passed passed, $failed failed, $skipped skipped"
    ((failed == 0))
}
