package tests.cli.commands;

import static harness.Installation.BUILT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static tests.support.AttachChecks.assertRefused;
import static tests.support.AttachChecks.assertWorked;
import static tests.support.Checks.assertContains;

import harness.AttachTarget;
import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Recording;
import harness.Run;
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
import tests.support.AttachChecks;

/** The commands that take a running JVM. */
class LiveCommandsTest {
    @Test
    void recordPrintsTheReportWhenTheTimeIsUpAndTheJvmWritesNoFile() throws Exception {
        try (AttachTarget target = target()) {
            Outcome record = BUILT.run("record", target.pid(), "-d", "300ms", "--view", "wall", "--top", 999)
                    .succeeded();

            assertContains(record.out(), "AttachTarget, pid " + target.pid(), "wait 50.0 ms", "AttachTarget.main");
            assertEquals(2, record.err().lines().count(), record::toString);
            assertEquals("idle", target.state());
            assertEquals(List.of(), filesOf(target.child().folder()));
            assertEquals(List.of(record.folder().resolve(".cache")), filesOf(record.folder()));
        }
    }

    @Test
    void whenTheToolIsKilledSamplingStopsAndNothingStays() throws Exception {
        try (AttachTarget target = target(); Child record = target.beginRecord(BUILT, "-o", "a.collapsed")) {
            assertEquals("recording", target.state());

            record.kill();

            target.child().await("the end of the recording", () -> target.state().equals("idle"));
            assertEquals("", Files.readString(Path.of("/proc/" + target.pid() + "/timers")));
            assertEquals(List.of(), filesOf(record.folder()));
            assertWorked(target.record(BUILT).samples());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"exit", "kill", "stop"})
    void aRecordingThatIsCutShortIsWrittenWithAWarning(String how) throws Exception {
        try (AttachTarget target = target(); Child record = target.beginRecord(BUILT, "-d", "1h", "-o", Jvm.FILE)) {
            target.work();
            awaitFlushes(target);
            switch (how) {
                case "exit" -> target.finish();
                case "kill" -> target.child().kill();
                default -> BUILT.run("stop", target.pid()).succeeded();
            }
            Outcome outcome = record.finish().succeeded();

            assertContains(outcome.err(), "warning: the recording was cut short",
                    how.equals("kill") ? "was killed" : "someone stopped");
            assertWorked(Run.of(outcome).samples());
        }
    }

    @Test
    void anOutputThatCannotBeWrittenIsRefusedBeforeTheAttach() throws Exception {
        try (AttachTarget target = target()) {
            assertRefused(BUILT.run("record", target.pid(), "-o", "absent/a.jfr"), "absent/a.jfr");

            assertEquals("not loaded", target.state());
        }
    }

    @Test
    void aRecordingWhoseOutputFailsAtTheEndIsKeptAndTheCommandShownConvertsIt() throws Exception {
        Path folder = Files.createDirectory(Project.newFolder().resolve("it's gone"));
        try (AttachTarget target = target(); Child record = target.beginRecord(BUILT, "-o", folder.resolve(Jvm.FILE))) {
            target.work();
            Files.delete(folder);
            Outcome outcome = record.terminate();
            Files.createDirectory(folder);

            AttachChecks.convertKept(outcome);

            assertWorked(Recording.read(folder.resolve(Jvm.FILE)).samples());
        }
    }

    /** The samples do not wait for the recording's own flush, and those of the last moment are there. */
    @Test
    void recordFollowsARecordingThatIsUnderWayAndLeavesItRunning() throws Exception {
        try (AttachTarget target =
                new AttachTarget(AttachTarget.on(Jdk.usual()).agent("interval=4ms,flush=1h,file=" + Jvm.FILE));
                Child record = BUILT.start("record", target.pid(), "-o", Jvm.FILE)) {
            record.await("sampling", () -> record.errors().contains("sampler: sampling"));
            target.work();
            Outcome outcome = record.terminate().succeeded();

            assertContains(outcome.err(), "following the recording under way (java 4ms, native 4ms, wait off)");
            assertFalse(outcome.err().contains("warning"), outcome::toString);
            assertWorked(Run.of(outcome).samples());
            assertEquals("recording", target.state());
            assertWorked(Run.of(target.finish().succeeded()).samples());
        }
    }

    @Test
    void aThreadOptionThatMatchesNothingIsNamed() throws Exception {
        try (AttachTarget target = target()) {
            Outcome record = BUILT.run("record", target.pid(), "thread=Work", "-d", "10ms").succeeded();

            assertContains(record.out(), "thread=Work");
            assertContains(record.err(), "no samples", "thread=Work");
        }
    }

    /** The tool's standard output is a FIFO that is full from the start, and that no one reads. */
    @ParameterizedTest
    @ValueSource(strings = {"stream", "top", "record -d 10ms"})
    void aSignalEndsTheToolWhileItsOutputIsStalled(String command) throws Exception {
        try (AttachTarget target =
                new AttachTarget(AttachTarget.on(Jdk.usual()).agent("file=off," + AttachTarget.OPTIONS));
                Child tool = BUILT.through("sh", "-c", "mkfifo full; exec 1<>full; "
                        + "dd if=/dev/zero of=full oflag=nonblock 2>/dev/null; exec \"$0\" " + command + " $1")
                        .start(target.pid())) {
            tool.await("the stall", () -> AttachChecks.isWriting(tool.pid()));

            Outcome outcome = tool.terminate();

            if (command.startsWith("record")) AttachChecks.convertKept(outcome);
            else outcome.succeeded();
            assertEquals("recording", target.state());
        }
    }

