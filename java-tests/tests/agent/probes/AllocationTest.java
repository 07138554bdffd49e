package tests.agent.probes;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;

import harness.Child;
import harness.Collector;
import harness.Context;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Run;
import harness.SamplingError;
import harness.Stack;
import harness.Tool;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tests.support.Cases;
import tests.support.Checks;
import tests.support.OnEveryJdk;

/** The options alloc and live. */
class AllocationTest {
    private static final int INTERVAL = 32 * 1024;
    private static final Map<String, String> CLASSES =
            Map.of("small", "Allocating$Pair", "medium", "long[]", "huge", "byte[]", "leak", "int[]");

    static List<Jdk> withHeapSampler() {
        return Cases.jdksFrom(11, "allocation samples");
    }

    private static Jvm program(Jdk jdk) {
        return new Jvm(jdk, "Allocating").withApi().flags("-Xmx400m");
    }

    private static Run run(Jdk jdk) throws Exception {
        return program(jdk).sampled("alloc=32k,live").recordOnce();
    }

    private static long bytesAt(List<RecordedEvent> events, String site) {
        return events.stream().filter(event -> Stack.of(event.getStackTrace())
                .holdsInOrder("Allocating.main", "Allocating." + site))
                .mapToLong(event -> event.getLong("weight")).sum();
    }

    static List<RecordedEvent> lastSnapshot(Run run) {
        List<RecordedEvent> all = run.recording().events("sampler.LiveObject");
        Instant last = all.get(all.size() - 1).getStartTime();
        return all.stream().filter(event -> event.getStartTime().equals(last)).toList();
    }

    /** Allows a bias of 5%, plus the sampling error. */
    private static void assertBytes(long truth, long recorded, long interval, String what) {
        assertEquals(truth, recorded, 0.05 * truth + interval * SamplingError.ofCount((double) truth / interval),
                what);
    }

    @ParameterizedTest
    @MethodSource("withHeapSampler")
    void eachSitesBytesAreRightForSmallAndHugeObjects(Jdk jdk) throws Exception {
        Run run = run(jdk);
        Map<String, Long> stacks = Tool.collapse(run.file(), "--view", "alloc");

        CLASSES.forEach((site, type) -> {
            assertBytes(run.number(site), bytesAt(run.recording().events("jdk.ObjectAllocationSample"), site), INTERVAL,
                    site);
            assertBytes(run.number(site), Tool.total(stacks, "Allocating." + site + ";" + type), INTERVAL, type);
        });
        assertBytes(run.number("leak"), Tool.total(Tool.collapse(run.file(), "--view", "alloc", "--tag", "odd"), ""),
                INTERVAL, "tag");
    }

    @ParameterizedTest
    @MethodSource("withHeapSampler")
    void onlyTheLeakIsLive(Jdk jdk) throws Exception {
        Run run = run(jdk);
        List<RecordedEvent> snapshot = lastSnapshot(run);
        Map<String, Long> stacks = Tool.collapse(run.file(), "--view", "live", "--by", "age");

        assertBytes(run.number("leak"), bytesAt(snapshot, "leak"), INTERVAL, "leak");
        assertEquals(0, bytesAt(snapshot, "small") + bytesAt(snapshot, "medium") + bytesAt(snapshot, "huge"));
        assertTrue(snapshot.stream().filter(event -> bytesAt(List.of(event), "leak") > 0)
                .filter(event -> Stack.of(event.getStackTrace()).endsIn("Allocating.leak"))
                .allMatch(event -> Context.of(event).tag().equals("odd") && event.getDuration("objectAge")
                        .toNanos() > 0));
        assertEquals(bytesAt(snapshot, "leak"), Tool.total(stacks, "Allocating.leak;"),
                "earlier snapshots are not added");
        assertEquals(Tool.total(stacks, ""), Tool.total(stacks, "[age="));
        String report = Tool.run("report", run.file(), "--view", "live").succeeded().out();
        assertContains(report, "Ages", "int[]", "old garbage counts");
        assertEquals(jdk.version() == 11,
                report.matches("(?s).*right\\s+after\\s+a\\s+large\\s+array.*"), report);
    }

    /** The leak alone has 12,000 samples, which do not all fit. */
    @Test
    void withTooLittleMemoryFewerObjectsAreTrackedAndTheTotalStays() throws Exception {
        List<Jdk> jdks = withHeapSampler();
        Jdk jdk = jdks.get(jdks.size() - 1);
        Collector collector = Collector.of(jdk).contains(Collector.Z) ? Collector.Z : Collector.G1;
        Run run = collector.in(program(jdk)).sampled("alloc=8k,live,memory=12mb,depth=64").record();
        List<RecordedEvent> snapshot = lastSnapshot(run);

        assertTrue(snapshot.size() > 100 && snapshot.size() < 4000, "" + snapshot.size());
        assertBytes(run.number("leak"), bytesAt(snapshot, "leak"),
                snapshot.stream().mapToLong(event -> event.getLong("weight")).max().orElseThrow(), "leak");
        assertTrue(run.recording().events("sampler.Health").stream()
                .allMatch(event -> event.getLong("memory") <= 12 << 20));
    }

    @Test
    void theJdksViewsReadTheEvents() throws Exception {
        Jdk jdk = Cases.jdksFrom(21, "jfr's views").get(0);
        String view = Child.run(jdk.program("jfr"), "view", "--width", 200, "allocation-by-site", run(jdk).file())
                .succeeded().out();

        assertContains(view, "Allocating.small()", "Allocating.huge()", "%");
    }

    @OnEveryJdk
    void allocOnJdk8AndLiveWithoutAllocAreRefused(Jdk jdk) throws Exception {
        Outcome outcome = new Jvm(jdk, "Burn", 1).sampled(jdk.version() < 11 ? "alloc=512k,quiet" : "live").run();

        assertEquals(jdk.version() < 11 ? 0 : 1, outcome.status(), "only a mistake in the options stops the JVM");
        Checks.assertOneAgentLine(outcome, jdk.version() < 11 ? "use JDK 11 or later" : "alloc=512k");
    }
}
