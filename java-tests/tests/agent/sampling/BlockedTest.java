package tests.agent.sampling;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertCovers;
import static tests.support.Checks.assertMostTime;
import static tests.support.Checks.assertNone;
import static tests.support.Checks.assertPossible;

import harness.Child;
import harness.Frame;
import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.Sample;
import harness.Samples;
import harness.Stack;
import harness.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tests.support.Cases;
import tests.support.OnEveryJdk;

/** Time off the CPU: all of it is recorded, with the right state and stack, and no thread is woken to sample it. */
class BlockedTest {
    private static final int MILLIS = 2500;
    private static final double LIFETIME_TOLERANCE = 0.05;
    private static final String ALL_INTERVALS = "interval=10ms,wait=10ms";
    private static final String NO_NATIVE_FRAMES = "[missing native frames]";
    private static final Map<String, Kind> IN_TURN = Map.of("computeAndSleep", Kind.SLEEP, "computeAndPoll", Kind.POLL);

    /**
     * A thread of Waits, with its expected event type, state and last Java frame, and the library that this frame
     * calls.
     */
    enum Kind {
        READ("read", Sample.IN_NATIVE, "STATE_BLOCKED_IN_NATIVE", ".*\\.(socketRead0|read0)", "lib(net|nio).so"),
        POLL("poll", Sample.IN_NATIVE, "STATE_BLOCKED_IN_NATIVE", "Native.pollInterrupted", "libworkloads.so"),
        PARK("park", Sample.WAITING, "STATE_PARKED", ".*\\.Unsafe.park", "libjvm.so"),
        SLEEP("sleep", Sample.WAITING, "STATE_SLEEPING", "java.lang.Thread.sleep(Nanos)?0?", "libjvm.so"),
        WAIT("await", Sample.WAITING, "STATE_IN_OBJECT_WAIT", "java.lang.Object.wait0?", "libjvm.so"),
        MONITOR("enter", Sample.WAITING, "STATE_BLOCKED_ON_MONITOR_ENTER", "Waits.enter", "libjvm.so");

        final String thread;
        final String type;
        final String state;
        final String lastJavaFrame;
        final String library;

        Kind(String thread, String type, String state, String lastJavaFrame, String library) {
            this.thread = thread;
            this.type = type;
            this.state = state;
            this.lastJavaFrame = lastJavaFrame;
            this.library = library;
        }

        boolean fitsJavaSide(Sample sample) {
            Stack stack = sample.stack();
            return sample.type().equals(type) && sample.state().equals(state) && !stack.truncated()
                    && stack.names().indexOf("Waits$TimedThread.run") == 0 && stack.holds("Waits." + thread)
                    && stack.frames().get(javaEnd(stack) - 1).name().matches(lastJavaFrame);
        }

        boolean fits(Sample sample) {
            if (!fitsJavaSide(sample)) return false;
            String libraries = nativeEnd(sample.stack()).stream().map(frame -> frame.library() + ";")
                    .collect(Collectors.joining());
            return libraries.matches("(jvm.stub;)?(" + library + ";)+(lib(c|pthread)[-.][^;]*;)+");
        }
    }

    static Stream<Arguments> ways() {
        return Cases.combinations(Jdk.all(), List.of(Kind.values()));
    }

    @ParameterizedTest
    @MethodSource("ways")
    void aBlockedThreadHasItsStateAndItsJavaAndNativeFrames(Jdk jdk, Kind way) throws Exception {
        assertMostTime(asleep(waits(jdk), way.thread), way::fits);
    }

    @OnEveryJdk
    void eachThreadsSamplesAddUpToItsLifetime(Jdk jdk) throws Exception {
        Run run = waits(jdk);

        threads().forEach(thread -> assertLifetime(run, thread));
        assertPossible(jdk, run);
    }

    @OnEveryJdk
    void aThreadThatRunsAndBlocksInTurnHasEachPartWhereItBelongs(Jdk jdk) throws Exception {
        Run run = waits(jdk);

        IN_TURN.forEach((thread, way) -> {
            Samples asleep = asleep(run, thread);
            assertCovers(run.number(thread + "_cpu_ns"), run.samples().onThread(thread));
            assertTrue(asleep.nanos() >= run.number(thread + "_asked_ns") - LIFETIME_TOLERANCE * MILLIS * 1e6,
                    () -> "asked for " + run.number(thread + "_asked_ns") + " ns, but has " + asleep);
            // On a busy machine it also waits at safepoints, and for long.
            assertMostTime(asleep.where(sample -> !sample.state().equals("STATE_BLOCKED_OTHERWISE")), way::fits);
        });
    }

    @Test
    void theShortSleepsOfAThreadThatIsNearlyAlwaysBusyAreRecorded() throws Exception {
        Run run = new Jvm(Jdk.usual(), "Waits", MILLIS, "mostlyCompute").sampled("interval=2ms,wait=2ms").record();

        Samples sleeping = asleep(run, "mostlyCompute").holding("Waits.sleep");
        assertTrue(sleeping.nanos() > run.number("mostlyCompute_asked_ns") / 2, run.blocked()::toString);
    }

    @OnEveryJdk
    void noSystemCallIsInterrupted(Jdk jdk) throws Exception {
        assertNoInterruption(waits(jdk));
    }

    @ParameterizedTest
    @ValueSource(strings = {"posix", "perf"})
    void noSystemCallIsInterruptedAtTheShortestIntervals(String timer) throws Exception {
        Cases.assumeTimer(timer, false);

        assertNoInterruption(new Jvm(Jdk.usual(), "Waits", 1000, "poll", "computeAndPoll1", "computeAndPoll2")
                .sampled("interval=100us,wait=100us,timer=" + timer).record());
    }

