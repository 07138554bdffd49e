package tests.agent.lifecycle;

import static harness.Installation.BUILT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.support.Checks.assertContains;

import harness.Child;
import harness.Collector;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Recording;
import harness.Run;
import harness.RunningJvm;
import harness.SafepointBlocker;
import harness.SamplingError;
import harness.Tool;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tests.agent.lifecycle.Subscribers.Subscriber;
import tests.support.OnEveryJdk;

/** What record, run and top take without being asked: allocations, locks, and what the view needs. */
class OptionalSourcesTest {
    private static final long ALLOC = 2 << 20;
    private static final long LOCK = 1_000_000;

    private static long allocOn(Jdk jdk) {
        return jdk.version() >= 11 ? ALLOC : 0;
    }

    private static void assertSettings(long alloc, long lock, Recording recording) {
        assertEquals(List.of(alloc, lock), List.of(recording.settings().getLong("allocInterval"),
                recording.settings().getLong("lockThreshold")));
    }

    private static void assertQuiet(Outcome outcome) {
        assertFalse(outcome.err().matches("(?s).*(warning: |alloc|lock).*"), outcome::toString);
    }

    private static Recording recordBriefly(RunningJvm jvm, Object... more) throws Exception {
        List<Object> words = new ArrayList<>(List.of("-d", "300ms", "-o", Jvm.FILE));
        words.addAll(List.of(more));
        Outcome outcome = jvm.tool("record", words.toArray());
        assertQuiet(outcome);
        return Run.of(outcome).recording();
    }

    private static Jvm hoarding(Jdk jdk) {
        return new Jvm(jdk, "Hoarding");
    }

    @OnEveryJdk
    void aPlainRecordTakesLocksAndWhereItCanAllocations(Jdk jdk) throws Exception {
        try (Subscribers jvm = new Subscribers(jdk, 500)) {
            Subscriber plain = jvm.record();
            jvm.step();
            jvm.step();
            Outcome outcome = plain.interrupt();
            Recording recording = Run.of(outcome).recording();

            assertQuiet(outcome);
            assertSettings(allocOn(jdk), LOCK, recording);
            assertTrue(Tool.total(Tool.collapse(recording.file(), "--view", "lock", "--unit", "ns"),
                    "Steps$Lengthy") >= 490_000_000);
            long bytes = Tool.total(Tool.collapse(recording.file(), "--view", "alloc"), "Steps.allocate;");
            assertEquals(jdk.version() >= 11 ? plain.bytes() : 0, bytes,
                    ALLOC * SamplingError.ofCount((double) plain.bytes() / ALLOC));
        }
    }

    @Test
    void namedOptionsWinAlsoThoseOfTheAgentpath() throws Exception {
        try (RunningJvm jvm = new RunningJvm(hoarding(Jdk.usual()).agent("start=off,lock=off"))) {
            assertSettings(ALLOC, 0, recordBriefly(jvm));
            assertSettings(0, 5 * LOCK, recordBriefly(jvm, "alloc=off,lock=5ms"));
            assertSettings(64 << 10, 0, recordBriefly(jvm, "alloc=64k"));
        }
    }

    @Test
    void aHeapSamplerThatIsTakenIsAnErrorOnlyIfItWasAskedFor() throws Exception {
        Jvm launch = hoarding(Jdk.usual()).flags("-agentpath:" + Project.PROGRAMS.resolve("libother_agent.so"));
        try (RunningJvm jvm = new RunningJvm(launch)) {
            assertSettings(0, LOCK, recordBriefly(jvm));
            assertFalse(jvm.tool("status").out().contains("heap sampler"));
            for (String asked : List.of("alloc=1m", "--view=alloc")) {
                Outcome refused = Tool.run("record", jvm.child().pid(), asked, "-d", "1s");
                assertEquals(1, refused.status());
                assertContains(refused.err(), "another agent has the JVM's heap sampler");
            }
        }
    }

    @OnEveryJdk
    void afterwardsAnotherAgentFindsTheHeapSamplerAsItWas(Jdk jdk) throws Exception {
        assumeTrue(jdk.version() >= 11, "this JDK has no heap sampler");
        try (RunningJvm jvm = new RunningJvm(hoarding(jdk))) {
            assertSettings(ALLOC, LOCK, recordBriefly(jvm));
            jvm.child().await("the sources' end", () -> !jvm.tool("status", "--json").out().contains("switching"));
            jvm.child().send("sample");

            double expected = 4_000_000.0 * 104 / (512 << 10);
            assertEquals(expected, jvm.child().finish().succeeded().number("samples"),
                    0.1 * expected + SamplingError.ofCount(expected));
        }
    }

    @Test
    void aFollowerAddsThemForItselfUntilTheRecordingsUserSetsThem() throws Exception {
        try (Subscribers jvm = new Subscribers(Jdk.usual(), 200)) {
            Subscriber own = jvm.start("interval=5ms,lock=20ms");
            Subscriber follower = jvm.record();
            BUILT.run("set", jvm.pid(), "interval=4ms").succeeded();
            assertContains(jvm.status(), "\"options\": \"java=4ms,native=4ms,alloc=2mb,lock=20ms,pauses=on\"");
            jvm.step();
            BUILT.run("set", jvm.pid(), "alloc=off").succeeded();
            assertContains(jvm.status(), "\"combined\": \"java=4ms,native=4ms,lock=20ms,pauses=on\"");
            while (jvm.status().contains("switching")) Thread.sleep(10);

            assertNotEquals(List.of(), follower.leave().events("jdk.ObjectAllocationSample"));
            assertEquals(List.of(), own.leave().events("jdk.ObjectAllocationSample"));
        }
    }

