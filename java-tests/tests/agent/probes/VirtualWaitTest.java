package tests.agent.probes;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertAll;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertNone;
import static tests.support.Checks.assertShare;

import harness.Collector;
import harness.Context;
import harness.Jdk;
import harness.Jvm;
import harness.Recording;
import harness.Run;
import harness.RunningJvm;
import harness.Sample;
import harness.Samples;
import harness.SamplingError;
import harness.Stack;
import harness.Tool;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tests.support.Cases;
import tests.support.MissionControl;

/** The waits of virtual threads that have no carrier, and of those that keep theirs. */
class VirtualWaitTest {
    private static final String OPTIONS = "wait=20ms,lock=1ms";
    private static final String READY = "STATE_WAITING_FOR_CARRIER";
    private static final int ACTIVE = 200;
    /** More than the agent follows one by one. */
    private static final int WAITERS = 3000;
    private static final Map<String, String> STATES = Map.of("sleep", "STATE_SLEEPING", "nap", "STATE_SLEEPING",
            "park", "STATE_PARKED", "read", "STATE_PARKED_FOR_IO", "lock", "STATE_PARKED", "hold", "STATE_SLEEPING",
            "await", "STATE_IN_OBJECT_WAIT", "enter", "STATE_BLOCKED_ON_MONITOR_ENTER");

    static List<Jdk> jdks() {
        return Cases.jdksFrom(21, "virtual threads");
    }

    private static Jdk newest() {
        return jdks().get(jdks().size() - 1);
    }

    /** Every collector, and with those that can have them the other layouts of objects. */
    static List<Arguments> heaps() throws Exception {
        List<Arguments> rows = new ArrayList<>();
        for (Jdk jdk : jdks()) {
            for (Collector collector : Collector.of(jdk)) {
                rows.add(Arguments.of(jdk, collector, collector == Collector.G1 ? "-XX:-UseCompressedOops"
                        : jdk.version() >= 24 && rows.size() % 2 == 0 ? jdk.otherHeaders() : "-Xmixed"));
            }
        }
        return rows;
    }

    private static Jvm sites(Jdk jdk, Object... arguments) {
        return new Jvm(jdk, Stream.concat(Stream.of("VirtualWaitSites"), Stream.of(arguments)).toArray())
                .flags("-Xmx256m", "-XX:TieredStopAtLevel=1");
    }

    private static Run plain(Jdk jdk) throws Exception {
        return sites(jdk, 4, ACTIVE, 0).sampled(OPTIONS).recordOnce();
    }

    private static Samples unmounted(Recording recording) {
        return recording.blocked().where(sample -> sample.thread() != null && sample.thread().getBoolean("virtual"));
    }

    private static Stream<RecordedEvent> lockEvents(Recording recording, String method) {
        return Stream.of("jdk.JavaMonitorEnter", "jdk.ThreadPark").flatMap(type -> recording.events(type).stream())
                .filter(event -> Stack.of(event.getStackTrace()).holds(method));
    }

    private static long lockNanos(Recording recording, String method) {
        return lockEvents(recording, method).mapToLong(event -> event.getLong("weight")).sum();
    }

    /** On a loaded machine there are few rounds, and so chance can exceed `share`. */
    private static void assertNear(long truth, long nanos, double share, Samples samples, String what) {
        double count = samples.effectiveCount();
        assertEquals(truth, nanos, truth * Math.max(share, count < 30 ? 0 : SamplingError.ofCount(count) / count),
                what + " in " + samples.count() + " samples");
    }

    private static void assertSitesMatch(Run run, double share) {
        Map<String, Long> truths = run.outcome().numbers();
        assertTrue(truths.keySet().containsAll(Set.of("sleep", "nap", "park", "read", "lock", "hold")));
        for (String site : STATES.keySet()) {
            Samples samples = run.wall().holding("VirtualWaitSites." + site);
            if (truths.containsKey(site)) assertNear(truths.get(site), samples.nanos(), share, samples, site);
        }
    }

    @ParameterizedTest
    @MethodSource("jdks")
    void eachSiteHasTheTimeThatTheProgramMeasured(Jdk jdk) throws Exception {
        assertSitesMatch(plain(jdk), 0.1);
    }

