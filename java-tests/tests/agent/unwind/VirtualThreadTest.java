package tests.agent.unwind;

import static tests.support.Checks.assertAll;
import static tests.support.Checks.assertPossible;
import static tests.support.Checks.assertShare;

import harness.Collector;
import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.Sample;
import harness.Samples;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tests.support.Cases;

/**
 * Virtual threads whose older frames are in stack chunks on the heap. A thread's id tells what its name and stack must
 * be.
 */
class VirtualThreadTest {
    private static final int THREADS = 10_000;
    private static final String CARRIER_ROOT = "java.util.concurrent.ForkJoinWorkerThread.run";
    /**
     * Frames that show that a sample is inside a task. The last covers the time in which the JVM freezes the task's
     * frames, whether or not the stack shows them.
     */
    private static final List<String> IN_TASK =
            List.of("VirtualThreads.descend", "VirtualThreads.pause", "VirtualThreads.compute",
                    "jdk.internal.vm.Continuation.doYield");

    /** A run of VirtualThreads, and the depth that it printed for each id. */
    private record Result(Run run, Map<String, Long> depths) {
        static Result of(Jdk jdk, Collector collector, String... flags) throws Exception {
            Run run = collector.in(new Jvm(jdk, "VirtualThreads", THREADS)).flags("-Xmx512m").flags(flags)
                    .sampled("interval=500us").recordOnce();
            return new Result(run, run.outcome().numbers());
        }

        Samples mounted() {
            return run.samples().where(sample -> sample.virtualThread() != null);
        }

        Samples inTask() {
            return mounted().where(sample -> IN_TASK.stream().anyMatch(sample.stack()::holds));
        }

        Samples computing() {
            return run.samples().holding("VirtualThreads.compute");
        }

        boolean isNamed(Sample sample) {
            return sample.virtualThread() != null
                    && ("virtual-" + depthOf(sample)).equals(sample.virtualThread().getJavaName());
        }

        long extraFrames(Sample sample) {
            return Collections.frequency(sample.stack().names(), "VirtualThreads.descend") - depthOf(sample);
        }

        long depthOf(Sample sample) {
            return depths.get(String.valueOf(sample.virtualThread().getJavaThreadId()));
        }

        boolean reachesEntry(Sample sample) {
            return sample.stack().holdsInOrder(CARRIER_ROOT, "jdk.internal.vm.Continuation.enter",
                    "java.lang.VirtualThread.run", depthOf(sample) % 2 == 0
                    ? "VirtualThreads.even" : "VirtualThreads.odd");
        }
    }

    static List<Arguments> collectors() throws Exception {
        List<Arguments> rows = new ArrayList<>();
        for (Jdk jdk : Cases.jdksFrom(21, "virtual threads")) {
            for (Collector collector : Collector.of(jdk)) rows.add(Arguments.of(jdk, collector));
        }
        return rows;
    }

    /** Flags that change how objects or references are laid out. A heap of 32 GB or more implies the first. */
    static List<Arguments> layouts() throws Exception {
        List<Arguments> rows = new ArrayList<>();
        for (Jdk jdk : Cases.jdksFrom(21, "virtual threads")) {
            rows.add(Arguments.of(jdk, "-XX:-UseCompressedOops"));
            rows.add(Arguments.of(jdk, "-XX:ObjectAlignmentInBytes=16"));
            rows.add(Arguments.of(jdk,
                    jdk.version() >= 24 ? jdk.otherHeaders() : "-XX:-UseCompressedClassPointers"));
        }
        return rows;
    }

    @ParameterizedTest
    @MethodSource("layouts")
    void stacksAndNamesAreReadInAnyLayoutOfObjects(Jdk jdk, String flag) throws Exception {
        Result result = Result.of(jdk, Collector.G1, flag);

        assertShare(0.99, result.inTask(), result::reachesEntry);
        assertAll(result.computing(), result::isNamed);
    }

    @ParameterizedTest
    @MethodSource("collectors")
    void aSampleNamesTheVirtualThreadAndItsCarrier(Jdk jdk, Collector collector) throws Exception {
        Result result = Result.of(jdk, collector);

        assertAll(result.computing(), sample -> sample.threadName().matches("ForkJoinPool-\\d+-worker-\\d+"));
        // ZGC can be compacting the page of the thread's object at that instant.
        boolean isZ = collector == Collector.Z || collector == Collector.GENERATIONAL_Z;
        assertShare(isZ ? 0.999 : 1, result.computing(), result::isNamed);
        assertAll(result.mounted(), sample -> sample.virtualThread().getBoolean("virtual") && result.isNamed(sample));
    }

    @ParameterizedTest
    @MethodSource("collectors")
    void aStackIsTheThreadsOwnFromItsEntryMethodOnOrElseIsMarked(Jdk jdk, Collector collector) throws Exception {
        Result result = Result.of(jdk, collector);

        assertAll(result.mounted(), sample -> sample.stack().isMarked() != sample.stack().holds(CARRIER_ROOT));
        assertAll(result.inTask(), sample -> sample.stack().isMarked() != result.reachesEntry(sample));
        Samples atBottom = result.mounted().holding("VirtualThreads.compute");
        assertAll(atBottom, sample -> result.extraFrames(sample) == 0
                || result.extraFrames(sample) < 0 && sample.stack().isMarked());
        assertPossible(jdk, result.run());
    }

    @ParameterizedTest
    @MethodSource("collectors")
    void nearlyAllStacksAreWhole(Jdk jdk, Collector collector) throws Exception {
        Result result = Result.of(jdk, collector);

        assertShare(0.99, result.inTask(), result::reachesEntry);
        assertShare(0.99, result.mounted(), sample -> !sample.stack().isMarked());
    }

    @ParameterizedTest
    @MethodSource("collectors")
    void stacksAreWholeAndNamedAmidFullCollectionsAndWithinTheirPauses(Jdk jdk, Collector collector) throws Exception {
        Run run = collector.in(new Jvm(jdk, "VirtualThreads", 300)).flags("-Dnative=true").sampled("interval=500us")
                .record();
        Result result = new Result(run, run.outcome().numbers());

        assertShare(0.99, result.computing(), sample -> result.isNamed(sample) && result.reachesEntry(sample));
        assertAll(result.mounted(), result::isNamed);
        assertAll(result.mounted().holding("Native.burn"),
                sample -> sample.stack().isMarked() || result.extraFrames(sample) == 0);
    }
}
