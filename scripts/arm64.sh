# ./build.sh arm64: builds for arm64 with Debian's cross compiler, and tests the result under QEMU.
# shellcheck shell=bash

ARM64_ROOT=${SAMPLER_ARM64_ROOT:-$JDK_CACHE/arm64-root}
ARM64_BUILD=$BUILD/arm64
ARM64_LIBRARIES=(libc6-dev libunwind-dev libiberty-dev libncurses-dev libjson-c-dev libdw-dev libcurl4-openssl-dev
    zlib1g-dev libprotobuf-c-dev libcmocka-dev)
ARM64_JRE=openjdk-17-jre-headless
# It signs return addresses, as in arm64.cmake.
ARM64_CPU=max,pauth-impdef=on,sve=off
ARM64_TIDY_FLAGS=(--target=aarch64-linux-gnu -std=c11 -D_GNU_SOURCE -I. -nostdlibinc
    -isystem /usr/aarch64-linux-gnu/include -idirafter /usr/include)

# Unpacks the named arm64 packages of this machine's own release, and all that they depend on, into
# ARM64_ROOT. apt gets a state of its own, so the machine's packages and architectures stay as they are.
unpack_arm64_packages() {
    local state=$ARM64_ROOT/apt package link
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures::=arm64 -o Debug::NoLocking=1
        -o "Dir::State::lists=$state/lists" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state/cache")
    [[ -e $ARM64_ROOT/unpacked && $(<"$ARM64_ROOT/unpacked") == "$*" ]] && return
    has_command apt-get || fail "apt-get is not here; the build for arm64 needs Debian or a derivative"
    say "Unpacking arm64 packages in $ARM64_ROOT"
    mkdir -p "$state"/{lists,cache/archives}/partial
    touch "$state/status"
    # A source of another vendor may have no arm64 packages. The next step fails if one that matters is missing.
    "${apt[@]}" update >/dev/null 2>&1 || true
    quietly "${apt[@]}" install --yes --download-only --no-install-recommends "$@" || return
    for package in "$state"/cache/archives/*.deb; do
        dpkg-deb --extract "$package" "$ARM64_ROOT" || return
    done
    rm -rf "$state"
    while read -r link; do
        ln -sfnr "$ARM64_ROOT$(readlink "$link")" "$link"
    done < <(find "$ARM64_ROOT" -type l -lname '/*')
    echo "$*" >"$ARM64_ROOT/unpacked"
}

# The cmocka programs that are left to arm64-system. The first three need the kernel's own /proc and sockets, and the
# others take seconds each under emulation.
ARM64_SYSTEM_ONLY=(cache command io_probe
    blocked budget copy cpu_meter damage diff file findings metadata options outputs rewrite rewrite_failure virtual_waits)

configure_arm64() {
    PROCESSOR=aarch64 cmake_configure "$ARM64_BUILD" --toolchain "$SCRIPTS/arm64.cmake" -DARM64_ROOT="$ARM64_ROOT" -DSAMPLER_WERROR=ON "$@"
}

build_arm64() {
    say "Building for arm64 in $(shown "$ARM64_BUILD")"
    configure_arm64 -DSAMPLER_TESTS=OFF
    cmake --build "$ARM64_BUILD" --parallel "$(nproc)"
}

build_arm64_native_tests() {
    configure_arm64 -DSAMPLER_TESTS=ON
    cmake --build "$ARM64_BUILD" --parallel "$(nproc)" --target native_tests
}

run_arm64_native_tests() {
    local left_out=${ARM64_SYSTEM_ONLY[*]}
    build_arm64_native_tests
    run_ctest "$ARM64_BUILD" --exclude-regex "^(${left_out// /|})_test\$"
    run_import_tests aarch64 "$ARM64_BUILD" qemu-aarch64
}

# emulate ROOT PROGRAM [ARGUMENT]...
emulate() { qemu-aarch64 -cpu "$ARM64_CPU" -L "$@"; }

# record_on_arm64 WORKLOAD SECONDS. Leaves the program's output in `output`, and its stacks in `stacks`.
record_on_arm64() {
    local home=${SAMPLER_ARM64_JDK:-$ARM64_ROOT/usr/lib/jvm/java-17-openjdk-arm64}
    emulate "${home%/usr/lib/jvm/*}" "$home/bin/java" -XX:+UseSerialGC -Xmx128m -Dwork.cpu=true \
        "-agentpath:$WORK/libsampler.so=interval=2ms,onerror=exit,file=app.jfr" "-Djava.library.path=$WORK" -cp "$WORK" "$@" >output
    emulate "$ARM64_ROOT" "$ARM64_BUILD/bin/sampler" convert app.jfr -o app.collapsed
    mv app.collapsed stacks
}

# samples_with REGEX. The number of samples whose stacks match.
samples_with() { REGEX=$1 awk '$0 ~ ENVIRON["REGEX"] { sum += $NF } END { print sum + 0 }' stacks; }

# A run has about 2,000 samples of unequal weights, too few to hold it to less than one in 200.
assert_stacks_are_whole() {
    local flawed all
    flawed=$(samples_with '\[(incomplete: (java|stub|native|deopt)|unknown|missing)') all=$(samples_with .)
    echo "$flawed of $all are not whole"
    ((flawed * 200 <= all)) || fail "$flawed of $all stacks are not whole: $(grep -E '\[(incomplete|unknown|missing)' stacks)"
}

# assert_called_from LEAF CALLERS. Both are regular expressions. There must be such samples.
assert_called_from() {
    local all right
    all=$(samples_with "$1") right=$(samples_with "Work.root;.*$2.*$1")
    ((all > 0 && right == all)) || fail "$right of $all samples in $1 are under $2: $(grep -E "$1" stacks | grep -vE "$2")"
}

emulated_split_has_mixed_stacks_and_the_shares_that_it_measures_with_pages_of_64_kb() {
    local part all measured share expected parts=(large small inNative roundTrip)
    QEMU_PAGESIZE=65536 record_on_arm64 Split 6
    assert_stacks_are_whole
    assert_called_from burn_inner 'Split.(inNative|calledBack);Native.burn;Java_Native_burn;burn_outer;'
    assert_called_from 'Split.calledBack;Native.burn;Java' 'Split.roundTrip;Native.upcall;Java_Native_upcall;call_back;'
    all=$(samples_with 'Split.(large|small|inNative|roundTrip)')
    measured=$(awk -F = '/_ns=/ && !/^cpu_ns/ { sum += $2 / 1000 } END { printf "%d", sum }' output)
    for part in "${parts[@]}"; do
        share=$(($(samples_with "Split.$part") * 1000 / all))
        expected=$(($(sed -n "s/^${part}_ns=//p" output) / measured))
        echo "$part: $share per mille of the samples, and $expected of the measured time"
        # At a tick of 4 ms, that is five standard errors.
        ((share - expected <= 65 && expected - share <= 65)) || fail "$part has the wrong share"
    done
}

emulated_stubs_and_intrinsics_have_their_callers() {
    record_on_arm64 Stubs 8
    assert_stacks_are_whole
    assert_called_from 'Stubs.(copy|checksum|math|clock|dispatch|allocate|raise)' 'Stubs.lambda.main'
    (($(samples_with 'Stubs.checksum;.*;updateBytesCRC32 ') > 0)) || fail "no sample is in the intrinsic for CRC32"
    (($(samples_with 'Stubs.dispatch;itable stub') > 0)) || fail "no sample is in an itable stub"
    assert_called_from '(dpow|ieee754_pow)' Stubs.math
}

run_arm64_java_tests() {
    local before=$failed
    WORK=$(mktemp -d -t sampler-arm64.XXXXXX)
    compile_java 8 "$WORK" workloads/{Split,Stubs,Work,Native}.java
    TOOL_PREFIX=aarch64-linux-gnu- compile_jni "$WORK/libworkloads.so" workloads/native.c -mbranch-protection=standard
    cp "$ARM64_BUILD/lib/libsampler.so" "$WORK"
    run_shell_tests emulated_ arm64
    leave_work_folder $((failed - before))
}

command_arm64() {
    local word native='' java=''
    for word in "$@"; do
        case $word in
        native) native=yes ;;
        java) java=yes ;;
        *) bad_usage "$word: arm64 takes native and java" ;;
        esac
    done
    export SAMPLER_CACHE=off
    need_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user xmlstarlet
    unpack_arm64_packages "${ARM64_LIBRARIES[@]}" "$ARM64_JRE" || fail "the arm64 packages could not be unpacked"
    build_arm64
    say "Built the agent, the jar and the tool for arm64 in $(shown "$ARM64_BUILD")"
    (($# > 0)) || return 0
    [[ -z $native ]] || run_arm64_native_tests
    [[ -z $java ]] || run_arm64_java_tests
    report_results
}
