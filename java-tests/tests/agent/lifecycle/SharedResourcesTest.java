package tests.agent.lifecycle;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertCovers;
import static tests.support.Checks.assertEnough;
import static tests.support.Checks.assertNone;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Nobody;
import harness.Outcome;
import harness.Project;
import harness.Recording;
import harness.Run;
import harness.RunningJvm;
import harness.Samples;
import harness.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tests.support.Cases;
import tests.support.Checks;

/** The agent shares signals, limits, memory and the disk with the application. */
class SharedResourcesTest {
    private static final String MEASURED = "SharedResources.measured";

    private static Jvm scenario(Object... words) {
        return new Jvm(Jdk.usual(), Stream.concat(Stream.of("SharedResources"), Stream.of(words)).toArray());
    }

    private static void assertSampled(Run run) {
        assertCovers(run.number("cpu_ns"), run.samples().holding(MEASURED));
    }

    private static void assertBothWork(Run run) {
        assertSampled(run);
        assertEquals(run.number("cpu_ns") / 10e6, run.number("own"), 3, run.outcome()::toString);
    }

    @Test
    void aLibraryThatHasOurSignalFirstKeepsItToItself() throws Exception {
        Run run = scenario("first").withApi().agent("start=off").record();

        assertBothWork(run);
        assertEquals(0, run.number("others"));
        assertContains(run.outcome().out(), "signal=23: it already has a handler");
    }

    @Test
    void theAgentMovesToAnotherSignalWhenALibraryTakesItsOwn() throws Exception {
        assertBothWork(scenario("second").withApi().sampled("interval=5ms").record());
    }

    @Test
    void ticksOfAnotherTimerOnOurSignalAreNoSamples() throws Exception {
        Run run = scenario("unhandled").sampled("interval=1h").record();

        // Each timer's first expiry is random, so one real sample may occur.
        assertTrue(run.samples().holding(MEASURED).count() <= 1, run.samples()::toString);
    }

    @ParameterizedTest
    @ValueSource(strings = {"JDK", "async-profiler before", "async-profiler after"})
    void anotherProfilerWorksBesideOurs(String other) throws Exception {
        assumeTrue(other.equals("JDK") ? Jdk.usual().version() >= 11 : Project.asyncProfiler().isPresent(),
                "this needs JDK 11, or ASYNC_PROFILER");
        String flag = other.equals("JDK") ? "-XX:StartFlightRecording=filename=other.jfr,settings=profile"
                : "-agentpath:" + Project.asyncProfiler().get().resolve("lib/libasyncProfiler.so")
                        + "=start,event=cpu,interval=5ms,file=other.jfr";
        Jvm jvm = scenario("work").sampled("interval=4ms");
        Run run = (other.endsWith("before") ? jvm.environment("JAVA_TOOL_OPTIONS", flag) : jvm.flags(flag)).record();

        assertSampled(run);
        assertTrue(Recording.read(run.file().resolveSibling("other.jfr"), 1).samples().holding(MEASURED).count() > 0);
    }

    @Test
    void aChildJvmThatInheritsOurOptionsWritesItsOwnFile() throws Exception {
        Run run = scenario("parent")
                .environment("JAVA_TOOL_OPTIONS", "-agentpath:" + Project.AGENT + "=interval=4ms,file=" + Jvm.FILE)
                .record();

        assertSampled(run);
        assertNone(run.samples().onThread("child"));
        try (Stream<Path> files = Files.list(run.outcome().folder())) {
            Path own = files.filter(file -> file.toString().matches(".*/recording-\\d+.jfr")).findAny().orElseThrow();
            assertCovers(run.number("child"), Recording.read(own).samples().onThread("child"));
        }
    }

    static Stream<Arguments> timersAndUsers() {
        return Cases.combinations(List.of("posix", "perf"), Nobody.weAreRoot() ? List.of(false, true) : List.of(false));
    }

    @ParameterizedTest
    @MethodSource("timersAndUsers")
    void threadsInUserCodeAndInTheKernelGetTheirShares(String timer, boolean unprivileged) throws Exception {
        Cases.assumeTimer(timer, unprivileged);
        Jvm jvm = scenario("share").sampled("interval=1ms,timer=" + timer);
        Run run = (unprivileged ? jvm.unprivileged() : jvm).record();
        Map<String, Long> clocks = run.outcome().numbers();
        Samples all = run.samples().where(sample -> clocks.containsKey(sample.threadName()));
        long total = clocks.values().stream().mapToLong(Long::longValue).sum();

        assertEquals(4, clocks.size());
        assertCovers(total, all);
        clocks.forEach((name, nanos) -> assertEquals((double) nanos / total,
                all.share(sample -> sample.threadName().equals(name)), 0.02, name));
    }

