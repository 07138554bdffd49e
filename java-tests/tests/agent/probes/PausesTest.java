package tests.agent.probes;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertNone;

import harness.Child;
import harness.Collector;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.PauseLog;
import harness.Project;
import harness.Recording;
import harness.Run;
import harness.RunningJvm;
import harness.SafepointBlocker;
import harness.Stack;
import harness.Tool;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tests.support.Cases;
import tests.support.MissionControl;
import tests.support.OnEveryJdk;

/** The option pauses, and the events of collections, against the JVM's own logs. */
class PausesTest {
    private static final String OPERATION = "jdk.ExecuteVMOperation";
    private static final String CLASS_WAIT = "sampler.ClassInitializationWait";
    private static final long MEGABYTE = 1 << 20;

    private static Jvm pausing(Jdk jdk, Object... modes) {
        return PauseLog.addTo(new Jvm(jdk, Stream.concat(Stream.of("Pausing"), Stream.of(modes)).toArray()), jdk);
    }

    private static Jvm withLateLoop(Jvm jvm) {
        return jvm.flags("-Xbatch", "-XX:-TieredCompilation", "-XX:+UseSerialGC", "-XX:-UseCountedLoopSafepoints",
                "-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Pausing::surprised");
    }

    private static Run fromStart(Jdk jdk) throws Exception {
        return withLateLoop(pausing(jdk, "late", "class", "deopt")).sampled("pauses,wait=10ms").recordOnce();
    }

    private static long sum(List<RecordedEvent> events, String field) {
        return events.stream().mapToLong(event -> event.getDuration(field).toNanos()).sum();
    }

    private static long stopped(Recording recording) {
        return sum(recording.events("jdk.SafepointBegin"), "duration") + sum(recording.events(OPERATION), "duration");
    }

    private static String prose(Path file) throws Exception {
        return Tool.run("report", file).succeeded().out().replaceAll("\\s+", " ");
    }

    private static void assertSafepoints(Recording recording, PauseLog log) throws Exception {
        List<RecordedEvent> late = recording.events("sampler.LateThread");
        List<RecordedEvent> inLoop = late.stream().filter(event -> event.getThread().getJavaName().equals("late")
                && Stack.of(event.getStackTrace()).holdsInOrder("java.lang.Thread.run", "Pausing.withoutPolls"))
                .toList();

        assertEquals(log.stopped(), stopped(recording), 0.05 * log.stopped());
        assertEquals(log.reaching(), sum(recording.events(OPERATION), "timeToSafepoint"), 0.05 * log.reaching());
        assertTrue(inLoop.size() >= 10 && inLoop.size() >= 0.8 * late.size(), late::toString);
        assertTrue(inLoop.stream().allMatch(event -> recording.events(OPERATION).stream().anyMatch(safepoint ->
                safepoint.getLong("safepointId") == event.getLong("safepointId"))));

        Path portable = recording.file().resolveSibling("late.jfr");
        Tool.run("convert", recording.file(), "--view", "safepoint", "--portable", "-o", portable).succeeded();
        long weight = late.stream().mapToLong(event -> event.getLong("weight")).sum();
        assertEquals(weight, Recording.read(portable).wall().nanos(), 0.01 * weight);
    }

    private static void assertClassWaits(Recording recording, long waited) {
        List<RecordedEvent> waits = recording.events(CLASS_WAIT).stream()
                .filter(event -> event.getClass("awaitedClass").getName().equals("Pausing$Slow")).toList();

        assertEquals(waited, sum(waits, "duration"), 0.1 * waited);
        for (RecordedEvent wait : waits) {
            assertEquals("initializer", wait.getString("initializingThread"));
            assertTrue(Stack.of(wait.getStackTrace()).holds("Pausing.needSlow"), wait::toString);
        }
    }

    private static void assertDeoptimization(Recording recording) {
        assertEquals(List.of("unstable_if"), recording.events("jdk.Deoptimization").stream()
                .filter(event -> event.getString("method.name").equals("surprised")
                        && Stack.of(event.getStackTrace()).holds("Pausing.deoptimize"))
                .map(event -> event.getString("reason")).toList());
    }

    @OnEveryJdk
    void fromStartUpEachPauseAgreesWithTheLogOrTheProgram(Jdk jdk) throws Exception {
        Run run = fromStart(jdk);

        assertSafepoints(run.recording(), PauseLog.read(jdk, run.outcome().folder()));
        assertClassWaits(run.recording(), run.number("waited"));
        assertDeoptimization(run.recording());
        assertNone(run.blocked().onThread("lookalike").holding("on_wait"));
        assertContains(prose(run.file()), "for the thread initializer to initialise the class Pausing$Slow",
                "ThreadDump");
    }

