package tests.agent.hotspot;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static tests.support.Checks.assertAll;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertNone;
import static tests.support.Checks.assertShare;

import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.RunningJvm;
import harness.Samples;
import harness.Tool;
import org.junit.jupiter.api.Test;
import tests.support.OnEveryJdk;

/** Time in code that was compiled without DebugNonSafepoints, and so has positions only at safepoints. */
class PositionsTest {
    private static final String RETURNING = "HotBeforeAttach.returning";
    private static final String MARKER = "[" + RETURNING + " or inlined]";

    private static Run withoutPositions(Jdk jdk, String loop) throws Exception {
        try (RunningJvm jvm = new RunningJvm(new Jvm(jdk, "HotBeforeAttach", loop).agent("start=off")
                .flags("-XX:+UnlockDiagnosticVMOptions", "-XX:-DebugNonSafepoints",
                        "-XX:CompileCommand=dontinline,HotBeforeAttach::returning",
                        "-XX:CompileCommand=dontinline,HotBeforeAttach::plain"))) {
            jvm.tool("start", "interval=4ms,flush=100ms,file=" + jvm.file(Jvm.FILE));
            jvm.awaitMore("samples", 80);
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
        assertContains(Tool.run("report", run.file()).succeeded().out(), MARKER,
                "% of the time is in code that was compiled without positions", "-XX:+DebugNonSafepoints");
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