    @ParameterizedTest
    @MethodSource("jdks")
    void eachKindOfWaitHasItsStateAndAWholeStack(Jdk jdk) throws Exception {
        Samples all = unmounted(plain(jdk).recording());

        assertAll(all, sample -> sample.stack().names().contains("jdk.internal.vm.Continuation.enter")
                && !sample.stack().isMarked() && sample.virtualThread().getId() == sample.thread().getId());
        for (String site : STATES.keySet()) {
            Samples there = all.holding("VirtualWaitSites." + site).where(sample -> !sample.state().equals(READY));
            if (site.equals("enter")) there = there.lacking("VirtualWaitSites.hold");
            if (jdk.version() >= 24 || !site.matches("await|enter")) {
                assertShare(0.9, there, sample -> sample.state().equals(STATES.get(site)));
            }
        }
    }

    @ParameterizedTest
    @MethodSource("jdks")
    void lockHasTheWaitsForLocksAndNoOthers(Jdk jdk) throws Exception {
        Run run = plain(jdk);
        Recording recording = run.recording();

        assertNear(run.number("lock"), lockNanos(recording, "VirtualWaitSites.lock"), 0.1,
                run.wall().holding("VirtualWaitSites.lock"), "lock");
        assertEquals(Set.of("java.util.concurrent.locks.ReentrantLock$NonfairSync"),
                lockEvents(recording, "VirtualWaitSites.lock").map(event -> event.getClass("parkedClass").getName())
                        .collect(Collectors.toSet()));
        assertEquals(0, lockEvents(recording, "java.lang.VirtualThread.sleepNanos").count());
        Samples entering = run.wall().holding("VirtualWaitSites.enter").lacking("VirtualWaitSites.hold");
        if (jdk.version() >= 24) {
            assertNear(entering.nanos(), lockNanos(recording, "VirtualWaitSites.enter"), 0.1, entering, "enter");
        }
        MissionControl.assertReadsAll(run.file());

        Path portable = run.file().resolveSibling("locks.jfr");
        Tool.run("convert", run.file(), "--view", "lock", "--portable", "-o", portable).succeeded();
        long waited = lockNanos(recording, "VirtualWaitSites.lock");
        assertEquals(waited, Recording.read(portable).wall().holding("VirtualWaitSites.lock").nanos(), 0.02 * waited);
    }

    @ParameterizedTest
    @MethodSource("jdks")
    void eachLockHasItsNumberAndItsWaitersReachBlame(Jdk jdk) throws Exception {
        Recording recording = plain(jdk).recording();

        for (String site : jdk.version() >= 24 ? List.of("lock", "enter") : List.of("lock")) {
            Map<Long, Long> waited = lockEvents(recording, "VirtualWaitSites." + site).collect(Collectors.groupingBy(
                    event -> event.getLong("address"), Collectors.summingLong(event -> event.getLong("weight"))));
            long total = lockNanos(recording, "VirtualWaitSites." + site);
            assertTrue(waited.getOrDefault(0L, 0L) < total / 100, waited::toString);
            assertTrue(waited.size() >= ACTIVE / 20 && waited.size() <= 2 * ACTIVE / 20, waited::toString);
            long blamed = recording.events("sampler.LockBlame").stream()
                    .filter(event -> waited.containsKey(event.getLong("address")))
                    .mapToLong(event -> event.getLong("weight")).sum();
            assertEquals(total, blamed, total * 0.25, site);
        }
    }

    @ParameterizedTest
    @MethodSource("heaps")
    void everyHeapIsReadWhileItIsCollected(Jdk jdk, Collector collector, String layout) throws Exception {
        Run run = collector.in(sites(jdk, 2, 60, 0, "garbage", "requests")).flags(layout).sampled(OPTIONS).record();

        Samples serving = run.wall().holding("VirtualWaitSites.serve");
        long truth = Stream.of("sleep", "nap", "park", "read", "lock", "hold").mapToLong(run::number).sum();
        Samples outsideMonitors = serving.lacking("VirtualWaitSites.await").lacking("VirtualWaitSites.enter");
        long inMonitor = serving.holding("VirtualWaitSites.enter").holding("VirtualWaitSites.hold").nanos();
        assertNear(truth, outsideMonitors.nanos() + inMonitor, 0.1, outsideMonitors, "all sites");
        assertAll(unmounted(run.recording()), sample -> !sample.stack().isMarked());
    }

