# ./build.sh lint. Each check is a function lint_NAME that fails on a finding.
# shellcheck shell=bash

LINT_CHECKS=(layers format shell go checkstyle eslint tsc warnings tidy)

# -Werror stays on in the build folder afterwards, so that the tests can reuse what lint has compiled.
configure_lint() { "$1" "$BUILD" -DSAMPLER_TESTS=ON -DSAMPLER_WERROR=ON; }

# Checks the product in the current folder against its scripts/layers.txt. gcc strips the comments.
lint_layers() {
    local paths code
    paths=$(find agent cli common include loader wrapper -type f | sort) &&
        code=$(grep -E '\.(c|h|inc|def)$' <<<"$paths" | xargs gcc -fpreprocessed -dD -E -w -x c) &&
        awk -f "$SCRIPTS/layers.awk" scripts/layers.txt <(echo "$paths") <(echo "$code")
}

lint_format() { project_files '*.c' '*.h' '*.cpp' | xargs clang-format --dry-run --Werror; }

lint_shell() {
    shellcheck --external-sources --check-sourced build.sh && shellcheck --external-sources .ci/run scripts/arm64_init.sh
}

lint_go() {
    local file
    for file in $(project_files '*.go'); do
        ! gofmt -d "$file" | grep . && go vet "$file" || return
    done
}

lint_checkstyle() { project_files '*.java' | quietly xargs checkstyle -c checkstyle.xml; }

lint_eslint() { need_node && npx --no-install eslint --max-warnings 0 .; }

lint_tsc() { need_node && npx --no-install tsc; }

lint_warnings() {
    local out=$BUILD/lint/java
    local JAVAC_FLAGS=("${JAVAC_FLAGS[@]}" -Werror) JNI_FLAGS=("${JNI_FLAGS[@]}" -Werror)
    rm -rf "$out"
    configure_lint cmake_build && compile_demo "$out/demo" && compile_programs "$out/programs" &&
        compile_bench_programs "$out/programs" && compile_tests "$out/tests" && compile_bench "$out/bench" &&
        compile_clinic "$out/clinic"
}

# Runs clang-tidy on each file named on the standard input, with the given arguments.
tidy_each() {
    xargs -P "$(nproc)" -I '{}' clang-tidy --quiet '{}' "$@" 2>&1 | sed -E '/^[0-9]+ warnings? generated/d'
}

lint_tidy() {
    local status=0 jni='^(demo|workloads|java-tests)/' jdk=(-isystem "$JDK/include" -isystem "$JDK/include/linux")
    configure_lint cmake_configure || return
    project_files '*.c' | grep -Ev "$jni|/arch/aarch64/" | tidy_each -p "$BUILD" || status=1
    project_files '*.c' | grep /arch/aarch64/ | tidy_each -- "${ARM64_TIDY_FLAGS[@]}" "${jdk[@]}" || status=1
    project_files '*.c' '*.cpp' | grep -E "$jni" |
        tidy_each -- "${JNI_FLAGS[@]}" "${jdk[@]}" || status=1
    return "$status"
}

command_lint() {
    local check checks=("$@") failures=()
    (($# > 0)) || checks=("${LINT_CHECKS[@]}")
    for check in "${checks[@]}"; do
        [[ " ${LINT_CHECKS[*]} " == *" $check "* ]] || bad_usage "$check: no such check"
    done
    need_packages clang-format clang-tidy shellcheck golang-go checkstyle libcmocka-dev junit5 libjetty9-java \
        libc6-dev-arm64-cross
    for check in "${checks[@]}"; do
        say "Lint: $check"
        "lint_$check" || failures+=("$check")
    done
    ((${#failures[@]} == 0)) || fail "lint failed: ${failures[*]}"
    say "Lint is clean"
}
