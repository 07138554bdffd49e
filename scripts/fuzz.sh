# ./build.sh fuzz
# shellcheck shell=bash

# fuzz_reader [LIBFUZZER_FLAG | CORPUS]... Starts from the known recordings each time.
fuzz_reader() {
    local folder=$BUILD/fuzz variant
    need_packages clang libclang-rt-dev libcmocka-dev
    say "Fuzzing the reader in $(shown "$folder")"
    cmake_configure "$folder" -DCMAKE_C_COMPILER=clang -DCMAKE_C_FLAGS_RELWITHDEBINFO='-O1 -gline-tables-only' \
        -DSAMPLER_TESTS=ON -DSAMPLER_SANITIZE=ON -DSAMPLER_FUZZ=ON &&
        quietly cmake --build "$folder" --parallel "$(nproc)" --target reader_fuzzer known_recording || return
    rm -rf "$folder/corpus"
    mkdir "$folder/corpus"
    for variant in small foreign; do
        "$folder/bin/known_recording" "$variant" >"$folder/corpus/$variant.jfr" || return
    done
    quietly "$folder/bin/reader_fuzzer" -timeout=20 -rss_limit_mb=1500 -max_len=200000 -close_fd_mask=3 \
        -artifact_prefix="$folder/" "$folder/corpus" "$@"
}

command_fuzz() {
    [[ ${1:-} =~ ^[0-9]+$ ]] || bad_usage "fuzz needs a number of seconds, and may take folders of recordings"
    fuzz_reader -max_total_time="$1" "${@:2}"
    say "No finding in $1 s"
}
