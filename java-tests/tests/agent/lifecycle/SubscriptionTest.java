package tests.agent.lifecycle;

import static harness.Installation.BUILT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.AttachChecks.assertRefused;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertNone;

import harness.Calls;
import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Recording;
import harness.Run;
import harness.Samples;
import harness.SamplingError;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tests.agent.lifecycle.Subscribers.Subscriber;
import tests.support.OnEveryJdk;

/** Several consumers of one JVM at once. */
class SubscriptionTest {
    private static final int LIMIT = 16;
    private static final int STEP_MILLIS = 100;

    /** Consumer 0 is the JVM's own recording. A step, with its two waits for locks, follows each move. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void eachOfThreeGetsExactlyItsOwnStepsInEveryOrderOfJoiningLeavingAndBeingKilled(int first) throws Exception {
        List<String> options = List.of("lock=1ms,thread=work", "lock=500us,java=2ms,wait=off", "wait=5ms,thread=idle");
        List<List<Integer>> orders = orders(List.of(first), 3);
        assertEquals(30, orders.size());
        try (Subscribers jvm = new Subscribers(Jdk.usual(), 4)) {
            for (int i = 0; i < orders.size(); i++) {
                Subscriber[] present = new Subscriber[3];
                for (int who : orders.get(i)) {
                    if (present[who] == null) {
                        present[who] = who == 0 ? jvm.start(options.get(0)) : jvm.record(options.get(who));
                    } else if (who > 0 && (i >> who - 1) % 2 == 1) {
                        present[who].kill();
                    } else {
                        Recording recording = present[who].leave();
                        assertEquals(who == 2 ? 0 : present[who].steps(), waits(recording, "Lengthy").size(),
                                "consumer " + who + " in " + orders.get(i));
                        if (who == 2) assertIdleThroughout(recording);
                    }
                    jvm.step();
                }
                jvm.awaitIdle();
            }
        }
    }

    @OnEveryJdk
    void sixteenGetTheirOwnTotalsSourcesAndThreadsAndOneMoreIsRefused(Jdk jdk) throws Exception {
        boolean hasAlloc = jdk.version() >= 11;
        List<String> kinds = List.of(
                "java=20ms,wait=off",
                "java=1ms,thread=work,lock=1ms",
                "java=5ms,wait=2ms,thread=idle+work" + (hasAlloc ? ",alloc=16k" : ""),
                "interval=off,wait=100ms,lock=45ms",
                "calls=Steps$Calls.first,hot-entries=500,hot-check=sync,depth=2",
                "calls=Steps$Calls.second+Steps$Calls.first",
                "java=8ms,depth=4096,thread=w*,flush=50ms" + (hasAlloc ? ",alloc=512k" : ""),
                "thread=idle,calls=Steps$Calls.second");
        Random random = new Random(jdk.version());
        try (Subscribers jvm = new Subscribers(jdk, STEP_MILLIS)) {
            List<Subscriber> present = new ArrayList<>();
            int own = random.nextInt(LIMIT);
            for (int i = 0; i < LIMIT; i++) {
                String options = kinds.get((i + own) % kinds.size());
                present.add(i == own ? jvm.start(options) : jvm.record(options));
                if (i % 2 == 1) jvm.step();
            }
            assertRefused(BUILT.run("record", jvm.pid(), "java=1ms"), "16 consumers already", "sampler status");
            assertRefused(BUILT.run("top", jvm.pid()), "16 consumers already");
            assertEquals(LIMIT - 1, jvm.status().split("\"command\": \"record\"").length - 1);

            Collections.shuffle(present, random);
            for (int i = 0; i < LIMIT; i++) {
                Subscriber next = present.get(i);
                if (!next.isOwn() && i % 5 == 1) next.kill();
                else assertGotWhatItAskedFor(next, next.leave());
                if (i % 2 == 0) jvm.step();
            }
            jvm.awaitIdle();
            assertEquals("", Files.readString(Path.of("/proc/" + jvm.pid() + "/timers")));
        }
    }

    @Test
    void aFinerConsumerDoesNotShortenARingAndTheAgentFallsBackWhenItLeaves() throws Exception {
        try (Subscribers jvm = new Subscribers(Jdk.usual(), 3 * STEP_MILLIS)) {
            Subscriber own = jvm.start("ring=250,java=10ms,native=off,wait=1s,flush=1h,counters=off,thread=work+idle");
            jvm.step();
            Subscriber finer = jvm.record("interval=500us,wait=1ms,flush=10ms");
            jvm.step();
            assertTrue(finer.leave().wall().count() > 250);
            long taken = jvm.samplesTaken();
            jvm.step();

            assertTrue(jvm.samplesTaken() - taken < 100, "a step has 30 samples at 10 ms, and 600 at 500 us");
            Recording ring = Run.of(BUILT.run("dump", jvm.pid(), "-o", Jvm.FILE).succeeded()).recording();
            assertTrue(ring.wall().count() < 250, ring.wall()::toString);
            assertComputed(own, ring);
        }
    }

    @Test
    void setStopAndDumpAddressTheJvmsOwnRecordingOrElseTheOnlyConsumer() throws Exception {
        try (Subscribers jvm = new Subscribers(Jdk.usual(), STEP_MILLIS)) {
            Subscriber first = jvm.record("java=20ms");
            assertContains(BUILT.run("set", jvm.pid(), "java=15ms,lock=1s").succeeded().out(),
                    "sampler record, pid " + first.pid(), "lock 1s");
            Subscriber second = jvm.record("java=30ms");
            for (String command : List.of("stop", "dump")) {
                assertRefused(BUILT.run(command, jvm.pid()), "no recording of its own", "2 tools");
            }
            assertRefused(BUILT.run("set", jvm.pid(), "java=1ms"), "no recording of its own");

            Subscriber own = jvm.start("java=4ms");
            assertRefused(BUILT.run("start", jvm.pid()), "under way already");
            assertContains(BUILT.run("set", jvm.pid(), "java=5ms").succeeded().out(), "java 5ms");
            assertContains(BUILT.run("status", jvm.pid()).succeeded().out(), "java 5ms", "Consumers",
                    "pid " + first.pid(), "java=15ms", "pid " + second.pid(), "java=30ms", "All together java=5ms");
            jvm.step();

            assertEquals(Set.of(4L, 5L), javaMillis(own.leave()));
            assertEquals(Set.of(20L, 15L), javaMillis(first.leave()));
            BUILT.run("stop", jvm.pid()).succeeded();
            assertEquals(Set.of(30L), javaMillis(second.awaitEnd()));
        }
    }

    @Test
    void toolsWithoutOptionsFollowTheJvmsOwnRecordingAndThoseWithADurationOutlastIt() throws Exception {
        try (Subscribers jvm = new Subscribers(Jdk.usual(), STEP_MILLIS)) {
            Subscriber own = jvm.start("java=4ms,lock=1ms");
            Subscriber timed = jvm.record("--duration=1h");
            Subscriber untilStop = jvm.record();
            try (Child top = BUILT.start("top", jvm.pid())) {
                jvm.awaitConsumer(top);
                BUILT.run("set", jvm.pid(), "java=5ms").succeeded();
                jvm.step();
                own.leave();
                assertEquals(1, waits(untilStop.awaitEnd(), "Lengthy").size());
                jvm.step();

                Recording recording = timed.leave();
                assertEquals(2, waits(recording, "Lengthy").size());
                assertEquals(Set.of(4L, 5L), javaMillis(recording));
                assertContains(jvm.status(), "\"command\": \"top\"");
                assertEquals("", top.terminate().succeeded().err());
            }
        }
    }

    @Test
    void aWarningAboutOneToolsPatternIsPrintedByThatToolAlone() throws Exception {
        try (Subscribers jvm = new Subscribers(Jdk.usual(), STEP_MILLIS)) {
            jvm.start("lock=1s");
            Subscriber typo = jvm.record("calls=Nope.x");
            assertContains(typo.interrupt().err(), "calls=Nope.x: matches no method");

            Outcome other = BUILT.run("record", jvm.pid(), "wait=50ms", "-d", "10ms", "-o", Jvm.FILE).succeeded();
            assertFalse(other.err().contains("Nope"), other::toString);
            assertEquals("", BUILT.run("stop", jvm.pid()).succeeded().err());
        }
    }

    @Test
    void aStreamGetsItsWholeTimeAfterTheFirstConsumerHasLeft() throws Exception {
        try (Subscribers jvm = new Subscribers(Jdk.usual(), STEP_MILLIS)) {
            Subscriber first = jvm.record("wait=10ms");
            try (Child stream = BUILT.through("sh", "-c", "exec \"$0\" \"$@\" > " + Jvm.FILE)
                    .start("stream", jvm.pid(), "-d", "2s")) {
                jvm.awaitConsumer(stream);
                first.kill();
                Outcome outcome = stream.finish().succeeded();

                assertEquals("", outcome.err());
                assertTrue(Run.of(outcome).blocked().onThread("idle").nanos() >= 0.99 * 2e9);
            }
        }
    }

    @Test
    void aConsumerThatCannotBeServedIsRefusedAndTheOthersGoOnUnchanged() throws Exception {
        try (Subscribers jvm = new Subscribers(Jdk.usual(), STEP_MILLIS)) {
            Subscriber first = jvm.record("timer=posix,calls=Steps$Calls.first+" + "a".repeat(600));
            assertRefused(BUILT.run("record", jvm.pid(), "timer=perf"), "timer=perf", "another consumer");
            assertRefused(BUILT.run("record", jvm.pid(), "signal=SIGPROF"), "signal=27", "leave the option out");
            assertRefused(BUILT.run("record", jvm.pid(), "calls=" + "b".repeat(600)), "over 1023 characters");
            assertRefused(BUILT.run("start", jvm.pid(), "java=1ms,file=/proc/absent/a.jfr"), "/proc/absent");
            jvm.step();

            assertEquals(1, jvm.status().split("\"command\"").length - 1);
            assertGotWhatItAskedFor(first, first.leave());
        }
    }

    /** The ways to go on from `start` so that each consumer comes twice: when it joins, and when it goes. */
    private static List<List<Integer>> orders(List<Integer> start, int consumers) {
        if (start.size() == 2 * consumers) return List.of(start);
        return IntStream.range(0, consumers).filter(who -> Collections.frequency(start, who) < 2).boxed()
                .flatMap(who -> {
                    List<Integer> longer = new ArrayList<>(start);
                    longer.add(who);
                    return orders(longer, consumers).stream();
                }).toList();
    }

