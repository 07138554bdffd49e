package tests.agent.probes;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.Samples;
import harness.SamplingError;
import harness.Tool;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tests.support.Cases;
import tests.support.Checks;

/** Samples and events are throttled when they would take too much of their thread's time. */
class ThrottlingTest {
    @Test
    void deepStacksGetFewerSamplesThatStillAddUp() throws Exception {
        Cases.assumeTimer("perf", false);

        Run run = new Jvm(Jdk.usual(), "DeepAndShallow", 1, 5000).onCpuClock().flags("-Xint")
                .sampled("interval=100us,timer=perf,depth=6000,quiet").record();

        Samples work = run.work();
        double deep = (double) run.number("deep_ns") / run.number("cpu_ns");
        assertTrue(run.recording().health("thinned") > work.holding("DeepAndShallow.descend").count(), work::toString);
        assertEquals(0, run.recording().health("dropped.*"));
        Checks.assertCovers(run.number("cpu_ns"), work);
        assertEquals(deep, work.share(sample -> sample.stack().holds("DeepAndShallow.descend")),
                SamplingError.ofShare(deep, work.effectiveCount()));
        Checks.assertOneAgentLine(run.outcome(), "fewer samples", "lengthen the interval");
    }

    /**
     * Runs EventFlood, and checks the time spent on events. The budget is 5% of a thread's CPU time, after an initial
     * allowance of some 20 ms.
     */
    private static Run withinBudget(Jdk jdk, String kind, String option) throws Exception {
        Run run = new Jvm(jdk, "EventFlood", 1, kind).withApi().sampled("interval=off," + option).record();
        long spent = run.recording().health("probeTime");

        assertTrue(spent < run.number("cpu_ns") / 5, spent + " ns of " + run.number("cpu_ns"));
        assertEquals(0, run.recording().health("droppedQueueFull"));
        return run;
    }

    /** Four standard deviations of the sum of the events' weights. */
    private static double samplingErrorOf(List<RecordedEvent> events) {
        return SamplingError.ofCount(events.stream().mapToDouble(event -> Math.pow(event.getLong("weight"), 2)).sum());
    }

    private static void assertSites(Run run, String type, double bias, String... view) throws Exception {
        Map<String, Long> stacks = Tool.collapse(run.file(), view);
        for (String site : List.of("deep", "shallow")) {
            List<RecordedEvent> events = run.recording().events(type).stream()
                    .filter(event -> event.getStackTrace() != null)
                    .filter(event -> event.getStackTrace().getFrames().size() > 1000 == site.equals("deep")).toList();

            assertTrue(events.size() > 50, site);
            assertEquals(run.number(site), Tool.total(stacks, "EventFlood." + site + ";"),
                    bias * run.number(site) + samplingErrorOf(events), site);
        }
    }

    @Test
    void allocationsUnderDeepStacksKeepToTheBudgetAndEachSiteKeepsItsBytes() throws Exception {
        Run run = withinBudget(Cases.jdksFrom(11, "allocation samples").get(0), "allocations", "alloc=128k,live");

        assertSites(run, "jdk.ObjectAllocationSample", 0.05, "--view", "alloc");
    }

    @ParameterizedTest
    @MethodSource("tests.agent.probes.AllocationTest#withHeapSampler")
    void atTheShortestIntervalTheJvmIsAskedForFewerSamples(Jdk jdk) throws Exception {
        Run run = withinBudget(jdk, "allocations", "alloc=1kb");
        long picks = run.recording().health("thinned") + run.recording().events("jdk.ObjectAllocationSample").size();

        assertSites(run, "jdk.ObjectAllocationSample", 0.05, "--view", "alloc");
        assertTrue(run.number("cpu_ns") / picks > 2000, picks + " picks");
    }

    @Test
    void shortThreadsKeepToTheBudgetTogether() throws Exception {
        Run run = withinBudget(Cases.jdksFrom(11, "allocation samples").get(0), "short-threads", "alloc=8k");

        assertSites(run, "jdk.ObjectAllocationSample", 0.05, "--view", "alloc");
    }

    static Stream<Arguments> locksOnTheOldestAndNewestJdk() {
        List<Jdk> all = Jdk.all();
        return Cases.combinations(Stream.of(all.get(0), all.get(all.size() - 1)).distinct().toList(),
                List.of("monitors", "parks"));
    }

    @ParameterizedTest
    @MethodSource("locksOnTheOldestAndNewestJdk")
    void waitsUnderDeepStacksKeepToTheBudgetAndEachSiteKeepsItsTime(Jdk jdk, String kind) throws Exception {
        Run run = withinBudget(jdk, kind, "lock=1us");

        assertSites(run, kind.equals("parks") ? "jdk.ThreadPark" : "jdk.JavaMonitorEnter", 0.1,
                "--view", "lock", "--unit", "ns");
    }

    @Test
    void nestedSlowScopesKeepToTheBudgetAndStillAddUp() throws Exception {
        Run run = withinBudget(Jdk.usual(), "scopes", "slow=1ms");
        List<RecordedEvent> scopes = run.recording().events("sampler.Span");
        long truth = run.number("deep") + run.number("shallow");

        assertEquals(truth, scopes.stream().mapToLong(event -> event.getLong("weight")).sum(),
                0.05 * truth + samplingErrorOf(scopes));
    }
}
