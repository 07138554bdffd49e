package tests.agent.probes;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;

import harness.Jdk;
import harness.Jvm;
import harness.Recording;
import harness.Run;
import harness.RunningJvm;
import harness.Stack;
import harness.Tool;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tests.support.Cases;
import tests.support.OnEveryJdk;

class DeadlockTest {
    private static String nameOf(RecordedEvent event) {
        return (event.getThread("virtualThread") == null ? event.getThread() : event.getThread("virtualThread"))
                .getJavaName();
    }

    /** The recording has these cycles of programs/Deadlocks, and no others. */
    private static void assertCycles(Recording recording, String... cycles) {
        Map<String, String> expected = new TreeMap<>();
        for (String kinds : cycles) {
            for (int i = 0; i < kinds.length(); i++) {
                expected.put(kinds + "-" + i, kinds + "-" + (i + 1) % kinds.length());
            }
        }
        List<RecordedEvent> events = recording.events("sampler.Deadlock");
        Map<String, String> found = new TreeMap<>();
        for (RecordedEvent event : events) {
            found.put(nameOf(event), event.getThread("owner").getJavaName());
            assertEquals(nameOf(event).indexOf('-'), event.getInt("cycleLength"));
            assertTrue(Stack.of(event.getStackTrace()).holds("Deadlocks.take"), event::toString);
        }
        assertEquals(expected, found);
        assertEquals(cycles.length, events.stream().map(event -> event.getLong("cycle")).distinct().count());
        assertEquals(expected.size(), events.stream().map(event -> event.getLong("address")).distinct().count());
    }

    private static Recording record(RunningJvm jvm, String duration) throws Exception {
        return Run.of(jvm.tool("record", "-d", duration, "-o", Jvm.FILE)).recording();
    }

    @OnEveryJdk
    void cyclesFromBeforeTheAttachAreFoundButNotThoseWithATimeLimit(Jdk jdk) throws Exception {
        Jvm launch = new Jvm(jdk, "Deadlocks", "mm", "rr", "mr", "mrw", "tt", "mt", "abandoned");
        try (RunningJvm jvm = new RunningJvm(launch)) {
            Recording recording = record(jvm, "1s");

            assertCycles(recording, "mm", "rr", "mr", "mrw");
            assertTrue(Tool.total(Tool.collapse(recording.file(), "--view", "blame"), "[owner has ended]") > 0);
        }
    }

    @OnEveryJdk
    void aCycleThatFormsDuringTheRecordingIsInTheRingAndKeepsItsLocksOverACollection(Jdk jdk) throws Exception {
        try (RunningJvm jvm = new RunningJvm(new Jvm(jdk, "Deadlocks", "mrm").agent("ring=on,lock=1ms,flush=100ms"))) {
            assertCycles(jvm.dump(), "mrm");
            jvm.child().send("collect");
            jvm.child().awaitOutput("done collect");

            assertCycles(jvm.dump(), "mrm");
            assertCycles(jvm.dump("--last", "200ms"), "mrm");
        }
    }

    @OnEveryJdk
    void aCycleThroughAThreadThatWantsItsLockBackIsFoundButNotOneThroughAThreadThatWasNeverWoken(Jdk jdk)
            throws Exception {
        try (RunningJvm jvm = new RunningJvm(new Jvm(jdk, "Deadlocks", "Mm", "Rr", "Wm", "Tr", "Ur"))) {
            Recording recording = record(jvm, "1s");

            assertCycles(recording, "Mm", "Rr", "Wm", "Tr");
            Map<String, Long> waits = Tool.collapse(recording.file(), "--view", "lock", "--by", "thread");
            for (String kinds : List.of("Mm", "Rr", "Wm", "Tr")) {
                assertTrue(Tool.total(waits, kinds + "-1") > 0, waits::toString);
            }
            assertEquals(0, Tool.total(waits, "Ur-1"), waits::toString);
        }
    }

    @OnEveryJdk
    void busyLocksThatChangeHandsAreNoDeadlock(Jdk jdk) throws Exception {
        try (RunningJvm jvm = new RunningJvm(new Jvm(jdk, "Deadlocks", "lively").sampled("lock=1ms,flush=10ms"))) {
            Thread.sleep(1000);
            Recording recording = jvm.finish().recording();

            assertCycles(recording);
            assertFalse(recording.events("sampler.LockBlame").isEmpty());
        }
    }

    static List<Jdk> withVirtualThreads() {
        return Cases.jdksFrom(21, "virtual threads");
    }

    @ParameterizedTest
    @MethodSource("withVirtualThreads")
    void cyclesOfVirtualThreadsAreFoundMountedOrNot(Jdk jdk) throws Exception {
        try (RunningJvm jvm = new RunningJvm(new Jvm(jdk, "Deadlocks", "mm", "rr", "mrw", "tt", "Mm", "Rr", "Tr", "Ur",
                "lively")
                .flags("-Dvirtual=true", "-Djdk.virtualThreadScheduler.parallelism=16"))) {
            assertCycles(record(jvm, "1s"), "mm", "rr", "mrw", "Mm", "Rr", "Tr");
            jvm.child().send("collect");
            jvm.child().awaitOutput("done collect");

            assertCycles(record(jvm, "1s"), "mm", "rr", "mrw", "Mm", "Rr", "Tr");
        }
    }

    @Test
    void aDeadlockOfVirtualThreadsWeighsNoMoreThanAllWaitsForLocks() throws Exception {
        try (RunningJvm jvm = new RunningJvm(new Jvm(withVirtualThreads().get(0), "Deadlocks", "rrr")
                .flags("-Dvirtual=true"))) {
            Recording recording = record(jvm, "1s");

            String json = Tool.run("report", recording.file(), "--json").succeeded().out();
            long nanos = Long.parseLong(json.replaceFirst("(?s).*?\"deadlock\".*?\"nanos\": (\\d+).*", "$1"));
            long waited = Tool.total(Tool.collapse(recording.file(), "--view", "lock"), "Deadlocks.take");
            assertTrue(nanos > 0 && nanos <= waited, nanos + " of " + waited);
        }
    }

    @Test
    void topNamesADeadlockInAnyView() throws Exception {
        try (RunningJvm jvm = new RunningJvm(new Jvm(Jdk.usual(), "Deadlocks", "mrw"))) {
            assertContains(jvm.tool("top", "-d", "2s").out(), "Deadlock: 3 threads, such as \"mrw-");
        }
    }

    @Test
    void aDeadlockIsTheFirstFindingHoweverLittleIsAtStake() throws Exception {
        try (RunningJvm jvm = new RunningJvm(new Jvm(Jdk.usual(), "Deadlocks", "mr", "lively"))) {
            for (String duration : List.of("100ms", "1500ms")) {
                Recording recording = record(jvm, duration);

                String report = Tool.run("report", recording.file()).succeeded().out().replaceAll("\\s+", " ");
                assertTrue(report.matches("Findings 1. Deadlock of 2 threads. \"mr-0\" waits at Deadlocks.take:\\d+ for"
                        + " ReentrantLock.NonfairSync #\\d+, which \"mr-1\" holds. \"mr-1\" waits at"
                        + " Deadlocks.take:\\d+ for Deadlocks.Account #\\d+, which \"mr-0\" holds. .*"), report);
                assertContains(Tool.run("report", recording.file(), "--json").out(), "\"rule\": \"deadlock\"",
                        "\"cycle\"", "\"owner\": \"mr-1\"");
                assertFalse(Tool.run("report", recording.file(), "--thread", "lively").out().contains("Deadlock of"));
            }
        }
    }
}
