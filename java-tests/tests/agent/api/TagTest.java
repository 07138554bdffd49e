package tests.agent.api;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertAll;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertNone;

import harness.Context;
import harness.Jdk;
import harness.Jvm;
import harness.Recording;
import harness.Run;
import harness.RunningJvm;
import harness.Sample;
import harness.Samples;
import harness.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tests.support.Cases;
import tests.support.Checks;
import tests.support.OnEveryJdk;

/** Tags, spans and slow scopes. */
class TagTest {
    private static final String EVEN = "even \u00e9\ud83d\ude00";

    private static Jvm tagged(Jdk jdk, Object... methods) {
        return new Jvm(jdk, Stream.concat(Stream.of("Tagged"), Stream.of(methods)).toArray()).withApi()
                .flags("-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Tagged::in*");
    }

    private static Run everything(Jdk jdk) throws Exception {
        return tagged(jdk, "flip", "flop", "doze", "carry", "apart").sampled("interval=200us,wait=2ms").recordOnce();
    }

    @OnEveryJdk
    void aSampleHasTheScopeOfItsInstantWholeAndOfItsOwnThread(Jdk jdk) throws Exception {
        Samples flips = everything(jdk).samples().holding("Tagged.flip");

        assertAll(flips, sample -> !sample.context().isTorn());
        assertAll(flips.where(sample -> sample.context().number() != 0),
                sample -> sample.context().number() >> 32 == sample.thread().getJavaThreadId());
        assertAll(flips.holding("Tagged.inOdd"),
                sample -> sample.context().tag().equals("odd") && sample.context().number() % 2 == 1);
        assertAll(flips.holding("Tagged.inEven"),
                sample -> sample.context().tag().equals(EVEN) && sample.context().number() % 2 == 0);
    }

    @OnEveryJdk
    void blockedTimeGoesToItsTagThoughTheStackIsTheSame(Jdk jdk) throws Exception {
        Samples dozing = everything(jdk).blocked().holding("Tagged.doze")
                .where(sample -> sample.state().equals("STATE_PARKED"));

        assertEquals(0.75, dozing.share(sample -> sample.context().tag().equals(EVEN)), 0.1, dozing::toString);
        assertEquals(0.25, dozing.share(sample -> sample.context().tag().equals("odd")), 0.1, dozing::toString);
    }

    @OnEveryJdk
    void aCarriedTaskHasItsCallersScopeAndTheNextHasNone(Jdk jdk) throws Exception {
        Samples samples = everything(jdk).samples();

        assertAll(samples.holding("Tagged.carried"), sample -> sample.context().equals(Context.of("odd", 7)));
        assertAll(samples.holding("Tagged.bare"), sample -> sample.context().equals(Context.NONE));
    }

    @OnEveryJdk
    void aLoaderCanHaveItsOwnCopyOfTheApi(Jdk jdk) throws Exception {
        assertAll(everything(jdk).samples().onThread("apart").holding("Burn.java"),
                sample -> sample.context().tag().equals("own"));
    }

    @Test
    void theToolSplitsAndFiltersByTagAndTrace() throws Exception {
        Run run = everything(Jdk.usual());
        Map<String, Long> byTag = Tool.collapse(run.file(), "--by", "tag", "--unit", "ns");
        Map<String, Long> traced = Tool.collapse(run.file(), "--trace", Context.of("", 7).trace(), "--unit", "ns");

        for (String tag : List.of("odd", EVEN, "own")) {
            long nanos = run.samples().where(sample -> sample.context().tag().equals(tag)).nanos();
            assertEquals(nanos, Tool.total(byTag, "[tag=" + tag + "]"), tag);
        }
        assertEquals(Tool.total(byTag, "[tag=own]"),
                Tool.total(Tool.collapse(run.file(), "--tag", "own", "--unit", "ns"), ""));
        assertEquals(run.samples().where(sample -> sample.context().number() == 7).nanos(), Tool.total(traced, ""));
        assertContains(Tool.run("report", run.file()).succeeded().out(), "Tags", "odd", EVEN);
    }

