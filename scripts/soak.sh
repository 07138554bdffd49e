# ./build.sh soak
# shellcheck shell=bash

command_soak() {
    local versions='' seconds=600 status=0 jdks
    while (($# > 0)); do
        if [[ $1 == --jdk ]]; then
            (($# > 1)) || bad_usage "--jdk needs versions, such as 8,25"
            versions=$2
            shift
        else
            [[ $1 =~ ^[1-9][0-9]{0,5}$ ]] || bad_usage "$1: not a number of seconds"
            seconds=$1
        fi
        shift
    done

    need_packages golang-go
    jdks=$(target_jdks "$versions")
    build_product
    make_work_folder soak
    compile_java 17 "$WORK/classes" java-tests/harness/*.java
    say "Soaking for $seconds s in $WORK"
    run_harness "$jdks" -cp "$WORK/classes" harness.Soak "$seconds" || status=$?
    leave_work_folder "$status"
    return "$status"
}
