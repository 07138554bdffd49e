#!/usr/bin/env bash
# Builds, tests, lints and measures sampler. Each command first installs what it needs.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

BUILD=$(realpath -m "${SAMPLER_BUILD:-build}")
SCRIPTS=$PWD/scripts

source scripts/common.sh
source scripts/jdks.sh
source scripts/packages.sh
source scripts/fetch_jdk.sh
source scripts/libunwind.sh
source scripts/compile.sh
source scripts/libcs.sh
source scripts/demo.sh
source scripts/package.sh
source scripts/package_tree.sh
source scripts/package_formats.sh
source scripts/package_tests.sh
source scripts/package_contents_tests.sh
source scripts/package_maven_tests.sh
source scripts/package_root_tests.sh
source scripts/script_tests.sh
source scripts/test.sh
source scripts/fuzz.sh
source scripts/lint.sh
source scripts/bench.sh
source scripts/soak.sh
source scripts/clinic.sh
source scripts/arm64.sh
source scripts/arm64_system.sh

usage() {
    cat <<'END'
Usage: ./build.sh [COMMAND]

  build (the default)  Build build/lib/libsampler.so and build/bin/sampler
  demo                 Profile a small Java and JNI program, and print the report
  test [--jdk 8,25] [native | fuzz | web | java | package | packages | scripts | short | TEST_CLASS | TEST_PACKAGE]...
                       Run the tests; by default all, on the newest JDK found. --jdk all takes every one.
                       package tests this processor's packages, and packages those of both
  lint [layers | format | tidy | shell | go | checkstyle | eslint | tsc | warnings]...
                       Run the formatter, the linters and the -Werror builds
  fuzz SECONDS [FOLDER]...
                       Fuzz the reader, also from the recordings in these folders
  bench [--jdk 8,25] [--quick] [SECTION]...
                       Measure; `bench --list` names the sections
  soak [--jdk 8,25] [SECONDS]
                       Run every hazard at once with every feature on; by default for 600 s
  clinic [--jdk 21] [CASE]...
                       Record ailing programs and their healthy twins, and score the reports
  package [own]        Make a .tar.gz, a .deb and an .rpm for each processor, or only for this machine's,
                       and the jar, in build/packages
  jdk VERSIONS [amd64 | arm64]
                       Install JDKs, such as 26,27, in the cache folder
  arm64 [native | java]...
                       Cross-compile in build/arm64, and run the named tests under QEMU
  arm64-system [--jdk 8,25] [--pages 16] [--soak SECONDS] [native | java | TEST_CLASS | TEST_PACKAGE]...
                       Run tests or the soak in an emulated arm64 machine; by default java, on JDK 25

SAMPLER_BUILD names another build folder, SAMPLER_JDKS the JDKs to use (separated by ':'), and
ASYNC_PROFILER a built async-profiler to compare with. See docs/development.md.
END
}

command=${1:-build}
shift || true
case $command in
build | demo | test | fuzz | lint | bench | soak | clinic | package | jdk | arm64 | arm64-system) "command_$command" "$@" ;;
help | -h | --help) usage ;;
*) bad_usage "$command: no such command" ;;
esac
