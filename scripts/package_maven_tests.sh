# Tests the packaged jar as the dependency of a Maven project. See package_tests.sh.
# shellcheck shell=bash

MAVEN_PLUGINS=org.apache.maven.plugins

# Installs the jar and its POM in a repository of the test's own, and builds the project against that. Maven's
# plugins come from the user's repository, through links.
build_maven_project() {
    local repository=$WORK/maven/repository plugins=$HOME/.m2/repository folder
    mkdir -p "$repository" "$plugins"/{com,org}
    for folder in "$plugins"/*/; do
        [[ $folder == */sampler/ ]] || ln -s "$folder" "$repository"
    done
    cp -r java-tests/maven-project "$WORK/maven/shop"
    local maven=(env "JAVA_HOME=$JDK" 'MAVEN_OPTS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC' mvn --batch-mode
        --strict-checksums "-Dmaven.repo.local=$repository" "-Dsampler.version=$RELEASE")
    (cd "$WORK/maven" && "${maven[@]}" "$MAVEN_PLUGINS:maven-install-plugin:3.1.4:install-file" \
        "-Dfile=$PACKAGES/sampler-$RELEASE.jar") &&
        "${maven[@]}" --file "$WORK/maven/shop/pom.xml" "$MAVEN_PLUGINS:maven-compiler-plugin:3.14.1:compile" \
            "$MAVEN_PLUGINS:maven-dependency-plugin:3.8.1:copy-dependencies"
}

run_shop() { on_processor "${JAVA[@]}" "$@" -cp "$WORK/maven/shop/target/classes:$WORK/maven/shop/target/dependency/*" Shop app.jfr; }

maven_a_project_that_depends_on_the_jar_records_itself() {
    cmp "$PACKAGES/sampler-$RELEASE.pom" "$WORK/maven/repository/sampler/sampler/$RELEASE/sampler-$RELEASE.pom"
    run_shop
    on_processor "$1/bin/sampler" report app.jfr >text
    assert_contains text Shop.checkOut
}

shipped_the_jar_names_a_platform_that_it_has_no_agent_for() {
    if run_shop -Dos.arch=ppc64le 2>said; then fail "the agent was loaded"; fi
    head -n 1 said >line
    assert_contains line IllegalStateException ppc64le x86-64 arm64
    if run_shop -Dos.name=FreeBSD 2>said; then fail "the agent was loaded"; fi
    assert_contains <(head -n 1 said) 'no agent for FreeBSD'
}
