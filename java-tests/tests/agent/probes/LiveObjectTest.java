package tests.agent.probes;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import harness.Collector;
import harness.CollectorSetup;
import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.SamplingError;
import harness.Stack;
import harness.Tool;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tests.support.Cases;

/** The option live keeps no garbage alive, and loses no object that a collector moves. */
class LiveObjectTest {
    private static final String OPTIONS = "interval=off,alloc=32k,live";

    /**
     * The collectors for which a weak reference would not do (G1 and generational ZGC), and all collectors of the
     * newest JDK.
     */
    static List<CollectorSetup> collectors() throws Exception {
        List<Jdk> jdks = AllocationTest.withHeapSampler();
        List<CollectorSetup> chosen = new ArrayList<>();
        for (Jdk jdk : jdks) {
            CollectorSetup.of(jdk).stream().filter(setup -> setup.isGenerationalZ() || setup.collector() == Collector.G1
                    || jdk.equals(jdks.get(jdks.size() - 1))).forEach(chosen::add);
        }
        return chosen;
    }

    static List<CollectorSetup> generationalZ() throws Exception {
        List<CollectorSetup> chosen = collectors().stream().filter(CollectorSetup::isGenerationalZ).toList();
        assumeTrue(!chosen.isEmpty(), "no JDK has generational ZGC");
        return chosen;
    }

    /** The 3 MB arrays are always sampled, so they add nothing to the sampling error. */
    private static void assertOnlyTheLeakIsLive(Run run) throws Exception {
        Map<String, Long> stacks = Tool.collapse(run.file(), "--view", "live");
        List<Double> weights = AllocationTest.lastSnapshot(run).stream()
                .filter(event -> Stack.of(event.getStackTrace()).holds("GarbageAndLeak.leak"))
                .map(event -> (double) event.getLong("weight"))
                .filter(weight -> (long) (weight / 1000) != 3000).toList();
        double sampledBytes = weights.stream().mapToDouble(weight -> weight).sum();
        double interval = weights.stream().mapToDouble(weight -> weight * weight).sum() / sampledBytes;
        long shown = Tool.total(stacks, "GarbageAndLeak.leak;");
        long truth = run.number("leak");

        assertTrue(weights.size() > 10, weights.size() + " samples");
        assertEquals(truth, shown,
                0.05 * truth + interval * SamplingError.ofCount((truth - shown + sampledBytes) / interval));
        for (String site : List.of("rings", "queue", "cache")) {
            assertEquals(0, Tool.total(stacks, "GarbageAndLeak." + site + ";GarbageAndLeak$Node"), site);
        }
        assertEquals(0, Tool.total(stacks, "GarbageAndLeak.buffers;"));
    }

    @ParameterizedTest
    @MethodSource("collectors")
    void youngCollectionsFreeAsMuchAsWithoutLiveAndTheLeakShows(CollectorSetup setup) throws Exception {
        long without = setup.garbageAndLeak(8, "rings,queue,buffers").run().succeeded().number("heap");
        Run run = setup.garbageAndLeak(8, "rings,queue,buffers").sampled(OPTIONS).record();

        assertTrue(run.number("heap") <= 1.1 * without, run.number("heap") + " bytes, not " + without);
        assertOnlyTheLeakIsLive(run);
    }

    @ParameterizedTest
    @MethodSource("generationalZ")
    void objectsOfEverySizeAreFollowedThroughOverlappingCollectionsOfBothGenerations(CollectorSetup setup)
            throws Exception {
        Jvm jvm = setup.collector().in(new Jvm(setup.jdk(), "GarbageAndLeak", 32, "rings,cache,buffers")).checkingJni()
                .flags("-Dnonstop=true", "-XX:ZCollectionIntervalMinor=0.01", "-XX:ZCollectionIntervalMajor=0.05");
        Run run = jvm.sampled(OPTIONS + ",quiet").record();

        assertOnlyTheLeakIsLive(run);
        assertEquals("", run.outcome().err());
    }

    @Test
    void humongousObjectsThatG1MovesToAvoidAnOutOfMemoryErrorStayInTheView() throws Exception {
        Jdk jdk = Cases.jdksFrom(21, "humongous objects that move").get(0);
        Run run = Collector.G1.in(new Jvm(jdk, "Fragmenting")).sampled("interval=off,alloc=128k,live").record();
        Map<String, Long> stacks = Tool.collapse(run.file(), "--view", "live");

        assertEquals(run.number("kept"), Tool.total(stacks, "Fragmenting.keep;"), 0.01 * run.number("kept"));
        assertEquals(0, Tool.total(stacks, "Fragmenting.drop;"));
    }
}
