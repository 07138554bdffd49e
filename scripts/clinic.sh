# ./build.sh clinic. Standard output gets only the scores, as Markdown.
# shellcheck shell=bash

CLINIC=workloads/clinic
CLINIC_JARS=$BUILD/clinic-jars

# Compiles the ailing programs, the classes that mend them and the runner, each into a folder below $1.
compile_clinic() {
    # Spring needs the names of parameters. The libraries refer to annotations that they do not bring along.
    local flags=(-parameters -proc:none -Xlint:-classfile -cp "$1/programs:$CLINIC_JARS/*")
    need_jars "$CLINIC/pom.xml" "$CLINIC_JARS" &&
        compile_java 17 "$1/programs" "${flags[@]}" "$CLINIC"/programs/com/example/*/*.java &&
        compile_java 17 "$1/mended" "${flags[@]}" "$CLINIC"/mended/com/example/*/*.java &&
        compile_java 17 "$1/runner" "${flags[@]}" -sourcepath java-tests "$CLINIC"/runner/*.java &&
        compile_jni "$1/libchecksum.so" "$CLINIC/programs/checksum.c" &&
        cp "$CLINIC/programs/logback.xml" "$1/programs"
}

command_clinic() {
    local version='' cases=() jdk status=0
    while (($# > 0)); do
        if [[ $1 == --jdk ]]; then
            [[ ${2:-} =~ ^[1-9][0-9]?$ ]] || bad_usage "--jdk needs one version, such as 21"
            (($2 >= 17)) || bad_usage "--jdk $2: the clinic's libraries need JDK 17 or later"
            version=$2
            shift
        else
            cases+=("$1")
        fi
        shift
    done

    {
        need_packages
        jdk=$(target_jdks "${version:-$(jdk_version "$JDK")}")
        build_product
        # A short name, as reports print paths below it.
        WORK=$(mktemp -d -t clinic.XXXX)
        trap 'rm -rf "$WORK"' EXIT
        compile_clinic "$WORK/clinic"
    } >&2
    run_harness "$jdk" -cp "$WORK/clinic/runner:$CLINIC_JARS/*" clinic.Main "${cases[@]}" || status=$?
    ((status == 2)) || say "The reports and recordings are in $(shown "$BUILD")/clinic" >&2
    return "$status"
}
