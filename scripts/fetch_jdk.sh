# ./build.sh jdk: installs a JDK in the cache folder, and changes nothing outside it.
# shellcheck shell=bash

# Later JDKs, and all for another processor, come from Debian unstable. That drops a JDK some time after its
# support ends, so a later one is looked for on conda-forge too.
NEWEST_CONDA_JDK=25
DEBIAN_KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

# Prints the address from which apt takes Debian's main archive on this machine.
debian_mirror() {
    # shellcheck disable=SC2016 # These variables are apt's.
    apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
        awk '!found && $1 !~ /security/ { print $2; found = 1 } END { exit !found }'
}

# unpack_unstable ROOT ARCH PACKAGE... Unpacks the packages and all that they depend on. apt gets an empty
# state of its own, in which nothing is installed.
unpack_unstable() {
    local state=$1/.apt mirror options suite file
    mirror=$(debian_mirror) || fail "apt has no mirror of Debian here; add one to its sources"
    mkdir -p "$state/lists/partial" "$state/archives/partial"
    : >"$state/status"
    options=(--option "APT::Architecture=$2" --option "APT::Architectures::=$2" --option Debug::NoLocking=true
        --option Acquire::Retries=3
        --option "Dir::Etc::SourceList=$state/sources.list" --option Dir::Etc::SourceParts=/dev/null
        --option "Dir::State::Lists=$state/lists" --option "Dir::State::status=$state/status"
        --option "Dir::Cache=$state" --option "Dir::Cache::Archives=$state/archives")
    # Unstable changes several times a day, so a list can name a file that has just been replaced. And in the middle of
    # a transition its packages may not be installable, while those of testing are.
    for suite in unstable unstable testing ''; do
        if [[ -z $suite ]]; then
            rm -rf "$1"
            fail "Debian cannot supply ${*:3} for $2; try another version, or name a JDK in SAMPLER_JDKS"
        fi
        echo "deb [arch=$2 signed-by=$DEBIAN_KEYRING] $mirror $suite main" >"$state/sources.list"
        if quietly apt-get "${options[@]}" update --error-on=any &&
            quietly apt-get "${options[@]}" install --download-only --no-install-recommends --yes "${@:3}"; then
            break
        fi
        rm -f "$state"/archives/*.deb
    done
    for file in "$state"/archives/*.deb; do
        dpkg-deb --extract "$file" "$1"
    done
    rm -rf "$state"
    [[ -e $1/lib ]] || ln --symbolic usr/lib "$1/lib"
}

# keep_links_inside ROOT FOLDER. Debian links a JDK's settings to /etc. This makes such links point into ROOT.
keep_links_inside() {
    local link
    while IFS= read -r -d '' link; do
        ln --symbolic --force --no-dereference --relative "$1$(readlink "$link")" "$link"
    done < <(find "$2" -type l -lname '/*' -print0)
}

# use_own_libc ROOT HOME. Such a JDK needs a newer glibc than this machine may have. Unlike RUNPATH, RPATH also
# applies to the libraries that the JVM loads later.
use_own_libc() {
    local loader program
    loader=$(find "$1/usr/lib" -mindepth 2 -maxdepth 2 -type f -name 'ld-linux-*.so.*')
    for program in "$2"/bin/* "$2/lib/jspawnhelper"; do
        patchelf --set-interpreter "$loader" "$program"
        patchelf --force-rpath --set-rpath "\$ORIGIN:\$ORIGIN/../lib:${loader%/*}" "$program"
    done
}

# unstable_root VERSION ARCH. Prints the folder that stands for / of that JDK.
unstable_root() { echo "$JDK_CACHE/unstable-$1-$2"; }

# fetch_unstable_jdk VERSION ARCH [PACKAGE]... Sets FETCHED_JDK to the JDK's home.
fetch_unstable_jdk() {
    local root contents="openjdk-$1-jdk-headless ${*:3}"
    root=$(unstable_root "$1" "$2")
    FETCHED_JDK=$root/usr/lib/jvm/java-$1-openjdk-$2
    # That file is written last, so an interrupted installation is done again.
    [[ ! -e $root/.contents || $(<"$root/.contents") != "$contents" ]] || return 0
    [[ -e $DEBIAN_KEYRING ]] || install_packages debian-archive-keyring
    say "Unpacking JDK $1 for $2 from Debian unstable in $root"
    rm -rf "$root"
    unpack_unstable "$root" "$2" "openjdk-$1-jdk-headless" "${@:3}"
    keep_links_inside "$root" "$root/usr/lib/jvm"
    if [[ $2 == "$(dpkg --print-architecture)" ]]; then
        install_missing patchelf
        use_own_libc "$root" "$FETCHED_JDK"
    fi
    echo "$contents" >"$root/.contents"
}

# fetch_conda_jdk VERSION
fetch_conda_jdk() {
    has_command micromamba || fail "JDK $1 comes from conda-forge, and micromamba is not here; install it"
    say "Installing JDK $1 from conda-forge in $JDK_CACHE/jdk-$1"
    micromamba create --yes --quiet --prefix "$JDK_CACHE/jdk-$1" --channel conda-forge "openjdk=$1" ||
        fail "conda-forge cannot supply JDK $1; try another version, or name a JDK in SAMPLER_JDKS"
}

# fetch_jdk VERSION ARCH. Sets FETCHED_JDK. One for this machine's processor is where installed_jdks looks.
fetch_jdk() {
    local folder=$JDK_CACHE/jdk-$1
    if [[ $2 != "$(dpkg --print-architecture)" ]]; then
        fetch_unstable_jdk "$1" "$2"
        return
    fi
    if ! jdk_version "$folder" >/dev/null; then
        # A JDK from Debian that does not run, as after the cache folder has been moved, is unpacked again.
        rm -rf "$folder" "$(unstable_root "$1" "$2")"
        if (($1 <= NEWEST_CONDA_JDK)); then
            fetch_conda_jdk "$1"
        else
            # In the background, because `set -e` has no effect before `||`.
            (
                fetch_unstable_jdk "$1" "$2"
                ln --symbolic --relative "$FETCHED_JDK" "$folder"
            ) &
            wait $! || fetch_conda_jdk "$1"
        fi
        jdk_version "$folder" >/dev/null || fail "$folder/bin/java does not run here"
    fi
    FETCHED_JDK=$folder
}

command_jdk() {
    local version
    (($# == 1 || $# == 2)) || bad_usage "jdk needs versions, such as 26,27, and may have amd64 or arm64 after them"
    [[ $1 =~ ^[1-9][0-9]*(,[1-9][0-9]*)*$ ]] || bad_usage "$1: not a list of versions, such as 26,27"
    [[ ${2:-amd64} =~ ^(amd64|arm64)$ ]] || bad_usage "$2: the processor must be amd64 or arm64"
    has_command dpkg || fail "jdk works only on Debian and its derivatives; install a JDK and name it in SAMPLER_JDKS"
    for version in ${1//,/ }; do
        fetch_jdk "$version" "${2:-$(dpkg --print-architecture)}"
        say "JDK $version is in $FETCHED_JDK"
    done
}
