package tests.agent.recompile;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.support.Checks.assertShare;

import harness.Collector;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.RunningJvm;
import harness.Sample;
import harness.Samples;
import harness.SamplingError;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tests.support.OnEveryJdk;

/** After an attach, hot methods are compiled again to get their positions. */
class RecompileTest {
    private static final String OPTIONS = "interval=4ms,flush=100ms,ring=on";
    private static final int SAMPLES = 200;
    private static final int MOST_ROUNDS = 20;

    /** The loops are not inlined, or the JVM would give them positions whenever it compiled a caller. */
    private static Jvm hot(Jdk jdk, String loop, String... flags) {
        return new Jvm(jdk, "HotBeforeAttach", loop).flags(flags).flags("-XX:CompileCommand=quiet",
                "-XX:CompileCommand=dontinline,HotBeforeAttach::returning",
                "-XX:CompileCommand=dontinline,HotBeforeAttach::loop");
    }

    private static boolean isMarked(Sample sample) {
        return sample.stack().names().stream().anyMatch(name -> name.endsWith(" or inlined]"));
    }

    private static Samples nextSamples(RunningJvm jvm, int count) throws Exception {
        Instant since = Instant.now();
        jvm.awaitMore("samples", count);
        return jvm.dump().samples().onThread("work").where(sample -> sample.time().isAfter(since));
    }

    /** Attaches, and waits until hardly any time is marked. */
    private static Samples awaitExact(RunningJvm jvm) throws Exception {
        jvm.tool("start", OPTIONS);
        for (int round = 0; round < MOST_ROUNDS; round++) {
            if (nextSamples(jvm, SAMPLES / 4).share(RecompileTest::isMarked) < 0.05) break;
        }
        return nextSamples(jvm, SAMPLES);
    }

    private static void assertExactAndOptimised(Samples samples) {
        Map.of("ten", 0.1, "thirty", 0.3, "sixty", 0.6).forEach((method, share) -> assertEquals(share,
                samples.share(sample -> sample.stack().holds("HotBeforeAttach." + method)),
                SamplingError.ofShare(share, samples.effectiveCount()), () -> method + " in " + samples));
        assertShare(0.98, samples, sample -> sample.vmTag().equals("c2") && !isMarked(sample));
    }

    private static void assertStaysMarked(Jvm program, String options) throws Exception {
        try (RunningJvm jvm = new RunningJvm(program)) {
            jvm.tool("start", options);
            jvm.awaitMore("samples", SAMPLES);

            assertShare(0.95, nextSamples(jvm, SAMPLES / 4), sample -> isMarked(sample) && sample.vmTag().equals("c2"));
            assertEquals("ready\n", jvm.child().finish().succeeded().out());
        }
    }

    @OnEveryJdk
    void inlinedMethodsGetTheirSharesAndTheJvmPrintsNothing(Jdk jdk) throws Exception {
        try (RunningJvm jvm = new RunningJvm(hot(jdk, "returning"))) {
            assertExactAndOptimised(awaitExact(jvm));
            assertEquals("ready\n", jvm.child().finish().succeeded().out());
        }
    }

    @OnEveryJdk
    void aLoopThatNeverReturnsMovesToNewOptimisedCode(Jdk jdk) throws Exception {
        try (RunningJvm jvm = new RunningJvm(hot(jdk, "endless", "-XX:+UseG1GC", "-XX:+UseCountedLoopSafepoints"))) {
            assertExactAndOptimised(awaitExact(jvm));
        }
    }

    @Test
    void soDoesAMethodWithoutTieredCompilation() throws Exception {
        assumeTrue(Jdk.usual().version() > 8, "on JDK 8 the old code stays in use");
        try (RunningJvm jvm = new RunningJvm(hot(Jdk.usual(), "returning", "-XX:+UseG1GC", "-XX:-TieredCompilation"))) {
            assertExactAndOptimised(awaitExact(jvm));
        }
    }

    @Test
    void aLoopIsLeftAloneIfASafepointMightTakeLong() throws Exception {
        assertStaysMarked(hot(Jdk.usual(), "endless", "-XX:+UseSerialGC"), OPTIONS);
    }

    /** In the interpreter, it would depend on on-stack replacement, which can fail or give slower code. */
    @Test
    void aLoopInCodeThatWasCompiledForCallsStaysThere() throws Exception {
        assertStaysMarked(hot(Jdk.usual(), "endlessLater", "-XX:+UseG1GC", "-Xbatch"), OPTIONS);
    }

    private static Jvm outdated(Jdk jdk, String loop, String rareJob) {
        return new Jvm(jdk, "OutdatedProfile", loop, rareJob).flags("-Xbatch", "-XX:CompileCommand=quiet",
                "-XX:CompileCommand=dontinline,OutdatedProfile::" + loop);
    }

    @OnEveryJdk
    void codeIsLeftAloneIfOtherCallersHaveSinceChangedItsProfile(Jdk jdk) throws Exception {
        assertStaysMarked(outdated(jdk, "varying", "receivers"), OPTIONS);
        assertStaysMarked(outdated(jdk, "invariant", "receivers"), OPTIONS);
        assertStaysMarked(outdated(jdk, "varying", "branch"), OPTIONS);
        try (RunningJvm jvm = new RunningJvm(outdated(jdk, "invariant", "none"))) {
            assertShare(0.98, awaitExact(jvm), sample -> !isMarked(sample));
        }
    }

    @Test
    void nothingIsCompiledWithRecompileOff() throws Exception {
        assertStaysMarked(hot(Jdk.usual(), "returning"), OPTIONS + ",recompile=off");
    }

    /** Classes are unloaded and recordings end while their methods wait to be compiled, on a collector for each JDK. */
    @OnEveryJdk
    void eachMethodIsCompiledOnceWhileClassesAndRecordingsComeAndGo(Jdk jdk) throws Exception {
        Collector wanted = Map.of(8, Collector.PARALLEL, 11, Collector.G1, 17, Collector.SHENANDOAH, 21,
                Collector.SERIAL).getOrDefault(jdk.version(), Collector.Z);
        Collector collector = Collector.of(jdk).contains(wanted) ? wanted : Collector.G1;
        Jvm program = collector.in(new Jvm(jdk, "HotGuests")).checkingJni().flags("-Xbatch", "-XX:+PrintCompilation");
        try (RunningJvm jvm = new RunningJvm(program)) {
            int warmUp = jvm.child().output().length();
            jvm.tool("start", OPTIONS);
            Files.createFile(jvm.file("go"));
            while (!jvm.child().output().contains("done\n")) {
                Thread.sleep(300);
                jvm.tool("stop");
                jvm.tool("start", OPTIONS);
            }
            Outcome outcome = jvm.child().finish().succeeded();
            List<String> compiled = outcome.out().substring(warmUp).lines()
                    .filter(line -> line.matches("[^%]* 4 +HotGuests\\$Guest::applyAsLong \\(\\d+ bytes\\)")).toList();

            assertFalse(compiled.isEmpty() || compiled.size() > 16, compiled::toString);
            assertFalse(outcome.out().contains("WB error") || outcome.out().contains("WARNING"), outcome::toString);
        }
    }
}
