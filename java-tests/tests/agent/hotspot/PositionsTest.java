package tests.agent.hotspot;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.support.Checks.assertAll;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertNone;
import static tests.support.Checks.assertShare;

import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.RunningJvm;
import harness.Samples;
import harness.SamplingError;
import harness.Tool;
import org.junit.jupiter.api.Test;
import tests.support.OnEveryJdk;

/** Time in code that was compiled without DebugNonSafepoints, and so has positions only at safepoints. */
class PositionsTest {
    private static final String RETURNING = "HotBeforeAttach.returning";
    private static final String MARKER = "[" + RETURNING + " or inlined]";

    private static Run withoutPositions(Jdk jdk, String loop, String... flags) throws Exception {
        try (RunningJvm jvm = new RunningJvm(new Jvm(jdk, "HotBeforeAttach", loop).agent("start=off").flags(flags)
                .flags("-XX:+UnlockDiagnosticVMOptions", "-XX:-DebugNonSafepoints",
                        "-XX:CompileCommand=dontinline,HotBeforeAttach::returning",
                        "-XX:CompileCommand=dontinline,HotBeforeAttach::nested",
                        "-XX:CompileCommand=dontinline,HotBeforeAttach::plain"))) {
            jvm.tool("start", "interval=4ms,flush=100ms,file=" + jvm.file(Jvm.FILE));
            jvm.awaitMore("samples", flags.length == 0 ? 80 : 400);
            return jvm.finish();
        }
    }

    @OnEveryJdk
    void timeWithoutAPositionIsMarkedAndHasNoLine(Jdk jdk) throws Exception {
        Run run = withoutPositions(jdk, "returning");
        Samples samples = run.samples().holding(RETURNING);

        assertShare(0.9, samples, sample -> sample.stack().endsIn(MARKER));
        assertAll(samples.endingIn(MARKER), sample -> sample.stack().holdsChain(RETURNING, MARKER)
                && sample.stack().find(RETURNING).orElseThrow().line() == -1
                && sample.stack().holds("java.lang.Thread.run"));
        assertContains(Tool.run("report", run.file()).succeeded().out().replaceAll("\\s+", " "), MARKER,
                "% of the CPU time is in code that was compiled without positions", "-XX:+DebugNonSafepoints");
    }

    /** Each of the three takes a third of the time, and one is the outer loop's own code. */
    @OnEveryJdk
    void theLoopOfAnInlinedMethodIsNamedWithoutPositions(Jdk jdk) throws Exception {
        assumeTrue(jdk.version() > 8, "JDK 8 has no polls in loops over an int");
        Samples samples = withoutPositions(jdk, "nested", "-XX:+UseG1GC").samples().holding("HotBeforeAttach.nested");

        for (String method : new String[] {"HotBeforeAttach.firstLoop", "HotBeforeAttach.secondLoop"}) {
            assertEquals(1 / 3.0, samples.share(sample -> sample.stack().holdsChain("HotBeforeAttach.nested", method)),
                    SamplingError.ofShare(1 / 3.0, samples.effectiveCount()), () -> method + " in " + samples);
            assertAll(samples.holding(method), sample -> sample.stack().endsIn("[" + method + " or inlined]")
                    && sample.stack().find("HotBeforeAttach.nested").orElseThrow().line() > 0);
        }
    }

    @Test
    void aMethodThatCallsNoOtherHasNoMarkerAndNoLine() throws Exception {
        Run run = withoutPositions(Jdk.usual(), "plain");

        assertShare(0.9, run.samples().onThread("work"),
                sample -> sample.stack().endsIn("HotBeforeAttach.plain") && sample.stack().leaf().line() == -1);
        assertNone(run.samples().holding("[HotBeforeAttach.plain or inlined]"));
        assertFalse(Tool.run("report", run.file(), "--include", "*.plain").succeeded().out().contains("Inlining"));
    }
}
