package tests;

import static harness.Installation.BUILT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static tests.Attaching.assertRefused;
import static tests.Attaching.assertWorked;
import static tests.Checks.assertContains;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Recording;
import harness.Run;
import harness.Tenant;
import harness.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands that take a running JVM. */
class LiveTest {
    @Test
    void recordPrintsTheReportWhenTheTimeIsUpAndTheJvmWritesNoFile() throws Exception {
        try (Tenant tenant = tenant()) {
            Outcome record = BUILT.run("record", tenant.pid(), "-d", "300ms", "--view", "wall", "--top", 999)
                    .succeeded();

            assertContains(record.out(), "Tenant, pid " + tenant.pid(), "wait 50.0 ms", "Tenant.main");
            assertEquals(1, record.err().lines().count(), record::toString);
            assertEquals("idle", tenant.state());
            assertEquals(List.of(), filesOf(tenant.child().folder()));
            assertEquals(List.of(), filesOf(record.folder()));
        }
    }

    @Test
    void whenTheToolIsKilledSamplingStopsAndNothingStays() throws Exception {
        try (Tenant tenant = tenant(); Child record = tenant.beginRecord(BUILT, "-o", "a.collapsed")) {
            assertEquals("recording", tenant.state());

            record.kill();

            tenant.child().await("the end of the recording", () -> tenant.state().equals("idle"));
            assertEquals("", Files.readString(Path.of("/proc/" + tenant.pid() + "/timers")));
            assertEquals(List.of(), filesOf(record.folder()));
            assertWorked(tenant.record(BUILT).samples());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"exit", "kill", "stop"})
    void aRecordingThatIsCutShortIsWrittenWithAWarning(String how) throws Exception {
        try (Tenant tenant = tenant(); Child record = tenant.beginRecord(BUILT, "-d", "1h", "-o", Jvm.FILE)) {
            tenant.work();
            awaitFlushes(tenant);
            switch (how) {
                case "exit" -> tenant.finish();
                case "kill" -> tenant.child().kill();
                default -> BUILT.run("stop", tenant.pid()).succeeded();
            }
            Outcome outcome = record.finish().succeeded();

            assertContains(outcome.err(), "warning: the recording was cut short",
                    how.equals("kill") ? "was killed" : "someone stopped");
            assertWorked(Run.of(outcome).samples());
        }
    }

    @Test
    void anOutputThatCannotBeWrittenIsRefusedBeforeTheAttach() throws Exception {
        try (Tenant tenant = tenant()) {
            assertRefused(BUILT.run("record", tenant.pid(), "-o", "absent/a.jfr"), "absent/a.jfr");

            assertEquals("not loaded", tenant.state());
        }
    }

    @Test
    void aRecordingWhoseOutputFailsAtTheEndIsKeptAndTheCommandShownConvertsIt() throws Exception {
        Path folder = Files.createDirectory(Project.newFolder().resolve("it's gone"));
        try (Tenant tenant = tenant(); Child record = tenant.beginRecord(BUILT, "-o", folder.resolve(Jvm.FILE))) {
            tenant.work();
            Files.delete(folder);
            Outcome outcome = record.terminate();
            Files.createDirectory(folder);

            Attaching.convertKept(outcome);

            assertWorked(Recording.read(folder.resolve(Jvm.FILE)).samples());
        }
    }

    /** The samples do not wait for the recording's own flush, and those of the last moment are there. */
    @Test
    void recordFollowsARecordingThatIsUnderWayAndLeavesItRunning() throws Exception {
        try (Tenant tenant = new Tenant(Tenant.on(Jdk.usual()).agent("interval=4ms,flush=1h,file=" + Jvm.FILE));
                Child record = BUILT.start("record", tenant.pid(), "-o", Jvm.FILE)) {
            record.await("sampling", () -> record.errors().contains("sampler: sampling"));
            tenant.work();
            Outcome outcome = record.terminate().succeeded();

            assertContains(outcome.err(), "following the recording under way (java 4ms, native 4ms, wait off)");
            assertFalse(outcome.err().contains("warning"), outcome::toString);
            assertWorked(Run.of(outcome).samples());
            assertEquals("recording", tenant.state());
            assertWorked(Run.of(tenant.finish().succeeded()).samples());
        }
    }

