# ./build.sh fuzz
# shellcheck shell=bash

# A seed's eighth byte picks one of fuzzer.c's commands. This many cover them all.
FUZZ_COMMANDS=16

# add_seeds CORPUS RECORDING
add_seeds() {
    local command
    for ((command = 0; command < FUZZ_COMMANDS; command++)); do
        { head -c 7 "$2" && printf '%b' "\\0$(printf %o "$command")" && tail -c +9 "$2"; } >"$1/$command-${2##*/}"
    done
}

# fuzz_reader FOLDER C_FLAGS [LIBFUZZER_FLAG | CORPUS]... Starts from the known recordings each time.
fuzz_reader() {
    local folder=$1 variant
    need_packages clang libclang-rt-dev libcmocka-dev
    say "Fuzzing the reader in $(shown "$folder")"
    cmake_configure "$folder" -DCMAKE_C_COMPILER=clang -DCMAKE_C_FLAGS_RELWITHDEBINFO="$2 -gline-tables-only" \
        -DSAMPLER_TESTS=ON -DSAMPLER_SANITIZE=ON -DSAMPLER_FUZZ=ON &&
        quietly cmake --build "$folder" --parallel "$(nproc)" --target reader_fuzzer known_recording || return
    rm -rf "$folder/corpus"
    mkdir "$folder/corpus"
    for variant in small foreign; do
        "$folder/bin/known_recording" "$variant" >"$folder/$variant.jfr" || return
        add_seeds "$folder/corpus" "$folder/$variant.jfr"
    done
    quietly "$folder/bin/reader_fuzzer" -timeout=20 -rss_limit_mb=1500 -max_len=300000 -close_fd_mask=3 \
        -artifact_prefix="$folder/" "$folder/corpus" "${@:3}"
}

# Optimizing, tracing comparisons and weighing seeds each cost more than they give so short a run.
fuzz_briefly() {
    fuzz_reader "$BUILD/fuzz-brief" '-O0 -fno-sanitize-coverage=trace-cmp' -entropic=0 -seed=1 -runs=2500
}

command_fuzz() {
    [[ ${1:-} =~ ^[0-9]+$ ]] || bad_usage "fuzz needs a number of seconds, and may take folders of recordings"
    fuzz_reader "$BUILD/fuzz" -O1 -max_total_time="$1" "${@:2}"
    say "No finding in $1 s"
}
