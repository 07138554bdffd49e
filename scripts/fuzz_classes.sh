# Fuzzes the class file rewriter.
# shellcheck shell=bash

# fuzz_classes [LIBFUZZER_FLAG | CORPUS]... Starts from the classes of rewrite_test each time.
fuzz_classes() {
    local folder=$BUILD/fuzz
    need_packages clang libclang-rt-dev libcmocka-dev
    say "Fuzzing the class file rewriter in $(shown "$folder")"
    cmake_configure "$folder" -DCMAKE_C_COMPILER=clang -DCMAKE_C_FLAGS_RELWITHDEBINFO='-O1 -gline-tables-only' \
        -DSAMPLER_TESTS=ON -DSAMPLER_SANITIZE=ON -DSAMPLER_FUZZ=ON &&
        quietly cmake --build "$folder" --parallel "$(nproc)" --target class_fuzzer rewrite_test || return
    rm -rf "$folder/classes"
    mkdir "$folder/classes"
    quietly "$folder/native-tests/rewrite_test" "$folder/classes" || return
    # Only inputs of over 32 KB have far jumps, but they are slow, so the small ones get more turns.
    quietly "$folder/bin/class_fuzzer" -timeout=20 -rss_limit_mb=1500 -max_len=70000 \
        -entropic_scale_per_exec_time=1 -artifact_prefix="$folder/" "$folder/classes" "$@"
}
