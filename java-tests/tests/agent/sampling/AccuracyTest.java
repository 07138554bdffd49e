package tests.agent.sampling;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.support.Checks.assertCovers;
import static tests.support.Checks.assertSharesMatch;

import harness.Jdk;
import harness.Jvm;
import harness.Nobody;
import harness.Recording;
import harness.Run;
import harness.Samples;
import harness.SamplingError;
import harness.Workload;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tests.support.Cases;
import tests.support.OnEveryJdk;

/** Recorded time against the CPU time that the program measured itself. */
class AccuracyTest {
    private static final List<String> TIMERS = List.of("posix", "perf");

    static Stream<Arguments> everywhere() {
        return Cases.combinations(Jdk.all(), Workload.WITH_KNOWN_SHARES, TIMERS);
    }

    static Stream<Arguments> onEachTimer() {
        return Cases.combinations(Workload.WITH_KNOWN_SHARES, TIMERS);
    }

    @ParameterizedTest
    @MethodSource("everywhere")
    void sharesAndTotalMatchTheProgramsOwnClock(Jdk jdk, Workload workload, String timer) throws Exception {
        assertAccurate(workload, timer, Cases.profile(jdk, workload, timer));
    }

    @ParameterizedTest
    @MethodSource("onEachTimer")
    void sharesAndTotalMatchWithoutRoot(Workload workload, String timer) throws Exception {
        assumeTrue(Nobody.weAreRoot(), "the other tests already run without root");
        Cases.assumeTimer(timer, true);

        Run run = workload.on(Jdk.usual(), 2).sampled("interval=1ms,timer=" + timer).unprivileged()
                .record();

        assertAccurate(workload, timer, run);
    }

    @Test
    void theDefaultIsOneSampleEveryTenMilliseconds() throws Exception {
        Run run = Workload.SPLIT.on(Jdk.usual(), 3).sampled("").record();

        double expected = run.number("cpu_ns") / 10e6;
        assertEquals(expected, run.work().count(), SamplingError.ofCount(expected));
        assertAccurate(Workload.SPLIT, "posix", run);
    }

    /** Each period is a multiple or a divisor of the interval, and of the kernel's tick at HZ=250 or 1000. */
    @ParameterizedTest
    @CsvSource({"2, 1000, 2000", "1.5, 2000, 20000"})
    void workAtAFixedRateGetsItsShares(double seconds, int partMicros, int periodMicros) throws Exception {
        Cases.assumeTimer("perf", false);

        Run run = new Jvm(Jdk.usual(), "Paced", seconds, partMicros, periodMicros).onCpuClock().sampled("").record();

        Samples work = run.work();
        double share = (double) run.number("first_ns") / run.number("cpu_ns");
        assertEquals(share, work.share(sample -> sample.stack().holds("Paced.first")),
                SamplingError.ofShare(share, work.effectiveCount()), work::toString);
    }

    @Test
    void anIntervalBelowTheKernelsTickIsHonoured() throws Exception {
        Cases.assumeTimer("perf", false);

        Run run = Workload.SPLIT.on(Jdk.usual(), 1).sampled("interval=0.5ms").record();

        // Time in the kernel, including that of delivering each signal, adds to the weights but gets no sample of its
        // own.
        double expected = run.number("cpu_ns") / 0.5e6;
        assertEquals(expected, run.work().count(), 0.25 * expected);
        assertAccurate(Workload.SPLIT, "perf", run);
    }

    @OnEveryJdk
    void healthAccountsForEverySample(Jdk jdk) throws Exception {
        Recording recording = Cases.split(jdk).recording();

        assertEquals(0, recording.health("dropped.*"));
        assertEquals(recording.wall().count(), recording.health("samples"));
        assertEquals(recording.samples().nanos(), recording.health("sampledTime"));
        assertEquals(recording.blocked().nanos(), recording.health("blockedTime"));
        assertEquals(recording.wall().count(), recording.health("walked.*"));
        assertEquals(recording.wall().where(sample -> sample.stack().isMarked()).count(),
                recording.health("incomplete.*|truncated"));
        assertEquals(recording.wall().holding("[missing native frames]").where(sample -> !sample.stack().isMarked())
                .count(), recording.health("nativeGaps"));
    }

    private static void assertAccurate(Workload workload, String timer, Run run) {
        assertEquals(timer, run.recording().settings().getString("timer"));
        assertCovers(run.number("cpu_ns"), run.work());
        assertSharesMatch(workload, run);
    }
}
