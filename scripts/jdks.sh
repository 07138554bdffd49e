# Finds the JDKs on this machine.
# shellcheck shell=bash

JDK_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/sampler
# Set by find_build_jdk.
JDK=

# Prints the major version of the HotSpot JDK in a folder, or fails. Some JDKs have no release file.
jdk_version() {
    local banner pattern='version "(1\.)?([0-9]+)'
    [[ -x $1/bin/javac ]] && banner=$("$1/bin/java" -version 2>&1) || return 1
    [[ $banner == *"Server VM"* && $banner =~ $pattern ]] && echo "${BASH_REMATCH[2]}"
}

# Reads folders, and prints VERSION=FOLDER for the first JDK of each major version, oldest first.
one_jdk_per_version() {
    local folder version
    while read -r folder; do
        if version=$(jdk_version "$folder"); then
            echo "$version=$(realpath "$folder")"
        fi
    done | sort --stable --unique --numeric-sort --field-separator== --key=1,1
}

installed_jdks() {
    {
        printf '%s\n' "${JAVA_HOME:-}" /usr/lib/jvm/* "$JDK_CACHE"/jdk-*
        if has_command javac; then
            dirname "$(dirname "$(realpath "$(command -v javac)")")"
        fi
        tr : '\n' <<<"${SAMPLER_JDKS:-}"
    } | grep . | one_jdk_per_version
}

# Prints the JDKs to profile as VERSION=FOLDER:..., all of them or the versions in $1 ("8,25").
target_jdks() {
    local found folder version chosen=
    if [[ -n ${SAMPLER_JDKS:-} ]]; then
        while read -r folder; do
            jdk_version "$folder" >/dev/null || fail "SAMPLER_JDKS: $folder is not a HotSpot JDK"
        done < <(tr : '\n' <<<"$SAMPLER_JDKS")
        found=$(tr : '\n' <<<"$SAMPLER_JDKS" | one_jdk_per_version)
    else
        found=$(installed_jdks)
    fi
    for version in ${1//,/ }; do
        chosen+=$(grep "^$version=" <<<"$found")$'\n' ||
            fail "JDK $version was not found; put it in $JDK_CACHE/jdk-$version or in SAMPLER_JDKS"
    done
    grep . <<<"${chosen:-$found}" | paste --serial --delimiters=:
}

# Sets JDK to the folder of the JDK that compiles and runs the tests: the oldest from 17 on. Fails if none.
find_build_jdk() {
    local version folder
    while IFS='=' read -r version folder; do
        if ((version >= 17)); then
            # In a conda-forge prefix, bin/javac is a link into the real JDK.
            JDK=$(dirname "$(dirname "$(realpath "$folder/bin/javac")")")
            return
        fi
    done < <(installed_jdks)
    return 1
}
