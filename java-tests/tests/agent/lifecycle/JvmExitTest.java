package tests.agent.lifecycle;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertAll;
import static tests.support.Checks.assertCovers;
import static tests.support.Checks.assertEnough;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Recording;
import harness.Run;
import harness.RunningJvm;
import harness.Samples;
import harness.Snapshots;
import harness.Tool;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tests.support.Cases;
import tests.support.OnEveryJdk;

/** However and whenever the JVM ends, the agent leaves its exit status alone, and the file can be read. */
class JvmExitTest {
    enum Kind {
        RETURN(0), THROW(1), EXIT(7), HALT(9), SIGTERM(143);

        final int status;

        Kind(int status) {
            this.status = status;
        }
    }

    static Stream<Arguments> ways() {
        return Cases.combinations(Jdk.all(), List.of(Kind.values()));
    }

    @ParameterizedTest
    @MethodSource("ways")
    void anOrderlyEndKeepsItsStatusAndLosesNoSample(Jdk jdk, Kind way) throws Exception {
        try (Child jvm = new Jvm(jdk, "ExitModes", way).sampled("interval=4ms,flush=1h").start()) {
            jvm.awaitOutput("burnt_ns=");
            Run run = Run.of(way == Kind.SIGTERM ? jvm.terminate() : jvm.finish());

            assertEquals(way.status, run.outcome().status(), run.outcome()::toString);
            assertCovers(run.number("burnt_ns"), run.samples().holding("ExitModes.burn"));
        }
    }

    @OnEveryJdk
    void killNineLosesNothingThatWasFlushed(Jdk jdk) throws Exception {
        Random moments = new Random(jdk.version());
        for (int i = 0; i < 2; i++) {
            try (Child jvm = new Jvm(jdk, "WorkUntilEof").sampled("interval=1ms,flush=10ms").start()) {
                Path file = jvm.folder().resolve(Jvm.FILE);
                jvm.awaitOutput("cpu_ns=");
                jvm.await("a flush", () -> workNanos(file) >= 150_000_000);
                long flushed = workNanos(file);
                Thread.sleep(moments.nextInt(100));
                Samples work = Run.of(jvm.kill()).work();

                assertTrue(work.nanos() >= flushed, work::toString);
                assertEquals(work.nanos(), workNanos(file));
                assertNamed(work);
            }
        }
    }

    @Test
    void aJvmThatIsStuckAtASafepointIsStillRecordedAndControlled() throws Exception {
        try (RunningJvm jvm =
                new RunningJvm(new Jvm(Jdk.usual(), "StuckCollector").sampled("interval=4ms,wait=4ms,flush=50ms"))) {
            jvm.tool("set", "thread=VM*+main");
            jvm.awaitMore("sampledTime", 100_000_000);
            jvm.awaitMore("blockedTime", 100_000_000);
            Samples samples = Run.of(jvm.child().kill()).wall();

            assertEnough(samples.holding("never_collect"));
            assertTrue(samples.onThread("main").holding("java.lang.System.gc").nanos() > 0, samples::toString);
        }
    }

    @Test
    void theFileOpensAfterEachSingleWrite() throws Exception {
        List<Path> states = Snapshots.of(new Jvm(Jdk.usual(), "BusyThreads", 400, "work").sampled("flush=50ms"));

        long before = 0;
        for (Path state : states) {
            long nanos = workNanos(state);
            assertTrue(nanos >= before, "samples vanished in " + state);
            assertEquals(Recording.read(state).samples().onThread("work").nanos(), nanos, state.toString());
            before = nanos;
        }
        assertTrue(before > 0 && states.size() > 4, states::toString);
    }

    @OnEveryJdk
    void theFileCanBeReadWhileItIsBeingWritten(Jdk jdk) throws Exception {
        try (Child jvm = new Jvm(jdk, "WorkUntilEof").sampled("interval=1ms,flush=20ms").start()) {
            Path file = jvm.folder().resolve(Jvm.FILE);
            jvm.awaitOutput("cpu_ns=");

            jvm.await("samples for the JDK's reader",
                    () -> Recording.read(file).samples().onThread("work").nanos() >= 300_000_000);

            // The JDK's reader loads the constant pools once, so it has no stacks for a flush that comes after that.
            assertNamed(Recording.read(file).wall().where(sample -> !sample.stack().names().isEmpty()));
            assertEquals(0, Tool.total(Tool.collapse(file, "--view", "wall", "--unit", "ns"), "lost from the file"));
            assertTrue(workNanos(file) >= 300_000_000);
            jvm.finish().succeeded();
        }
    }

    private static long workNanos(Path file) throws Exception {
        return Tool.total(Tool.collapse(file, "--threads", "--unit", "ns"), "[work tid=");
    }

    private static void assertNamed(Samples samples) {
        assertAll(samples, sample -> sample.stack().isNamed());
        assertTrue(samples.holding("Split.large").count() > 0 && samples.holding("burn_inner").count() > 0,
                samples::toString);
    }
}
