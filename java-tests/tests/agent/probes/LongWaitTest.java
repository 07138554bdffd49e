package tests.agent.probes;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;

import harness.Child;
import harness.Collector;
import harness.IngestServer;
import harness.Jdk;
import harness.Jvm;
import harness.Project;
import harness.Recording;
import harness.Run;
import harness.RunningJvm;
import harness.SafepointBlocker;
import harness.Stack;
import harness.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tests.support.OnEveryJdk;

/** Waits for locks that begin before a recording, or go on after it. */
class LongWaitTest {
    /** How far a recorded start or end may be from the program's, which also holds its waits for a CPU. */
    private static final double SLACK = 100e6;
    /** How far two clocks of a recording, or of the tool, may differ. */
    private static final double ROUNDING = 2e6;

    /** The method in which a thread waits, and the lock's class. */
    private record Site(String method, String type) { }

    private static final Map<String, Site> DEADLOCKED = Map.of(
            "wantsLeft", new Site("crossMonitors", "LongWaits$Left"),
            "wantsRight", new Site("crossMonitors", "LongWaits$Right"),
            "wantsFair", new Site("crossLocks", "java.util.concurrent.locks.ReentrantLock$FairSync"),
            "wantsUnfair", new Site("crossLocks", "java.util.concurrent.locks.ReentrantLock$NonfairSync"));
    private static final Map<String, Site> HELD = Map.of(
            ".monitor", new Site("enter", "LongWaits$Held"),
            ".lock", new Site("acquire", "java.util.concurrent.Semaphore$NonfairSync"));

    /** In nanoseconds since 1970. */
    private record Span(long from, long to) {
        long nanos() {
            return to - from;
        }
    }

    private static long nanos(Instant time) {
        return Duration.between(Instant.EPOCH, time).toNanos();
    }

    private static long now() {
        return nanos(Instant.now());
    }

    private static void command(RunningJvm jvm, String command) throws Exception {
        jvm.child().send(command);
        jvm.child().awaitOutput("done " + command);
    }

    private static Stream<RecordedEvent> events(Recording recording) {
        return Stream.of("jdk.JavaMonitorEnter", "jdk.ThreadPark").flatMap(type -> recording.events(type).stream())
                .sorted(Comparator.comparing(RecordedEvent::getStartTime));
    }

    /** Checks that the thread's events at the site are the parts of one wait, with no gap or overlap. */
    private static Span waitOf(Recording recording, String thread, Site site) {
        List<RecordedEvent> parts = events(recording).filter(part -> thread.equals(part.getThread().getJavaName())
                && part.getClass(part.hasField("monitorClass") ? "monitorClass" : "parkedClass").getName()
                        .equals(site.type())).toList();
        assertFalse(parts.isEmpty(), () -> thread + " is not among " + events(recording).toList());
        long before = parts.get(0).getLong("waitedBefore");
        long total = 0;
        for (RecordedEvent part : parts) {
            Stack stack = Stack.of(part.getStackTrace());
            assertTrue(stack.holdsInOrder("java.lang.Thread.run", "LongWaits." + site.method()), stack::toString);
            assertEquals(Stack.of(parts.get(0).getStackTrace()).names(), stack.names());
            assertEquals(before + total, part.getLong("waitedBefore"), parts::toString);
            assertEquals(part.getDuration().toNanos(), part.getLong("weight"));
            total += part.getDuration().toNanos();
        }
        long from = nanos(parts.get(0).getStartTime());
        return new Span(from, from + total);
    }

    private static Span extent(Recording recording) {
        List<RecordedEvent> flushes = recording.events("sampler.Health");
        return new Span(nanos(recording.settings().getStartTime()),
                nanos(flushes.get(flushes.size() - 1).getStartTime()));
    }

    /** The deadlocked threads wait from the recording's start to its end, which is no sooner than `until`. */
    private static void assertDeadlocked(Recording recording, long until) {
        Span whole = extent(recording);
        DEADLOCKED.forEach((thread, site) -> {
            Span wait = waitOf(recording, thread, site);
            assertEquals(whole.from(), wait.from(), ROUNDING, thread);
            assertTrue(wait.to() >= until - ROUNDING && wait.to() <= whole.to() + ROUNDING, thread + " " + wait);
        });
        assertTrue(events(recording).noneMatch(part -> "idle".equals(part.getThread().getJavaName())));
    }

