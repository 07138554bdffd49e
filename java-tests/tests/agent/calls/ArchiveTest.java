package tests.agent.calls;

import static harness.Installation.BUILT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertNone;

import harness.Calls;
import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Run;
import harness.Samples;
import harness.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tests.support.Cases;

/**
 * JVMs that write class-data archives: the agent does not change the archives, and `sampler run` does not break the
 * JVMs.
 */
class ArchiveTest {
    private static final String DYNAMIC = "-XX:SharedArchiveFile=app.archive";
    private static final String AT_EXIT = "-XX:ArchiveClassesAtExit=app.archive";
    private static final String ON_REQUEST = "-XX:+RecordDynamicDumpInfo";
    private static final String REASON = "writes a class-data archive";

    /** Only classes from a jar are archived. */
    private static Path folderWithJar() throws Exception {
        Path folder = Project.newFolder();
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(folder.resolve("app.jar")))) {
            for (String name : List.of("Archived.class", "Archived$Plugin.class")) {
                jar.putNextEntry(new JarEntry(name));
                Files.copy(Project.PROGRAMS.resolve(name), jar);
            }
        }
        return folder;
    }

    private static String java(Jdk jdk, String flags, int millis) {
        return "'%s' -XX:+PerfDisableSharedMem %s -cp app.jar Archived %d"
                .formatted(jdk.program("java"), flags, millis);
    }

    private static Child start(Path folder, String command) throws Exception {
        return new Child(folder, Map.of(), List.of("sh", "-c", "exec " + command));
    }

    private static Outcome sample(Path folder, String script) throws Exception {
        try (Child run = BUILT.startIn(folder, "run", "interval=4ms", "-o", Jvm.FILE, "--", "sh", "-c", script)) {
            return run.finish().succeeded();
        }
    }

    private static void assertServes(Jdk jdk, Path folder, String flag, String... classes) throws Exception {
        try (Child jvm = start(folder, java(jdk, flag + " -verbose:class", 0))) {
            String output = jvm.finish().succeeded().out();

            assertTrue(output.contains("result=42"));
            for (String name : classes) assertTrue(output.contains(name + " source: shared objects file"), name);
        }
    }

    /** Rows of a JDK, the flags that write an archive, and the flag that uses the archive. */
    static Stream<Arguments> archives() {
        List<Arguments> rows = new ArrayList<>();
        for (Jdk jdk : Cases.jdksFrom(17, "dynamic archives")) {
            rows.add(Arguments.of(jdk, AT_EXIT, DYNAMIC));
            if (jdk.version() == 17) rows.add(Arguments.of(jdk, ON_REQUEST, DYNAMIC));
            if (jdk.version() == 21) rows.add(Arguments.of(jdk, "-XX:+AutoCreateSharedArchive " + DYNAMIC, DYNAMIC));
            if (jdk.version() >= 25) {
                rows.add(Arguments.of(jdk, "-XX:AOTCacheOutput=app.archive", "-XX:AOTCache=app.archive"));
            }
        }
        return rows.stream();
    }

    @ParameterizedTest
    @MethodSource("archives")
    void callsLeavesTheArchiveAsItWouldBeAndSaysWhy(Jdk jdk, String writing, String using) throws Exception {
        Path folder = folderWithJar();
        try (Child jvm = start(folder, java(jdk, writing, 0))) {
            jvm.awaitOutput("ready");
            Outcome started = Tool.run("start", jvm.pid(), "calls=Archived*,file=" + folder.resolve(Jvm.FILE));
            if (writing.equals(ON_REQUEST)) {
                Child.run(jdk.program("jcmd"), jvm.pid(), "VM.cds", "dynamic_dump", "app.archive").succeeded();
            }
            Outcome ended = jvm.finish().succeeded();

            assertServes(jdk, folder, using, "Archived");
            if (!writing.equals(ON_REQUEST)) assertServes(jdk, folder, using, "Archived$Plugin");
            Calls calls = Calls.of(Run.of(ended).recording());
            assertContains(started.succeeded().err(), "nothing is counted", REASON);
            assertContains(calls.skipped().get("Archived.work"), REASON);
            assertContains(calls.skipped().get("*.*"), REASON);
        }
    }

    /** The script hides the flags from the tool in an argument file, and unsets a variable, as scripts do. */
    @ParameterizedTest
    @MethodSource("archives")
    void runSamplesAJvmThatWritesAnArchive(Jdk jdk, String writing, String using) throws Exception {
        Path folder = folderWithJar();
        Files.writeString(folder.resolve("flags"), writing);

        Run run = Run.of(sample(folder, "unset LD_LIBRARY_PATH; " + java(jdk, "@flags", 500)));

        assertFalse(run.samples().holding("Archived.work").list().isEmpty());
        if (!writing.equals(ON_REQUEST)) assertServes(jdk, folder, using, "Archived", "Archived$Plugin");
    }

    static List<Jdk> withAotCache() {
        return Cases.jdksFrom(25, "AOT caches in one step");
    }

    /** Such a JVM has its classes loaded and linked, and its stubs made, before the agent can hear of them. */
    @ParameterizedTest
    @MethodSource("withAotCache")
    void stacksAreWholeAndNamedWithAnAotCache(Jdk jdk) throws Exception {
        Path folder = folderWithJar();
        try (Child training = start(folder, java(jdk, "-XX:AOTCacheOutput=app.archive", 100))) {
            training.finish().succeeded();
        }
        String flags = "-XX:AOTMode=on -XX:AOTCache=app.archive -verbose:class '-agentpath:%s=interval=1ms,file=%s'";
        try (Child jvm = start(folder, java(jdk, flags.formatted(Project.AGENT, Jvm.FILE), 1000))) {
            Run run = Run.of(jvm.finish().succeeded());
            Samples working = run.wall().holding("Archived.work");

            assertContains(run.outcome().out(), "Archived source: shared objects file");
            assertFalse(working.list().isEmpty());
            assertNone(working.where(sample -> !sample.stack().isNamed()
                    || !sample.stack().holdsChain("Archived.main", "Archived.work")));
        }
    }

    static List<Jdk> withDefaultArchive() {
        return Cases.jdksFrom(17, "default class-data archives");
    }

    @ParameterizedTest
    @MethodSource("withDefaultArchive")
    void runLetsAJvmDumpAStaticArchive(Jdk jdk) throws Exception {
        Path folder = folderWithJar();
        Files.writeString(folder.resolve("classes"), "Archived\n");

        Outcome outcome = sample(folder, "JDK_JAVA_OPTIONS=-Xshare:dump "
                + java(jdk, "-XX:SharedClassListFile=classes " + DYNAMIC, 0));

        assertContains(outcome.err(), "only wrote a class-data archive");
        assertServes(jdk, folder, DYNAMIC, "Archived");
        try (Stream<Path> files = Files.list(folder)) {
            assertEquals(0, files.filter(Files::isDirectory).count());
        }
    }

    @Test
    void runLeavesTheBootLibraryPathAsItWas() throws Exception {
        for (Jdk jdk : Jdk.all()) {
            String output = sample(folderWithJar(), java(jdk, "", 0)).out();

            assertTrue(output.matches("(?s).*boot path: /[^:]*"), output);
        }
    }
}