    @OnEveryJdk
    void aPlainRecordHasThemAllAndADeadlockFromBeforeIt(Jdk jdk) throws Exception {
        Jvm launch = withLateLoop(pausing(jdk, "deadlock", "gc", "await", "late", "class", "deopt", "done", "await"));
        try (RunningJvm jvm = new RunningJvm(launch);
                Child record = new Child(jvm.child().folder(), Map.of(), List.of(Project.TOOL.toString(),
                        "record", String.valueOf(jvm.child().pid()), "flush=100ms", "-o", Jvm.FILE))) {
            record.await("the recording", () -> {
                Outcome status = Tool.run("status", jvm.child().pid(), "--json");
                return status.out().matches("(?s).*\"samples\": [1-9].*");
            });
            PauseLog before = PauseLog.read(jdk, jvm.child().folder());
            jvm.child().send("");
            jvm.child().awaitOutput("done");
            Run run = Run.of(record.terminate());
            Outcome program = jvm.child().finish();

            assertSafepoints(run.recording(), PauseLog.read(jdk, program.folder()).since(before));
            assertClassWaits(run.recording(), program.number("waited"));
            assertDeoptimization(run.recording());
            assertContains(prose(run.file()), "the thread hen to initialise the class Pausing$Hen, which needs "
                    + "Pausing$Egg, whose initialiser leads back to it: a deadlock");
        }
    }

    static List<Arguments> collectors() throws Exception {
        List<Arguments> all = new ArrayList<>();
        for (Jdk jdk : Jdk.all()) {
            for (Collector collector : Collector.of(jdk)) all.add(Arguments.of(jdk, collector));
        }
        return all;
    }

    @ParameterizedTest
    @MethodSource("collectors")
    void collectionsAndStallsAgreeWithTheLog(Jdk jdk, Collector collector) throws Exception {
        Run run = collector.in(pausing(jdk, "churn", "gc", 300)).flags("-Xmx64m", "-XX:TieredStopAtLevel=1")
                .sampled("pauses,wait=5ms").recordOnce();
        Recording recording = run.recording();
        PauseLog log = PauseLog.read(jdk, run.outcome().folder());
        RecordedEvent explicit = recording.events("jdk.GarbageCollection").stream()
                .filter(event -> event.getString("cause").equals("System.gc()")).reduce((a, b) -> b).orElseThrow();
        List<Long> used = recording.events("jdk.GCHeapSummary").stream()
                .filter(event -> event.getInt("gcId") == explicit.getInt("gcId"))
                .map(event -> event.getLong("heapUsed")).toList();
        List<RecordedEvent> stalls = recording.events(collector == Collector.SHENANDOAH
                ? "sampler.ShenandoahAllocationStall" : "jdk.ZAllocationStall");

        if (!log.overlapsExplicitCollection()) assertEquals(log.usedAfterExplicitCollection(), used.get(1), MEGABYTE);
        assertTrue(used.get(0) >= 15 * MEGABYTE && used.get(0) <= 64 * MEGABYTE, used::toString);
        assertTrue(stalls.stream().noneMatch(event -> Stack.of(event.getStackTrace()).holds("java.lang.System.gc")));
        if (!collector.movesConcurrently()) {
            assertEquals(log.collectorPauses(), sum(recording.events("jdk.GCPhasePause"), "duration"),
                    0.05 * log.collectorPauses());
            assertEquals(List.of(), stalls);
        } else if (collector != Collector.SHENANDOAH) {
            assertEquals(log.stalled(), sum(stalls, "duration"), 0.05 * log.stalled());
        }
        if (jdk.version() > 11) assertEquals(log.stopped(), stopped(recording), 0.05 * log.stopped());
    }

    static List<Jdk> withShenandoah() throws Exception {
        List<Jdk> all = new ArrayList<>();
        for (Jdk jdk : Cases.jdksFrom(17, "Shenandoah's stalls")) {
            if (Collector.of(jdk).contains(Collector.SHENANDOAH)) all.add(jdk);
        }
        return all;
    }