    @Test
    void tenThousandThreadsLeaveTheApplicationItsFewDescriptors() throws Exception {
        Run run = scenario("manyThreads", 10_000).through("prlimit", "--nofile=64")
                .flags("-Xss256k", "-XX:+UseSerialGC")
                .sampled("interval=1ms").record();

        assertSampled(run);
        assertEquals(0, run.recording().health("threadsSkipped"));
    }

    /** In a namespace of its own, the user has no other processes that hold timers. */
    @Test
    void halfOfTheUsersPendingSignalsStayFreeWhoeverHoldsTheOthers() throws Exception {
        assumeTrue(Child.run("unshare", "--map-root-user", "grep", "SigQ:.0/", "/proc/self/status").status() == 0,
                "there are no user namespaces with their own count of signals");
        Run run = scenario("manyThreads", 200).through("unshare", "--map-root-user", "prlimit", "--sigpending=200")
                .sampled("interval=4ms,control=off,quiet").record();

        assertEquals(150, run.number("timers"));
        assertSampled(run);
        Checks.assertOneAgentLine(run.outcome(), "ulimit -i");
    }

    @Test
    void generatedClassesAndRotationsLeaveOnlyMethodIdsBehind() throws Exception {
        Outcome outcome = new Jvm(Jdk.usual(), "ClassChurn").flags("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
                .agent("interval=1ms,file=%n.jfr,rotate=10ms,keep=2").run().succeeded();
        // A round's classes have 100,000 methods. A rotation may be under way.
        Map<String, Integer> allowed = Map.of("malloc", 100_000 * 16, "metaspace", 200_000, "mappings", 8,
                "timers", 1, "descriptors", 3);

        allowed.forEach((name, most) -> {
            long least = Math.min(outcome.number(name + 3) - outcome.number(name + 2),
                    outcome.number(name + 2) - outcome.number(name + 1));
            assertTrue(least <= most, () -> name + " grows: " + outcome);
        });
    }

    @Test
    void aCrashKeepsItsStatusAndReportAndAllThatWasFlushed() throws Exception {
        try (Child jvm = scenario("crash").through("prlimit", "--core=0").sampled("interval=4ms,flush=20ms").start()) {
            jvm.awaitOutput("cpu_ns=");
            jvm.await("a flush", () -> Tool.total(Tool.collapse(jvm.folder().resolve(Jvm.FILE), "--unit", "ns"),
                    MEASURED) > 300_000_000);
            Run run = Run.of(jvm.finish());

            assertEquals(134, run.outcome().status());
            assertContains(run.outcome().out(), "SIGSEGV", "Java_SharedResources_crash");
            assertTrue(run.samples().holding(MEASURED).nanos() > 300_000_000);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFullDiskOrAMissingFolderGetsOneWarningAndRecordingResumes(boolean isFull) throws Exception {
        Path folder = Project.newFolder();
        Path file = folder.resolve(Jvm.FILE);
        try (RunningJvm jvm = new RunningJvm(new Jvm(Jdk.usual(), "WaitsUntilEof", "computeAndSleep")
                .agent("interval=1ms,flush=20ms,quiet,file=" + file))) {
            long pid = jvm.child().pid();
            jvm.awaitMore("sampledTime", 50_000_000);
            (isFull ? Child.run("prlimit", "--pid", pid, "--fsize=4096:")
                    : Child.run("mv", folder, folder + "-gone")).succeeded();
            if (!isFull) Files.delete(Path.of(folder + "-gone", Jvm.FILE));
            for (int i = 0; i < 3; i++) jvm.awaitMore("droppedWrite", 1);
            if (isFull) assertEnough(Recording.read(file).samples());
            (isFull ? Child.run("prlimit", "--pid", pid, "--fsize=unlimited:") : Child.run("mkdir", folder))
                    .succeeded();
            Instant mended = Instant.now();
            jvm.awaitMore("sampledTime", 200_000_000);

            Checks.assertOneAgentLine(jvm.child().finish().succeeded(), Jvm.FILE);
            assertEnough(Recording.read(file).samples().where(sample -> sample.time().isAfter(mended)));
        }
    }
}