    private static void assertGotWhatItAskedFor(Subscriber who, Recording recording) {
        RecordedEvent settings = recording.settings();
        String threads = settings.getString("threadFilter");
        boolean hasWork = !threads.equals("idle");
        assertEquals(recording.wall().count(), recording.health("samples"));
        assertEquals(0, recording.health("dropped.*"));
        if (!threads.isEmpty()) {
            Set<String> names = threads.equals("w*") ? Set.of("work") : Set.of(threads.split("\\+"));
            assertNone(recording.wall().where(sample -> !names.contains(sample.threadName())));
        }
        long depth = settings.getLong("depth");
        assertTrue(recording.wall().list().stream().allMatch(sample -> sample.stack().frames().size() <= depth + 1));
        if (settings.getLong("javaInterval") == 0) {
            assertNone(recording.samples());
        } else if (hasWork) {
            assertComputed(who, recording);
        }
        if (settings.getLong("waitInterval") == 0) {
            assertNone(recording.blocked().ofType("sampler.WaitSample"));
        } else if (threads.isEmpty() || threads.contains("idle")) {
            assertIdleThroughout(recording);
        }

        long threshold = settings.getLong("lockThreshold");
        assertEquals(threshold == 0 || !hasWork ? 0 : who.steps(), waits(recording, "Lengthy").size(), who::toString);
        assertTrue(recording.events("jdk.JavaMonitorEnter").stream()
                .allMatch(wait -> wait.getLong("waitedBefore") + wait.getDuration().toNanos() >= threshold),
                who::toString);
        assertAllocated(who, recording);
        assertCounted(who, recording);
    }

