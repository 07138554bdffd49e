package tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import harness.Chance;
import harness.Outcome;
import harness.Run;
import harness.Sample;
import harness.Samples;
import harness.Workload;
import java.util.List;
import java.util.function.Predicate;

/** Assertions that several test classes share. None passes on an empty recording. */
final class Checks {
    /** A thread's last stretch goes unsampled: up to an interval of 10 ms and a kernel tick of 10 ms. */
    private static final double UNSAMPLED_NANOS = 20e6;
    private static final int FEWEST_SAMPLES = 10;

    private Checks() { }

    /** The samples stand for the CPU time that the program measured, within 3%. */
    static void assertCovers(long cpuNanos, Samples samples) {
        assertEquals(cpuNanos, samples.nanos(), 0.03 * cpuNanos + UNSAMPLED_NANOS, samples::toString);
        assertEnough(samples);
    }

    static void assertSharesMatch(Workload workload, Run run) {
        Samples work = run.work();
        assertEnough(work);
        for (Workload.Share share : workload.shares(run)) {
            assertEquals(share.measured(), share.recorded(), Chance.ofShare(share.measured(), work.effectiveCount()),
                    () -> share.method() + " in " + work);
        }
    }

    /** At least this share of the time, give or take chance, is in samples that meet the condition. */
    static void assertShare(double least, Samples samples, Predicate<Sample> condition) {
        assertEnough(samples);
        assertTrue(samples.share(condition) >= least - Chance.ofShare(least, samples.effectiveCount()),
                () -> "of " + samples.count() + " samples, these differ: " + samples.where(condition.negate()));
    }

    static void assertAll(Samples samples, Predicate<Sample> condition) {
        assertEnough(samples);
        assertNone(samples.where(condition.negate()));
    }

    static void assertNone(Samples samples) {
        assertEquals(0, samples.count(), samples::toString);
    }

    static void assertEnough(Samples samples) {
        assertTrue(samples.count() >= FEWEST_SAMPLES, () -> "too few: " + samples);
    }

    static void assertContains(String text, String... parts) {
        for (String part : parts) {
            assertTrue(text.contains(part), () -> "no '" + part + "' in: " + text);
        }
    }

    /** The agent said one thing, with these words in it. */
    static void assertOneAgentLine(Outcome outcome, String... parts) {
        List<String> lines = outcome.agentLines();
        assertEquals(1, lines.size(), outcome::toString);
        assertContains(lines.get(0), parts);
    }
}
