# ./build.sh test package. Each function packaged_NAME gets the prefix of an unpacked package, runs in
# an empty folder, and fails on its first failing command.
# shellcheck shell=bash

is_tarball() { [[ $1 != */usr ]]; }

packaged_it_profiles_java_and_c_with_its_own_libunwind() {
    "$1/bin/sampler" run -o app.jfr -- \
        "$JDK/bin/java" "-Djava.library.path=$WORK/demo" -cp "$WORK/demo" Primes
    "$1/bin/sampler" convert app.jfr -o app.collapsed
    "$1/bin/sampler" convert app.jfr -o app.html
    assert_contains app.collapsed 'Primes.main;Primes.describeBatch;Primes.search;Java_Primes_search'
    assert_lacks <(readelf --dynamic "$1/lib/libsampler.so") libunwind
}

packaged_it_attaches_through_a_link_to_the_tool() {
    local jvm
    ln -s "$1/bin/sampler" sampler
    mkfifo input output
    "$JDK/bin/java" -cp "$WORK/demo" RunThenWait Hello <input >output &
    jvm=$!
    exec 3>input 4<output
    grep -q ready <&4
    ./sampler record "$jvm" wait=10ms -d 1s --view wall -o app.collapsed
    assert_contains app.collapsed RunThenWait.main
    assert_contains "/proc/$jvm/maps" "$1/lib/libsampler.so"
    exec 3>&-
    wait "$jvm"
}

packaged_agentlib_finds_the_agent_in_its_lib_folder() {
    LD_LIBRARY_PATH=$1/lib "$JDK/bin/java" -agentlib:sampler=interval=10ms,file=app.jfr -version
    "$1/bin/sampler" report app.jfr
}

packaged_it_needs_only_what_it_carries_or_declares() {
    local path
    readelf --dynamic "$1/bin/sampler" "$1/lib/libsampler.so" >dynamic
    assert_lacks dynamic 'PATH.*[[:]/'
    if is_tarball "$1"; then
        ldd "$1/bin/sampler" | grep -vF "=> $1/" | grep -F '=>' >outside
        assert_lacks <(grep -vE 'lib(c|m|resolv|dl|pthread|rt)\.so' outside) .
        return
    fi
    dpkg-deb --field "$BUILD"/packages/*.deb Depends >depends
    for path in $(readelf --dynamic "$1/bin/sampler" | grep -oP 'NEEDED.*\[\K[^]]+'); do
        assert_contains depends "$(package_of "$(gcc -print-file-name="$path")") "
    done
}

packaged_the_oldest_glibc_is_the_one_stated() {
    local needed
    needed=$(readelf --version-info "$1"/{bin/sampler,lib/libsampler.so,lib/sampler/*} |
        grep -oP 'Name: GLIBC_\K2\.[0-9]+' | sort --version-sort | tail -n 1)
    if is_tarball "$1"; then
        assert_contains "$1/share/doc/sampler/requirements.txt" "glibc $needed or later"
    else
        dpkg-deb --field "$BUILD"/packages/*.deb Depends >depends
        assert_contains depends "libc6 (>= $needed)"
    fi
    # docs/install.md gives the figure for a build on Debian 12.
    [[ $(getconf GNU_LIBC_VERSION) != 'glibc 2.36' ]] || assert_contains "$1/share/doc/sampler/docs/install.md" "glibc $needed or later"
}

packaged_each_carried_library_has_its_licence() {
    local path licences=$1/share/doc/sampler/licences
    for path in "$1"/lib/sampler/*; do
        grep -qi copyright "$licences/$(grep -oP "^${path##*/}: \K[^;]+" "$licences/index.txt")"
    done
    "$JDK/bin/jar" xf "$1/lib/sampler.jar" META-INF/licences
    grep -qi copyright META-INF/licences/libunwind.txt
    ! is_tarball "$1" || assert_contains "$licences/common-licenses/LGPL-3" 'LESSER GENERAL PUBLIC LICENSE'
}

packaged_the_header_the_jar_and_the_javadoc_are_there() {
    gcc -fsyntax-only -I "$1/include" -x c - <<<'#include <sampler.h>'
    "$JDK/bin/jar" tf "$1/lib/sampler.jar" >classes
    assert_contains classes sampler/Tag.class
    "$JDK/bin/jar" tf "$1/lib/sampler-javadoc.jar" >pages
    assert_contains pages sampler/Tag.html
}

packaged_the_man_page_has_all_that_help_has() {
    local words
    MANWIDTH=400 MANPATH=$1/share/man LC_ALL=C man --warnings sampler >page 2>warnings
    assert_lacks warnings .
    "$1/bin/sampler" --help >help
    sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' help | xargs -n 1 "$1/bin/sampler" help >commands
    # The descriptions of commands, options, flags and their values.
    mapfile -t words < <(grep -ohP '^ +(-., )?[-a-z]+ (\S+ )? *\K[A-Z][a-z]+ .*' help commands | sort -u)
    ((${#words[@]} > 50))
    assert_contains page "${words[@]}"
}

# completes EXPECTED WORD...
completes() {
    local COMP_WORDS=("${@:2}") COMP_CWORD=$(($# - 2)) COMPREPLY
    _sampler "$2" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    [[ ${COMPREPLY[*]} == "$1" ]] || fail "${*:2}: completes to '${COMPREPLY[*]}', not '$1'"
}

packaged_bash_completes_commands_flags_values_and_jvms() {
    # shellcheck source=/dev/null
    source "$1/share/bash-completion/completions/sampler"
    # shellcheck disable=SC2317 # The completion calls it, in place of the tool.
    lister() { printf '%s\n' 'PID USER SAMPLER MAIN' '71 me not loaded shop.jar' '72 me idle shop(2).jar'; }
    # shellcheck disable=SC2317 # The builtin works only at a prompt.
    compopt() { :; }
    completes 'record report' sampler re
    completes --fail-above sampler diff --fa
    completes '' sampler report --fa
    completes 'wall wait' sampler report a.jfr --view wa
    completes '' sampler record 71 -o w
    completes '71 shop.jar 72' lister top ''
    completes interval= sampler record 71 inter
    completes '' sampler run -- inter
}

run_package_tests() {
    local before=$failed
    say "The packages"
    make_packages
    WORK=$(realpath "$(mktemp -d -t sampler-package.XXXXXX)")
    compile_demo "$WORK/demo"
    compile_java 8 "$WORK/demo" -sourcepath java-tests/programs:workloads java-tests/programs/RunThenWait.java workloads/Hello.java
    mkdir "$WORK/tarball"
    tar --extract --strip-components=1 --file "$BUILD"/packages/*.tar.gz -C "$WORK/tarball"
    dpkg-deb --extract "$BUILD"/packages/*.deb "$WORK/deb"
    run_shell_tests packaged_ tarball "$WORK/tarball"
    run_shell_tests packaged_ deb "$WORK/deb/usr"
    leave_work_folder $((failed - before))
}