    /** The JVM is paced before the agent starts too, so the program's first collection marks the beginning. */
    @ParameterizedTest
    @MethodSource("withShenandoah")
    void shenandoahsPacingAgreesWithItsStatistics(Jdk jdk) throws Exception {
        assumeTrue(Collector.SHENANDOAH.in(new Jvm(jdk, "-version")).flags("-XX:+PrintFlagsFinal").run().out()
                .contains(" ShenandoahPacing "), "this JDK's Shenandoah does not pace: it has no flag for that");
        try (RunningJvm jvm = new RunningJvm(Collector.SHENANDOAH.in(pausing(jdk, "gc", 300, "await", "churn", "churn",
                "churn", "gc", 300)).flags("-Xmx48m", "-XX:TieredStopAtLevel=1").sampled("pauses"))) {
            PauseLog before = PauseLog.read(jdk, jvm.child().folder());
            Instant start = Instant.now();
            Run run = jvm.finish();
            PauseLog log = PauseLog.read(jdk, jvm.child().folder()).since(before);
            List<RecordedEvent> waits = run.recording().events("sampler.ShenandoahAllocationStall").stream()
                    .filter(event -> event.getBoolean("pacing") && event.getStartTime().isAfter(start)).toList();
            // Waits of under 1 ms are recorded at random, and then weigh 1 ms.
            double chance = 4e6 * Math.sqrt(1 + waits.stream().filter(e -> e.getDuration().toMillis() == 0).count());

            assertTrue(log.paced() > 2 * chance, () -> "too little pacing: " + log.paced());
            assertEquals(log.paced(), sum(waits, "weight"), 0.05 * log.paced() + chance);
        }
    }

    /** The log's own timer leaves out some 20 microseconds of each pause, in which the JVM writes that line. */
    @ParameterizedTest
    @MethodSource("withShenandoah")
    void eachOfShenandoahsPausesLiesBetweenItsLineInTheLogAndItsSafepoint(Jdk jdk) throws Exception {
        Run run = Collector.SHENANDOAH.in(pausing(jdk, "churn", "gc", 300)).flags("-Xmx64m", "-XX:TieredStopAtLevel=1")
                .sampled("pauses,wait=5ms").recordOnce();
        List<MatchResult> logged = PauseLog.read(jdk, run.outcome().folder())
                .find("(?s)GC\\(\\d+\\) Pause [^\n]* ([\\d.]+)ms\n.*?At safepoint: (\\d+) ns");
        List<RecordedEvent> pauses = run.recording().events("jdk.GCPhasePause").stream()
                .sorted(Comparator.comparing(RecordedEvent::getStartTime)).toList();

        assertTrue(pauses.size() >= 10 && pauses.size() <= logged.size(), () -> pauses.size() + " pauses");
        for (int i = 0; i < pauses.size(); i++) {
            MatchResult line = logged.get(logged.size() - pauses.size() + i);
            long nanos = pauses.get(i).getDuration().toNanos();
            assertTrue(nanos >= 1e6 * Double.parseDouble(line.group(1)) - 500 && nanos <= Long.parseLong(line.group(2)),
                    () -> nanos + " ns for " + line.group());
        }
    }

    @OnEveryJdk
    void aFloodOfSafepointsKeepsItsCountInFewEvents(Jdk jdk) throws Exception {
        Run run = pausing(jdk, "flood").sampled("pauses").record();
        List<RecordedEvent> dumps = run.recording().events(OPERATION).stream()
                .filter(event -> event.getString("operation").equals("ThreadDump")).toList();

        assertEquals(3000, dumps.stream().mapToLong(event -> event.getLong("safepoints")).sum());
        assertTrue(dumps.size() <= 220 + run.outcome().nanos() / 4_000_000, () -> dumps.size() + " events");
    }

    @OnEveryJdk
    void aSafepointThatBeganBeforeTheRecordingAndHasNotEndedShowsItsLateThread(Jdk jdk) throws Exception {
        try (RunningJvm jvm = SafepointBlocker.stuck(jdk, "start=off")) {
            jvm.tool("start", "pauses,flush=100ms,ring=on");
            Thread.sleep(1100); // A recording of under a second has no findings.
            jvm.awaitMore("sampledTime", 300_000_000);
            Recording recording = jvm.dump();

            assertTrue(recording.events(OPERATION).stream().allMatch(event -> event.getBoolean("ongoing")));
            assertEquals(1, recording.events(OPERATION).stream().mapToLong(e -> e.getLong("safepoints")).sum());
            assertContains(prose(recording.file()), "SafepointBlocker.spin", "The JVM is stuck",
                    "The last had not ended");
        }
    }

    @Test
    void anEmptyViewDoesNotAskForALowerValueOfASwitch() throws Exception {
        Path file = new Jvm(Jdk.usual(), "Hello").sampled("pauses").record().file();

        assertContains(Tool.run("report", file, "--view", "stall").succeeded().err(), "only ZGC and Shenandoah");
        assertContains(Tool.run("report", file, "--view", "clinit").succeeded().err(), "; record for longer\n");
    }

