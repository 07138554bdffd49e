# The files that every package of one processor holds: the product, the tool's libraries and their
# licences. Call select_processor first.
# shellcheck shell=bash

# The tool needs only some of these. The system's modules for name services may need the others, and must
# not get them from another glibc.
GLIBC_LIBRARIES=(libc.so.6 libm.so.6 libresolv.so.2 libpthread.so.0 libdl.so.2 librt.so.1 libutil.so.1 libanl.so.1
    libnss_compat.so.2)

library_path() {
    local path
    for path in "$TARGET_ROOT"{/usr,}"/lib/$TARGET-linux-gnu/$1"; do
        [[ -e $path ]] && echo "$path" && return
    done
    fail "$1: is not among Debian's libraries for $TARGET, so its licence is unknown; build with Debian's"
}

# bundle_needed FILE FOLDER. Copies the libraries that the file needs, directly or not, unless BUNDLE has them.
bundle_needed() {
    local name path
    for name in $(readelf --dynamic "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
        [[ -e $BUNDLE/glibc/$name || -e $BUNDLE/$name || -e $2/$name ]] && continue
        path=$(library_path "$name")
        install -D -m 644 "$path" "$2/$name"
        bundle_needed "$path" "$2"
    done
}

bundle_glibc() {
    local name
    for name in "${GLIBC_LIBRARIES[@]}"; do
        install -D -m 644 "$(library_path "$name")" "$BUNDLE/glibc/$name"
    done
    install -m 755 "$(library_path "$GLIBC_LOADER")" "$BUNDLE/glibc"
    ln -s "$GLIBC_LOADER" "$BUNDLE/glibc/sampler"
}

# What `top` needs where the system has neither. Both kinds of file suit either processor.
bundle_terminal_data() {
    local path
    install -D -m 644 /usr/lib/locale/C.utf8/LC_CTYPE "$BUNDLE/locale/C.utf8/LC_CTYPE"
    for path in $(dpkg-query --listfiles ncurses-base | grep -E '/terminfo/./'); do
        install -D -m 644 "$path" "$BUNDLE/terminfo/${path#*/terminfo/}"
    done
}

# Prints "FILE PACKAGE" for each bundled library. The other processor's are in packages of the same names.
bundled_packages() {
    local name
    for name in "$BUNDLE"/glibc/*.so*; do
        echo "glibc/${name##*/} libc6"
    done
    find "$BUNDLE" -name glibc -prune -o -name 'lib*.so*' -printf "*/lib/$OWN_PROCESSOR-linux-gnu/%f\n" | sort |
        xargs dpkg-query --search | sed -E 's|^([^:]+):.*/(.*)|\2 \1|' |
        while read -r name; do
            [[ -e $BUNDLE/${name% *} ]] && echo "$name" || echo "curl/$name"
        done
}

# source_of ROOT PACKAGE. Prints the name and version of its source package.
source_of() {
    if [[ -n $1 ]]; then
        zcat "$1/usr/share/doc/$2/changelog.Debian.gz" | sed -En '1s/^(\S+) \((\S+)\).*/\1 \2/p'
    else
        # shellcheck disable=SC2016 # The fields are dpkg-query's.
        dpkg-query --show --showformat '${source:Package} ${source:Version}\n' "$2" | sed -n 1p
    fi
}

# add_licence FOLDER ROOT FILE PACKAGE
add_licence() {
    install -D -m 644 "$2/usr/share/doc/$4/copyright" "$1/$4.txt"
    echo "$3: $4.txt; source package $(source_of "$2" "$4")" >>"$1/index.txt"
}

add_licences() {
    local packages file package common
    packages=$(bundled_packages)
    while read -r file package; do
        add_licence "$1" "$TARGET_ROOT" "$file" "$package"
    done <<<"$packages"
    add_licence "$1" '' locale libc-bin
    add_licence "$1" '' terminfo ncurses-base
    # The LGPL asks that the wrapper can be linked again with another glibc.
    add_licence "$1" "$TARGET_ROOT" 'bin/sampler, which is wrapper/ linked statically with glibc' libc6
    install -D -m 644 -t "$1/wrapper" wrapper/{wrapper.c,wrapper.h,CMakeLists.txt}
    # Debian's copyright files only refer to the commonest licence texts, so those are copied too.
    for common in /usr/share/common-licenses/*; do
        if grep -qE "$common([^-A-Za-z0-9]|\$)" "$1"/*.txt; then
            install -D -m 644 "$common" "$1/common-licenses/${common##*/}"
        fi
    done
}

# Makes the folder $1. The jar must be in PACKAGES.
stage_tree() {
    local BUNDLE=$1/lib/sampler
    quietly cmake --install "$TARGET_BUILD" --prefix "$1"
    mkdir "$1/libexec"
    mv "$1/bin/sampler" "$1/libexec"
    "$STRIP" -o "$1/bin/sampler" "$TARGET_BUILD/wrapper/wrapper"
    # Symbols are kept, so that the agent can name its own frames.
    "$STRIP" --strip-debug "$1/libexec/sampler" "$1/lib/libsampler.so" "$1"/lib/sampler-loader/*.so
    cp "$PACKAGES/sampler-$RELEASE.jar" "$1/lib/sampler.jar"
    bundle_glibc
    bundle_needed "$1/libexec/sampler" "$BUNDLE"
    install -D -m 644 -t "$BUNDLE/curl" "$TARGET_BUILD/wrapper/bundled_curl.so"
    bundle_needed "$BUNDLE/curl/bundled_curl.so" "$BUNDLE/curl"
    bundle_terminal_data
    add_licences "$1/share/doc/sampler/licences"
    echo "This build needs Linux on $TARGET. The JVM needs glibc 2.17 or later, or musl; the tool needs no library." \
        >"$1/share/doc/sampler/requirements.txt"
}
