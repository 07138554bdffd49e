# ./build.sh demo
# shellcheck shell=bash

compile_demo() { compile_java 8 "$1" demo/Primes.java && compile_jni "$1/libprimes.so" demo/primes.c; }

show_and_run() {
    local words="${*//"$PWD"\//}"
    printf '\n$ %s\n' "$words"
    "$@"
}

command_demo() {
    (($# == 0)) || bad_usage "$1: demo takes no argument"
    need_packages
    build_product
    local out=$BUILD/demo
    compile_demo "$out"

    PATH=$JDK/bin:$PATH show_and_run java "-agentpath:$BUILD/lib/libsampler.so=interval=5ms,file=$out/demo.jfr" \
        "-Djava.library.path=$out" -cp "$out" Primes
    show_and_run "$BUILD/bin/sampler" report "$out/demo.jfr"
    show_and_run "$BUILD/bin/sampler" convert "$out/demo.jfr" -o "$out/demo.collapsed"
    echo
    say "Wrote $(shown "$out")/demo.jfr (the recording) and $(shown "$out")/demo.collapsed (its stacks as text)"
}