    @Test
    void aLongSafepointIsRecordedInPartsThatAddUp() throws Exception {
        try (RunningJvm jvm = SafepointBlocker.stuck(Jdk.usual(), "pauses,flush=100ms,ring=on")) {
            jvm.awaitMore("sampledTime", 600_000_000);
            SafepointBlocker.release(jvm);
            List<RecordedEvent> all = jvm.dump().events(OPERATION);
            long id = all.stream().filter(event -> event.getBoolean("ongoing")).findFirst().orElseThrow()
                    .getLong("safepointId");
            List<RecordedEvent> parts = all.stream().filter(event -> event.getLong("safepointId") == id).toList();
            RecordedEvent last = parts.get(parts.size() - 1);

            assertFalse(last.getBoolean("ongoing"));
            assertEquals(1, parts.stream().mapToLong(event -> event.getLong("safepoints")).sum());
            assertEquals(last.getDuration("longest").toNanos(), sum(parts, "duration") + sum(parts, "timeToSafepoint"),
                    0.01 * last.getDuration("longest").toNanos());
        }
    }

    @Test
    void setSwitchesItAndTakesTheHooksOut() throws Exception {
        try (RunningJvm jvm = new RunningJvm(pausing(Jdk.usual(), "await", "class", "gc", "done", "await", "flood")
                .sampled("pauses,wait=10ms"))) {
            jvm.tool("set", "pauses=off");
            jvm.child().send("");
            jvm.child().awaitOutput("done");
            jvm.tool("set", "pauses=on");
            Run run = jvm.finish();

            assertTrue(run.blocked().holding("Pausing.needSlow").nanos() > 0);
            assertFalse(run.blocked().holding("Pausing.needSlow").list().toString().contains("time_stall"));
            assertEquals(List.of(), run.recording().events(CLASS_WAIT));
            assertTrue(run.recording().events(OPERATION).stream().map(event -> event.getString("operation"))
                    .anyMatch("ThreadDump"::equals));
            assertTrue(run.recording().events(OPERATION).stream()
                    .noneMatch(event -> event.getString("operation").contains("CollectFull")));
        }
    }

    @Test
    void whatTheJvmCannotGiveIsSaidAndNotShownAsZero() throws Exception {
        Run withoutCounters = pausing(Jdk.usual(), "gc").flags("-XX:-UsePerfData").sampled("pauses").record();
        Run withoutLog = pausing(Jdk.usual(), "flood").flags("-XX:+UnlockDiagnosticVMOptions", "-XX:-LogEvents")
                .sampled("pauses").record();

        assertContains(prose(withoutCounters.file()), "safepoints and the causes of collections are missing");
        assertFalse(prose(withoutCounters.file()).contains("Safepoints"));
        assertFalse(Tool.run("report", withoutCounters.file(), "--json").out().contains("\"safepoints\""));
        assertContains(prose(withoutLog.file()), "they need -XX:+LogEvents");
        assertFalse(Tool.run("report", withoutLog.file(), "--json").out().contains("\"deoptimizations\""));
        assertTrue(withoutLog.recording().events(OPERATION).stream().mapToLong(e -> e.getLong("safepoints")).sum()
                >= 3000);
    }

    @Test
    void missionControlReadsTheEvents() throws Exception {
        assertTrue(MissionControl.countTypes(MissionControl.assertReadsAll(fromStart(Jdk.usual()).file())).keySet()
                .containsAll(List.of(OPERATION, "jdk.SafepointBegin", "jdk.Deoptimization", CLASS_WAIT)));
    }

    @Test
    void theToolReadsTheSameEventsFromTheJdksRecorder() throws Exception {
        Jdk jdk = Cases.jdksFrom(17, "these settings of the JDK's recorder").get(0);
        Outcome outcome = withLateLoop(pausing(jdk, "late", "deopt", "gc")).flags(
                "-XX:StartFlightRecording:filename=jdk.jfr,settings=profile,jdk.SafepointBegin#enabled=true,"
                + "jdk.SafepointBegin#threshold=0ms").run().succeeded();
        Path file = outcome.folder().resolve("jdk.jfr");
        double logged = PauseLog.read(jdk, outcome.folder()).find("\"ThreadDump\".*Total: (\\d+) ns").stream()
                .mapToLong(line -> Long.parseLong(line.group(1))).sum();
        String json = Tool.run("report", file, "--json").succeeded().out().replaceAll("\\s", "");
        String nanos = json.replaceAll(".*\"ThreadDump\",\"count\":\\d+,\"nanos\":(\\d+).*", "$1");

        assertEquals(logged, Long.parseLong(nanos), 0.05 * logged);
        assertContains(json, "\"cause\":\"System.gc()\"", "meanBytesAfter");
        assertEquals(1, Tool.total(Tool.collapse(file, "--view", "deopt"), "Pausing.surprised;[unstable_if]"));
    }
}
