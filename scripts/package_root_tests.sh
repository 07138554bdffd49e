# Tests the tarball's tool in root folders that have no glibc, or an old one. See package_tests.sh.
# shellcheck shell=bash

SLEEPER=$'gr\xc3\xb6\xc3\x9fe' # The thread that Resting starts.

# Makes the folder `root`, with nothing but the tarball $1. Its name needs quoting in a list of paths.
make_root() {
    mkdir root
    unset TMPDIR
    cp -al "$1" root/a:b
    # QEMU's own libraries, which are of no use to a program for arm64.
    # shellcheck disable=SC2046 # The paths have no spaces.
    ((${#EMULATION[@]} == 0)) || cp --parents --dereference $(ldd "$(command -v qemu-aarch64)" | grep -o '/\S*') root
    IN_ROOT=("${EMULATION[@]}" unshare --root=root /a:b/bin/sampler)
}

# A script that mounts, in `root`, each folder that is named before the word --.
# shellcheck disable=SC2016 # The inner shell expands it.
MOUNT_IN_ROOT='while [ "$1" != -- ]; do mkdir -p "root$1"; mount --rbind "$1" "root$1"; shift; done; shift'

# share_with_root FOLDER...
share_with_root() {
    IN_ROOT=("${EMULATION[@]}" unshare --mount sh -ec "$MOUNT_IN_ROOT"'; exec unshare --root=root "$@"' sh "$@" --
        /a:b/bin/sampler)
}

in_root() { "${IN_ROOT[@]}" "$@"; }

check_reading() {
    cp "$WORK/$TARGET"/{split.jfr,libworkloads.so} root
    in_root report /split.jfr >text
    assert_contains text Split.
    in_root convert /split.jfr -o /split.html
    assert_contains root/split.html '</html>'
    in_root convert /split.jfr --lines --debug-dir / -o /lines.collapsed
    assert_contains root/lines.collapsed native.c
    echo "$SLEEPER 7" | iconv -f UTF-8 -t UTF-16 >root/wide.txt
    in_root convert /wide.txt -o /wide.collapsed
    assert_contains root/wide.collapsed "$SLEEPER 7"
}

# check_pushing CERTIFICATES. The server is the test's own, and only that file vouches for it.
check_pushing() {
    local push=(push /split.jfr --url "https://ingest.test:$INGEST_PORT" --name shop --view cpu)
    mkdir -p root/etc "root${1%/*}"
    echo '127.0.0.1 ingest.test' >root/etc/hosts
    no_proxy='*' assert_refused --ca-file in_root "${push[@]}"
    cp "$WORK/server.pem" "root$1"
    no_proxy='*' in_root "${push[@]}"
}

check_attaching() {
    mkdir -p root/etc
    echo 'keeper:x:0:0::/:/bin/false' >root/etc/passwd
    start_resting_jvm
    in_root ps "$STARTED" >listing
    assert_contains listing keeper Resting
    in_root doctor "$STARTED" >findings
    assert_contains findings /a:b/lib/libsampler.so 'found, for sampler push'
    in_root record "$STARTED" wait=10ms -d 1s --view wall --by thread -o /wall.collapsed
    assert_contains root/wall.collapsed "$SLEEPER"
    # QEMU hides where a thread is blocked.
    [[ $TARGET != "$OWN_PROCESSOR" ]] || assert_contains root/wall.collapsed Resting.main
    check_top
}

# Types q once the screen shows the thread, or after a minute.
check_top() {
    local tries
    {
        for ((tries = 0; tries < 300; tries++)); do
            grep -qs "$SLEEPER" screen && break
            sleep 0.2
        done
        echo q
    } | TERM=xterm-256color SHELL=bash script --quiet --return --flush screen >/dev/null --command \
        "stty rows 100 cols 120; env LC_ALL=en_US.UTF-8 ${IN_ROOT[*]@Q} top $STARTED wait=10ms --view wall --idle -d 2m"
    assert_contains screen $'\e[?1049h' "$SLEEPER"
}

chrooted_an_empty_one_without_proc_reads_and_pushes() {
    make_root "$1"
    check_reading
    check_pushing /etc/ssl/certs/ca-certificates.crt
    assert_refused '/proc: No such file or directory; mount it' in_root record 1
}

chrooted_an_empty_one_with_proc_attaches() {
    make_root "$1"
    share_with_root /proc
    check_attaching
}

# The tool uses that glibc, and opens the bundled libcurl by itself.
chrooted_one_with_a_new_glibc_and_no_libcurl_pushes() {
    local name loader=/lib64
    make_root "$1"
    [[ $TARGET == x86_64 ]] || loader=/lib
    install -D -t "root$loader" "$(library_path "$GLIBC_LOADER")"
    for name in libc.so.6 libm.so.6 libresolv.so.2; do
        install -D -t "root/lib/$TARGET-linux-gnu" "$(library_path "$name")"
    done
    rm -r root/a:b/lib/sampler/glibc
    cp "$WORK/$TARGET/split.jfr" root
    share_with_root /proc
    check_pushing /etc/ssl/ca-bundle.pem
}

# Its modules for name services and its certificates are where RHEL 7 has them.
other_libc_a_root_with_glibc_2_17_runs_every_command() {
    local sysroot
    sysroot=$(old_glibc_root "$TARGET")
    make_root "$1"
    mkdir -p root/{etc,lib,lib64}
    cp -a "$sysroot"/lib64/*.so* root/lib64
    [[ $TARGET == x86_64 ]] || ln -s "../lib64/$GLIBC_LOADER" root/lib
    printf '%s\n' 'passwd: sss compat' 'hosts: myhostname files dns' >root/etc/nsswitch.conf
    check_reading
    check_pushing /etc/pki/tls/certs/ca-bundle.crt
    share_with_root /proc
    check_attaching
}

# The bundled glibc could not load the libcurl of such a root.
other_libc_a_root_with_musl_runs_every_command() {
    local musl=''
    make_root "$1"
    if [[ $TARGET != "$OWN_PROCESSOR" ]]; then
        musl=$JDK_CACHE/$TARGET-musl
        ARM64_ROOT=$musl unpack_arm64_packages musl
    fi
    install -D -t root/lib "$musl/lib/ld-musl-$TARGET.so.1"
    install -D /dev/null root/usr/lib/libcurl.so.4
    check_reading
    check_pushing /etc/ssl/certs/ca-certificates.crt
    share_with_root /proc
    check_attaching
}

# Sets LIBC_JAVA to a JVM that runs on the C library $1, and LIBC_FOLDERS to what `root` must share to run it.
prepare_root_for() {
    local home
    home=$(cd "$SCRIPTS/.." && jdk_on_libc "$1")
    LIBC_JAVA=("$home/bin/java" "${JAVA[@]:1}" -cp "$WORK/classes")
    LIBC_FOLDERS=("${home%/lib/jvm}" "$WORK/classes" /dev)
    mkdir -p root/{lib,tmp,proc}
    if [[ $1 == musl ]]; then
        cp "/lib/ld-musl-$TARGET.so.1" root/lib
    else
        LIBC_FOLDERS+=("$(old_glibc_root "$TARGET")")
    fi
}

# check_container TARBALL LIBC FINDING. The JVM has its own root folder and pids, and no other C library.
check_container() {
    local jvm
    prepare_root_for "$2"
    mkdir root/host
    echo -Xint >root/flags
    converse unshare --mount --pid --fork sh -ec "mount --bind root root; $MOUNT_IN_ROOT"'
        cd root; mount -t proc proc proc; pivot_root . host; cd /; exec "$@"' sh "${LIBC_FOLDERS[@]}" -- \
        "${LIBC_JAVA[@]}" @/flags Resting
    # Now the tool can only find that flag in the JVM's memory.
    rm root/flags
    jvm=$(pgrep --parent "$STARTED")
    assert_lacks <(grep -F "$(realpath "$(gcc -print-file-name=libc.so.6)")" "/proc/$jvm/maps") .
    "$1/bin/sampler" doctor "$jvm" >findings
    assert_contains findings "$3" 'nothing is compiled'
    "$1/bin/sampler" record "$jvm" wait=10ms -d 1s --view wall -o wall.collapsed
    assert_contains wall.collapsed 'Resting.main;' 'FileInputStream.readBytes;readBytes;handleRead;' 'Unsafe_Park;Parker::park;'
    assert_contains "/proc/$jvm/maps" /tmp/.sampler-lib-
    assert_lacks <(ls -A root/tmp) sampler-lib
}

contained_the_hosts_tool_attaches_to_a_jvm_on_musl() { check_container "$1" musl 'it runs on musl'; }

contained_the_hosts_tool_attaches_to_a_jvm_on_glibc_2_17() {
    check_container "$1" glibc-2.17 '2.17, and the agent needs 2.17'
}

# The bundled glibc could not load the preloaded library.
contained_run_on_musl_hands_ld_preload_on() {
    make_root "$1"
    prepare_root_for musl
    gcc -shared -nostdlib -Wl,-soname,libc.musl-x86_64.so.1 -o musl.so -x c /dev/null
    gcc -shared -nostdlib -fPIC -o root/extra.so -Wl,--no-as-needed musl.so -x c - <<<'#include <unistd.h>
        __attribute__((constructor)) static void greet(void) { write(1, "preloaded\n", 10); }'
    compile_for_old_glibc root/libworkloads.so "$SCRIPTS/../workloads/native.c"
    share_with_root /proc "${LIBC_FOLDERS[@]}"
    LD_PRELOAD=/extra.so in_root run interval=4ms -o /run.collapsed -- "${LIBC_JAVA[@]}" -Dwork.cpu=true \
        -Djava.library.path=/ Split 0.3 >output
    [[ $(grep -c preloaded output) == 1 ]]
    assert_contains root/run.collapsed 'Split.inNative;Native.burn;Java_Native_burn;burn_outer;burn_inner'
}
