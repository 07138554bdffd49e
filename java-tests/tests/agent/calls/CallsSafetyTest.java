package tests.agent.calls;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.support.Checks.assertContains;

import harness.Calls;
import harness.Jdk;
import harness.Jvm;
import harness.Recording;
import harness.Run;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tests.support.Cases;
import tests.support.OnEveryJdk;

/** `calls` skips, and lists, the classes whose retransformation would harm the JVM. */
class CallsSafetyTest {
    private static final String IN_A_LOOP = "stays in a loop";

    private static Jvm looping(Jdk jdk, String scenario) {
        return new Jvm(jdk, "LongLoops", scenario).withApi().checkingJni();
    }

    private static Jdk only(int version) {
        List<Jdk> jdks = Jdk.all().stream().filter(jdk -> jdk.version() == version).toList();
        assumeTrue(!jdks.isEmpty(), "this is about JDK " + version);
        return jdks.get(0);
    }

    private static void assertReplaced(long times, Run run, String... classes) {
        for (String name : classes) assertEquals(times, run.number(name), name);
    }

    /**
     * HotSpot never compiles a running frame whose class has been retransformed, so a long loop would stay interpreted.
     */
    @OnEveryJdk
    void aClassWithALastingLoopIsListedAndOneWithBriefFramesIsCounted(Jdk jdk) throws Exception {
        Run run = looping(jdk, "running").record();
        Map<String, String> skipped = Calls.of(run.recording()).skipped();

        assertReplaced(0, run, "Buried", "Warm", "Waiting");
        for (String method : List.of("Buried.<init>", "Warm.spin", "Waiting.serve")) {
            assertContains(skipped.get("LongLoops$" + method), IN_A_LOOP);
        }
        assertReplaced(1, run, "Launcher", "Bounded", "Brief");
        assertEquals(2, run.number("restored"));
        assertFalse(run.outcome().out().matches("(?s).*WARNING.*\n\tat.*"), run.outcome()::toString);
    }

    @OnEveryJdk
    void aLoopThatBeganUnderCallsOutlastsSetAndStopAndIsStillCounted(Jdk jdk) throws Exception {
        Run run = looping(jdk, "later").record();
        Calls first = Calls.of(Recording.read(run.file().resolveSibling("first.jfr")));

        assertReplaced(0, run, "Later");
        assertEquals(jdk.version() > 8 ? 1 : 0, run.number("emptied"), "the code that stays calls an empty method");
        assertEquals(List.of(2L, 0L), first.counts().get("LongLoops$Later.handle"));
        assertContains(first.skipped().get("LongLoops$Later.serve"), IN_A_LOOP);
        assertEquals(List.of(5L, 0L), Calls.of(run.recording()).counts().get("LongLoops$Later.handle"));
    }

    @OnEveryJdk
    void aLoopThatBeginsDuringTheRetransformationStopsItForItsClassAlone(Jdk jdk) throws Exception {
        Run run = looping(jdk, "meanwhile").record();
        Calls calls = Calls.of(run.recording());

        assertReplaced(0, run, "Waiting");
        assertContains(calls.skipped().get("LongLoops$Waiting.serve"), IN_A_LOOP);
        assertEquals(List.of(1L, 0L), calls.counts().get("LongLoops$Bystander.handle"));
    }

    @Test
    void aClassThatWasBeingLoadedAsThePatternWasSetIsListed() throws Exception {
        Calls calls = Calls.of(looping(Jdk.usual(), "loading").record().recording());

        assertContains(calls.skipped().get("LongLoops$Child.<init>"), "was being loaded");
    }

    @Test
    void noClassChangesWhileJdk8RunsALoopThatItCouldNotCompileAgain() throws Exception {
        Run run = looping(only(8), "exitless").flags("-Xbatch").record();

        assertReplaced(0, run, "Bystander");
        assertContains(Calls.of(run.recording()).skipped().get("LongLoops$Bystander.handle"), "any change of a class");
    }

    /** HotSpot recompiles a method at most 400 times by default. The test lowers that limit. */
    @Test
    void changesOfACalleeDoNotUseUpALoopsRecompilations() throws Exception {
        List<String> lines = looping(Jdk.usual(), "repeatedly")
                .flags("-Xbatch", "-XX:+PrintCompilation", "-XX:PerMethodRecompilationCutoff=10").run().succeeded()
                .out().lines().filter(line -> line.contains("LongLoops::spinWithCallee")).toList();

        assertTrue(lines.stream().filter(line -> line.matches(".*% .* 4 .*bytes\\)")).count() > 10, lines::toString);
        assertEquals(List.of(), lines.stream().filter(line -> line.contains("compilable")).toList());
    }

