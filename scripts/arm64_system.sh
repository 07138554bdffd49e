# ./build.sh arm64-system: runs tests against an emulated arm64 machine with Debian's kernel. Unlike QEMU's user mode,
# that has perf, and a /proc that describes the JVM. The harness would be far too slow there. It runs on the host, with
# stand-ins for java and the tool that run the real ones in the guest: see java-tests/arm64/job.h.
# shellcheck shell=bash

GUEST_ROOT=$JDK_CACHE/arm64-system
# The JRE is there for the libraries that every JDK needs.
GUEST_PACKAGES=(busybox-static linux-image-arm64 linux-image-arm64-16k libxerial-sqlite-jdbc-jni libstdc++6
    openjdk-17-jre-headless "${ARM64_LIBRARIES[@]}")
# What the kernel needs to mount the host's folders, in the order of loading.
GUEST_MODULES=(netfs 9pnet 9pnet_virtio 9p)
# The kernel's own hardening would take much of the emulator's time.
GUEST_KERNEL_OPTIONS='quiet panic=-1 mitigations=off init_on_alloc=0 rodata=off audit=0 apparmor=0 psi=0 nowatchdog'

# The guest's clock counts instructions, 2 ns for each. So tests find a slow but quiet machine, however busy the host is,
# and an interrupt can come after any instruction. That allows no parallel CPUs, which the soak needs more.
GUEST_STEADY=(-smp 1 -icount shift=1)
GUEST_PARALLEL=(-smp 2)

# What `java` stands for: java-tests/arm64, and a test of each feature.
# shellcheck disable=SC2016 # That is a nested class.
GUEST_TESTS=(
    'agent.sampling.BlockedTest#aBlockedThreadHasItsStateAndItsJavaAndNativeFrames(harness.Jdk,tests.agent.sampling.BlockedTest$Kind)'
    'agent.sampling.BlockedTest#eachThreadsSamplesAddUpToItsLifetime(harness.Jdk)'
    'agent.probes.VirtualWaitTest#eachKindOfWaitHasItsStateAndAWholeStack(harness.Jdk)'
    'agent.probes.AllocationTest#onlyTheLeakIsLive(harness.Jdk)'
    'agent.probes.LockTest#eachLocksWaitsAreRightAndIdlingIsNotCounted(harness.Jdk)'
    'agent.probes.BlameTest#aHolderThatKeepsTwentyThreadsWaitingGetsTheirTime(harness.Jdk)'
    'agent.calls.CallsTest#loadedClassesAreChangedAndRestoredBesideAnotherAgent(harness.Jdk)'
    'agent.calls.LatencyTest#everyCallIsCountedOnceWhateverItsShapeAndHoweverItEnds(harness.Jdk)'
    'agent.api.ApiTest#javaStartsChangesDumpsAndStops(harness.Jdk,boolean)'
    'cli.attach.AttachTest#threadsAndClassesFromBeforeTheAttachAreNamedFullyWithoutHsperfdata(harness.Jdk)'
)
GUEST_TESTS=(--select-package=arm64 "${GUEST_TESTS[@]/#/--select-method=tests.}")

unpack_guest_root() {
    [[ ! -e $GUEST_ROOT/.contents || $(<"$GUEST_ROOT/.contents") != "${GUEST_PACKAGES[*]}" ]] || return 0
    [[ -e $DEBIAN_KEYRING ]] || install_packages debian-archive-keyring
    say "Unpacking Linux for arm64 from Debian unstable in $GUEST_ROOT"
    rm -rf "$GUEST_ROOT"
    unpack_unstable "$GUEST_ROOT" arm64 "${GUEST_PACKAGES[@]}"
    printf '%s\n' root:x:0:0::/root:/bin/sh nobody:x:65534:65534::/nonexistent:/bin/sh >"$GUEST_ROOT/etc/passwd"
    echo "${GUEST_PACKAGES[*]}" >"$GUEST_ROOT/.contents"
}

# fill_initramfs FOLDER KERNEL_FOLDER
fill_initramfs() {
    local number
    mkdir -p "$1"/{bin,modules}
    cp "$GUEST_ROOT/usr/bin/busybox" "$1/bin"
    cp "$SCRIPTS/arm64_init.sh" "$1/init"
    aarch64-linux-gnu-gcc "${JNI_FLAGS[@]}" -O2 -static -o "$1/bin/job_server" java-tests/arm64/job_server.c
    for number in "${!GUEST_MODULES[@]}"; do
        xz --decompress --stdout "$(find "$2" -name "${GUEST_MODULES[number]}.ko.xz")" >"$1/modules/$number.ko"
    done
    echo "$SAMPLER_GUEST_JOBS" >"$1/jobs"
}