    @Test
    void threadsThatShareOneCpuAreSeenToWaitForIt() throws Exception {
        List<String> threads = List.of("compute1", "compute2", "compute3", "compute4");
        String firstCpu = Files.readString(Path.of("/proc/self/status"))
                .replaceAll("(?s).*Cpus_allowed_list:\\s*(\\d+).*", "$1");

        Run run = program(Jdk.usual(), "Waits", threads.stream()).through("taskset", "-c", firstCpu).record();

        for (String thread : threads) {
            long lifetime = run.number(thread + "_ns");
            Samples waiting = run.blocked().onThread(thread).where(Sample::waitsForCpu);
            assertEquals(lifetime - run.number(thread + "_cpu_ns"), waiting.nanos(), LIFETIME_TOLERANCE * lifetime,
                    () -> run.wall().onThread(thread).toString());
            assertMostTime(waiting, sample -> sample.type().equals(Sample.WAITING)
                    && sample.stack().holds("Waits.compute"));
            assertLifetime(run, thread);
        }
        assertEquals(run.blocked().where(Sample::waitsForCpu).nanos(),
                Tool.total(Tool.collapse(run.file(), "--view", "wall", "--unit", "ns"), "[waiting for CPU]"));
    }

    @Test
    void withWaitOffOnlyTimeInNativeMethodsIsRecorded() throws Exception {
        Run run = new Jvm(Jdk.usual(), "Waits", 500, "read", "park", "sleep", "await", "enter").sampled("").record();

        assertMostTime(run.blocked().onThread("read"), Kind.READ::fits);
        assertNone(run.blocked().ofType(Sample.WAITING));
    }

    @Test
    void aProcessThatIsNotDumpableKeepsItsJavaFramesAndSaysThatTheOthersAreMissing() throws Exception {
        Run run = program(Jdk.usual(), "NonDumpable", threads()).unprivileged().record();

        for (Kind way : Kind.values()) {
            assertMostTime(asleep(run, way.thread),
                    sample -> way.fitsJavaSide(sample) && sample.stack().endsIn(NO_NATIVE_FRAMES));
        }
        threads().forEach(thread -> assertLifetime(run, thread));
    }

    @Test
    void aPollerThatCannotKeepUpWarnsAndKeepsTheWeightsRight() throws Exception {
        int threads = 2000;
        Run run;
        try (Child child = new Jvm(Jdk.usual(), "ManyPollers", threads).sampled("interval=1ms,wait=1ms").start()) {
            child.await("the warning", () -> child.errors().contains("too many threads"));
            run = Run.of(child.finish().succeeded());
        }

        assertContains(run.outcome().err(), "every 1 ms", "with weights to match");
        assertTrue(run.recording().health("looksLate") > 0);
        assertNoInterruption(run);
        Map<String, Long> printed = run.outcome().numbers();
        // So many threads that end at once queue up in Thread.exit, after they have read the clock.
        Map<String, Long> recorded = run.wall().lacking("java.lang.Thread.exit").list().stream()
                .collect(Collectors.groupingBy(Sample::threadName, Collectors.summingLong(Sample::weight)));
        Map<String, Long> withExit = run.wall().list().stream()
                .collect(Collectors.groupingBy(Sample::threadName, Collectors.summingLong(Sample::weight)));
        double lifetimes = 0;
        double sum = 0;
        for (int i = 0; i < threads; i++) {
            long lifetime = printed.get("poller-" + i + "_ns");
            long time = recorded.getOrDefault("poller-" + i, 0L);
            // A delayed poll of blocked threads can mistake some of that queueing for one more poll() call, which lasts
            // 250 ms, or the other way round.
            double slack = LIFETIME_TOLERANCE * lifetime + 250e6;
            assertTrue(time <= lifetime + slack && withExit.getOrDefault("poller-" + i, 0L) >= lifetime - slack,
                    "poller-" + i + ": " + time + " of " + lifetime);
            lifetimes += lifetime;
            sum += time;
        }
        assertEquals(lifetimes, sum, LIFETIME_TOLERANCE * lifetimes);
    }

    private static Stream<String> threads() {
        return Stream.concat(Stream.of(Kind.values()).map(way -> way.thread), IN_TURN.keySet().stream().sorted());
    }

    private static Jvm program(Jdk jdk, String main, Stream<String> threads) {
        return new Jvm(jdk, Stream.concat(Stream.of(main, MILLIS), threads).toArray()).sampled(ALL_INTERVALS);
    }

    private static Run waits(Jdk jdk) throws Exception {
        return program(jdk, "Waits", threads()).recordOnce();
    }

    private static Samples asleep(Run run, String thread) {
        return run.blocked().onThread(thread).where(sample -> !sample.waitsForCpu());
    }

    /** The index after the last Java frame. */
    private static int javaEnd(Stack stack) {
        int end = stack.frames().size();
        while (end > 0 && !stack.frames().get(end - 1).isJava()) end--;
        return end;
    }

    private static List<Frame> nativeEnd(Stack stack) {
        return stack.frames().subList(javaEnd(stack), stack.frames().size());
    }

    private static void assertLifetime(Run run, String thread) {
        long lifetime = run.number(thread + "_ns");
        Samples samples = run.wall().onThread(thread);
        assertEquals(lifetime, samples.nanos(), LIFETIME_TOLERANCE * lifetime, samples::toString);
    }

    private static void assertNoInterruption(Run run) {
        assertTrue(run.number("polls") > 20, run.outcome()::toString);
        assertEquals(0, run.number("eintr"));
    }
}
