# ./build.sh package
# shellcheck shell=bash

# The libraries that the agent opens at run time, to unwind native stacks.
AGENT_LIBRARIES=(libunwind-x86_64.so.8 libunwind.so.8 liblzma.so.5)

# Prints the Debian package that a library is from. dpkg may know it under /lib or /usr/lib.
package_of() {
    local path
    path=$(realpath "$1")
    dpkg-query --search "*${path#/usr}" | sed -n '1s/:.*//p'
}

# bundle_library TREE LIBRARY. Copies the library, with its licence, to lib/sampler, where the tool and the
# agent both look.
bundle_library() {
    local package licences=$1/share/doc/sampler/licences common
    package=$(package_of "$2") || fail "$2: is from no Debian package, so its licence is unknown; use Debian's build of it"
    install -D -m 644 "$2" "$1/lib/sampler/${2##*/}"
    install -D -m 644 "/usr/share/doc/$package/copyright" "$licences/$package.txt"
    # Debian's copyright files only refer to the commonest licence texts, so those are copied too.
    for common in /usr/share/common-licenses/*; do
        if grep -qE "$common([^-A-Za-z0-9]|\$)" "$licences/$package.txt"; then
            install -D -m 644 "$common" "$licences/common-licenses/${common##*/}"
        fi
    done
    # shellcheck disable=SC2016 # The fields are dpkg-query's.
    dpkg-query --show --showformat "${2##*/}"': ${Package}.txt; source package ${source:Package} ${source:Version}\n' \
        "$package:$(dpkg --print-architecture)" >>"$licences/index.txt"
}

# Prints the paths of the libraries that a program loads, except glibc's.
foreign_libraries() {
    local path
    for path in $(ldd "$1" | awk '$2 == "=>" { print $3 }'); do
        [[ $(package_of "$path") == libc6 ]] || echo "$path"
    done
}

# Prints the newest glibc that the files need.
glibc_needed() { objdump --private-headers "$@" | grep -oP 'GLIBC_\K2\.[0-9]+' | sort --version-sort | tail -n 1; }

# Installs the files that both packages hold into the folder $1.
stage_tree() {
    local name
    quietly cmake --install "$BUILD" --prefix "$1"
    # Symbols are kept, so that the agent can name its own frames.
    strip --strip-debug "$1/bin/sampler" "$1/lib/libsampler.so"
    for name in "${AGENT_LIBRARIES[@]}"; do
        bundle_library "$1" "$(gcc -print-file-name="$name")"
    done
}

# The .deb depends on the distribution's libraries for the tool, so that they get its updates.
make_deb() {
    local root=$1/debian/sampler version=$2 depends
    mkdir -p "$root/DEBIAN" "$root/usr/share/java"
    cp -a "$1/tree/." "$root/usr"
    gzip -9n "$root/usr/share/man/man1/sampler.1"
    ln -s ../../lib/sampler.jar "$root/usr/share/java/sampler.jar"
    touch "$1/debian/control"
    depends=$(cd "$1" && dpkg-shlibdeps -O --warnings=0 -xlibunwind8 -xliblzma5 \
        "$root"/usr/{bin/sampler,lib/libsampler.so,lib/sampler/*})
    cat >"$root/DEBIAN/control" <<END
Package: sampler
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBEMAIL:-unspecified}
Installed-Size: $(du -sk --apparent-size "$root/usr" | cut -f 1)
Depends: ${depends#*=}
Recommends: libcurl4, ca-certificates
Section: devel
Priority: optional
Description: sampling profiler for HotSpot JVMs
 An agent that records Java and native stacks as JFR, a tool that attaches it
 and reads recordings, and interfaces for Java and C.
END
    (cd "$root" && find usr -type f -exec md5sum {} + | sort -k 2 >DEBIAN/md5sums)
    quietly dpkg-deb -Zxz --root-owner-group --build "$root" "$BUILD/packages"
}

make_tarball() {
    local name path
    name=sampler-$2-linux-$(uname -m)
    mv "$1/tree" "$1/$name"
    for path in $(foreign_libraries "$BUILD/bin/sampler"); do
        [[ -e $1/$name/lib/sampler/${path##*/} ]] || bundle_library "$1/$name" "$path"
    done
    echo "This build needs Linux on $(uname -m) with glibc $(glibc_needed "$1/$name"/{bin/sampler,lib/libsampler.so,lib/sampler/*}) or later." \
        >"$1/$name/share/doc/sampler/requirements.txt"
    tar --create --gzip --sort=name --owner=0 --group=0 --numeric-owner --file "$BUILD/packages/$name.tar.gz" -C "$1" "$name"
}

make_packages() (
    local stage=$BUILD/stage version
    umask 022
    version=$("$BUILD/bin/sampler" --version)
    # Packages are named after the release alone, without the commit.
    version=${version%%+*}
    rm -rf "$stage" "$BUILD/packages"
    mkdir -p "$BUILD/packages"
    stage_tree "$stage/tree"
    make_deb "$stage" "${version#* }"
    make_tarball "$stage" "${version#* }"
    rm -rf "$stage"
)

command_package() {
    local file
    (($# == 0)) || bad_usage "$1: package takes no argument"
    has_command dpkg-query || fail "packages are made on Debian and its derivatives, whose files give the libraries' licences; use cmake --install here"
    need_packages dpkg-dev
    build_product
    make_packages
    for file in "$BUILD"/packages/*; do
        say "Wrote $(shown "$file")"
    done
}
