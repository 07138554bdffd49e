package tests.agent.control;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertNone;

import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Recording;
import harness.Run;
import harness.RunningJvm;
import harness.Samples;
import harness.SamplingError;
import harness.Tool;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import tests.support.OnEveryJdk;
import tests.support.Streams;

/** Changing a recording while it runs. */
class SetTest {
    private static final String WORKER = "computeAndPoll";

    @OnEveryJdk
    void totalsStayRightThroughChangesAndTheFileRecordsEach(Jdk jdk) throws Exception {
        List<String> changes = List.of("java=1ms", "native=4ms", "wait=20ms", "java=8ms", "interval=5ms", "wait=2ms");
        try (RunningJvm jvm = Streams.busy(jdk, "file=" + Jvm.FILE + ",interval=10ms,wait=10ms,flush=50ms")) {
            for (String change : changes) {
                jvm.awaitMore("sampledTime", 120_000_000);
                jvm.tool("set", change);
            }
            Run run = jvm.finish();
            long cpu = run.number(WORKER + "_cpu_ns");

            assertEquals(List.of("10 10 10", "1 10 10", "1 4 10", "1 4 20", "8 4 20", "5 5 20", "5 5 2"),
                    intervals(run.recording()));
            // Each change can add or lose about one sample at random. The kernel's tick can be 10 ms.
            assertEquals(cpu, run.samples().onThread(WORKER).nanos(), 0.03 * cpu
                    + 5e6 * SamplingError.ofCount(changes.size()));
            for (String thread : List.of(WORKER, "park")) {
                long life = run.number(thread + "_ns");
                assertEquals(life, run.recording().wall().onThread(thread).nanos(), 0.05 * life, thread);
            }
        }
    }

    @Test
    void blockedTimeIsRecordedExactlyWhileItIsSwitchedOn() throws Exception {
        try (RunningJvm jvm = Streams.busy(Jdk.usual(), "file=" + Jvm.FILE + ",native=off,flush=50ms")) {
            for (String change : List.of("wait=5ms", "wait=off", "native=5ms", "wait=5ms", "wait=off")) {
                jvm.awaitMore("elapsed", 300_000_000);
                jvm.tool("set", change);
            }
            jvm.awaitMore("elapsed", 300_000_000);
            Recording recording = jvm.finish().recording();
            List<Instant> changed = changes(recording).stream().map(RecordedEvent::getStartTime).toList();
            long on = Duration.between(changed.get(1), changed.get(2))
                    .plus(Duration.between(changed.get(4), changed.get(5))).toNanos();
            Samples parked = recording.blocked().onThread("park");

            assertEquals(on, parked.nanos(), 0.05 * on, parked::toString);
            assertNone(parked.where(sample -> !sample.waitsForCpu()).lacking("Waits.park"));
        }
    }

    @Test
    void theThreadFilterCanBeChangedAndLifted() throws Exception {
        try (RunningJvm jvm =
                new RunningJvm(new Jvm(Jdk.usual(), "WaitsUntilEof", "computeAndSleep1", "computeAndSleep2")
                .sampled("interval=4ms,flush=50ms,thread=*Sleep1"))) {
            for (String change : List.of("thread=*Sleep2", "thread=*")) {
                jvm.awaitMore("sampledTime", 100_000_000);
                jvm.tool("set", change);
            }
            jvm.awaitMore("sampledTime", 300_000_000);
            Recording recording = jvm.finish().recording();
            List<RecordedEvent> changes = changes(recording);

            assertEquals(List.of("*Sleep1", "*Sleep2", ""),
                    changes.stream().map(event -> event.getString("threadFilter")).toList());
            assertEquals(List.of("computeAndSleep1"), workersIn(recording, changes, 0));
            assertEquals(List.of("computeAndSleep2"), workersIn(recording, changes, 1));
            assertEquals(List.of("computeAndSleep1", "computeAndSleep2"), workersIn(recording, changes, 2));
        }
    }

    @Test
    void aRefusedChangeChangesNothing() throws Exception {
        try (RunningJvm jvm = Streams.busy(Jdk.usual(), "file=" + Jvm.FILE)) {
            Outcome refused = Tool.run("set", jvm.child().pid(), "java=2ms,depth=5");

            assertTrue(refused.status() > 0, refused::toString);
            assertContains(refused.err(), "depth", "stop and start again");
            assertEquals(List.of("10 10 0"), intervals(jvm.finish().recording()));
        }
    }

    private static List<String> workersIn(Recording recording, List<RecordedEvent> changes, int phase) {
        Instant from = changes.get(phase).getStartTime();
        Instant to = phase + 1 < changes.size() ? changes.get(phase + 1).getStartTime() : Instant.MAX;
        return recording.samples().holding("Waits.computeAndSleep")
                .where(sample -> sample.time().isAfter(from) && sample.time().isBefore(to))
                .list().stream().map(sample -> sample.threadName()).distinct().sorted().toList();
    }

    /** The first sampler.Settings, and each that differs from the one before. */
    private static List<RecordedEvent> changes(Recording recording) {
        List<RecordedEvent> changes = new ArrayList<>();
        String last = "";
        for (RecordedEvent event : recording.events("sampler.Settings")) {
            String settings = intervals(event) + event.getString("threadFilter");
            if (!settings.equals(last)) changes.add(event);
            last = settings;
        }
        return changes;
    }

    private static List<String> intervals(Recording recording) {
        return changes(recording).stream().map(SetTest::intervals).toList();
    }

    private static String intervals(RecordedEvent settings) {
        return settings.getDuration("javaInterval").toMillis() + " " + settings.getDuration("nativeInterval").toMillis()
                + " " + settings.getDuration("waitInterval").toMillis();
    }
}