    static List<Jdk> withVirtualThreads() {
        return Cases.jdksFrom(21, "virtual threads");
    }

    @ParameterizedTest
    @MethodSource("withVirtualThreads")
    void aScopeFollowsItsVirtualThread(Jdk jdk) throws Exception {
        Run run = new Jvm(jdk, "TaggedVirtualThreads").withApi().flags("-Djdk.virtualThreadScheduler.parallelism=3")
                .sampled("interval=500us").record();
        // While a virtual thread is being mounted or unmounted, the JVM takes its carrier for the current thread.
        // Inside the JVM it can also keep running into a GC pause, during which the agent does not read the heap. So
        // only samples in Java code are checked.
        Samples working = run.samples().endingIn("Split.mix");

        assertAll(working.holding("TaggedVirtualThreads.inScope"), TagTest::hasItsOwnSpan);
        assertAll(working.holding("TaggedVirtualThreads.bare"), sample -> sample.context().equals(Context.NONE));
        assertNone(run.samples().where(sample -> sample.virtualThread() != null && sample.context().number() != 0
                && sample.context().number() != sample.virtualThread().getJavaThreadId()));
        assertEquals(40_000, run.number("steps"));
    }

    private static boolean hasItsOwnSpan(Sample sample) {
        return sample.virtualThread() != null
                && sample.context().equals(Context.of("odd", sample.virtualThread().getJavaThreadId()));
    }

    @Test
    void namesPastTheLimitShareOneTag() throws Exception {
        assertAll(tagged(Jdk.usual(), "overflow").sampled("interval=4ms").record().samples().holding("Burn.java"),
                sample -> sample.context().tag().equals("(other tags)"));
    }

    @OnEveryJdk
    void anAgentThatComesLaterSeesAScopeThatIsOpen(Jdk jdk) throws Exception {
        try (RunningJvm jvm = new RunningJvm(tagged(jdk, "stay"))) {
            jvm.tool("start", "interval=4ms,flush=50ms,thread=stay,file=" + jvm.file(Jvm.FILE));
            jvm.awaitMore("sampledTime", 300_000_000);

            Checks.assertShare(0.9, jvm.finish().samples().holding("Burn.java"),
                    sample -> sample.context().equals(Context.of("odd", 5)));
        }
    }

    @Test
    void aSlowScopeIsRecordedAndTheSamplesAroundItAreSaved() throws Exception {
        Path folder = tagged(Jdk.usual(), "spike").agent("interval=4ms,ring=on,slow=250ms").run().succeeded().folder();
        List<Path> saved;
        try (Stream<Path> files = Files.list(folder)) {
            saved = files.filter(file -> file.toString().endsWith(".jfr")).toList();
        }
        assertEquals(1, saved.size(), saved::toString);
        assertTrue(saved.get(0).getFileName().toString().startsWith("sampler-slow-"));
        Recording recording = Recording.read(saved.get(0));
        RecordedEvent span = recording.events("sampler.Span").stream()
                .filter(event -> Context.of(event).number() == 9).findAny().orElseThrow();
        Map<String, Long> slow = Tool.collapse(saved.get(0), "--slower-than", "290ms", "--unit", "ns");

        assertTrue(span.getDuration().toMillis() >= 300, span::toString);
        assertEquals("spike", span.getThread().getJavaName());
        assertTrue(recording.events("sampler.Span").size() < 5, "quick scopes are left out");
        assertEquals(recording.samples().holding("Tagged.inSlow").nanos(), Tool.total(slow, "Tagged.inSlow"));
        Checks.assertCovers(300_000_000, recording.samples().holding("Tagged.inSlow"));
        Checks.assertEnough(recording.samples().holding("Tagged.bare"));
        assertEquals(0, Tool.total(slow, "Tagged.bare"));
        assertTrue(recording.events("jdk.GCPhasePause").stream()
                .anyMatch(pause -> pause.getStartTime().isAfter(span.getEndTime()) && !pause.getDuration().isZero()));
    }
}
