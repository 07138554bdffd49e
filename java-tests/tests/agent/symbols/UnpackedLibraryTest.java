package tests.agent.symbols;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertEnough;

import harness.Jdk;
import harness.Jvm;
import harness.Nobody;
import harness.Project;
import harness.Recording;
import harness.RunningJvm;
import harness.Samples;
import harness.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** JNI libraries that their jars unpack under a random name, and that are deleted once they are loaded. */
class UnpackedLibraryTest {
    private static final String SQLITE = "sqlite-3.53.4.0-*-libsqlitejdbc.so";

    /** Of two JVMs that do not run as root: with the agent from the start, and after an attach. */
    private static Path started;
    private static Path attached;

    @BeforeAll
    static void record() throws Exception {
        try (RunningJvm jvm = new RunningJvm(program().sampled("interval=2ms"))) {
            jvm.awaitMore("samples", 300);
            started = jvm.finish().file();
        }
        try (RunningJvm jvm = new RunningJvm(program())) {
            jvm.tool("start", "interval=2ms,file=" + jvm.file(Jvm.FILE));
            jvm.awaitMore("samples", 300);
            attached = jvm.finish().file();
        }
    }

    private static Jvm program() throws Exception {
        return new Jvm(Jdk.usual(), "Unpacking").unprivileged().flags("-Djava.io.tmpdir=.")
                .jar(Nobody.reachable(Project.MAVEN_JARS).resolve("*"));
    }

    @Test
    void aFunctionThatIsNotExportedKeepsItsName() throws Exception {
        assumeTrue(Runtime.Version.parse(System.getProperty("os.version").replaceAll("^(\\d+)\\.(\\d+).*", "$1.$2.1"))
                .compareTo(Runtime.Version.parse("5.13")) > 0, "mapping a deleted file takes Linux 5.13");
        for (Path file : List.of(started, attached)) {
            Samples samples = Recording.read(file).samples().holding("netty_epoll_native_eventFdWrite");

            assertEnough(samples);
            assertFalse(Files.exists(Path.of(samples.list().get(0).stack().frames().stream()
                    .filter(frame -> frame.name().startsWith("netty_")).findFirst().orElseThrow().owner()
                    .getString("libraryPath"))));
        }
    }

    @Test
    void aStrippedLibraryHasOneNameInAMergeAndInADiff() throws Exception {
        String merged = Tool.run("convert", started, attached, "--format", "collapsed", "-o", "-").succeeded().out();
        String diff = Tool.run("diff", started, attached, "--thread", "sqlite", "--json").succeeded().out();

        assertContains(merged, ";" + SQLITE + "+0x");
        assertEquals(Set.of(SQLITE), sqliteNamesIn(merged));
        assertEquals(Set.of(SQLITE), sqliteNamesIn(diff));
    }

    private static Set<String> sqliteNamesIn(String text) {
        return Pattern.compile("(sqlite-[^;\"]*\\.so)\\+0x").matcher(text).results().map(found -> found.group(1))
                .collect(Collectors.toSet());
    }
}
