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
            root=$(old_glibc_root "$(uname -m)") && ln --symbolic "$root"/lib64/lib{c,m,dl,rt,pthread}.so.? "$copy/lib" &&
                use_loader "$home" "$root/lib64/ld-2.17.so" --add-needed libm.so.6 || return
        fi
        touch "$copy/complete"
    fi
    dirname "$(dirname "$(realpath "$copy/bin/java")")"
}
