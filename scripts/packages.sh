# Installs the packages that each command needs, named as in Debian. A package is recognised by what it
# provides, so a machine that got its tools in another way needs no package manager.
# shellcheck shell=bash

JARS=/usr/share/java
# Commands that run at the same time take turns to install, by a lock on this file.
INSTALL_LOCK=$(realpath "${BASH_SOURCE[0]}")
BUILD_PACKAGES=(gcc g++ libc6-dev binutils make cmake libunwind-dev libiberty-dev libncurses-dev libjson-c-dev
    libdw-dev libcurl4-openssl-dev zlib1g-dev libprotobuf-c-dev protobuf-c-compiler default-jdk-headless)
WORKLOAD_PACKAGES=(libclojure-java libh2-java libxerial-sqlite-jdbc-java util-linux)
BENCH_PACKAGES=(golang-go libjetty9-java time)

# Where .ci/run installs the reader of OTLP, which Debian does not have.
OTLP_PYTHON=${SAMPLER_OTLP_PYTHON:-$JDK_CACHE/otlp/bin/python}

has_header() { has_command gcc && gcc -E -x c - <<<"#include <$1>" >/dev/null 2>&1; }

has_package() {
    case $1 in
    binutils) has_command readelf ;;
    default-jdk-headless) [[ -n $JDK ]] ;;
    dpkg-dev) has_command dpkg-shlibdeps ;;
    firefox-esr) has_command firefox-esr || has_command firefox ;;
    fonts-dejavu-core) [[ -d /usr/share/fonts/truetype/dejavu ]] ;;
    g++-aarch64-linux-gnu) has_command aarch64-linux-gnu-g++ ;;
    gcc-aarch64-linux-gnu) has_command aarch64-linux-gnu-gcc ;;
    golang-go) has_command go ;;
    junit5) [[ -e $JARS/junit-platform-console.jar ]] ;;
    libc6-dev) has_header stdio.h ;;
    libc6-dev-arm64-cross) [[ -e /usr/aarch64-linux-gnu/include/stdio.h ]] ;;
    libclang-rt-dev) has_command clang && [[ -d $(clang -print-runtime-dir) ]] ;;
    libclojure-java) [[ -e $JARS/clojure.jar ]] ;;
    libcmocka-dev) has_header cmocka.h ;;
    libcurl4-openssl-dev) has_header curl/curl.h ;;
    libdw-dev) has_header elfutils/libdwfl.h ;;
    libh2-java) [[ -e $JARS/h2.jar ]] ;;
    libiberty-dev) has_header libiberty/demangle.h || has_header demangle.h ;;
    libjson-c-dev) has_header json-c/json.h ;;
    libncurses-dev) has_header curses.h ;;
    libjetty9-java) [[ -e $JARS/jetty9-server.jar ]] ;;
    libprotobuf-c-dev) has_header protobuf-c/protobuf-c.h ;;
    libunwind-dev) has_header libunwind.h ;;
    libxerial-sqlite-jdbc-java) [[ -e $JARS/sqlite-jdbc.jar ]] ;;
    man-db) has_command man ;;
    maven) has_command mvn ;;
    musl) [[ -e /lib/ld-musl-$(uname -m).so.1 ]] ;;
    nodejs) has_command node ;;
    procps) has_command pgrep ;;
    protobuf-c-compiler) has_command protoc-c ;;
    rpm) has_command rpmbuild ;;
    qemu-system-arm) has_command qemu-system-aarch64 ;;
    qemu-user) has_command qemu-aarch64 ;;
    time) [[ -x /usr/bin/time ]] ;;
    util-linux) has_command setpriv ;;
    xz-utils) has_command xz ;;
    zlib1g-dev) has_header zlib.h ;;
    *) has_command "$1" ;;
    esac
}

missing_packages() {
    local package
    for package in "$@"; do
        has_package "$package" || echo "$package"
    done
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        has_command sudo || fail "sudo is not here; install those packages as root, then run this again"
        sudo "$@"
    fi
}

install_packages() {
    say "Missing packages: $*"
    has_command apt-get || fail "apt-get is not here; install this system's equivalents, then run this again"
    as_root apt-get update
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "$@"
}

# Installs the named packages that are missing.
install_missing() {
    local missing
    {
        flock 9
        mapfile -t missing < <(missing_packages "$@")
        ((${#missing[@]} == 0)) || install_packages "${missing[@]}" 9<&-
    } 9<"$INSTALL_LOCK"
}

# Installs what is missing of the build's packages and the named ones, and sets JDK.
need_packages() {
    [[ -n $JDK ]] || find_build_jdk || true
    install_missing "${BUILD_PACKAGES[@]}" "$@"
    ! has_command apt-get || install_missing dpkg-dev # It unpacks libunwind's source.
    [[ -n $JDK ]] || find_build_jdk || fail "no JDK 17 or later was found; install one, or name it in JAVA_HOME"
}

# Like need_packages, and then installs the npm packages of package-lock.json.
need_node() {
    need_packages nodejs npm "$@"
    [[ node_modules/.package-lock.json -nt package-lock.json ]] || quietly npm ci --ignore-scripts --no-audit --no-fund
}

# need_jars POM FOLDER. Has Maven copy the jars that the POM names.
need_jars() {
    [[ $2/copied -nt $1 ]] && return
    install_missing maven
    say "Fetching the jars of $1"
    rm -rf "$2"
    JAVA_HOME=$JDK quietly mvn --batch-mode --strict-checksums --file "$1" dependency:copy-dependencies \
        -DoutputDirectory="$2" && touch "$2/copied"
}

need_test_jars() { need_jars java-tests/pom.xml "$BUILD/jars"; }
