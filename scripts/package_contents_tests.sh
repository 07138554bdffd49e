# Tests of what the packages hold. Each gets the unpacked tarball: see package_tests.sh.
# shellcheck shell=bash

contents_the_deb_and_the_rpm_have_the_files_of_the_tarball() {
    local prefix
    for prefix in "$1"/../{deb,rpm}/usr; do
        [[ -e $prefix ]] || continue
        diff --recursive --no-dereference --exclude={man1,java,lib64} "$1" "$prefix"
        cmp "$1/share/man/man1/sampler.1" <(zcat "$prefix/share/man/man1/sampler.1.gz")
        cmp "$1/lib/sampler.jar" "$prefix/share/java/sampler.jar"
    done
}

# RHEL 7 has rpm 4.11, which lacks zstd and every feature of rpmlib from a later version.
contents_the_rpm_needs_only_what_rhel_7_has() {
    local file=$PACKAGES/sampler-$RELEASE-1.$TARGET.rpm
    rpm --dbpath "$PWD" --query --package --requires "$file" >needs
    assert_lacks <(grep -vE '^rpmlib\((CompressedFileNames|FileDigests|PayloadFilesHavePrefix)\)' needs) .
    [[ $(rpm --dbpath "$PWD" -qp --qf '%{PAYLOADFORMAT} %{PAYLOADCOMPRESSOR} %{ARCH}' "$file") == "cpio gzip $TARGET" ]]
}

contents_no_file_searches_a_folder_of_the_machine_that_built_it() {
    readelf --dynamic "$1"/{libexec/sampler,lib/libsampler.so,lib/sampler-loader/*,lib/sampler/curl/bundled_curl.so} >dynamic
    assert_lacks dynamic 'PATH.*[[:]/'
}

contents_each_bundled_library_has_its_licence_and_source_package() {
    local name licences=$1/share/doc/sampler/licences
    for name in $(find "$1/lib/sampler" -type f -name 'l*.so*' -printf '%P\n') locale terminfo; do
        grep -qi copyright "$licences/$(grep -oP "^$name: \K[^;]+(?=; source package \S+ \d)" "$licences/index.txt")"
    done
    assert_contains "$licences/common-licenses/LGPL-3" 'LESSER GENERAL PUBLIC LICENSE'
    assert_contains "$licences/common-licenses/LGPL-2.1" 'LESSER GENERAL PUBLIC LICENSE'
    gcc -D_GNU_SOURCE -DSYSTEM_LOADER='""' -fsyntax-only -I "$licences" "$licences/wrapper/wrapper.c"
    "$JDK/bin/jar" xf "$1/lib/sampler.jar" META-INF/licences
    grep -qi copyright META-INF/licences/libunwind.txt
}

shipped_the_header_the_jar_and_the_javadoc_are_there() {
    gcc -fsyntax-only -I "$1/include" -x c - <<<'#include <sampler.h>'
    "$JDK/bin/jar" tf "$1/lib/sampler.jar" >classes
    assert_contains classes sampler/Tag.class
    "$JDK/bin/jar" tf "$1/lib/sampler-javadoc.jar" >pages
    assert_contains pages sampler/Tag.html
}

shipped_the_man_page_has_all_that_help_has() {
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

shipped_bash_completes_commands_flags_values_and_jvms() {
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
