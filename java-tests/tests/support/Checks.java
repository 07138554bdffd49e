package tests.support;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import harness.Bytecode;
import harness.Jdk;
import harness.Outcome;
import harness.Run;
import harness.Sample;
import harness.Samples;
import harness.SamplingError;
import harness.Workload;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;

/** Assertions that several test classes share. None passes on an empty recording. */
public final class Checks {
    /** The end of a thread's run goes unsampled: up to an interval of 10 ms plus a kernel tick of 10 ms. */
    private static final double UNSAMPLED_NANOS = 20e6;
    private static final int FEWEST_SAMPLES = 10;
    private static final double MOST_NOT_WHOLE = 0.0001;

    private Checks() { }

    /** The samples stand for the CPU time that the program measured, within 3%. */
    public static void assertCovers(long cpuNanos, Samples samples) {
        assertEquals(cpuNanos, samples.nanos(), 0.03 * cpuNanos + UNSAMPLED_NANOS, samples::toString);
        assertEnough(samples);
    }

    public static void assertSharesMatch(Workload workload, Run run) {
        Samples work = run.work();
        assertEnough(work);
        for (Workload.Share share : workload.shares(run)) {
            assertEquals(share.measured(), share.recorded(),
                    SamplingError.ofShare(share.measured(), work.effectiveCount()),
                    () -> share.method() + " in " + work);
        }
    }

    /** At least this share of the time, allowing for sampling error, is in samples that meet the condition. */
    public static void assertShare(double least, Samples samples, Predicate<Sample> condition) {
        assertEnough(samples);
        assertTrue(samples.share(condition) >= least - SamplingError.ofShare(least, samples.effectiveCount()),
                () -> "of " + samples.count() + " samples, these differ: " + samples.where(condition.negate()));
    }

    /** At least 95% of the time meets the condition. For blocked time, where one sample can stand for a long wait. */
    public static void assertMostTime(Samples samples, Predicate<Sample> condition) {
        assertTrue(samples.share(condition) >= 0.95,
                () -> "of " + samples.nanos() / 1_000_000 + " ms, these differ: " + samples.where(condition.negate()));
    }

    /**
     * The workload's time is all recorded, at most 0.01% of its stacks lack their root, and each of those has a marker
     * frame.
     */
    public static void assertWhole(Run run) {
        Samples work = run.work();

        assertCovers(run.number("cpu_ns"), work);
        assertNone(Workload.brokenWithoutMarker(run));
        assertRarelyIncomplete(work, work.where(sample -> sample.stack().isMarked()));
    }

    /** At most 0.01% of the samples are incomplete, allowing for sampling error. */
    public static void assertRarelyIncomplete(Samples all, Samples incomplete) {
        assertEnough(all);
        assertTrue(incomplete.count() <= SamplingError.mostOfRareCount(MOST_NOT_WHOLE * all.count()),
                () -> "of " + all.count() + ": " + incomplete);
    }

    /** No stack of any thread has a call that the class files rule out. */
    public static void assertPossible(Jdk jdk, Run run, Path... jars) throws Exception {
        assertEnough(run.wall());
        Bytecode bytecode = Bytecode.of(jdk, run.wall(), jars);
        List<String> faults = run.wall().list().stream().map(Sample::stack).distinct()
                .flatMap(stack -> bytecode.impossibleCall(stack).map(call -> call + " in " + stack).stream()).toList();
        assertTrue(faults.isEmpty(), () -> faults.size() + " impossible stacks, such as:\n  "
                + String.join("\n  ", faults.stream().limit(5).toList()) + "\n" + run.outcome());
    }

    public static void assertAll(Samples samples, Predicate<Sample> condition) {
        assertEnough(samples);
        assertNone(samples.where(condition.negate()));
    }

    public static void assertNone(Samples samples) {
        assertEquals(0, samples.count(), samples::toString);
    }

    public static void assertEnough(Samples samples) {
        assertTrue(samples.count() >= FEWEST_SAMPLES, () -> "too few: " + samples);
    }

    public static void assertContains(String text, String... parts) {
        for (String part : parts) {
            assertTrue(text.contains(part), () -> "no '" + part + "' in: " + text);
        }
    }

    /** A JVM that was killed leaves its socket, and may have had this pid. So an older file does not count. */
    public static void assertNoSocketSince(Instant start, long pid) {
        Path socket = Path.of("/tmp/.sampler-" + pid);
        assertTrue(socket.toFile().lastModified() < start.toEpochMilli(), socket::toString);
    }

    /** The agent printed exactly one line, which contains these parts. */
    public static void assertOneAgentLine(Outcome outcome, String... parts) {
        List<String> lines = outcome.agentLines();
        assertEquals(1, lines.size(), outcome::toString);
        assertContains(lines.get(0), parts);
    }
}