    static List<String> ages() {
        return List.of("requests", "oldest");
    }

    @ParameterizedTest
    @MethodSource("ages")
    void activeThreadsAreFoundAmongManyIdleOnesAfterAnAttach(String age) throws Exception {
        try (RunningJvm jvm = new RunningJvm(sites(newest(), 5, ACTIVE, 20_000, age, "attach"))) {
            jvm.tool("start", OPTIONS + ",file=" + jvm.file(Jvm.FILE));
            jvm.child().send("");
            Run run = jvm.finish();

            assertSitesMatch(run, 0.2);
            Samples idle = run.blocked().holding("VirtualWaitSites.idle");
            assertEquals(20_000.0 * length(run), idle.nanos(), 2_000.0 * length(run));
            assertTrue(idle.count() < idle.nanos() / 10e9, idle::toString);
            String report = Tool.run("report", run.file(), "--view", "wall").succeeded().out();
            assertContains(report, "VirtualWaitSites.sleep", "a subset was sampled");
        }
    }

    private static Jvm waiting(Jdk jdk, int waiters) {
        return new Jvm(jdk, "WaitingVirtualThreads", waiters).withApi();
    }

    /** Records for a while after an attach. */
    private static Run record(RunningJvm jvm, String options) throws Exception {
        Path file = jvm.file("part-" + System.nanoTime() + ".jfr");
        return new Run(jvm.tool("record", options, "-d", "2s", "-o", file), Recording.read(file));
    }

    private static Set<String> names(Samples samples) {
        return samples.list().stream().map(Sample::threadName).collect(Collectors.toSet());
    }

    /** How long the recording was, as one thread that waited throughout shows. */
    private static long length(Run run) {
        return run.wall().onThread("main").nanos();
    }

    @ParameterizedTest
    @MethodSource("jdks")
    void threadsOfEveryContainerHaveTheirTimeNameAndTraceAndAreNotKeptAlive(Jdk jdk) throws Exception {
        try (RunningJvm jvm = new RunningJvm(waiting(jdk, 0))) {
            Run run = record(jvm, OPTIONS);

            Samples all = unmounted(run.recording());
            assertEquals(Set.of("root", "tagged-ü", "per-task", "pooled", "scoped", "nested", "second-scope",
                    "abandoned"), names(all));
            for (String name : names(all)) assertEquals(length(run), all.onThread(name).nanos(), length(run) / 10.0);
            assertEquals(1, all.share(sample -> sample.context()
                    .equals(sample.threadName().startsWith("tagged") ? Context.of("odd", 7) : Context.NONE)));
            assertFalse(Tool.run("report", run.file(), "--view", "wall").out().contains("Limit"));

            jvm.tool("start", "ring=on,thread=tagged-?*+pooled,flush=100ms");
            assertNone(unmounted(jvm.dump()));
            jvm.tool("set", OPTIONS);
            jvm.awaitMore("blockedTime", 200_000_000);
            assertEquals(Set.of("tagged-ü", "pooled"), names(unmounted(jvm.dump())));
            jvm.child().send("");
            jvm.child().awaitOutput("collected=");
            assertContains(jvm.child().output(), "collected=1");
        }
    }

    @ParameterizedTest
    @MethodSource("jdks")
    void thousandsOfWaitsForLocksFromBeforeTheAttachHaveTheirTime(Jdk jdk) throws Exception {
        try (RunningJvm jvm = new RunningJvm(waiting(jdk, WAITERS))) {
            Run run = record(jvm, OPTIONS);

            long truth = WAITERS * length(run);
            for (String method : jdk.version() >= 24 ? List.of("acquire", "enter") : List.of("acquire")) {
                String name = "WaitingVirtualThreads." + method;
                assertEquals(truth, run.wall().holding(name).nanos(), truth * 0.1, name);
                assertEquals(truth, lockNanos(run.recording(), name), truth * 0.1, name);
            }
            lockEvents(run.recording(), "WaitingVirtualThreads.enter").forEach(event ->
                    assertEquals("WaitingVirtualThreads$Ledger", event.getClass("monitorClass").getName()));
        }
    }

