package tests.agent.lifecycle;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertAll;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertCovers;
import static tests.support.Checks.assertEnough;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Recording;
import harness.Run;
import harness.Samples;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import tests.support.OnEveryJdk;

/** The options that shape a recording. Intervals, threads and files have classes of their own. */
class OptionsTest {
    @OnEveryJdk
    void aStackBeyondDepthKeepsItsLeafEndAndIsMarked(Jdk jdk) throws Exception {
        Run run = new Jvm(jdk, "Deep", 200).sampled("interval=4ms,depth=32").record();
        Samples deep = run.samples().endingIn("Split.mix");

        assertAll(deep, sample -> sample.stack().truncated() && sample.stack().names().get(0).equals("[truncated]")
                && sample.stack().holdsChain("Deep.descend", "Deep.descend", "Burn.java"));
        // The marker may count as one of the frames.
        assertAll(deep, sample -> List.of(32, 33).contains(sample.stack().frames().size()));
        assertEquals(run.wall().holding("[truncated]").count(), run.recording().health("truncated"));
    }

    @OnEveryJdk
    void aDeepStackWithinDepthHasEveryFrameWhateverTheJvmsOwnLimit(Jdk jdk) throws Exception {
        Run run = new Jvm(jdk, "Deep", 1500).sampled("interval=4ms").flags("-XX:MaxJavaStackTraceDepth=10").record();

        assertAll(run.samples().endingIn("Split.mix"), sample -> sample.stack().holds("Deep.main")
                && Collections.frequency(sample.stack().names(), "Deep.descend") == 1500);
    }

    @Test
    void durationEndsTheRecordingWhileTheProgramGoesOn() throws Exception {
        Instant launched = Instant.now();
        try (Child jvm = new Jvm(Jdk.usual(), "WorkUntilEof").sampled("interval=4ms,duration=1s").start()) {
            jvm.await("the closing notice", () -> jvm.errors().lines().count() >= 2);
            Instant ended = Instant.now();
            int printed = jvm.output().length();
            jvm.await("more work", () -> jvm.output().length() > printed + 1000);
            Run run = Run.of(jvm.finish().succeeded());

            assertAll(run.wall(), sample -> sample.time().isBefore(ended.plusMillis(50)));
            assertTrue(ended.isAfter(launched.plusSeconds(1)), "it ended early");
            assertEquals(2, run.outcome().agentLines().size(), run.outcome()::toString);
        }
    }

    @Test
    void flushSetsHowOftenTheFileIsWritten() throws Exception {
        Run often = new Jvm(Jdk.usual(), "Burn", 600).sampled("flush=20ms").record();
        Run never = new Jvm(Jdk.usual(), "Burn", 600).sampled("flush=1h").record();

        assertTrue(flushes(often) >= 10, () -> flushes(often) + " flushes");
        assertTrue(flushes(never) <= 2, () -> flushes(never) + " flushes");
        assertEnough(never.samples().holding("Burn.java"));
    }

    @Test
    void memoryCapsTheAgentWhenNoTwoStacksAreAlike() throws Exception {
        long cap = 8 << 20;
        Run run = new Jvm(Jdk.usual(), "RandomStacks", 2, 400).onCpuClock().sampled("interval=1ms,memory=8mb,flush=1h")
                .record();
        Recording recording = run.recording();

        long most = recording.events("sampler.Health").stream().mapToLong(event -> event.getLong("memory"))
                .max().orElseThrow();
        assertTrue(most > 0 && most <= cap, most + " bytes");
        assertEquals(recording.health("samples"), recording.wall().count() + recording.health("dropped.*"));
        assertAll(run.work().holding("RandomStacks.turn").endingIn("Split.mix"), sample -> sample.stack().isMarked()
                || Collections.frequency(sample.stack().names(), "RandomStacks.turn") == 201);
    }

    /** The index of the JVM's own symbols takes most of what the ring leaves. */
    @OnEveryJdk
    void littleMemoryDoesNotEndAChunkForEachSample(Jdk jdk) throws Exception {
        Recording recording = new Jvm(jdk, "Pausing", "churn", "churn", "churn").flags("-Xmx64m")
                .sampled("interval=1ms,memory=8mb,depth=64,ring=on,flush=1h").record().recording();
        int flushes = recording.events("sampler.Health").size();

        assertTrue(flushes <= 2 + recording.health("samples") / 50, () -> flushes + " flushes");
    }

    @Test
    void signalChoosesTheSignalThatTheTimersSend() throws Exception {
        try (Child jvm = new Jvm(Jdk.usual(), "WorkUntilEof").sampled("interval=4ms,timer=posix,signal=41").start()) {
            jvm.await("some work", () -> jvm.output().lines().count() > 50);
            String caught = Files.readAllLines(Path.of("/proc/" + jvm.pid() + "/status")).stream()
                    .filter(line -> line.startsWith("SigCgt:")).findFirst().orElseThrow().split("\\s+")[1];
            long mask = Long.parseUnsignedLong(caught, 16);

            assertEquals(1, mask >>> 41 - 1 & 1, caught);
            assertEquals(0, mask >>> 27 - 1 & 1, "SIGPROF is caught too");
            assertEnough(Run.of(jvm.finish().succeeded()).work());
        }
    }

    @OnEveryJdk
    void theAgentPrintsTwoNoticesAndNothingOnStandardOutput(Jdk jdk) throws Exception {
        Outcome outcome = new Jvm(jdk, "Hello").sampled("").run().succeeded();

        assertEquals("hello=1\n", outcome.out());
        assertEquals(outcome.err().lines().toList(), outcome.agentLines());
        assertEquals(2, outcome.agentLines().size(), outcome::toString);
        assertContains(outcome.err(), Jvm.FILE);
    }

    @Test
    void quietLeavesOutTheNotices() throws Exception {
        Outcome outcome = new Jvm(Jdk.usual(), "Hello").sampled("quiet").record().outcome();

        assertEquals("hello=1\n", outcome.out());
        assertEquals("", outcome.err());
    }

    @OnEveryJdk
    void loadedTwiceTheAgentMakesOneRecordingAndLaterOptionsWin(Jdk jdk) throws Exception {
        Run run = new Jvm(jdk, "BusyThreads", 300, "work").agent("file=first.jfr,interval=50ms,depth=77")
                .sampled("interval=5ms").record();

        assertTrue(Files.notExists(run.file().resolveSibling("first.jfr")));
        assertEquals(5_000_000, run.recording().settings().getLong("javaInterval"));
        assertEquals(77, run.recording().settings().getInt("depth"));
        assertCovers(run.number("work"), run.work());
    }

    private static int flushes(Run run) {
        return run.recording().events("sampler.Health").size();
    }
}
