# ./build.sh test package. Installs each package outside the checkout, and runs the main job with it. Each test
# gets the folder that holds bin and lib, runs in an empty folder, and fails on its first failing command.
# shellcheck shell=bash

# Runs a command for TARGET. For the other processor, that is in a namespace where QEMU starts its programs.
on_processor() { "${EMULATION[@]}" "$@"; }

# converse COMMAND... Starts a program that prints a line and then waits for the end of its input, and sets
# FIRST_LINE and STARTED to that line and its pid. It ends with the shell that started it, or with `exec 3>&-`.
converse() {
    local pipes
    pipes=$(mktemp -d -p "$WORK")
    mkfifo "$pipes"/{input,output}
    "$@" <"$pipes/input" >"$pipes/output" &
    STARTED=$!
    exec 3>"$pipes/input" 4<"$pipes/output"
    read -r FIRST_LINE <&4
}

start_resting_jvm() { converse "${EMULATION[@]}" "${JAVA[@]}" -cp "$WORK/classes" Resting; }

# record_split PREFIX FILE
record_split() {
    on_processor "$1/bin/sampler" run interval=4ms -o "$2" -- "${JAVA[@]}" -Dwork.cpu=true \
        "-Djava.library.path=$WORK/$TARGET" -cp "$WORK/classes" Split 0.5
}

packaged_it_records_java_and_c_and_reports() {
    record_split "$1" app.jfr
    on_processor "$1/bin/sampler" report app.jfr >text
    assert_contains text Split.
    on_processor "$1/bin/sampler" convert app.jfr -o app.collapsed
    assert_contains app.collapsed 'Split.inNative;Native.burn;Java_Native_burn;burn_outer;burn_inner'
    cp app.jfr "$WORK/$TARGET/split.jfr"
}

unemulated_it_attaches_through_a_link_to_the_tool() {
    ln -s "$1/bin/sampler" sampler
    start_resting_jvm
    ./sampler record "$STARTED" wait=10ms -d 1s --view wall -o app.collapsed
    assert_contains app.collapsed Resting.main
    assert_contains "/proc/$STARTED/maps" "$1/lib/libsampler.so"
}

unemulated_agentlib_finds_the_agent_in_the_systems_folder_of_libraries() {
    local folder=lib
    [[ $1 != */rpm/usr ]] || folder=lib64
    LD_LIBRARY_PATH=$1/$folder "${JAVA[@]}" -agentlib:sampler=interval=10ms,file=app.jfr -version
    "$1/bin/sampler" report app.jfr
}

unpack_tarball() {
    mkdir "$1" && tar --extract --strip-components=1 --file "$PACKAGES/sampler-$RELEASE-linux-$TARGET.tar.gz" -C "$1"
}

# dpkg_in ROOT ARGUMENT... The root has no other package, so any dependency would be refused.
dpkg_in() {
    mkdir -p "$1"/var/lib/dpkg/{updates,info}
    touch "$1/var/lib/dpkg/status"
    dpkg --root="$1" --log=/dev/null --force-not-root --force-bad-path "${@:2}"
}

install_deb() {
    [[ $TARGET == "$OWN_PROCESSOR" ]] || dpkg_in "$1" --add-architecture "$DEBIAN_PROCESSOR"
    quietly dpkg_in "$1" --install "$PACKAGES/sampler_${RELEASE}_$DEBIAN_PROCESSOR.deb"
}

install_rpm() { quietly rpm --root "$1" --install --ignorearch "$PACKAGES/sampler-$RELEASE-1.$TARGET.rpm"; }

skip_tests() {
    say "Skipped: $*"
    add_results 0 0 0 1
}

# Sets EMULATION, which lasts until the descriptor 5 is closed. From Linux 6.7, a user namespace can have its own
# binfmt_misc, so the machine's stays as it is.
start_emulation() {
    local magic='\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00'
    local mask='\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff'
    # shellcheck disable=SC2016 # The inner shell expands it.
    converse unshare --map-root-user --mount bash -ec 'mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
        printf %s "$0" >/proc/sys/fs/binfmt_misc/register; echo ready; exec cat' \
        ":arm64:M::$magic:$mask:$(command -v qemu-aarch64):F" || return
    exec 5>&3 3>&-
    EMULATION=(nsenter --target "$STARTED" --user --preserve-credentials
        env "QEMU_LD_PREFIX=$ARM64_ROOT" QEMU_CPU=cortex-a72)
}

