# ./build.sh package
# shellcheck shell=bash

PACKAGES=$BUILD/packages
OWN_PROCESSOR=$(uname -m)

# Prints the processors that this machine can build for, its own first.
buildable_processors() {
    echo "$OWN_PROCESSOR"
    [[ $OWN_PROCESSOR != x86_64 ]] || echo aarch64
}

# Sets the variables that describe the build for the processor $1.
select_processor() {
    TARGET=$1 TARGET_BUILD=$BUILD TARGET_ROOT='' STRIP=strip
    [[ $1 == "$OWN_PROCESSOR" ]] || TARGET_BUILD=$ARM64_BUILD TARGET_ROOT=$ARM64_ROOT STRIP=$1-linux-gnu-strip
    case $1 in
    x86_64) DEBIAN_PROCESSOR=amd64 GLIBC_LOADER=ld-linux-x86-64.so.2 ;;
    aarch64) DEBIAN_PROCESSOR=arm64 GLIBC_LOADER=ld-linux-aarch64.so.1 ;;
    *) fail "$1: sampler runs on x86_64 and aarch64" ;;
    esac
}

# check_portable LIBRARY...
check_portable() {
    local needs
    needs=$(readelf --dynamic --version-info "$@" | grep -oE 'libunwind[^]]*|GLIBC_2\.(1[89]|[2-9][0-9])' | sort -u | xargs) || true
    [[ -z $needs ]] || fail "the agent for $TARGET needs $needs, so it would not load on every system; see docs/libc.md"
}

# build_for_packages PROCESSOR... Also sets RELEASE: packages are named after it alone, without the commit.
build_for_packages() {
    local processor
    need_packages rpm
    build_product
    for processor in "$@"; do
        select_processor "$processor"
        [[ $processor == "$OWN_PROCESSOR" ]] || ./build.sh arm64
        check_portable "$TARGET_BUILD"/lib/{libsampler.so,sampler-loader/*.so}
        cmake --build "$TARGET_BUILD" --target wrapper bundled_curl
    done
    RELEASE=$("$BUILD/bin/sampler" --version)
    RELEASE=${RELEASE%%+*} RELEASE=${RELEASE#* }
}

# make_packages PROCESSOR...
make_packages() {
    local stage=$BUILD/stage processor mask
    build_for_packages "$@"
    say "Packaging for $*"
    mask=$(umask)
    umask 022
    rm -rf "$stage" "$PACKAGES"
    mkdir -p "$PACKAGES"
    make_jar "$stage/jar" "$@"
    for processor in "$@"; do
        select_processor "$processor"
        stage_tree "$stage/$processor/tree"
        make_deb "$stage/$processor"
        make_rpm "$stage/$processor"
        make_tarball "$stage/$processor"
    done
    rm -rf "$stage"
    umask "$mask"
}

command_package() {
    local file processors=("$OWN_PROCESSOR")
    [[ $* == '' || $* == own ]] || bad_usage "$*: package takes only the word own"
    [[ $* == own ]] || mapfile -t processors < <(buildable_processors)
    has_command dpkg-query || fail "packages are made on Debian and its derivatives, whose files give the libraries' licences; use cmake --install here"
    make_packages "${processors[@]}"
    for file in "$PACKAGES"/*; do
        say "Wrote $(shown "$file")"
    done
}