    /** The time is all there, in no more samples than the consumer's own interval gives. */
    private static void assertComputed(Subscriber who, Recording recording) {
        long interval = recording.settings().getLong("javaInterval");
        Samples java = recording.samples().onThread("work").where(sample -> sample.isJavaTime());
        Samples computing = java.holding("Split.mix");
        double expected = (double) who.cpuNanos() / interval;
        assertEquals(who.cpuNanos(), computing.nanos(), 0.03 * who.cpuNanos() + (who.steps() + 1) * (interval + 4e6),
                () -> who + ": " + computing);
        assertTrue(computing.count() <= expected + SamplingError.ofCount(expected), () -> who + ": " + computing);
    }

    /** The thread "idle" is parked from the consumer's first chunk to its last. */
    private static void assertIdleThroughout(Recording recording) {
        List<RecordedEvent> flushes = recording.events("sampler.Health");
        long whole = Duration.between(recording.settings().getStartTime(),
                flushes.get(flushes.size() - 1).getStartTime()).toNanos();
        Samples idle = recording.blocked().onThread("idle");
        assertEquals(whole, idle.nanos(), 0.03 * whole + 100e6, idle::toString);
    }

    private static void assertAllocated(Subscriber who, Recording recording) {
        long interval = recording.settings().getLong("allocInterval");
        List<RecordedEvent> all = recording.events("jdk.ObjectAllocationSample");
        if (interval == 0 || recording.settings().getString("threadFilter").equals("idle")) {
            assertEquals(List.of(), all);
            return;
        }
        List<RecordedEvent> ours = all.stream()
                .filter(event -> event.getStackTrace().toString().contains("Steps.allocate")).toList();
        double expected = (double) who.bytes() / interval;
        double bytes = ours.stream().mapToLong(event -> event.getLong("weight")).sum();
        assertEquals(expected, bytes / interval, 0.1 * expected + SamplingError.ofCount(expected), who::toString);
        assertTrue(ours.size() <= 1.1 * expected + SamplingError.ofCount(expected), who::toString);
    }

