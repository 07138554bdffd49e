package tests.agent.control;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertEnough;
import static tests.support.Checks.assertShare;

import harness.Child;
import harness.Counters;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.ResourceUsage;
import harness.Run;
import harness.RunningJvm;
import harness.SafepointBlocker;
import harness.Samples;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tests.support.OnEveryJdk;
import tests.support.Streams;

/** A JVM that cannot reach a safepoint. A command that waited for it would never return. */
class StuckTest {
    private static final String LOOP = "SafepointBlocker.spin";

    @OnEveryJdk
    void anIdleAgentRecordsAStuckJvmRepeatedly(Jdk jdk) throws Exception {
        try (RunningJvm jvm = SafepointBlocker.stuck(jdk, "start=off")) {
            Outcome first = jvm.tool("record", "interval=4ms", "-d", "700ms", "-o", Jvm.FILE);
            Samples samples = Run.of(first).wall();
            String kernelName = jdk.version() < 26 ? "the thread that" : "the thr..points";

            assertContains(first.err(), "the JVM did not respond");
            assertShare(0.99, Run.of(first).samples().onThread(kernelName), sample -> sample.stack().holds(LOOP)
                    && sample.stack().holds("java.lang.Thread.run") && sample.stack().isNamed());
            assertTrue(samples.holding("java.lang.System.gc").nanos() > 0, samples::toString);
            assertContains(jvm.tool("status").out(), "idle", "Waiting");
            assertContains(jvm.tool("top", "-d", "1s").out(), LOOP);
            assertContains(jvm.tool("record", "lock=1ms", "-d", "500ms").out(), LOOP);
            assertFalse(jvm.child().output().contains("released"));
        }
    }

    @OnEveryJdk
    void aRecordingIsFollowedDumpedStoppedAndStarted(Jdk jdk) throws Exception {
        try (RunningJvm jvm = SafepointBlocker.stuck(jdk, "ring=on,interval=4ms")) {
            assertContains(jvm.tool("record", "-d", "200ms").out(), LOOP);
            assertEnough(jvm.dump().samples().onThread("the thread that blocks safepoints").holding(LOOP));
            jvm.tool("stop");
            jvm.tool("start", "flush=50ms,file=" + jvm.file(Jvm.FILE));
            jvm.awaitMore("sampledTime", 200_000_000);
            assertEnough(jvm.dump().samples().holding(LOOP));

            SafepointBlocker.release(jvm);
            jvm.child().await("the JVM's answer", () -> !jvm.tool("status").out().contains("Waiting"));
            jvm.awaitMore("sampledTime", 300_000_000);
            Files.createFile(jvm.file("end"));
            Samples afterwards = jvm.finish().samples().holding("SafepointBlocker.main");
            assertEnough(afterwards.onThread("main"));
        }
    }

    @Test
    void aLibraryThatHangsAsItLoadsHoldsUpNoRecording() throws Exception {
        for (String options : List.of("ring=on", "ring=on,pauses")) {
            try (RunningJvm jvm = new RunningJvm(new Jvm(Jdk.usual(), "StuckLibrary").agent(options))) {
                Samples samples = Run.of(jvm.tool("record", "-d", "1s", "-o", Jvm.FILE)).wall();
                assertTrue(samples.holding("StuckLibrary.main").nanos() > 0, samples::toString);
                jvm.tool("stop");
                jvm.tool("start", options);
            }
        }
    }

