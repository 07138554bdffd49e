# ./build.sh bench. Standard output gets only the results, as Markdown.
# shellcheck shell=bash

# Adds the programs that only the benchmarks profile to a folder that holds the others.
compile_bench_programs() {
    local jars=("$JARS"/servlet-api.jar "$JARS"/jetty9-{http,io,security,server,servlet,util}.jar) IFS=:
    compile_java 8 "$1" -cp "$1:${jars[*]}" "${API_SOURCES[@]}" workloads/bench/*.java
}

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
        need_node chromium fonts-dejavu-core "${BENCH_PACKAGES[@]}" "${WORKLOAD_PACKAGES[@]}"
        jdks=$(target_jdks "$versions")
        build_product
        make_work_folder bench
        trap 'rm -rf "$WORK"' EXIT
        compile_bench_programs "$WORK/programs"
        compile_bench "$WORK/classes"
    } >&2
    run_harness "$jdks" -cp "$WORK/classes" bench.Main "${arguments[@]}"
}
