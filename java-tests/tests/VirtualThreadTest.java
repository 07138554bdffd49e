package tests;

import static tests.Checks.assertAll;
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
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Virtual threads whose older frames are in the heap. Each one's id tells what its name and stack must be. */
class VirtualThreadTest {
    private static final int THREADS = 10_000;
    private static final String CARRIER_ROOT = "java.util.concurrent.ForkJoinWorkerThread.run";
    /** The last takes in the JVM's freezing of the task's frames, whether or not the stack shows them. */
    private static final List<String> IN_TASK =
            List.of("Fibers.descend", "Fibers.pause", "Fibers.compute", "jdk.internal.vm.Continuation.doYield");

    /** A run of Fibers, and the depth that it printed for each id. */
    private record Fibers(Run run, Map<String, Long> depths) {
        static Fibers of(Jdk jdk, Collector collector, String... flags) throws Exception {
            Run run = collector.in(new Jvm(jdk, "Fibers", THREADS)).flags("-Xmx512m").flags(flags)
                    .sampled("interval=500us").recordOnce();
            return new Fibers(run, run.outcome().numbers());
        }

        Samples mounted() {
            return run.samples().where(sample -> sample.virtualThread() != null);
        }

        Samples inTask() {
            return mounted().where(sample -> IN_TASK.stream().anyMatch(sample.stack()::holds));
        }

        Samples computing() {
            return run.samples().holding("Fibers.compute");
        }

        /** Within the JVM, a thread can run on into a pause, when the heap is not read. */
        Samples computingInJava() {
            return computing().where(sample -> sample.stack().leaf().isJava());
        }

        long extraFrames(Sample sample) {
            return Collections.frequency(sample.stack().names(), "Fibers.descend") - depthOf(sample);
        }

        long depthOf(Sample sample) {
            return depths.get(String.valueOf(sample.virtualThread().getJavaThreadId()));
        }

        boolean reachesEntry(Sample sample) {
            return sample.stack().holdsInOrder(CARRIER_ROOT, "jdk.internal.vm.Continuation.enter",
                    "java.lang.VirtualThread.run", depthOf(sample) % 2 == 0 ? "Fibers.even" : "Fibers.odd");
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
                    jdk.version() >= 24 ? "-XX:+UseCompactObjectHeaders" : "-XX:-UseCompressedClassPointers"));
        }
        return rows;
    }

    @ParameterizedTest
    @MethodSource("layouts")
    void stacksAndNamesAreReadInAnyLayoutOfObjects(Jdk jdk, String flag) throws Exception {
        Fibers fibers = Fibers.of(jdk, Collector.G1, flag);

        assertShare(0.99, fibers.inTask(), fibers::reachesEntry);
        assertAll(fibers.computingInJava(), sample -> sample.virtualThread() != null
                && ("fiber-" + fibers.depthOf(sample)).equals(sample.virtualThread().getJavaName()));
    }

    @ParameterizedTest
    @MethodSource("collectors")
    void aSampleNamesTheVirtualThreadAndItsCarrier(Jdk jdk, Collector collector) throws Exception {
        Fibers fibers = Fibers.of(jdk, collector);
        boolean mayLackName = collector == Collector.Z || collector == Collector.GENERATIONAL_Z;

        assertAll(fibers.computing(), sample -> sample.threadName().matches("ForkJoinPool-\\d+-worker-\\d+"));
        // ZGC can be moving the thread's object at that instant.
        assertShare(mayLackName ? 0.97 : 1, fibers.computingInJava(), sample -> sample.virtualThread() != null);
        assertAll(fibers.mounted(), sample -> sample.virtualThread().getBoolean("virtual"));
        assertAll(fibers.mounted(), sample -> {
            String name = Objects.toString(sample.virtualThread().getJavaName(), "");
            return name.equals("fiber-" + fibers.depthOf(sample)) || mayLackName && name.isEmpty();
        });
    }

    @ParameterizedTest
    @MethodSource("collectors")
    void aStackIsTheThreadsOwnFromItsEntryMethodOnOrElseIsMarked(Jdk jdk, Collector collector) throws Exception {
        Fibers fibers = Fibers.of(jdk, collector);

        assertAll(fibers.mounted(), sample -> sample.stack().isMarked() != sample.stack().holds(CARRIER_ROOT));
        assertAll(fibers.inTask(), sample -> sample.stack().isMarked() != fibers.reachesEntry(sample));
        Samples atBottom = fibers.mounted().holding("Fibers.compute");
        assertShare(0.95, atBottom, sample -> sample.stack().isMarked() || fibers.extraFrames(sample) == 0);
        assertAll(atBottom, sample -> {
            long extra = fibers.extraFrames(sample);
            // The JIT inlines descend() into itself, and may record an instruction of one copy as the other's.
            int slack = sample.stack().leaf().kind().equals("Inlined") ? 1 : 0;
            return extra <= slack && (extra >= -slack || sample.stack().isMarked());
        });
        assertPossible(jdk, fibers.run());
    }

    @ParameterizedTest
    @MethodSource("collectors")
    void nearlyAllStacksAreWholeUnlessTheCollectorMovesThemMeanwhile(Jdk jdk, Collector collector) throws Exception {
        Fibers fibers = Fibers.of(jdk, collector);

        if (collector.movesConcurrently()) {
            // With generational ZGC, 60 to 100% are whole under this much garbage.
            boolean isGenerational = collector == Collector.GENERATIONAL_Z
                    || collector == Collector.Z && jdk.version() >= 23;
            assertShare(isGenerational ? 0.3 : 0.9, fibers.inTask(), fibers::reachesEntry);
        } else {
            assertShare(0.99, fibers.inTask(), fibers::reachesEntry);
            assertShare(0.99, fibers.mounted(), sample -> !sample.stack().isMarked());
        }
    }
}