    @Test
    void aFollowerGetsWhatItsViewNeedsAndKeepsTheRest() throws Exception {
        try (RunningJvm jvm = new RunningJvm(hoarding(Jdk.usual()).agent("ring=on,interval=5ms,alloc=64k"))) {
            Recording wall = recordBriefly(jvm, "--view", "wall");

            assertEquals(50_000_000, wall.settings().getLong("waitInterval"));
            assertEquals(5_000_000, wall.settings().getLong("javaInterval"));
            assertSettings(64 << 10, LOCK, recordBriefly(jvm, "--view", "alloc"));
        }
    }

    @Test
    void aStuckJvmIsRecordedWithoutThem() throws Exception {
        try (RunningJvm jvm = SafepointBlocker.stuck(Jdk.usual(), "start=off")) {
            Outcome outcome = jvm.tool("record", "-d", "300ms", "-o", Jvm.FILE);

            assertFalse(outcome.err().contains("alloc"), outcome::toString);
            assertSettings(0, 0, Run.of(outcome).recording());
        }
    }

    @Test
    void theyDoNotMakeAStopWaitForAJvmThatHasGotStuckSince() throws Exception {
        try (RunningJvm jvm = SafepointBlocker.stuck(Jdk.usual(), "once:file=" + Jvm.FILE)) {
            jvm.tool("stop");

            assertSettings(ALLOC, LOCK, Recording.read(jvm.file(Jvm.FILE)));
            assertFalse(jvm.child().output().contains("released"));
        }
    }

    @OnEveryJdk
    void runTakesThemToo(Jdk jdk) throws Exception {
        Outcome outcome = BUILT.run("run", "-o", Jvm.FILE, "--", jdk.program("java"), "-cp", Project.PROGRAMS, "Hello");

        assertEquals(List.of(), outcome.succeeded().agentLines());
        assertSettings(allocOn(jdk), LOCK, Run.of(outcome).recording());
        assertSettings(0, 0, Run.of(BUILT.run("run", "alloc=off", "lock=off", "-o", Jvm.FILE, "--",
                jdk.program("java"), "-cp", Project.PROGRAMS, "Hello").succeeded()).recording());
    }

    /** The sampler of older JDKs gives the site after a huge array up to one of its intervals, a quarter of `leak`. */
    @Test
    void aStormOfLargeObjectsDoesNotTradeItsSitesSharesForCost() throws Exception {
        Outcome outcome = BUILT.run("run", "-o", Jvm.FILE, "--", Jdk.usual().program("java"), "-XX:+UseG1GC", "-Xmx1g",
                "-Drounds=2000", "-cp", Project.PROGRAMS + ":" + Project.API, "Allocating").succeeded();
        Map<String, Long> stacks = Tool.collapse(outcome.folder().resolve(Jvm.FILE), "--view", "alloc");

        for (String site : List.of("small", "medium", "huge", "leak")) {
            double bytes = outcome.number(site);
            assertEquals(bytes, Tool.total(stacks, "Allocating." + site + ";"),
                    2000 * ALLOC / 8.0 + 2 * ALLOC * SamplingError.ofCount(bytes / ALLOC), site);
        }
    }

    @Test
    void topTakesThemToo() throws Exception {
        try (RunningJvm jvm = new RunningJvm(hoarding(Jdk.usual()));
                Child top = BUILT.start("top", jvm.child().pid())) {
            top.await("its subscription", () -> jvm.tool("status", "--json").out().contains("alloc=2mb,lock=1ms"));
            top.terminate();

            assertContains(jvm.tool("top", "--view", "alloc", "-d", "1s").out(), "byte[]");
        }
    }

    static List<Object[]> collectors() throws Exception {
        List<Object[]> all = new ArrayList<>();
        for (Jdk jdk : Jdk.all()) {
            if (jdk.version() >= 11) Collector.of(jdk).forEach(collector -> all.add(new Object[] {jdk, collector}));
        }
        return all;
    }

    /** The heap is so large that the JVM would start no collection by itself. */
    @ParameterizedTest
    @MethodSource("collectors")
    void theLiveViewNamesALeakInAJvmThatSeldomCollects(Jdk jdk, Collector collector) throws Exception {
        Jvm launch = collector.in(hoarding(jdk)).flags("-Xms3g", "-Xmx3g", "-Xmn2g", "-verbose:gc");
        try (RunningJvm jvm = new RunningJvm(launch)) {
            Map<String, Long> stacks = Tool.parseCollapsed(
                    jvm.tool("record", "--view", "live", "-d", "5s", "--format", "collapsed").out());

            assertTrue(Tool.total(stacks, "Hoarding.leak;") > 3 * Tool.total(stacks, "Hoarding.discard;"),
                    stacks::toString);
            assertFalse(jvm.child().output().contains("Pause Full"), jvm.child().output());
        }
    }
}
