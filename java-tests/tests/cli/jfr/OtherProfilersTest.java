package tests.cli.jfr;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.support.Checks.assertContains;

import harness.Child;
import harness.Jdk;
import harness.JfrPrint;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Tool;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tests.support.Cases;
import tests.support.OnEveryJdk;

/** For recordings of the JDK and async-profiler, the tool gives the same counts as the JDK's `jfr print`. */
class OtherProfilersTest {
    private static final String EXECUTION = "jdk.ExecutionSample";
    private static final String ALL = "*Sample,ObjectAllocation*,JavaMonitorEnter,ThreadPark";
    /** Large TLABs give few allocation events from the recorder's own start-up, whose deep stacks are slow to print. */
    private static final String[] FEW_TLABS = {"-XX:+UseSerialGC", "-XX:TLABSize=4m", "-XX:-ResizeTLAB", "-Xmn128m"};
    private static final String WALL = "profiler.WallClockSample";

    @OnEveryJdk
    void theJdksRecordingIsReadInEveryView(Jdk jdk) throws Exception {
        // The end of the second recording starts a chunk.
        Path file = record(new Jvm(jdk, "MixedLoad", 8).flags(startRecorder(),
                "-XX:StartFlightRecording=duration=1s,filename=other.jfr,settings=" + settings("jdk.ThreadPark")));
        JfrPrint printed = JfrPrint.of(jdk, file, ALL);

        assertSame(printed.count(EXECUTION), file);
        assertSame(printed.count(EXECUTION), file, "--view", "java");
        assertSame(printed.count("jdk.NativeMethodSample"), file, "--view", "native");
        assertEquals(10_000_000 * Tool.total(Tool.collapse(file), ""),
                Tool.total(Tool.collapse(file, "--unit", "ns"), ""));
        assertAllocationsAndLocks(printed, file);
        assertFalse(Tool.run("report", file, "--view", "lock").out().contains("MixedLoad.idle"));
        assertTrue(printed.count("jdk.ThreadPark").keySet().stream()
                .anyMatch(stack -> stack.contains("MixedLoad.idle")));
    }

    @Test
    void theJdksCpuTimeSamplesAreTheCpuViewAndAreNotCountedTwice() throws Exception {
        Jdk jdk = Cases.jdksFrom(25, "CPU-time samples").get(0);
        Path file = record(new Jvm(jdk, "MixedLoad", 8)
                .flags("-XX:StartFlightRecording=settings=profile,filename=" + Jvm.FILE
                + ",jdk.CPUTimeSample#enabled=true,jdk.CPUTimeSample#throttle=10ms"
                + ",jdk.ObjectAllocationSample#throttle=20/s"));
        JfrPrint printed = JfrPrint.of(jdk, file, ALL);

        assertSame(printed.count("jdk.CPUTimeSample"), file);
        assertSame(printed.count(EXECUTION), file, "--view", "java");
        assertSame(printed.sum("jdk.ObjectAllocationSample", event -> event.number("weight")), file, "--view", "alloc");
        assertEquals(Tool.total(printed.count(EXECUTION), "") + Tool.total(printed.count("jdk.NativeMethodSample"), ""),
                Tool.total(Tool.collapse(file, "--view", "wall"), ""));

        Path periodic = record(new Jvm(Jdk.host(), "Burn", 300).flags(startRecorder()));
        Path merged = file.resolveSibling("merged.jfr");
        Tool.run("convert", file, periodic, "-o", merged).succeeded();
        assertEquals(nanos(file) + nanos(periodic), nanos(merged));
    }

    private static long nanos(Path file) throws Exception {
        return Tool.total(Tool.collapse(file, "--unit", "ns"), "");
    }

    @Test
    void asyncProfilersRecordingIsReadInEveryView() throws Exception {
        assumeTrue(Project.asyncProfiler().isPresent(), "ASYNC_PROFILER does not name a built async-profiler");
        Path file = record(new Jvm(Jdk.usual(), "MixedLoad", 8).flags("-agentpath:" + Project.asyncProfiler().get()
                + "/lib/libasyncProfiler.so=start,event=cpu,interval=12ms,wall=40ms,alloc=4m,lock=1ms,file="
                        + Jvm.FILE));
        JfrPrint printed = JfrPrint.of(Jdk.host(), file, ALL);
        Map<String, Long> wall = printed.sum(WALL, event -> event.number("samples"));

        assertSame(printed.count(EXECUTION), file);
        assertSame(wall, file, "--view", "wall");
        assertTrue(Tool.total(wall, "") > Tool.total(printed.count(WALL), ""), "no samples were batched");
        assertEquals(40_000_000 * Tool.total(wall, ""),
                Tool.total(Tool.collapse(file, "--view", "wall", "--unit", "ns"), ""));
        assertAllocationsAndLocks(printed, file);
        assertMendedAfterLosingItsLastNames(file);
    }

    /** async-profiler writes its method names last, so a file that is cut short lacks them. */
    private static void assertMendedAfterLosingItsLastNames(Path file) throws Exception {
        byte[] bytes = Files.readAllBytes(file);
        int end = new String(bytes, StandardCharsets.ISO_8859_1).lastIndexOf("holdMonitor");
        Path cut = Files.write(file.resolveSibling("cut.jfr"), Arrays.copyOf(bytes, end));
        Path mended = file.resolveSibling("mended.jfr");

        Tool.run("convert", cut, "-o", mended).succeeded();

        assertEquals(Tool.collapse(cut, "--view", "wall"), Tool.collapse(mended, "--view", "wall"));
        assertContains(Child.run(Jdk.host().program("jfr"), "print", "--stack-depth", 99, mended).succeeded().out(),
                "[unknown method]");
    }

