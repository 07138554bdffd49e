package tests.agent.calls;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertNone;

import harness.Calls;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Recording;
import harness.Run;
import harness.RunningJvm;
import harness.Tool;
import harness.Workload;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tests.support.Cases;
import tests.support.Checks;
import tests.support.OnEveryJdk;

/** Exact counts of entries and back-edges, and hot methods. */
class CallsTest {
    private static Jvm scenario(Jdk jdk, String name) {
        return new Jvm(jdk, "Counted").withApi().flags("-Dscenario=" + name);
    }

    private static Run shapes(Jdk jdk) throws Exception {
        return scenario(jdk, "shapes").sampled("interval=1ms,flush=100ms,calls=ControlFlow*+Counted").recordOnce();
    }

    @OnEveryJdk
    void countsAreExactForEveryShapeOnManyThreads(Jdk jdk) throws Exception {
        Run run = shapes(jdk);
        Calls calls = Calls.of(run.recording());
        List<String[]> expected = run.outcome().out().lines().filter(line -> line.startsWith("expected "))
                .map(line -> line.split(" ")).toList();

        assertTrue(expected.size() > 20);
        for (String[] row : expected) {
            assertEquals(List.of(2000 * Long.parseLong(row[2]), 2000 * Long.parseLong(row[3])), calls.counts()
                    .get(row[1]), row[1]);
        }
        assertEquals(List.of(200L, 100_000_000L), calls.counts().get("Counted.spin"));
        assertEquals(List.of(100_000_000L, 0L), calls.counts().get("Counted.tiny"));
        assertEquals(Map.of("Counted.neverLinked", "it is native"), calls.skipped());
        assertContains(new Jvm(jdk, "ControlFlow").run().succeeded().out(), "checksum " + run.number("checksum"));
        assertNone(run.samples().where(sample -> sample.stack().toString()
                .matches(".*(SamplerCalls|(ControlFlow|Counted)[^;]*;[^;]*Unsafe\\.).*")));
        Checks.assertShare(0.99, run.samples().holding("Counted.spin"), sample -> sample.stack()
                .holds("java.lang.Thread.run"));
    }

    @Test
    void theToolJoinsTheCountsWithTheSamples() throws Exception {
        Run run = shapes(Jdk.usual());
        String json = Tool.run("calls", run.file(), "--json").succeeded().out().replaceAll("\\s", "")
                .replace('"', '\'');
        Matcher spin = Pattern.compile("\\{'method':'Counted.spin','signature':'\\(I\\)V','entries':200,"
                + "'backedges':100000000,'cpuNanos':(\\d+)").matcher(json);
        String text = Tool.run("calls", run.file()).succeeded().out();

        assertTrue(spin.find(), json);
        assertEquals(run.samples().holding("Counted.spin").nanos(), Long.parseLong(spin.group(1)));
        assertTrue(text.lines().anyMatch(line -> line.matches(" *200 +100,000,000 +500,000 .* Counted.spin\\(int\\)")),
                text);
        assertContains(text, "Counted.neverLinked()", "it is native");
        assertContains(Tool.run("report", run.file()).succeeded().out(), "Counted calls", "100,000,000");
        Path filtered = Tool.run("convert", run.file(), "--thread", "main", "-o", "main.jfr").succeeded().folder();
        assertContains(Tool.run("calls", filtered.resolve("main.jfr")).succeeded().err(), "CPU time is left out");
    }

    static List<Jdk> withVirtualThreads() {
        return Cases.jdksFrom(21, "virtual threads");
    }

    @ParameterizedTest
    @MethodSource("withVirtualThreads")
    void countsAreExactOnVirtualThreads(Jdk jdk) throws Exception {
        Calls calls = Calls.of(new Jvm(jdk, "CountedVirtualThreads").withApi()
                .flags("-Djdk.virtualThreadScheduler.parallelism=4")
                .sampled("calls=Counted*+java.lang.*Thread+jdk.internal.vm.*").record().recording());

        assertEquals(List.of(3000L, 60_000L), calls.counts().get("CountedVirtualThreads.steps"));
        assertEquals(List.of(60_000_000L, 0L), calls.counts().get("Counted.tiny"));
    }

    @OnEveryJdk
    void loadedClassesAreChangedAndRestoredBesideAnotherAgent(Jdk jdk) throws Exception {
        Run run = scenario(jdk, "change").checkingJni().flags("-agentpath:"
                + Project.PROGRAMS.resolve("librewritten.so")).record();
        Calls calls = Calls.of(run.recording());

        assertEquals(List.of(1000L + 200 + 4 + 1 + 1, 0L), calls.counts().get("Counted.tiny"));
        assertEquals(List.of(1L, 200L), calls.counts().get("Counted.spin"));
        assertEquals(List.of(77L, 0L), calls.counts().get("java.util.HashMap.computeIfPresent"));
        assertContains(calls.skipped().get("java.lang.Math.max"), "intrinsic");
        assertEquals(Map.of("Counted.tiny", List.of(5L, 0L)),
                Calls.of(Recording.read(run.file().resolveSibling("second.jfr"))).counts());
        assertEquals(2, run.number("step"), "the other agent's change holds");
        assertEquals(run.number("line_off"), run.number("line_on"));
        assertTrue(run.number("bytes_on") > run.number("bytes_off"), run.outcome()::toString);
        assertEquals(run.number("bytes_off"), run.number("bytes_stopped"));
        assertTrue(!run.outcome().out().matches("(?s).*(WARNING|\\[warning).*"), run.outcome()::toString);
    }