test_packages_of() {
    local home=$WORK/$1 kind prefix compiler=gcc EMULATION=() JAVA=("$JDK/bin/java")
    select_processor "$1"
    mkdir "$home"
    if [[ $1 != "$OWN_PROCESSOR" ]]; then
        start_emulation || { skip_tests "$1's packages, which take a binfmt_misc in a user namespace" && return; }
        JAVA=("$ARM64_ROOT/usr/lib/jvm/java-17-openjdk-arm64/bin/java") compiler=$1-linux-gnu-gcc
    fi
    JAVA+=(-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xmx64m)
    TOOL_PREFIX=${compiler%gcc} compile_jni "$home/libworkloads.so" workloads/native.c
    unpack_tarball "$home/tarball"
    install_deb "$home/deb"
    ((EUID != 0)) || install_rpm "$home/rpm"
    for kind in tarball deb/usr rpm/usr; do
        prefix=$home/$kind
        [[ -e $prefix ]] || { skip_tests "the .rpm, as only root can install it" && continue; }
        run_shell_tests packaged_ "$1 ${kind%/*}" "$prefix"
        [[ $1 != "$OWN_PROCESSOR" ]] || run_shell_tests unemulated_ "$1 ${kind%/*}" "$prefix"
    done
    run_shell_tests contents_ "$1" "$home/tarball"
    run_shell_tests maven_ "$1" "$home/tarball"
    [[ $1 != "$OWN_PROCESSOR" ]] || run_shell_tests shipped_ "$1" "$home/tarball"
    [[ $1 == "$OWN_PROCESSOR" ]] || run_shell_tests foreign_ "$1" "$home/tarball"
    if ((EUID != 0)) || ! unshare --mount --pid --fork true; then
        skip_tests "the tests in other root folders, which take root and the right to make namespaces"
    elif has_other_libcs; then
        install_missing musl
        run_shell_tests chrooted_ "$1" "$home/tarball"
        run_shell_tests other_libc_ "$1" "$home/tarball"
        [[ $1 != "$OWN_PROCESSOR" ]] || run_shell_tests contained_ "$1" "$home/tarball"
    else
        run_shell_tests chrooted_ "$1" "$home/tarball"
        skip_tests "the tests on musl and glibc 2.17, which take x86-64 and micromamba"
    fi
    exec 5>&-
}

# run_package_tests PROCESSOR...
run_package_tests() {
    local before=$failed processor
    make_packages "$@"
    WORK=$(realpath "$(mktemp -d -t sampler-package.XXXXXX)")
    compile_java 8 "$WORK/classes" workloads/{Split,Work,Native}.java java-tests/programs/Resting.java
    compile_java 17 "$WORK/harness" -sourcepath java-tests java-tests/harness/IngestMain.java
    converse run_harness '' -cp "$WORK/harness" harness.IngestMain "$WORK/server.pem"
    exec 6>&3 3>&-
    INGEST_PORT=${FIRST_LINE##*:}
    quietly build_maven_project || add_results 1 0 1 0
    for processor in "$@"; do
        test_packages_of "$processor"
    done
    exec 6>&-
    leave_work_folder $((failed - before))
}

foreign_dpkg_and_rpm_refuse_it_and_name_the_processor() {
    if dpkg_in "$PWD/deb" --install "$PACKAGES/sampler_${RELEASE}_arm64.deb" 2>said; then fail "dpkg installed it"; fi
    assert_contains said 'package architecture (arm64) does not match system (amd64)'
    if rpm --dbpath "$PWD/rpm" --install --test "$PACKAGES/sampler-$RELEASE-1.aarch64.rpm" 2>said; then fail "rpm took it"; fi
    assert_contains said 'aarch64 is intended for a different architecture'
}

# assert_refused TEXT COMMAND... The command fails, and says that on one line.
assert_refused() {
    if "${@:2}" >said 2>&1; then fail "${*:2}: succeeded"; fi
    assert_contains said "$1"
    (($(wc -l <said) == 1)) || fail "${*:2}: said more than one line: $(<said)"
}

foreign_this_machines_tool_names_the_processor_of_such_a_jvm() {
    local tool=$WORK/$OWN_PROCESSOR/tarball/bin/sampler
    local line="is a JVM for arm64, and this libsampler.so is for x86-64; use sampler's package for arm64"
    assert_refused "$line" on_processor "$tool" run -- "${JAVA[@]}" -version
    start_resting_jvm
    assert_refused "$line" "$tool" record "$STARTED" -d 1s
}

foreign_hotspot_names_the_processor_of_such_an_agent() {
    if "$JDK/bin/java" "-agentpath:$1/lib/libsampler.so" -version >said 2>&1; then fail "the agent was loaded"; fi
    assert_contains said "can't load AARCH64 .so on a AMD 64 platform"
}