    @Test
    void recordingsOfTwoJvmsMergeIntoOneThatTheJdkReadsRightly() throws Exception {
        Path first = record(new Jvm(Jdk.host(), "MixedLoad", 2).flags(startRecorder()));
        Path second = record(new Jvm(Jdk.host(), "Burn", 300).flags(startRecorder()));
        Path merged = Project.newFolder().resolve("merged.jfr");
        Map<String, Long> both = JfrPrint.of(Jdk.host(), first, EXECUTION).count(EXECUTION);
        JfrPrint.of(Jdk.host(), second, EXECUTION).count(EXECUTION)
                .forEach((stack, count) -> both.merge(stack, count, Long::sum));

        Tool.run("convert", first, second, "-o", merged).succeeded();

        assertEquals(both, JfrPrint.of(Jdk.host(), merged, EXECUTION).count(EXECUTION));
        assertSame(both, merged);
    }

    @Test
    void theChunkThatAKilledJvmLeftIsMendedForTheJdk() throws Exception {
        Path repository = Project.newFolder();
        try (Child jvm = new Jvm(Jdk.host(), "WorkUntilEof").flags(startRecorder(),
                "-XX:FlightRecorderOptions=repository=" + repository).start()) {
            jvm.await("a flush", () -> chunkIn(repository) != null
                    && Tool.run("report", chunkIn(repository)).out().contains("Split.large"));
            jvm.kill();
        }
        Path mended = repository.resolve("mended.jfr");
        Path chunk = chunkIn(repository);

        Outcome outcome = Tool.run("convert", chunk, "-o", mended).succeeded();

        assertContains(outcome.err(), "using all that is intact");
        assertFalse(Tool.run("report", mended).succeeded().err().contains("damaged"));
        Map<String, Long> stacks = JfrPrint.of(Jdk.host(), mended, EXECUTION).count(EXECUTION);
        assertEquals(Tool.total(Tool.collapse(chunk), ""), Tool.total(stacks, ""));
        assertTrue(Tool.total(stacks, "Split.large") > 0);
    }

    private static Path chunkIn(Path repository) throws Exception {
        try (Stream<Path> files = Files.walk(repository)) {
            return files.filter(file -> file.toString().endsWith(".jfr")).findAny().orElse(null);
        }
    }

    private static void assertAllocationsAndLocks(JfrPrint printed, Path file) throws Exception {
        Map<String, Long> bytes = printed.sum("jdk.ObjectAllocationInNewTLAB", event -> event.number("tlabSize"));
        printed.sum("jdk.ObjectAllocationOutsideTLAB", event -> event.number("allocationSize"))
                .forEach((stack, size) -> bytes.merge(stack, size, Long::sum));
        assertSame(bytes, file, "--view", "alloc");
        assertTrue(Tool.total(bytes, "MixedLoad.allocate;long[]") > 0);

        Map<String, Long> locks = Tool.collapse(file, "--view", "lock");
        for (String[] kind : new String[][] {{"jdk.JavaMonitorEnter", "holdMonitor"}, {"jdk.ThreadPark", "holdLock"}}) {
            long nanos = Tool.total(printed.sum(kind[0], event -> Duration.parse(event.text("duration")).toNanos()),
                    kind[1]);
            assertTrue(nanos > 0, kind[0]);
            // Each reader rounds ticks in its own way.
            assertEquals(nanos, Tool.total(locks, kind[1]), 1e-5 * nanos);
        }
    }

    private static void assertSame(Map<String, Long> expected, Path file, String... flags) throws Exception {
        assertFalse(expected.isEmpty());
        assertEquals(expected, new TreeMap<>(Tool.collapse(file, flags)));
    }

    private static Path record(Jvm jvm) throws Exception {
        // Otherwise the JDK's recorder drops nearly every sample in a loop that has no safepoint.
        return jvm.flags(FEW_TLABS).flags("-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints").run()
                .succeeded().folder().resolve(Jvm.FILE);
    }

    private static String startRecorder() throws Exception {
        return "-XX:StartFlightRecording=dumponexit=true,filename=" + Jvm.FILE + ",settings=" + settings(EXECUTION,
                "jdk.NativeMethodSample", "jdk.ObjectAllocationInNewTLAB", "jdk.ObjectAllocationOutsideTLAB",
                "jdk.JavaMonitorEnter", "jdk.ThreadPark", "jdk.ActiveSetting");
    }

    private static Path settings(String... events) throws Exception {
        StringBuilder text = new StringBuilder("<?xml version=\"1.0\"?><configuration version=\"2.0\">");
        for (String event : events) {
            text.append("<event name=\"").append(event).append("\"><setting name=\"enabled\">true</setting>")
                    .append(event.endsWith("Sample") ? "<setting name=\"period\">10 ms</setting>" : "")
                    .append("<setting name=\"stackTrace\">true</setting></event>");
        }
        return Files.writeString(Project.newFolder().resolve("events.jfc"), text + "</configuration>");
    }
}