    @OnEveryJdk
    void anUnloadedClassLeavesItsCountsAndGivesUpItsSlots(Jdk jdk) throws Exception {
        try (RunningJvm jvm = new RunningJvm(scenario(jdk, "unload")
                .sampled("flush=50ms,hot-every=1h,calls=Unloading$Guest.run"))) {
            jvm.child().await("the sweep", () -> jvm.tool("calls", "--json").out().replaceAll("\\s", "").equals("[]"));
            jvm.awaitMore("elapsed", 200_000_000);
            Run run = jvm.finish();

            assertTrue(run.number("unloaded") >= 6);
            assertEquals(Map.of("Unloading$Guest.run", List.of(7L, 3_500_000L)), Calls.of(run.recording()).counts());
            assertEquals(7, run.recording().events("sampler.HotMethod").size());
        }
    }

    @Test
    void aFullTableIsListed() throws Exception {
        Run run = scenario(Jdk.usual(), "heat").sampled("calls=*,memory=8mb,depth=64").record();

        assertContains(Tool.run("calls", run.file()).succeeded().out(), "*.*(): there was no room");
    }

    @Test
    void aLoaderThatHidesTheCountingClassIsLeftAlone() throws Exception {
        Calls calls =
                Calls.of(scenario(Jdk.usual(), "strict").sampled("calls=Unloading$Guest.run").record().recording());

        assertContains(calls.skipped().get("Unloading$Guest.run"), "class loader");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sync", "async"})
    void aHotMethodIsReportedOnce(String mode) throws Exception {
        for (Jdk jdk : Jdk.all()) {
            Recording recording = scenario(jdk, "heat")
                    .sampled("calls=Counted,hot-entries=5000,hot-loops=11000,hot-every=10ms,hot-check=" + mode)
                    .record().recording();
            List<RecordedEvent> hot = recording.events("sampler.HotMethod");

            assertEquals(List.of("spin", "tiny"), hot.stream().map(event -> event.getString("method.name")).sorted()
                    .toList());
            for (RecordedEvent event : hot) {
                boolean isLoop = event.getString("method.name").equals("spin");
                long count = event.getLong(isLoop ? "backedges" : "entries");
                assertTrue(count >= (isLoop ? 11_000 : 5000), event::toString);
                if (mode.equals("async")) {
                    assertNull(event.getStackTrace());
                    continue;
                }
                assertEquals(isLoop ? 11_000 : 5000, count);
                assertEquals("caller", event.getThread().getJavaName());
                assertEquals(event.getString("method.name"), event.getStackTrace().getFrames().get(0).getMethod()
                        .getName());
            }
            assertEquals(List.of(12_000L, 0L), Calls.of(recording).counts().get("Counted.tiny"));
        }
    }

    @Test
    void nothingIsHotBeforeTheDelayAndAGlobThatMatchesNothingIsNamed() throws Exception {
        Run run = scenario(Jdk.usual(), "heat").sampled("quiet,calls=Counted+com.shop,hot-delay=1h").record();

        assertEquals(List.of(), run.recording().events("sampler.HotMethod"));
        Checks.assertOneAgentLine(run.outcome(), "calls=com.shop: matches no method");
    }

    @Test
    void theToolAttachesAndReadsCountsLive() throws Exception {
        try (RunningJvm jvm = new RunningJvm(new Jvm(Jdk.usual(), "Tagged", "stay").withApi())) {
            assertContains(jvm.tool("start", "file=off,calls=Split.mix+Nothing").err(),
                    "calls=Nothing: matches no method");
            jvm.child().await("a count", () -> jvm.tool("calls").out()
                    .matches("(?s).*\n *[1-9].* Split.mix\\(long, int\\)\n.*"));
            jvm.tool("stop");
            assertEquals("ready\n", jvm.child().finish().succeeded().out());
        }
    }

    /** The JDKs with the oldest and the newest class files. */
    static List<Jdk> oldestAndNewest() {
        return Stream.of(Jdk.all().get(0), Jdk.all().get(Jdk.all().size() - 1)).distinct().toList();
    }

    /** Instruments every class that the JVM can load from java.base, H2 and Clojure. */
    @ParameterizedTest
    @MethodSource("oldestAndNewest")
    void everyInstrumentedClassVerifiesAndComputesTheSame(Jdk jdk) throws Exception {
        Jvm plain = new Jvm(jdk, "VerifyAllClasses", Workload.H2.runsOn(jdk)).jar(Project.JARS.resolve("h2.jar"))
                .jar(Project.JARS.resolve("clojure.jar")).flags("-XX:TieredStopAtLevel=1");
        Outcome before = plain.run().succeeded();
        Run run = plain.flags("-Xverify:all", "-Dlink=true").sampled("calls=*,memory=512mb,quiet").record();
        Calls calls = Calls.of(run.recording());

        assertEquals(before.out().lines().toList(), run.outcome().out().lines()
                .filter(line -> !line.startsWith("linked=")).toList());
        assertEquals(List.of(), run.outcome().agentLines());
        assertTrue(run.number("linked") > 7000, run.outcome()::toString);
        assertTrue(calls.counts().size() > 40_000 && calls.counts().get("clojure.lang.RT.first").get(0) > 1000);
        assertTrue(calls.skipped().values().stream().noneMatch(why -> why.matches(".*(malformed|refused|memory).*")));
    }
}
