package tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import harness.Chance;
import harness.Collector;
import harness.CollectorSetup;
import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.Stack;
import harness.Tool;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The option live keeps no garbage alive, and loses no object that a collector moves. */
class RetentionTest {
    private static final String OPTIONS = "interval=off,alloc=32k,live";

    /** Those under which a weak reference would not do, and all of the newest JDK. */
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

    /** The largest arrays are always picked, and so add nothing to what chance can do. */
    private static void assertOnlyTheLeakIsLive(Run run) throws Exception {
        Map<String, Long> stacks = Tool.collapse(run.file(), "--view", "live");
        List<Double> weights = AllocationTest.lastCensus(run).stream()
                .filter(event -> Stack.of(event.getStackTrace()).holds("Littering.leak"))
                .map(event -> (double) event.getLong("weight"))
                .filter(weight -> (long) (weight / 1000) != 3000).toList();
        double byChance = weights.stream().mapToDouble(weight -> weight).sum();
        double interval = weights.stream().mapToDouble(weight -> weight * weight).sum() / byChance;
        long shown = Tool.total(stacks, "Littering.leak;");
        long truth = run.number("leak");

        assertTrue(weights.size() > 10, weights.size() + " samples");
        assertEquals(truth, shown, 0.05 * truth + interval * Chance.ofCount((truth - shown + byChance) / interval));
        for (String site : List.of("rings", "queue", "cache")) {
            assertEquals(0, Tool.total(stacks, "Littering." + site + ";Littering$Node"), site);
        }
        assertEquals(0, Tool.total(stacks, "Littering.buffers;"));
    }

    @ParameterizedTest
    @MethodSource("collectors")
    void youngCollectionsFreeAsMuchAsWithoutItAndTheLeakShows(CollectorSetup setup) throws Exception {
        long without = setup.littering(8, "rings,queue,buffers").run().succeeded().number("heap");
        Run run = setup.littering(8, "rings,queue,buffers").sampled(OPTIONS).record();

        assertTrue(run.number("heap") <= 1.1 * without, run.number("heap") + " bytes, not " + without);
        assertOnlyTheLeakIsLive(run);
    }

    @ParameterizedTest
    @MethodSource("generationalZ")
    void objectsOfEverySizeAreFollowedThroughOverlappingCollectionsOfBothGenerations(CollectorSetup setup)
            throws Exception {
        Jvm jvm = setup.collector().in(new Jvm(setup.jdk(), "Littering", 32, "rings,cache,buffers")).checkingJni()
                .flags("-Drestless=true", "-XX:ZCollectionIntervalMinor=0.01", "-XX:ZCollectionIntervalMajor=0.05");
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