    private static void assertCounted(Subscriber who, Recording recording) {
        String pattern = recording.settings().getString("callsPattern");
        Map<String, Long> expected = Map.of("Steps$Calls.first", 1000L, "Steps$Calls.second", 2000L).entrySet().stream()
                .filter(each -> pattern.contains(each.getKey()))
                .collect(Collectors.toMap(Map.Entry::getKey, each -> each.getValue() * who.steps()));
        assertEquals(expected, Calls.of(recording).counts().entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, each -> each.getValue().get(0))), who::toString);
        List<RecordedEvent> hot = recording.events("sampler.HotMethod");
        if (who.toString().contains("hot-entries=500")) {
            assertEquals(List.of(500L), hot.stream().map(event -> event.getLong("entries")).toList());
            assertEquals("work", hot.get(0).getThread().getJavaName());
        } else {
            assertEquals(expected.values().stream().filter(count -> count >= 10_000).count(), hot.size(),
                    who::toString);
        }
    }

    /** The first event of each wait. A flush can cut a wait in two. */
    private static List<RecordedEvent> waits(Recording recording, String monitor) {
        return recording.events("jdk.JavaMonitorEnter").stream().filter(event -> event.getLong("waitedBefore") == 0)
                .filter(event -> event.getClass("monitorClass").getName().endsWith(monitor)).toList();
    }

    private static Set<Long> javaMillis(Recording recording) {
        return recording.events("sampler.Settings").stream().map(event -> event.getLong("javaInterval") / 1_000_000)
                .collect(Collectors.toSet());
    }
}
