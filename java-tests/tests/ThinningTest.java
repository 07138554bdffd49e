package tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import harness.Chance;
import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.Samples;
import org.junit.jupiter.api.Test;

/** Stacks that take longer to walk than the interval allows. */
class ThinningTest {
    @Test
    void deepStacksGetFewerSamplesThatStillAddUp() throws Exception {
        Cases.assumeTimer("perf", false);

        Run run = new Jvm(Jdk.usual(), "Diver", 1, 5000).onCpuClock().flags("-Xint")
                .sampled("interval=100us,timer=perf,depth=6000,quiet").record();

        Samples work = run.work();
        double deep = (double) run.number("deep_ns") / run.number("cpu_ns");
        assertTrue(run.recording().health("thinned") > work.holding("Diver.descend").count(), work::toString);
        assertEquals(0, run.recording().health("dropped.*"));
        Checks.assertCovers(run.number("cpu_ns"), work);
        assertEquals(deep, work.share(sample -> sample.stack().holds("Diver.descend")),
                Chance.ofShare(deep, work.effectiveCount()));
        Checks.assertOneAgentLine(run.outcome(), "fewer samples", "lengthen the interval");
    }
}
