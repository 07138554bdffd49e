# Compiles the product, and the Java and JNI code that exercises it.
# shellcheck shell=bash

JUNIT=$JARS/junit-jupiter-api.jar:$JARS/junit-jupiter-params.jar:$JARS/junit-jupiter-engine.jar
JUNIT+=:$JARS/junit-platform-console.jar:$JARS/junit-platform-reporting.jar
JUNIT+=:$JARS/junit-platform-commons.jar:$JARS/apiguardian-api.jar:$JARS/opentest4j.jar

# Lint adds -Werror to both.
JAVAC_FLAGS=(-g -encoding UTF-8 '-Xlint:all,-options,-path')
JNI_FLAGS=(-D_GNU_SOURCE -Wall -Wextra -Wno-unused-parameter -Iinclude)
# Programs compile against the Java API, and get sampler.jar when they run.
API_SOURCES=(-sourcepath java-api -implicit:none)

# cmake_configure FOLDER [OPTION]... For a cross build, PROCESSOR names the target.
cmake_configure() {
    local libunwind
    libunwind=$(libunwind_for "${PROCESSOR:-$(uname -m)}") ||
        say "libunwind could not be built from source, so the agent will need this system's C library and libunwind" >&2
    JAVA_HOME=$JDK quietly cmake -S . -B "$@" -DSAMPLER_LIBUNWIND="$libunwind" -DCMAKE_RULE_MESSAGES=OFF \
        -DCMAKE_TARGET_MESSAGES=OFF
}

# cmake_build FOLDER [OPTION]...
cmake_build() { cmake_configure "$@" && cmake --build "$1" --parallel "$(nproc)"; }

build_product() {
    say "Building in $(shown "$BUILD")"
    cmake_build "$BUILD"
}

command_build() {
    (($# == 0)) || bad_usage "$1: build takes no argument"
    need_packages
    build_product
    say "Built $(shown "$BUILD")/lib/libsampler.so, $(shown "$BUILD")/lib/sampler.jar and $(shown "$BUILD")/bin/sampler"
}

# compile_java RELEASE FOLDER [OPTION | SOURCE]...
compile_java() {
    mkdir -p "$2" && "$JDK/bin/javac" "${JAVAC_FLAGS[@]}" --release "$1" -d "$2" "${@:3}"
}

# compile_jni LIBRARY SOURCE [FLAG]... Builds without frame pointers, as distributions do, but without tail
# calls, so that the true stack can be read from the source.
compile_jni() {
    "${TOOL_PREFIX:-}gcc" "${JNI_FLAGS[@]}" -isystem "$JDK/include" -isystem "$JDK/include/linux" \
        -g -O2 -fomit-frame-pointer -fno-optimize-sibling-calls -shared -fPIC -pthread -o "$1" "$2" "${@:3}"
}

# Each folder in java-tests/programs is named after the Java release that its programs need. A folder is
# skipped if no installed JDK is new enough to run it.
compile_newer_programs() {
    local version JDK folder release
    IFS='=' read -r version JDK < <(installed_jdks | tail -n 1)
    for folder in java-tests/programs/*/; do
        release=$(basename "$folder")
        ((release > version)) || compile_java "$release" "$1" -cp "$1" "${API_SOURCES[@]}" "$folder"*.java || return
    done
}

# The programs that get profiled, with their libraries. Most run on Java 8.
compile_programs() {
    local source name
    compile_java 8 "$1" "${API_SOURCES[@]}" workloads/*.java java-tests/programs/*.java && compile_newer_programs "$1" || return
    for source in java-tests/programs/*.c java-tests/programs/*.cpp; do
        name=${source##*/}
        compile_jni "$1/lib${name%.*}.so" "$source" -Wl,--as-needed,-rpath,"$BUILD/lib" -L"$BUILD/lib" -lsampler || return
    done
    compile_jni "$1/libworkloads.so" workloads/native.c &&
        "${TOOL_PREFIX:-}strip" -o "$1/libstripped.so" "$1/libsymbols.so"
}

compile_tests() {
    local sources
    mapfile -t sources < <(find java-tests/{harness,tests,arm64} -name '*.java')
    need_test_jars && compile_java 17 "$1" -cp "$JUNIT:$BUILD/jars/*" "${sources[@]}"
}

compile_bench() { compile_java 17 "$1" java-tests/harness/*.java bench/*.java; }

# Sets WORK to a new folder for the classes and recordings of one run, and compiles the programs into it.
# The folder is outside the build folder, so that tests that run as another user can reach it.
make_work_folder() {
    WORK=$(mktemp -d -t "sampler-$1.XXXXXX")
    chmod a+rx "$WORK"
    (umask 022 && compile_programs "$WORK/programs")
}

# run_harness JDKS [JAVA_ARGUMENT]...
run_harness() {
    "$JDK/bin/java" -XX:+UseSerialGC -Dsampler.source="$PWD" -Dsampler.build="$BUILD" \
        -Dsampler.work="$WORK" -Dsampler.jars="$JARS" -Dsampler.jdks="$1" "${@:2}"
}
