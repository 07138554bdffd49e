package tests;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.Checks.assertAll;
import static tests.Checks.assertEnough;
import static tests.Checks.assertPossible;
import static tests.Checks.assertShare;

import harness.Collector;
import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.Sample;
import harness.Samples;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Virtual threads whose older frames are in the heap. Each one's name says what its stack must be. */
class VirtualThreadTest {
    private static final int THREADS = 10_000;
    private static final String CARRIER_ROOT = "java.util.concurrent.ForkJoinWorkerThread.run";
    /** The last takes in the JVM's freezing of the task's frames, whether or not the stack shows them. */
    private static final List<String> IN_TASK =
            List.of("Fibers.descend", "Fibers.pause", "Fibers.compute", "jdk.internal.vm.Continuation.doYield");

    static List<Arguments> collectors() throws Exception {
        List<Arguments> rows = new ArrayList<>();
        for (Jdk jdk : Cases.jdksFrom(21, "virtual threads")) {
            for (Collector collector : Collector.of(jdk)) rows.add(Arguments.of(jdk, collector));
        }
        return rows;
    }

    @ParameterizedTest
    @MethodSource("collectors")
    void aSampleNamesTheVirtualThreadAndItsCarrier(Jdk jdk, Collector collector) throws Exception {
        Samples computing = fibers(jdk, collector).samples().holding("Fibers.compute");

        assertAll(computing, sample -> sample.threadName().matches("ForkJoinPool-\\d+-worker-\\d+")
                && sample.virtualThread() != null && sample.virtualThread().getBoolean("virtual")
                && sample.virtualThread().getJavaThreadId() != sample.thread().getJavaThreadId()
                && String.valueOf(sample.virtualThread().getJavaName()).matches("(even|odd)-\\d+"));
        long named = computing.list().stream()
                .collect(Collectors.groupingBy(sample -> sample.virtualThread().getJavaThreadId())).size();
        assertTrue(named > computing.count() / 2, () -> named + " threads in " + computing);
    }

    @ParameterizedTest
    @MethodSource("collectors")
    void aStackIsTheThreadsOwnFromItsEntryMethodOnOrElseIsMarked(Jdk jdk, Collector collector) throws Exception {
        Run run = fibers(jdk, collector);

        assertAll(inTask(run), sample -> sample.stack().isMarked() != reachesEntry(sample));
        assertAll(run.samples().holding("Fibers.compute"), sample -> sample.stack().isMarked()
                ? depth(sample) <= namedDepth(sample) : depth(sample) == namedDepth(sample));
        assertAll(mounted(run), sample -> sample.stack().isMarked() != sample.stack().holds(CARRIER_ROOT));
        assertPossible(jdk, run);
    }

    @ParameterizedTest
    @MethodSource("collectors")
    void nearlyAllStacksAreWholeUnlessTheCollectorMovesThemMeanwhile(Jdk jdk, Collector collector) throws Exception {
        Run run = fibers(jdk, collector);

        if (collector.movesConcurrently()) {
            assertEnough(inTask(run).where(VirtualThreadTest::reachesEntry));
        } else {
            assertShare(0.99, inTask(run), VirtualThreadTest::reachesEntry);
            assertShare(0.99, mounted(run), sample -> !sample.stack().isMarked());
        }
    }

    private static Run fibers(Jdk jdk, Collector collector) throws Exception {
        return collector.in(new Jvm(jdk, "Fibers", THREADS)).flags("-Xmx512m").sampled("interval=500us").recordOnce();
    }

    private static Samples mounted(Run run) {
        return run.samples().where(sample -> sample.virtualThread() != null);
    }

    private static Samples inTask(Run run) {
        return mounted(run).where(sample -> IN_TASK.stream().anyMatch(sample.stack()::holds));
    }

    private static boolean reachesEntry(Sample sample) {
        String entry = "Fibers." + sample.virtualThread().getJavaName().split("-")[0];
        return sample.stack().holdsInOrder(CARRIER_ROOT, "jdk.internal.vm.Continuation.enter",
                "java.lang.VirtualThread.run", entry);
    }

    private static int depth(Sample sample) {
        return Collections.frequency(sample.stack().names(), "Fibers.descend");
    }

    private static int namedDepth(Sample sample) {
        return Integer.parseInt(sample.virtualThread().getJavaName().replaceAll(".*-", ""));
    }
}