    static List<Jdk> withVirtualThreads() {
        return Cases.jdksFrom(21, "virtual threads");
    }

    @ParameterizedTest
    @MethodSource("withVirtualThreads")
    void loopsOnVirtualThreadsAreSparedEvenIfTheJdkDoesNotTrackThem(Jdk jdk) throws Exception {
        for (boolean isTracked : new boolean[] {true, false}) {
            Run run = looping(jdk, "virtual").flags("-Djdk.trackAllThreads=" + isTracked).record();

            assertReplaced(0, run, "Buried", "Waiting", "Warm");
            assertReplaced(1, run, "Bystander");
            assertContains(Calls.of(run.recording()).skipped().get("LongLoops$Waiting.serve"),
                    isTracked ? IN_A_LOOP : "jdk.trackAllThreads");
        }
    }

    /**
     * MALLOC_PERTURB_ makes glibc overwrite freed memory, so a class file that is read after being freed is invalid.
     */
    @OnEveryJdk
    void aHotSwapIsNeverUndoneAndNoTransformerSeesFreedBytes(Jdk jdk) throws Exception {
        Run run = new Jvm(jdk, "HotSwap").withApi().environment("MALLOC_PERTURB_", 165)
                .environment("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0").record();
        Calls calls = Calls.of(run.recording());

        assertEquals(Map.of("counted", 1230L, "stopped", 1230L, "unsound", 0L, "late", 5L), run.outcome().numbers());
        assertEquals(List.of(1L, 0L), calls.counts().get("HotSwap$Untouched.edition"));
        for (String name : List.of("WhileCounted", "WhileIdle", "AtOnce")) {
            String method = "HotSwap$" + name + ".edition";
            if (jdk.version() >= 20) assertEquals(List.of(1L, 0L), calls.counts().get(method), method);
            else assertContains(calls.skipped().get(method), "another agent has redefined");
        }
    }

    private static Run assertCountsFewer(Jvm jvm) throws Exception {
        Run run = jvm.flags("-XX:+ExitOnOutOfMemoryError", "-XX:TieredStopAtLevel=1").record();
        Calls calls = Calls.of(run.recording());

        assertFalse(calls.counts().isEmpty());
        assertTrue(calls.skipped().values().stream().anyMatch(why -> why.contains("short of Metaspace")));
        assertContains(run.outcome().err(), "some classes are not counted", "-XX:MaxMetaspaceSize");
        return run;
    }

    @OnEveryJdk
    void aLimitedMetaspaceKeepsMostOfItsRoom(Jdk jdk) throws Exception {
        String limit = "-XX:MaxMetaspaceSize=" + (jdk.version() < 17 ? "12m" : "6m");

        Run run = assertCountsFewer(new Jvm(jdk, "FullMetaspace", "Metaspace", 3000).withApi().flags(limit));

        assertEquals(List.of(1L, 0L),
                Calls.of(Recording.read(run.file().resolveSibling("few.jfr"))).counts()
                .get("FullMetaspace$Loader.add"));
    }

    @Test
    void aLimitedClassSpaceKeepsMostOfItsRoom() throws Exception {
        assertCountsFewer(new Jvm(Jdk.usual(), "FullMetaspace", "Compressed Class Space", 1000).withApi()
                .flags("-XX:CompressedClassSpaceSize=4m"));
    }

    /** Even asking how much Metaspace is left uses some of it, most of all on JDK 11. */
    @Test
    void aMetaspaceThatIsAlmostFullIsLeftAlone() throws Exception {
        Run run = new Jvm(only(11), "Archived", 0).flags("-XX:MaxMetaspaceSize=5m", "-XX:+ExitOnOutOfMemoryError")
                .flags("-XX:-UseCompressedClassPointers").sampled("quiet,calls=*").record();

        assertEquals(42, run.number("result"));
        assertContains(Calls.of(run.recording()).skipped().get("*.*"), "short of Metaspace");
    }

    static List<Jdk> withDefaultArchive() {
        return Cases.jdksFrom(17, "default class-data archives");
    }

    /** An archived class takes no Metaspace unless it is rewritten. */
    @ParameterizedTest
    @MethodSource("withDefaultArchive")
    void classesThatAreLoadedLaterDoNotFillALimitedMetaspace(Jdk jdk) throws Exception {
        assertCountsFewer(new Jvm(jdk, "Burn", 1).flags("-XX:MaxMetaspaceSize=3m").sampled("quiet,calls=*"));
    }
}
