# JVMs that run on glibc 2.17 and on musl, for tests. Each is a JDK from conda-forge, which was built for an old glibc,
# with launchers that name another C library's loader.
# shellcheck shell=bash

LIBC_JDK=21

# old_glibc_root PROCESSOR. Prints the folder with glibc 2.17's lib64, usr/lib64 and usr/include.
old_glibc_root() {
    local prefix=$JDK_CACHE/glibc-2.17-$1
    if [[ ! -e $prefix/complete ]]; then
        rm -rf "$prefix"
        quietly micromamba create --yes --prefix "$prefix" --channel conda-forge \
            "sysroot_linux-${1#x86_}=2.17" && touch "$prefix/complete" || return
    fi
    echo "$prefix/$1-conda-linux-gnu/sysroot"
}

# compile_for_old_glibc LIBRARY SOURCE [FLAG]... As compile_jni. The result loads on musl too.
compile_for_old_glibc() {
    local root
    root=$(old_glibc_root "$(uname -m)") && compile_jni "$@" "--sysroot=$root" "-B$root/usr/lib64" "-L$root/lib64"
}

# use_loader HOME LOADER [PATCHELF_OPTION]... The programs are hard links, so each is replaced, not changed.
use_loader() {
    local program
    while read -r program; do
        [[ $(head -c 4 "$program") == $'\177ELF' ]] || continue
        cp "$program" "$program.new" && patchelf --set-interpreter "$2" "$program.new" &&
            patchelf "${@:3}" "$program.new" && mv "$program.new" "$program" || return
    done < <(find "$1" -type f \( -path '*/bin/java' -o -path '*/bin/jcmd' -o -name jspawnhelper \))
}

# jdk_on_libc glibc-2.17|musl [VERSION]. Prints the JDK's folder. The version is one that conda-forge has.
jdk_on_libc() {
    local version=${2:-$LIBC_JDK} shim=java-tests/libc/musl_shim.c root home
    local copy=$JDK_CACHE/on-$1-jdk-$version
    if [[ ! $copy/complete -nt $shim ]]; then
        { install_missing patchelf musl && fetch_jdk "$version" "$(dpkg --print-architecture)"; } >&2 || return
        rm -rf "$copy" && cp --archive --link "$FETCHED_JDK/." "$copy" || return
        home=$(dirname "$(dirname "$(realpath "$copy/bin/java")")")
        if [[ $1 == musl ]]; then
            # musl finds libjvm.so only by a search path. A launcher that is built for musl sets one too.
            gcc -O2 -shared -fPIC -nostdlib -fno-stack-protector -o "$copy/lib/ld-linux-x86-64.so.2" "$shim" &&
                use_loader "$home" "/lib/ld-musl-$(uname -m).so.1" --add-needed ld-linux-x86-64.so.2 &&
                root=$(find "$home" -regex '.*/lib\(jvm\|jli\|java\).so' -printf %h:) &&
                use_loader "$home" "/lib/ld-musl-$(uname -m).so.1" --set-rpath "$root$copy/lib" || return
        else
            # Each library of such a JDK searches that lib folder.
            root=$(old_glibc_root "$(uname -m)") && ln --symbolic "$root"/lib64/lib{c,m,dl,rt,pthread,nss_files,nss_dns,resolv}.so.? "$copy/lib" &&
                use_loader "$home" "$root/lib64/ld-2.17.so" --add-needed libm.so.6 || return
        fi
        touch "$copy/complete"
    fi
    dirname "$(dirname "$(realpath "$copy/bin/java")")"
}

has_other_libcs() { [[ $(uname -m) == x86_64 ]] && has_command micromamba && has_command dpkg; }

# Puts what harness.OtherLibc needs in WORK/libcs, if that JDK is installed.
prepare_other_libcs() {
    local folder=$WORK/libcs name home
    has_other_libcs && [[ -d $JDK_CACHE/jdk-$LIBC_JDK/conda-meta ]] || return 0
    mkdir -p "$folder/programs"
    for name in glibc-2.17 musl; do
        home=$(jdk_on_libc "$name") || fail "no JDK could be set up to run on $name"
        ln --symbolic "$home" "$folder/$name"
    done
    cp "$WORK"/programs/libplugin_*.so "$folder/programs"
    for name in hazards in_libc; do
        compile_for_old_glibc "$folder/programs/lib$name.so" "java-tests/programs/$name.c" -Dmallinfo2=mallinfo \
            -DAT_MINSIGSTKSZ=51 -Wl,--as-needed,-rpath,"$BUILD/lib",-z,lazy -L"$BUILD/lib" -lsampler -ldl
    done
}

# Each function linked_NAME gets a processor, its build folder, and the emulator's command if it needs one. The
# loaders run no program, but bind all symbols and name those that they lack. No shim takes part.
linked_glibc_2_17_has_every_import() {
    local root library settings=(LD_TRACE_LOADED_OBJECTS=1 LD_BIND_NOW=1 LD_WARN=1)
    (($# == 2)) || settings=("QEMU_SET_ENV=$(IFS=, && echo "${settings[*]}")")
    root=$(old_glibc_root "$1")/lib64
    for library in "$2"/lib/{libsampler,sampler-loader/libsampler-loader}.so; do
        env "${settings[@]}" "${@:3}" "$root/ld-2.17.so" --library-path "$root" "$library" >report 2>&1
        assert_contains report "$root/libpthread.so.0"
        assert_lacks <(grep -vF "$root" report) 'undefined|not found|not defined|=> /'
    done
}

linked_musl_has_every_import() {
    local loader=/lib/ld-musl-$1.so.1 library
    [[ $1 == "$(uname -m)" ]] || loader=$JDK_CACHE/$1-musl$loader
    for library in "$2"/lib/{libsampler,sampler-loader/libsampler-loader}.so; do
        "${@:3}" "$loader" --list "$library" >report
        assert_lacks <(grep -vF ld-musl- report) .
    done
}

# run_import_tests PROCESSOR BUILD_FOLDER [EMULATOR]
run_import_tests() {
    local before=$failed
    if ! has_other_libcs; then
        say "The agent's imports are not tested: that needs x86-64, Debian and micromamba"
        add_results 0 0 0 1
        return
    fi
    install_missing musl
    [[ $1 != aarch64 ]] || ARM64_ROOT=$JDK_CACHE/$1-musl unpack_arm64_packages musl
    cmake --build "$2" --parallel "$(nproc)" --target sampler_agent sampler_loader
    WORK=$(mktemp -d -t sampler-imports.XXXXXX)
    run_shell_tests linked_ "$1" "$@"
    leave_work_folder $((failed - before))
}