    /** The tool's number of waits, or their nanoseconds, in each of the given threads. */
    private static List<Long> totals(Path file, String unit, Set<String> threads, String... flags) throws Exception {
        List<Long> totals = new ArrayList<>();
        // On its way to the lock, a thread can also wait for a class's initialisation lock, which is an int[].
        Map<String, Long> stacks = Tool.collapse(file, Stream.concat(
                Stream.of("--view", "lock", "--threads", "--unit", unit, "--exclude", "int[]"),
                Stream.of(flags)).toArray(String[]::new));
        for (String thread : threads) totals.add(Tool.total(stacks, thread));
        return totals;
    }

    private static void assertEachCountsOnce(Path file, Set<String> threads, String... flags) throws Exception {
        assertEquals(threads.stream().map(thread -> 1L).toList(), totals(file, "samples", threads, flags));
    }

    private static void assertEachLasts(long nanos, Path file, String... flags) throws Exception {
        for (long total : totals(file, "ns", DEADLOCKED.keySet(), flags)) assertEquals(nanos, total, ROUNDING);
        assertEachCountsOnce(file, DEADLOCKED.keySet(), flags);
    }

    @OnEveryJdk
    void afterAnAttachEachWaitCountsOnceForItsPartWithinTheRecording(Jdk jdk) throws Exception {
        try (RunningJvm jvm = new RunningJvm(new Jvm(jdk, "LongWaits").checkingJni())) {
            command(jvm, "hold early");
            jvm.tool("start", "lock=1ms,ring=on,flush=1m,file=" + jvm.file(Jvm.FILE));
            command(jvm, "hold late");
            command(jvm, "collect");
            Thread.sleep(400);
            long dumped = now();
            assertDeadlocked(jvm.dump(), dumped);
            Recording last = jvm.dump("--last", "300ms");
            DEADLOCKED.forEach((thread, site) -> {
                assertEquals(extent(last).to() - 300e6, waitOf(last, thread, site).from(), ROUNDING, thread);
            });
            assertEachCountsOnce(last.file(), DEADLOCKED.keySet());
            Thread.sleep(400);
            command(jvm, "release late");
            command(jvm, "release early");
            Thread.sleep(300);
            long stopped = now();
            jvm.tool("stop");

            Run run = jvm.finish();
            assertDeadlocked(run.recording(), stopped);
            HELD.forEach((kind, site) -> {
                Span early = waitOf(run.recording(), "early" + kind, site);
                Span late = waitOf(run.recording(), "late" + kind, site);
                assertEquals(extent(run.recording()).from(), early.from(), ROUNDING, kind);
                assertEquals(run.number("early" + kind + ".to"), early.to(), SLACK, kind);
                assertEquals(run.number("late" + kind + ".from"), late.from(), SLACK, kind);
                assertEquals(run.number("late" + kind + ".to"), late.to(), SLACK, kind);
            });
            assertEachCountsOnce(run.file(), Set.of("early.monitor", "early.lock", "late.monitor", "late.lock"));
            assertEachLasts(200_000_000, run.file(), "--from", "+100ms", "--to", "+300ms");
        }
    }

    @OnEveryJdk
    void fromStartUpEachRotatedFileAndEachToolHasItsPartAndTheExitTheRest(Jdk jdk) throws Exception {
        Path folder = Project.newFolder();
        try (RunningJvm jvm = new RunningJvm(new Jvm(jdk, "LongWaits")
                .agent("lock=1ms,flush=100ms,rotate=300ms,file=" + folder.resolve("%n.jfr")))) {
            long ready = now();
            Recording joined = Run.of(jvm.tool("record", "lock=50ms", "-d", "700ms", "-o", Jvm.FILE)).recording();
            assertDeadlocked(joined, extent(joined).from() + 700_000_000);
            DEADLOCKED.forEach((thread, site) ->
                    assertEquals(0, waitOf(joined, thread, site).from() - extent(joined).from(), 1e3, thread));
            assertEachCountsOnce(joined.file(), DEADLOCKED.keySet());
            long exited = now();
            Span deadlock = new Span(jvm.child().finish().succeeded().number("deadlock"), now());

            Path all = Project.newFolder().resolve(Jvm.FILE);
            Tool.run("convert", folder, "-o", all).succeeded();
            Recording merged = Recording.read(all);
            DEADLOCKED.forEach((thread, site) -> {
                Span wait = waitOf(merged, thread, site);
                assertTrue(wait.from() >= deadlock.from() - ROUNDING && wait.from() <= ready, thread + " " + wait);
                assertTrue(wait.to() >= exited - ROUNDING && wait.to() <= deadlock.to(), thread + " " + wait);
            });
            assertEachCountsOnce(folder, DEADLOCKED.keySet());
            try (Stream<Path> files = Files.list(folder)) {
                assertEachCountsOnce(folder.resolve(files.count() - 2 + ".jfr"), DEADLOCKED.keySet());
            }
        }
    }

