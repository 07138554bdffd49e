package tests.agent.counters;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;

import harness.Child;
import harness.Counters;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Run;
import harness.RunningJvm;
import harness.Tool;
import java.io.RandomAccessFile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tests.support.AttachChecks;
import tests.support.OnEveryJdk;

/** Counters and other metrics: in the application, in PerfData and in the recording. */
class CounterTest {
    private static final Map<String, String> SHOP = Map.of("shop.cache.hits", "123", "shop.limit", "4096",
            "shop.level", "-3", "shop.queue", "17", "shop.phase", "warm-up");

    private static Jvm metrics(Jdk jdk, String more) {
        // Under -Xcheck:jni, JDK 8 warns of its own launcher if there is an argument.
        return (more.isEmpty() ? new Jvm(jdk, "Metrics") : new Jvm(jdk, "Metrics", more)).withApi();
    }

    private static void assertHolds(Map<String, String> expected, Map<String, String> all) {
        Map<String, String> found = new HashMap<>(all);
        found.keySet().retainAll(expected.keySet());
        assertEquals(expected, found);
    }

    private static void awaitReads(RunningJvm jvm, long more) throws Exception {
        long wanted = Long.parseLong(Counters.of(jvm.child().pid()).getOrDefault("shop.reads", "0")) + more;
        jvm.child().await("readings",
                () -> Long.parseLong(Counters.of(jvm.child().pid()).getOrDefault("shop.reads", "0")) >= wanted);
    }

    private static Map<String, String> jstat(Jdk jdk, RunningJvm jvm) throws Exception {
        return Counters.parse(Child.run(jdk.program("jstat"), "-J-Djstat.showUnsupported=true", "-snap", jvm.child()
                .pid())
                .succeeded().out());
    }

    @OnEveryJdk
    void jstatJcmdTheToolAndTheRecordingAllShowTheCounters(Jdk jdk) throws Exception {
        try (RunningJvm jvm = new RunningJvm(metrics(jdk, "").sharingCounters().checkingJni()
                .sampled("counters=20ms"))) {
            awaitReads(jvm, 3);
            Map<String, String> jstat = jstat(jdk, jvm);
            Map<String, String> jcmd = Counters.parse(
                    Child.run(jdk.program("jcmd"), jvm.child().pid(), "PerfCounter.print").succeeded().out());
            for (Map<String, String> shown : List.of(jstat, jcmd, Counters.of(jvm.child().pid()))) {
                assertHolds(SHOP, shown);
                assertTrue(shown.containsKey("sampler.samples"), shown::toString);
            }
            Run run = jvm.finish();
            Map<String, List<String>> recorded = Counters.history(run.recording());

            assertEquals(List.of("4f2a \u00e9"), recorded.get("shop.build"));
            assertEquals(List.of("warm-up", "done"), recorded.get("shop.phase"));
            assertEquals(List.of("17"), recorded.get("shop.queue"), "only changes are written");
            assertTrue(recorded.get("shop.reads").size() >= 3);
            assertTrue(recorded.keySet().containsAll(List.of("sun.rt.safepoints", "java.cls.loadedClasses",
                    "sun.gc.collector.0.invocations", "sun.ci.totalCompiles")), recorded.keySet()::toString);
            assertHolds(Map.of("shop.cache.hits", "123", "shop.phase", "done"), Counters.of(run.file()));
            assertTrue(!run.outcome().out().contains("WARNING"), run.outcome()::toString);
        }
    }

    @OnEveryJdk
    void theToolAgreesWithJstatOnAJvmThatHasNoAgent(Jdk jdk) throws Exception {
        try (RunningJvm jvm = new RunningJvm(metrics(jdk, "").sharingCounters().flags("-Xint"))) {
            Map<String, String> before = Counters.of(jvm.child().pid());
            Map<String, String> jstat = jstat(jdk, jvm);
            before.entrySet().retainAll(Counters.of(jvm.child().pid()).entrySet());
            before.keySet().removeIf(name -> !name.matches("(sun\\.(gc|cls|rt)|java)\\..*"));

            assertTrue(before.size() > 100, before::toString);
            assertHolds(before, jstat);
            assertContains(jvm.tool("status").out(), "not loaded");
            assertEquals(123, jvm.child().finish().succeeded().number("hits"));
        }
    }

    @Test
    void theToolListsKindsUnitsAndThreads() throws Exception {
        try (RunningJvm jvm = new RunningJvm(metrics(Jdk.usual(), "").sampled(""))) {
            assertEquals("[{'name':'shop.limit','value':4096,'unit':'bytes','kind':'constant'}]",
                    jvm.tool("counters", "shop.lim*", "--json").out().replaceAll("\\s", "").replace('"', '\''));
            assertEquals(List.of("100 main", "20 (ended threads)", "3 staying"),
                    jvm.tool("counters", "shop.cache", "--by", "thread").out().lines().skip(1)
                            .map(line -> line.replaceAll(".*events +| id=.*", "").replaceAll(" +", " ")).toList());
        }
    }