# boot_guest PAGE_KB QEMU_OPTION...
# The guest has no network. It sees the project, the JDKs and WORK at the host's paths, and can
# change only WORK. It runs until SAMPLER_GUEST_JOBS is removed.
boot_guest() {
    local kernel folder number=0 shares=() root=$WORK/initramfs
    kernel=$(echo "$GUEST_ROOT"/usr/lib/modules/*-arm64"$([[ $1 == 4 ]] || echo "-$1k")")
    export SAMPLER_GUEST_JOBS=$WORK/jobs
    mkdir -m 700 "$SAMPLER_GUEST_JOBS"
    fill_initramfs "$root" "$kernel"
    for folder in "$GUEST_ROOT/usr:/usr" "$GUEST_ROOT/etc:/etc" "$PWD" "$BUILD" "$JDK_CACHE" "$JARS" "$WORK" \
        "$WORK/programs"; do
        shares+=(-virtfs "local,path=${folder%:*},mount_tag=share$number,security_model=none,multidevs=remap")
        if [[ $folder == "$WORK" ]]; then
            echo "share$((number++)) cache=none $folder"
        else
            shares[-1]+=,readonly=on
            echo "share$((number++)) ro,cache=loose ${folder#*:}"
        fi
    done >"$root/mounts"
    (cd "$root" && find . | cpio --create --format=newc --owner=0:0 --quiet) >"$root.cpio"
    trap 'rm -rf "$SAMPLER_GUEST_JOBS"' EXIT
    {
        qemu-system-aarch64 -machine virt -cpu "$ARM64_CPU" "${@:2}" -m 4G -nodefaults -nic none -display none \
            -chardev stdio,id=console,signal=off -serial chardev:console -no-reboot -kernel "$kernel/vmlinuz" \
            -initrd "$root.cpio" -append "$GUEST_KERNEL_OPTIONS" "${shares[@]}" </dev/null || true
        rm -rf "$SAMPLER_GUEST_JOBS"
    } &
    GUEST=$!
    in_guest true
}

stop_guest() {
    rm -rf "$SAMPLER_GUEST_JOBS"
    wait "$GUEST"
}

# stand_in PATH PROGRAM. Makes PATH run the guest's program.
stand_in() {
    mkdir -p "${1%/*}"
    cp "$WORK/job_client" "$1"
    ln --symbolic "$2" "$1.guest"
}

# in_guest SCRIPT [ARGUMENT]...
in_guest() {
    local status=0
    (cd "$WORK" && ./sh -c "$1" sh "${@:2}") </dev/null >"$WORK/output" 2>&1 || status=$?
    cat "$WORK/output"
    return "$status"
}

# make_guest_jdk VERSION. Makes WORK/jdk-VERSION. The programs that only read files are those of the host's own JDK.
make_guest_jdk() {
    local name home classes folder=$WORK/jdk-$1/bin
    fetch_unstable_jdk "$1" arm64
    home=$FETCHED_JDK classes=(--system "$FETCHED_JDK")
    (($1 > 8)) || classes=(-bootclasspath "$home/jre/lib/rt.jar")
    for name in java jcmd jstat; do
        stand_in "$folder/$name" "$home/bin/$name"
    done
    fetch_jdk "$1" "$(dpkg --print-architecture)"
    ln --symbolic "$FETCHED_JDK/bin/jfr" "$folder"
    printf '#!/bin/bash\nexec %s "$@"\n' "${FETCHED_JDK@Q}/bin/javap ${classes[*]@Q}" >"$folder/javap"
    chmod +x "$folder/javap"
}

# Sets WORK. The guest has no Go, so the library that tests would build is made here.
make_guest_work_folder() {
    BUILD=$ARM64_BUILD TOOL_PREFIX=aarch64-linux-gnu- make_work_folder arm64
    compile_tests "$WORK/classes"
    GOARCH=arm64 CGO_ENABLED=1 CC=aarch64-linux-gnu-gcc \
        go build -buildmode=c-shared -o "$WORK/programs/libruntimes.so" java-tests/programs/runtimes.go
}

make_stand_ins() {
    gcc "${JNI_FLAGS[@]}" -O2 -static -o "$WORK/job_client" java-tests/arm64/job_client.c
    stand_in "$WORK/sh" /bin/sh
    stand_in "$WORK/build/bin/sampler" "$ARM64_BUILD/bin/sampler"
    ln --symbolic "$ARM64_BUILD/lib" "$BUILD/jars" "$WORK/build"
}

# run_guest_harness JDKS [JAVA_ARGUMENT]...
run_guest_harness() { BUILD=$WORK/build run_harness "$1" -Dsampler.guest="$WORK/sh" "${@:2}"; }

# run_guest_junit JDKS SELECTOR...
run_guest_junit() {
    local status=0
    run_guest_harness "$1" -cp "$JUNIT:$BUILD/jars/*:$WORK/classes:java-tests" "${JUNIT_LAUNCHER[@]}" \
        --config=junit.jupiter.execution.parallel.enabled=false --reports-dir="$WORK/junit" "${@:2}" || status=$?
    add_junit_results "$status" "$WORK/junit/TEST-junit-jupiter.xml"
}

# run_guest_soak JDKS SECONDS
run_guest_soak() {
    local status=0
    run_guest_harness "$1" -cp "$WORK/classes" harness.Soak "$2" || status=$?
    add_results "$status" $((status == 0)) 0 0
}

# run_guest_cmocka PROGRAM...
run_guest_cmocka() {
    local status=0
    mkdir -p "$WORK/cmocka"
    # The guest has a later cmocka than they were linked with.
    cp "$ARM64_ROOT/usr/lib/aarch64-linux-gnu/libcmocka.so.0" "$WORK/cmocka"
    # shellcheck disable=SC2016 # The guest's shell expands these.
    LD_LIBRARY_PATH=$WORK/cmocka CMOCKA_MESSAGE_OUTPUT=xml CMOCKA_XML_FILE=$WORK/cmocka/%g.xml in_guest \
        'cd /tmp; for each; do "$each" || { echo "FAILED  $each"; status=1; }; done; exit $status' "$@" || status=$?
    add_junit_results "$status" "$WORK"/cmocka/*.xml
}

command_arm64-system() {
    local selectors=() version found jdks='' native=''
    local -A option=([--jdk]=25 [--pages]=4 [--soak]='')
    while (($# > 0)); do
        case $1 in
        --jdk | --pages | --soak)
            [[ $1=${2:-} =~ ^--(jdk=[0-9]+(,[0-9]+)*|pages=(4|16)|soak=[1-9][0-9]*)$ ]] ||
                bad_usage "$1 ${2:-}: use --jdk with versions such as 8,25, --pages with 4 or 16, and --soak with seconds"
            option[$1]=$2
            shift
            ;;
        native) native=yes ;;
        java) selectors+=("${GUEST_TESTS[@]}") ;;
        *)
            found=$(junit_selectors "$1") || bad_usage "$1: no such class or package in java-tests/tests"
            mapfile -t -O "${#selectors[@]}" selectors <<<"$found"
            ;;
        esac
        shift
    done
    [[ -n ${option[--soak]}$native${selectors[*]} ]] || selectors=("${GUEST_TESTS[@]}")

    ./build.sh arm64
    export SAMPLER_CACHE=off
    need_packages cpio g++-aarch64-linux-gnu golang-go junit5 qemu-system-arm xz-utils "${WORKLOAD_PACKAGES[@]}"
    unpack_guest_root
    [[ -z $native ]] || build_arm64_native_tests
    make_guest_work_folder
    make_stand_ins
    for version in ${option[--jdk]//,/ }; do
        make_guest_jdk "$version"
        jdks+=${jdks:+:}$version=$WORK/jdk-$version
    done
    if [[ -n $native${selectors[*]} ]]; then
        boot_guest "${option[--pages]}" "${GUEST_STEADY[@]}"
        [[ -z $native ]] || run_guest_cmocka "$ARM64_BUILD"/native-tests/*_test
        ((${#selectors[@]} == 0)) || run_guest_junit "$jdks" "${selectors[@]}"
        stop_guest
    fi
    if [[ -n ${option[--soak]} ]]; then
        boot_guest "${option[--pages]}" "${GUEST_PARALLEL[@]}"
        run_guest_soak "$jdks" "${option[--soak]}"
        stop_guest
    fi
    leave_work_folder "$failed"
    report_results
}