    @Test
    void waitsForAMonitorThatTheHooksTimeAreCountedOnceThoughTheyNeverEnd() throws Exception {
        Jdk jdk = Cases.jdksFrom(24, "virtual threads that leave their carriers in monitors").get(0);
        try (RunningJvm jvm = new RunningJvm(waiting(jdk, WAITERS).sampled(OPTIONS))) {
            jvm.awaitMore("blockedTime", 2 * WAITERS * 5_000_000_000L);
            Run run = jvm.finish();

            long truth = run.wall().holding("WaitingVirtualThreads.enter").nanos();
            long recorded = lockNanos(run.recording(), "WaitingVirtualThreads.enter");
            assertEquals(truth, recorded, truth * 0.1);
            // The recording ends after the program's own count, so it has all of that, whenever the last sweep was.
            assertTrue(recorded > 0.99 * run.number("enter"), recorded + " of " + run.number("enter"));
        }
    }

    @Test
    void theReportSaysSoIfTheJdkDoesNotListAllThreads() throws Exception {
        try (RunningJvm jvm = new RunningJvm(waiting(newest(), 0).flags("-Djdk.trackAllThreads=false"))) {
            Run run = record(jvm, OPTIONS);

            assertTrue(names(unmounted(run.recording())).containsAll(Set.of("per-task", "pooled", "scoped")));
            assertContains(Tool.run("report", run.file(), "--view", "wall").out(), "jdk.trackAllThreads=false");
        }
    }

    @Test
    void topNamesPinningAndLeavesIdleThreadsOutFromItsFirstTable() throws Exception {
        try (RunningJvm jvm = new RunningJvm(new Jvm(newest(), "IdleAndPinned"))) {
            String tables = jvm.tool("top", "--view", "wall", "-d", "1500ms").out().replaceAll("\\s+", " ");

            assertContains(tables, "Pinned: ", "100.0% by class initialisation in IdleAndPinned$Settings.<clinit>");
            assertFalse(tables.contains("IdleAndPinned.idle"), tables);
        }
    }

    private static void assertPinned(Run run, String name, String frame, String marker) {
        Samples samples = run.blocked().holding(frame).holding("PinnedVirtualThreads.sleep")
                .where(sample -> !sample.waitsForCpu());
        assertEquals(1, samples.share(sample -> {
            List<String> frames = sample.stack().names();
            long markers = frames.stream().filter(each -> each.contains("[pinned")).count();
            return marker == null ? markers == 0 && sample.thread().getBoolean("virtual")
                    : markers == 1 && frames.get(frames.indexOf(frame) + 1).endsWith(marker);
        }), samples::toString);
        assertEquals(run.number(name), run.wall().holding(frame).holding("PinnedVirtualThreads.sleep").nanos(),
                run.number(name) * 0.2, name);
    }

    @ParameterizedTest
    @MethodSource("jdks")
    void pinningIsNamedWithItsFrameAndTheThreadsThatLackedACarrier(Jdk jdk) throws Exception {
        Run run = new Jvm(jdk, "PinnedVirtualThreads").sampled(OPTIONS)
                .flags("-Djdk.virtualThreadScheduler.parallelism=1", "-Djdk.reflect.useNativeAccessorOnly=true")
                .record();

        String monitor = jdk.version() >= 24 ? null : "[pinned: synchronized]";
        assertPinned(run, "block", "PinnedVirtualThreads.inBlock", monitor);
        assertPinned(run, "method", "PinnedVirtualThreads.inMethod", monitor);
        assertPinned(run, "native", "jdk.internal.reflect.DirectMethodHandleAccessor$NativeAccessor.invoke0",
                "[pinned: native frame]");
        assertPinned(run, "initialiser", "PinnedVirtualThreads$Settings.<clinit>", "[pinned: class initialisation]");
        assertEquals(run.number("ready"), run.blocked().where(sample -> sample.state().equals(READY)).nanos(),
                run.number("ready") * 0.1);
        assertContains(Tool.run("report", run.file(), "--json").succeeded().out(), "\"pinned-carrier\"",
                "\"reason\": \"class initialisation\"");
    }
}
