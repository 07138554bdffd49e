package tests.agent.sampling;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertCovers;
import static tests.support.Checks.assertSharesMatch;

import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.Samples;
import harness.SamplingError;
import harness.Workload;
import java.util.List;
import org.junit.jupiter.api.Test;
import tests.support.Cases;

/** A JVM that shares its CPU with four busy loops, at the default settings and without root. */
class OverloadTest {
    private static final double INTERVAL_NANOS = 10e6;

    @Test
    void sharesAreRightWherePerfIsAllowed() throws Exception {
        Cases.assumeTimer("perf", true);

        assertSplitIsRight(Workload.SPLIT.on(Jdk.usual(), 2));
    }

    @Test
    void sharesAreRightWherePerfIsForbidden() throws Exception {
        assertSplitIsRight(Workload.SPLIT.on(Jdk.usual(), 2).withoutPerf());
    }

    @Test
    void threadsThatEndWithinATickKeepTheirTimeAndTheirShares() throws Exception {
        Run run = new Jvm(Jdk.usual(), "ShortThreads", 1.5).sampled("").overloaded().record();
        Samples work = run.work();
        Samples mixing = work.holding("Split.mix");

        double expected = run.number("cpu_ns") / INTERVAL_NANOS;
        assertEquals(expected, work.nanos() / INTERVAL_NANOS, SamplingError.ofCount(expected), work::toString);
        assertEquals(0.25 * mixing.count(), mixing.holding("ShortThreads.first").count(),
                SamplingError.ofCount(0.25 * mixing.count()), mixing::toString);
    }

    @Test
    void aDelayAfterAWakeUpGoesToTheWaitThatItEnds() throws Exception {
        List<String> methods = List.of("brief", "inPoll", "medium", "rest");
        Run run = new Jvm(Jdk.usual(), "Cycles", 10, "brief", "inPoll", "medium", "rest").sampled("wait=10ms")
                .overloaded().record();
        Samples wall = run.wall().onThread("work");

        for (String method : methods) {
            long measured = run.number(method + "_ns");
            double chance = SamplingError.ofCount(measured / INTERVAL_NANOS) * INTERVAL_NANOS;
            assertEquals(measured, wall.holding("Cycles." + method).nanos(), chance, () -> method + " in " + wall);
        }
        assertTrue(wall.holding("Cycles.rest").share(sample -> sample.waitsForCpu()) > 0.1, wall::toString);
    }

    private static void assertSplitIsRight(Jvm jvm) throws Exception {
        Run run = jvm.sampled("").unprivileged().overloaded().record();

        double expected = run.number("cpu_ns") / INTERVAL_NANOS;
        assertEquals(expected, run.work().count(), SamplingError.ofCount(expected));
        assertCovers(run.number("cpu_ns"), run.work());
        assertSharesMatch(Workload.SPLIT, run);
    }
}