    @Test
    void aThreadOptionThatMatchesNothingIsNamed() throws Exception {
        try (Tenant tenant = tenant()) {
            Outcome record = BUILT.run("record", tenant.pid(), "thread=Work", "-d", "10ms").succeeded();

            assertContains(record.out(), "thread=Work");
            assertContains(record.err(), "no samples", "thread=Work");
        }
    }

    /** The tool's standard output is a FIFO that is full from the start, and that no one reads. */
    @ParameterizedTest
    @ValueSource(strings = {"stream", "top", "record -d 10ms"})
    void aSignalEndsTheToolWhileItsOutputIsStalled(String command) throws Exception {
        try (Tenant tenant = new Tenant(Tenant.on(Jdk.usual()).agent("file=off," + Tenant.OPTIONS));
                Child tool = BUILT.through("sh", "-c", "mkfifo full; exec 1<>full; "
                        + "dd if=/dev/zero of=full oflag=nonblock 2>/dev/null; exec \"$0\" " + command + " $1")
                        .start(tenant.pid())) {
            tool.await("the stall", () -> Attaching.isWriting(tool.pid()));

            Outcome outcome = tool.terminate();

            if (command.startsWith("record")) Attaching.convertKept(outcome);
            else outcome.succeeded();
            assertEquals("recording", tenant.state());
        }
    }

    @Test
    void pathsAreRelativeToWhoeverTypedThemAndAStreamFolderCanBeRead() throws Exception {
        Path folder = Files.createDirectory(Project.newFolder().resolve("50%p, it's"));
        try (Tenant tenant = tenant();
                Child start = BUILT.startIn(folder, "start", tenant.pid(), Tenant.OPTIONS, "file=a-%p.jfr", "stream",
                        "=", "live")) {
            Path file = folder.resolve("a-" + tenant.pid() + ".jfr");
            assertContains(start.finish().succeeded().out(), file.toString());
            tenant.work();
            BUILT.run("stop", tenant.pid()).succeeded();

            assertWorked(Recording.read(file).samples());
            assertEquals(Tool.collapse(file, "--unit", "ns"), Tool.collapse(folder.resolve("live"), "--unit", "ns"));
            assertEquals(List.of(), filesOf(tenant.child().folder()));
        }
    }

    @Test
    void setStatusAndDumpWorkOnARing() throws Exception {
        try (Tenant tenant = tenant()) {
            BUILT.run("start", tenant.pid(), "ring=on").succeeded();
            assertContains(BUILT.run("set", tenant.pid(), "java=4ms", "native=5ms").succeeded().out(),
                    "java 4ms, native 5ms, wait off");
            tenant.work();

            assertWorked(Run.of(BUILT.run("dump", tenant.pid(), "-o", Jvm.FILE).succeeded()).samples());
            assertContains(BUILT.run("dump", tenant.pid(), "--last", "1h").succeeded().out(), "Tenant.serve");
            assertFalse(BUILT.run("dump", tenant.pid(), "--last", "1ns", "--format", "collapsed").succeeded().out()
                    .contains("Split.large"));
            assertContains(BUILT.run("status", tenant.pid()).succeeded().out(), "recording", "Ring", "Samples taken");
            assertContains(BUILT.run("status", tenant.pid(), "--json").succeeded().out(),
                    "\"pid\": " + tenant.pid() + ",", "\"native\": \"5ms\"", "\"droppedBusy\": 0");
            assertContains(BUILT.run("ps", tenant.pid()).succeeded().out(), " recording ");
        }
    }