    static List<Arguments> heaps() throws Exception {
        List<Arguments> rows = new ArrayList<>();
        for (Jdk jdk : Jdk.all()) {
            for (Collector collector : Collector.of(jdk)) {
                if (collector.movesConcurrently()) rows.add(Arguments.of(jdk, collector, "-Xmx256m"));
            }
            if (jdk.version() == 8) rows.add(Arguments.of(jdk, Collector.SERIAL, "-XX:-UseCompressedOops"));
            if (jdk.version() >= 24) rows.add(Arguments.of(jdk, Collector.G1, jdk.otherHeaders()));
        }
        return rows;
    }

    @ParameterizedTest
    @MethodSource("heaps")
    void theLocksAreFoundAfterTheCollectorHasMovedThem(Jdk jdk, Collector collector, String flag) throws Exception {
        try (RunningJvm jvm = new RunningJvm(collector.in(new Jvm(jdk, "LongWaits")).flags(flag).agent("start=off"))) {
            command(jvm, "collect");
            Recording recording = Run.of(jvm.tool("record", "lock=1ms", "-d", "100ms", "-o", Jvm.FILE)).recording();

            DEADLOCKED.forEach((thread, site) -> assertTrue(waitOf(recording, thread, site).nanos() > 0));
        }
    }

    @Test
    void aWaitCountsFromWhenLockIsSetUntilItIsUnsetAndOnceAcrossOtherThresholds() throws Exception {
        try (RunningJvm jvm = new RunningJvm(new Jvm(Jdk.usual(), "LongWaits").sampled(""))) {
            List<Span> changes = new ArrayList<>();
            for (String threshold : List.of("1ms", "600ms", "10ms", "off")) {
                Thread.sleep(threshold.equals("10ms") ? 600 : 300);
                long before = now();
                jvm.tool("set", "lock=" + threshold);
                changes.add(new Span(before, now()));
            }
            Thread.sleep(200);

            Run run = jvm.finish();
            DEADLOCKED.forEach((thread, site) -> {
                Span wait = waitOf(run.recording(), thread, site);
                assertTrue(wait.from() >= changes.get(0).from() && wait.from() <= changes.get(0).to(), thread);
                assertTrue(wait.to() >= changes.get(3).from() && wait.to() <= changes.get(3).to(), thread);
            });
            assertEachCountsOnce(run.file(), DEADLOCKED.keySet());
        }
    }

    @Test
    void topShowsADeadlockAndPushCountsItOnceOverAllPeriods() throws Exception {
        try (RunningJvm jvm = new RunningJvm(new Jvm(Jdk.usual(), "LongWaits").agent("start=off"));
                IngestServer server = new IngestServer(number -> IngestServer.Reply.OK)) {
            assertContains(jvm.tool("top", "lock=1ms", "--view", "lock", "-d", "1200ms").out(), "LongWaits$Left",
                    "ReentrantLock$FairSync");
            try (Child push = server.push(Map.of(), jvm.child().pid(), "lock=1ms,flush=100ms", "--view", "lock",
                    "--every", "200ms")) {
                push.await("three periods", () -> server.requests().size() >= 3);
                push.terminate().succeeded();
            }

            List<Long> counts = new ArrayList<>();
            for (IngestServer.Request request : server.requests()) {
                Path file = Files.write(Project.newFolder().resolve("profile.pb.gz"), request.body());
                String raw = Child.run("go", "tool", "pprof", "-symbolize=none", "-raw", file).succeeded().out();
                List<Long> each = Pattern.compile("(?m)^ +(\\d+) +\\d+: ").matcher(raw).results()
                        .map(sample -> Long.parseLong(sample.group(1))).toList();
                assertEquals(DEADLOCKED.size(), each.size(), raw);
                counts.addAll(each);
            }
            assertEquals(DEADLOCKED.size(), counts.stream().collect(Collectors.summingLong(count -> count)));
        }
    }

    @OnEveryJdk
    void aJvmThatIsStuckAtASafepointShowsItsWaitsForMonitors(Jdk jdk) throws Exception {
        try (RunningJvm jvm = SafepointBlocker.stuck(jdk, "start=off")) {
            Recording recording = Run.of(jvm.tool("record", "lock=1ms", "-d", "700ms", "-o", Jvm.FILE)).recording();

            assertTrue(events(recording).filter(part -> part.getClass("monitorClass").getName().endsWith("$Guard")
                    && Stack.of(part.getStackTrace()).holds("SafepointBlocker.enter"))
                    .mapToLong(part -> part.getLong("weight")).sum() >= 700e6, events(recording).toList()::toString);
            assertFalse(jvm.child().output().contains("released"));
        }
    }
}