    @Test
    void aRequestThatNeedsTheJvmIsQueuedBlocksNoOtherAndRunsLater() throws Exception {
        try (RunningJvm jvm = SafepointBlocker.stuck(Jdk.usual(), "ring=on,interval=4ms");
                Child set = queued(jvm, "set %d calls=SafepointBlocker.allocate+java.io.File.exists")) {
            assertEnough(jvm.dump().samples().holding(LOOP));
            assertContains(jvm.tool("status").out(), "recording", "Waiting");
            jvm.tool("set", "interval=5ms");

            SafepointBlocker.release(jvm);
            set.finish().succeeded();
            assertContains(jvm.tool("status", "--json").out(), "\"java\": \"5ms\"", "SafepointBlocker.allocate");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"set %d lock=1ms", "counters %d --by thread"})
    void aQueuedRequestCanBeInterruptedAndThenChangesNothing(String command) throws Exception {
        try (RunningJvm jvm = SafepointBlocker.stuck(Jdk.usual(), "ring=on"); Child tool = queued(jvm, command)) {
            assertNotEquals(0, tool.terminate().status());
            jvm.child().await("the request's end",
                    () -> ResourceUsage.threadsNamed(jvm.child().pid(), "sampler-request").isEmpty());
            SafepointBlocker.release(jvm);

            assertContains(jvm.tool("status", "--json").out(), "\"lock\": \"off\"");
        }
    }

    @Test
    void stopClosesTheFileAtOnceAndReturnsWhenTheProbesAreOff() throws Exception {
        try (RunningJvm jvm = SafepointBlocker.stuck(Jdk.usual(), "lock=1ms,interval=4ms,file=" + Jvm.FILE)) {
            jvm.awaitMore("samples", 20);
            try (Child stop = queued(jvm, "stop %d")) {
                assertEnough(Streams.readEach(Streams.recordingsIn(jvm.child().folder())).holding(LOOP));
                assertContains(jvm.tool("record", "-d", "500ms").out(), LOOP);

                SafepointBlocker.release(jvm);
                stop.finish().succeeded();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"record", "top"})
    void sigtermEndsACommandThatWaitsForAnAttach(String command) throws Exception {
        try (RunningJvm jvm = SafepointBlocker.stuck(Jdk.usual(), null);
                Child tool = Streams.shell("exec $0 " + command + " " + jvm.child().pid())) {
            Path trigger = Path.of("/tmp/.attach_pid" + jvm.child().pid());
            tool.await("its knock", () -> Files.exists(trigger));
            Outcome outcome = tool.terminate();
            Files.delete(trigger);

            assertNotEquals(0, outcome.status());
            assertFalse(outcome.err().contains("within 10 s"), outcome::toString);
            assertEquals("", outcome.out());
        }
    }

    @Test
    void aHeapThatIsFullAndSlowToCollectIsSampledAndItsThreadsAreNamedOnceThereIsRoom() throws Exception {
        try (RunningJvm jvm = new RunningJvm(fullHeap().agent("start=off"))) {
            jvm.tool("start", "counters=100ms,file=" + jvm.file(Jvm.FILE));
            jvm.child().await("a warning", () -> jvm.child().errors().contains("heap is full"));

            assertEnough(jvm.finish().samples().onThread("main").holding("Burn.java"));
        }
    }

    /** Each read of a counter that finds the heap full costs two full collections, and there are 50 counters. */
    @ParameterizedTest
    @ValueSource(ints = {0, 12})
    void countersDoNotKeepAFullHeapCollectingAndCatchUpOnceThereIsRoom(int room) throws Exception {
        try (RunningJvm jvm = new RunningJvm(fullHeap().flags("-Droom=" + room).sampled("counters=10ms"))) {
            jvm.child().await("a warning", () -> jvm.child().errors().contains("heap is full"));
            Thread.sleep(2000);
            Run run = jvm.finish();

            assertTrue(run.number("collections") <= 4, () -> run.number("collections") + " collections");
            List<String> values = Counters.history(run.recording()).get("full.c49");
            assertEquals("1001", values.get(values.size() - 1));
        }
    }

    private static Jvm fullHeap() {
        return new Jvm(Jdk.usual(), "FullHeap").withApi()
                .flags("-XX:+UseSerialGC", "-Xmx8m", "-XX:-UseTLAB", "-Dsoak.rest=1");
    }

    private static Child queued(RunningJvm jvm, String command) throws Exception {
        Child tool = Streams.shell("exec $0 " + command.formatted(jvm.child().pid()));
        tool.await("its notice", () -> tool.errors().contains("is queued"));
        return tool;
    }
}