    @Test
    void pathsAreRelativeToWhoeverTypedThemAndAStreamFolderCanBeRead() throws Exception {
        Path folder = Files.createDirectory(Project.newFolder().resolve("50%p, it's"));
        try (AttachTarget target = target();
                Child start = BUILT.startIn(folder, "start", target.pid(), AttachTarget.OPTIONS, "file=a-%p.jfr",
                        "stream",
                        "=", "live")) {
            Path file = folder.resolve("a-" + target.pid() + ".jfr");
            assertContains(start.finish().succeeded().out(), file.toString());
            target.work();
            BUILT.run("stop", target.pid()).succeeded();

            assertWorked(Recording.read(file).samples());
            assertEquals(Tool.collapse(file, "--unit", "ns"), Tool.collapse(folder.resolve("live"), "--unit", "ns"));
            assertEquals(List.of(), filesOf(target.child().folder()));
        }
    }

    @Test
    void setStatusAndDumpWorkOnARing() throws Exception {
        try (AttachTarget target = target()) {
            BUILT.run("start", target.pid(), "ring=on").succeeded();
            assertContains(BUILT.run("set", target.pid(), "java=4ms", "native=5ms").succeeded().out(),
                    "java 4ms, native 5ms, wait off");
            target.work();

            assertWorked(Run.of(BUILT.run("dump", target.pid(), "-o", Jvm.FILE).succeeded()).samples());
            assertContains(BUILT.run("dump", target.pid(), "--last", "1h").succeeded().out(), "AttachTarget.serve");
            assertFalse(BUILT.run("dump", target.pid(), "--last", "1ns", "--format", "collapsed").succeeded().out()
                    .contains("Split.large"));
            assertContains(BUILT.run("status", target.pid()).succeeded().out(), "recording", "Ring", "Samples taken");
            assertContains(BUILT.run("status", target.pid(), "--json").succeeded().out(),
                    "\"pid\": " + target.pid() + ",", "\"native\": \"5ms\"", "\"droppedBusy\": 0");
            assertContains(BUILT.run("ps", target.pid()).succeeded().out(), " recording ");
        }
    }

    @Test
    void aStreamCanBePipedIntoAReport() throws Exception {
        try (AttachTarget target =
                new AttachTarget(AttachTarget.on(Jdk.usual()).agent("file=off," + AttachTarget.OPTIONS));
                Child pipe = BUILT.through("sh", "-c", "\"$0\" \"$@\" | tee " + Jvm.FILE + " | \"$0\" report -")
                        .start("stream", target.pid())) {
            pipe.await("the reader", () -> BUILT.run("status", target.pid(), "--json").out()
                    .contains("\"readers\": 1"));
            target.work();
            target.finish();
            Outcome outcome = pipe.finish().succeeded();

            assertContains(outcome.out(), "AttachTarget.serve");
            assertEquals("", outcome.err());
            assertWorked(Run.of(outcome).samples());
        }
    }

    @Test
    void aJvmsNameIsNotTakenForAFileOfThatName() throws Exception {
        String name = UUID.randomUUID() + ".jar";
        Path folder = Project.newFolder();
        try (AttachTarget target = named(name, "-XX:-PerfDisableSharedMem")) {
            Files.writeString(folder.resolve(name), "PK");
            assertContains(Child.run("env", "-C", folder, Project.TOOL, "counters", name).succeeded().out(), name);

            Files.delete(folder.resolve(name));
            Files.copy(target.record(BUILT).file(), Files.createDirectory(folder.resolve(name)).resolve("old.jfr"));
            Outcome both = Child.run("env", "-C", folder, Project.TOOL, "counters", name);
            assertEquals(2, both.status());
            assertContains(both.err(), "names both", "./" + name);
        }
    }

    @Test
    void aUniquePartOfItsNamePicksAJvmAndItsNameStaysText() throws Exception {
        String unique = UUID.randomUUID().toString();
        try (AttachTarget shop = named(unique + "-shop\033[2J.jar", "-XX:-PerfDisableSharedMem");
                AttachTarget mill = named(unique + "-mill.jar", "-Dunused=" + unique + "-shop")) {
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

    private static AttachTarget target() throws Exception {
        return new AttachTarget(AttachTarget.on(Jdk.usual()));
    }

    private static AttachTarget named(String jar, String flag) throws Exception {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, "AttachTarget");
        manifest.getMainAttributes().put(Attributes.Name.CLASS_PATH, Project.PROGRAMS.toUri().toString());
        Path file = Project.newFolder().resolve(jar);
        new JarOutputStream(Files.newOutputStream(file), manifest).close();
        return new AttachTarget(new Jvm(Jdk.usual(), "-jar", file, "work", "--password=secret").flags(flag));
    }

    /** Returns when all that was sampled before the call has been sent. */
    private static void awaitFlushes(AttachTarget target) throws Exception {
        try (Child stream = BUILT.start("stream", target.pid())) {
            stream.await("three chunks", () -> stream.output().split("FLR\0\0\2").length > 3);
        }
    }

    /** The folder's files, except those that the harness made. */
    private static List<Path> filesOf(Path folder) throws Exception {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> !file.getFileName().toString().startsWith("std")).toList();
        }
    }
}