    @Test
    void aStreamCanBePipedIntoAReport() throws Exception {
        try (Tenant tenant = new Tenant(Tenant.on(Jdk.usual()).agent("file=off," + Tenant.OPTIONS));
                Child pipe = BUILT.through("sh", "-c", "\"$0\" \"$@\" | tee " + Jvm.FILE + " | \"$0\" report -")
                        .start("stream", tenant.pid())) {
            pipe.await("the reader", () -> BUILT.run("status", tenant.pid(), "--json").out()
                    .contains("\"readers\": 1"));
            tenant.work();
            tenant.finish();
            Outcome outcome = pipe.finish().succeeded();

            assertContains(outcome.out(), "Tenant.serve");
            assertEquals("", outcome.err());
            assertWorked(Run.of(outcome).samples());
        }
    }

    @Test
    void aJvmsNameIsNotTakenForAFileOfThatName() throws Exception {
        String name = UUID.randomUUID() + ".jar";
        Path folder = Project.newFolder();
        try (Tenant tenant = named(name, "-XX:-PerfDisableSharedMem")) {
            Files.writeString(folder.resolve(name), "PK");
            assertContains(Child.run("env", "-C", folder, Project.TOOL, "counters", name).succeeded().out(), name);

            Files.delete(folder.resolve(name));
            Files.copy(tenant.record(BUILT).file(), Files.createDirectory(folder.resolve(name)).resolve("old.jfr"));
            Outcome both = Child.run("env", "-C", folder, Project.TOOL, "counters", name);
            assertEquals(2, both.status());
            assertContains(both.err(), "names both", "./" + name);
        }
    }

    @Test
    void aUniquePartOfItsNamePicksAJvmAndItsNameStaysText() throws Exception {
        String unique = UUID.randomUUID().toString();
        try (Tenant shop = named(unique + "-shop\033[2J.jar", "-XX:-PerfDisableSharedMem");
                Tenant mill = named(unique + "-mill.jar", "-Dunused=" + unique + "-shop")) {
            assertContains(BUILT.run("status", unique + "-SHOP").succeeded().out(),
                    shop.pid() + " (" + unique + "-shop?[2J.jar)");
            assertContains(BUILT.run("record", unique + "-mi", "-d", "10ms").succeeded().out(), "pid " + mill.pid());
            assertRefused(BUILT.run("record", unique), "names 2 JVMs", shop.pid() + " ", mill.pid() + " ");
            assertRefused(BUILT.run("record", unique + "-bank"), "is in no JVM's name");
            assertContains(BUILT.run("ps", unique, "--json").succeeded().out(), "\"" + unique + "-shop?[2J.jar\"",
                    "\"pid\": " + mill.pid());
            assertEquals(2, BUILT.run("ps", unique + "-mill").succeeded().out().lines().count());
            shop.finish();
        }
    }

    private static Tenant tenant() throws Exception {
        return new Tenant(Tenant.on(Jdk.usual()));
    }

    private static Tenant named(String jar, String flag) throws Exception {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, "Tenant");
        manifest.getMainAttributes().put(Attributes.Name.CLASS_PATH, Project.PROGRAMS.toUri().toString());
        Path file = Project.newFolder().resolve(jar);
        new JarOutputStream(Files.newOutputStream(file), manifest).close();
        return new Tenant(new Jvm(Jdk.usual(), "-jar", file, "work", "--password=secret").flags(flag));
    }

    /** Returns when all that was sampled before the call has been sent. */
    private static void awaitFlushes(Tenant tenant) throws Exception {
        try (Child stream = BUILT.start("stream", tenant.pid())) {
            stream.await("three chunks", () -> stream.output().split("FLR\0\0\2").length > 3);
        }
    }

    /** Those that the harness did not make. */
    private static List<Path> filesOf(Path folder) throws Exception {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> !file.getFileName().toString().startsWith("std")).toList();
        }
    }
}
