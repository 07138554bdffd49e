# ./build.sh fuzz
# shellcheck shell=bash

# The last byte of an input selects one of the command lines in fuzzer.c. This many values cover them all.
FUZZ_COMMANDS=16

# add_seeds CORPUS FILE
add_seeds() {
    local command
    for ((command = 0; command < FUZZ_COMMANDS; command++)); do
        { cat "$2" && printf '%b' "\\0$(printf %o "$command")"; } >"$1/$command-${2##*/}"
    done
}

# build_fuzzers FOLDER C_FLAGS
build_fuzzers() {
    need_packages clang libclang-rt-dev libcmocka-dev
    say "Fuzzing the readers and the class file rewriter in $(shown "$1")"
    cmake_configure "$1" -DCMAKE_C_COMPILER=clang -DCMAKE_C_FLAGS_RELWITHDEBINFO="$2 -gline-tables-only" \
        -DSAMPLER_TESTS=ON -DSAMPLER_SANITIZE=ON -DSAMPLER_FUZZ=ON &&
        quietly cmake --build "$1" --parallel "$(nproc)" --target sampler reader_fuzzer known_recording class_fuzzer
}

# fuzz_reader FOLDER [LIBFUZZER_FLAG | CORPUS]... Starts from the known recordings, and a file of each other format, each time.
fuzz_reader() {
    local folder=$1 variant
    rm -rf "$folder/corpus"
    mkdir "$folder/corpus"
    for variant in small foreign datadog timed; do
        "$folder/bin/known_recording" "$variant" >"$folder/$variant.jfr" || return
        add_seeds "$folder/corpus" "$folder/$variant.jfr"
    done
    "$folder/bin/sampler" convert "$folder/small.jfr" --view wall -o "$folder/small.pb.gz" 2>/dev/null &&
        gzip --decompress --force "$folder/small.pb.gz" || return
    add_seeds "$folder/corpus" "$folder/small.pb"
    printf '# title\r\n[main tid=7];a/B$%s/0x1.run_[j];f:3;byte[] 12\n\na.B.pay:42;[x] 5.0\n' "\$Lambda" >"$folder/small.folded"
    add_seeds "$folder/corpus" "$folder/small.folded"
    quietly "$folder/bin/reader_fuzzer" -timeout=20 -rss_limit_mb=1500 -max_len=300000 -close_fd_mask=3 \
        -artifact_prefix="$folder/" "$folder/corpus" "${@:2}"
}

# fuzz_classes FOLDER [LIBFUZZER_FLAG | CORPUS]... Starts from the rewriter's test classes each time.
fuzz_classes() {
    local folder=$1
    rm -rf "$folder/classes"
    mkdir "$folder/classes"
    cmake_configure "$BUILD" -DSAMPLER_TESTS=ON &&
        quietly cmake --build "$BUILD" --parallel "$(nproc)" --target rewrite_test rewrite_failure_test timing_test &&
        quietly "$BUILD/native-tests/rewrite_test" "$folder/classes" &&
        quietly "$BUILD/native-tests/rewrite_failure_test" "$folder/classes" &&
        quietly "$BUILD/native-tests/timing_test" "$folder/classes" &&
        quietly "$folder/bin/class_fuzzer" -timeout=20 -rss_limit_mb=1500 -max_len=70000 \
            -artifact_prefix="$folder/" "$folder/classes" "${@:2}"
}

# In so short a run, optimisation, tracing of comparisons and weighting of seeds cost more than they gain.
fuzz_briefly() {
    local folder=$BUILD/fuzz-brief status=0
    build_fuzzers "$folder" '-O0 -fno-sanitize-coverage=trace-cmp' || return
    fuzz_classes "$folder" -entropic=0 -seed=1 -runs=10000 &
    fuzz_reader "$folder" -entropic=0 -seed=1 -runs=2500 || status=$?
    wait $! && return "$status"
}

command_fuzz() {
    [[ ${1:-} =~ ^[0-9]+$ ]] || bad_usage "fuzz needs a number of seconds, and may take folders of recordings"
    build_fuzzers "$BUILD/fuzz" -O1
    fuzz_reader "$BUILD/fuzz" -max_total_time="$1" "${@:2}"
    fuzz_classes "$BUILD/fuzz" -max_total_time="$1"
    say "No finding in $1 s of each"
}
