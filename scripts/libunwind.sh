# Builds the libunwind that goes inside the agent. Distributions' static libraries are not position-independent,
# so it is built from the source package of this machine's release, once for each processor, in the cache folder.
# shellcheck shell=bash

# fetch_libunwind_source FOLDER. apt gets a state of its own there.
fetch_libunwind_source() (
    local mirror release
    mirror=$(debian_mirror) && release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release) || return
    cd "$1" && mkdir -p lists/partial && echo "deb-src $mirror $release main" >sources.list || return
    local apt=(apt-get --option "Dir::Etc::SourceList=$1/sources.list" --option Dir::Etc::SourceParts=/dev/null
        --option "Dir::State::Lists=$1/lists" --option "Dir::Cache=$1" --option Debug::NoLocking=true)
    "${apt[@]}" update --error-on=any && "${apt[@]}" source libunwind && mv libunwind-*/ source
)

# compile_libunwind FOLDER PROCESSOR. Leaves the library, its headers and its licence in FOLDER/result.
compile_libunwind() (
    local flags="-O2 -g -fPIC -U_FORTIFY_SOURCE -ffile-prefix-map=$1=libunwind" target=()
    [[ $2 == "$(uname -m)" ]] || target=(--host "$2-linux-gnu")
    [[ $2 != aarch64 ]] || flags+=' -mbranch-protection=standard'
    # The generic library refers to this file of the local one.
    [[ $2 != x86_64 ]] || local extra=x86_64/setcontext.o
    cd "$1/source" &&
        ./configure "${target[@]}" CFLAGS="$flags" --disable-{shared,dependency-tracking,tests,documentation} \
            --disable-{coredump,ptrace,setjmp,minidebuginfo,zlibdebuginfo,cxx-exceptions,debug-frame} &&
        make -C src --jobs "$(nproc)" "libunwind-$2.la" ${extra:+"$extra"} &&
        ar rs "src/.libs/libunwind-$2.a" ${extra:+"src/$extra"} &&
        mkdir -p ../result/{lib,include} &&
        cp "src/.libs/libunwind-$2.a" ../result/lib &&
        cp include/libunwind{,-common,-dynamic,"-$2"}.h ../result/include &&
        cp COPYING ../result
)

# libunwind_for PROCESSOR. Prints the folder for CMake's SAMPLER_LIBUNWIND, or fails if there is no source to be had.
libunwind_for() {
    local folder=$JDK_CACHE/libunwind-$1 scratch
    if [[ ! -d $folder ]]; then
        has_command apt-get && has_command dpkg-source && mkdir -p "$JDK_CACHE" || return
        say "Building libunwind for $1 in $folder" >&2
        scratch=$(mktemp -d "$folder.XXXXXX")
        # Another build may have finished the same work meanwhile.
        quietly fetch_libunwind_source "$scratch" && quietly compile_libunwind "$scratch" "$1" &&
            mv --no-target-directory "$scratch/result" "$folder" 2>/dev/null
        rm -rf "$scratch"
    fi
    [[ -d $folder ]] && echo "$folder"
}
