# ./build.sh bench. Standard output gets only the results, as Markdown.
# shellcheck shell=bash

command_bench() {
    local versions='' arguments=() jdks
    while (($# > 0)); do
        if [[ $1 == --jdk ]]; then
            (($# > 1)) || bad_usage "--jdk needs versions, such as 8,25"
            versions=$2
            shift
        else
            arguments+=("$1")
        fi
        shift
    done

    {
        need_packages time "${WORKLOAD_PACKAGES[@]}"
        jdks=$(target_jdks "$versions")
        build_product
        make_work_folder bench
        trap 'rm -rf "$WORK"' EXIT
        compile_bench "$WORK/classes"
    } >&2
    run_harness "$jdks" -cp "$WORK/classes" bench.Main "${arguments[@]}"
}
