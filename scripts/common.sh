# Messages and small helpers for the other scripts.
# shellcheck shell=bash

say() { printf '== %s\n' "$*"; }

fail() {
    printf 'build.sh: %s\n' "$*" >&2
    exit 1
}

bad_usage() {
    printf 'build.sh: %s; see ./build.sh --help\n' "$*" >&2
    exit 2
}

has_command() { command -v "$1" >/dev/null; }

# Runs a command, and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) && return
    printf '%s\n' "$output" >&2
    return 1
}

# Shortens a path inside the project, for messages.
shown() { printf '%s\n' "${1#"$PWD"/}"; }

# Prints the project's files whose names match one of the globs, leaving out build folders.
project_files() {
    local glob
    for glob in "$@"; do
        find . \( -name .git -o -name node_modules -o -path './build' -o -path './build-*' -o -path "./$(shown "$BUILD")" \) \
            -prune -o -type f -name "$glob" -printf '%P\n'
    done | sort
}