    @OnEveryJdk
    void aSumIsExactAndNeverGoesBackWhileThreadsComeAndGo(Jdk jdk) throws Exception {
        Run run = metrics(jdk, "churn").sampled("counters=10ms").record();
        List<Long> recorded = Counters.history(run.recording()).get("shop.churned").stream().map(Long::valueOf)
                .toList();

        assertEquals(0, run.number("setbacks"));
        assertEquals(2_000_000, run.number("churned"));
        assertEquals(recorded.stream().sorted().toList(), recorded);
        assertEquals(2_000_000, recorded.get(recorded.size() - 1));
    }

    @Test
    void aThreadThatHasEndedLeavesItsCountAndKeepsNoLoaderAlive() throws Exception {
        Outcome outcome = metrics(Jdk.usual(), "leave").run().succeeded();

        assertEquals(List.of(0L, 1L), List.of(outcome.number("kept"), outcome.number("once")));
    }

    @Test
    void theToolHasFreshValuesWhileNoRecordingPublishesThem() throws Exception {
        try (RunningJvm jvm = new RunningJvm(metrics(Jdk.usual(), "").sharingCounters().sampled("counters=off"))) {
            assertHolds(SHOP, Counters.of(jvm.child().pid()));
            jvm.tool("stop");
            awaitReads(jvm, 2);
            jvm.child().finish();
        }
    }

    @Test
    void aGaugeThatHangsOrThrowsHoldsUpNothingElse() throws Exception {
        try (RunningJvm jvm = new RunningJvm(metrics(Jdk.usual(), "trouble").sampled("counters=20ms,quiet"))) {
            jvm.child().await("the warning", () -> jvm.child().errors().contains("hangs"));
            awaitReads(jvm, 5);
            Run run = jvm.finish();

            assertContains(run.outcome().err(), "shop.hangs hangs", "shop.throws throws");
            assertEquals(2, run.outcome().agentLines().size(), run.outcome()::toString);
            assertHolds(Map.of("shop.queue", "17", "shop.phase", "done"), Counters.of(run.file()));
        }
    }

    @ParameterizedTest
    @CsvSource({"-XX:-UsePerfData, no PerfData", "-XX:+UsePerfData, PerfData is full"})
    void countersThatDoNotFitInPerfDataAreStillReadAndRecorded(String flag, String notice) throws Exception {
        try (RunningJvm jvm = new RunningJvm(metrics(Jdk.usual(), "many").sharingCounters().flags(flag)
                .sampled("counters=20ms"))) {
            jvm.child().await(notice, () -> jvm.child().errors().contains(notice));
            awaitReads(jvm, 3);
            assertHolds(Map.of("many.n999", "999", "shop.cache.hits", "123"), Counters.of(jvm.child().pid()));
            Run run = jvm.finish();

            assertEquals(1, run.outcome().agentLines().stream().filter(line -> line.contains("jstat")).count());
            assertHolds(Map.of("many.n999", "999", "shop.cache.hits", "123"), Counters.of(run.file()));
        }
    }

    @Test
    void badAndClashingNamesAreRefusedWithOrWithoutAnAgent() throws Exception {
        Outcome alone = metrics(Jdk.usual(), "misname").run().succeeded();

        assertEquals(14, alone.out().lines().filter(line -> line.startsWith("refused ")).count(), alone::toString);
        assertContains(alone.out(), "\"two words\": is no name", "\"line?break\"",
                "is taken by a counter with the unit events");
        assertEquals(alone.out(), metrics(Jdk.usual(), "misname").sampled("").run().succeeded().out());
    }

    /** Damages the magic number, the `accessible` flag, the first entry's offset, or that entry's size. */
    @ParameterizedTest
    @CsvSource({"0, 0", "7, 0", "24, -1", "32, 0"})
    void aDamagedFileGetsAClearError(int place, int value) throws Exception {
        try (RunningJvm jvm = new RunningJvm(metrics(Jdk.usual(), "").sharingCounters())) {
            long pid = jvm.child().pid();
            assertNotEquals(Map.of(), Counters.of(pid));
            try (RandomAccessFile file = new RandomAccessFile(
                    "/tmp/hsperfdata_" + System.getProperty("user.name") + "/" + pid, "rw")) {
                file.seek(place);
                file.write(value);
            }

            AttachChecks.assertRefused(Tool.run("counters", pid), "hsperfdata", "try again");
            jvm.child().finish();
        }
    }
}
