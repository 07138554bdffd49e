package tests.agent.unwind;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static tests.support.Checks.assertShare;

import harness.Jdk;
import harness.Jvm;
import harness.Samples;
import java.util.List;
import tests.support.OnEveryJdk;

/** A loop that is inlined keeps its time, whatever gaps and errors there are in C2's positions. */
class InlinedLoopTest {
    private static final int LOOPS = 20;

    /** With G1, C2 splits a counted loop in two, and that is where its positions are worst. */
    @OnEveryJdk
    void eachLoopGetsNinetyFivePercentOfItsCaller(Jdk jdk) throws Exception {
        Samples measured = new Jvm(jdk, "InlinedLoops", 40, 8).sampled("interval=100us")
                .flags("-XX:+UseG1GC", "-Xbatch", "-XX:-TieredCompilation", "-XX:CompileThreshold=1000",
                        "-XX:InlineSmallCode=10000", "-XX:CompileCommand=quiet",
                        "-XX:CompileCommand=dontinline,InlinedLoops::*Caller")
                .record().samples().holding("InlinedLoops.measure");
        List<String> callers = measured.list().stream().flatMap(sample -> sample.stack().names().stream())
                .filter(name -> name.matches("InlinedLoops\\.\\w+Caller")).distinct().toList();

        assertEquals(LOOPS, callers.size(), callers::toString);
        for (String caller : callers) {
            String loop = caller.replace("Caller", "");
            assertShare(0.95, measured.holding(caller),
                    sample -> sample.stack().find(loop).filter(frame -> frame.kind().equals("Inlined")).isPresent());
        }
    }
}
