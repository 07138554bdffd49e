package tests.agent.counters;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import harness.Child;
import harness.Counters;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.RunningJvm;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tests.support.OnEveryJdk;

/** The agent's PerfData entries beside those of an application that adds its own. */
class PerfDataTest {
    private static RunningJvm start(Jdk jdk, String way, String... flags) throws Exception {
        Jvm jvm = new Jvm(jdk, "OwnEntries", way).withApi().sharingCounters().flags(flags).sampled("counters=10ms");
        if (jdk.version() > 8) {
            jvm.flags("--add-exports=java.base/jdk.internal.perf=ALL-UNNAMED",
                    "--add-exports=java.management/sun.management.counter.perf=ALL-UNNAMED");
        }
        return new RunningJvm(jvm);
    }

    private static Map<String, String> jstat(Jdk jdk, RunningJvm jvm) throws Exception {
        return Counters.parse(Child.run(jdk.program("jstat"), "-J-Djstat.showUnsupported=true", "-snap",
                jvm.child().pid()).succeeded().out());
    }

    private static Map<String, String> jcmd(Jdk jdk, RunningJvm jvm) throws Exception {
        return Counters.parse(Child.run(jdk.program("jcmd"), jvm.child().pid(), "PerfCounter.print").succeeded().out());
    }

    private static void assertNumbered(String prefix, int count, Map<String, String> shown) {
        for (int n = 0; n < count; n++) assertEquals("" + n, shown.get(prefix + n), prefix + n);
    }

    @OnEveryJdk
    void everyReaderFindsAllEntriesOfBothAfterTheyWereAddedAtOnce(Jdk jdk) throws Exception {
        try (RunningJvm jvm = start(jdk, "race", "-XX:PerfDataMemorySize=256k")) {
            for (Map<String, String> shown : List.of(jstat(jdk, jvm), jcmd(jdk, jvm), Counters.of(jvm.child().pid()))) {
                assertNumbered("own.n", 2000, shown);
                assertNumbered("shop.n", 200, shown);
                assertTrue(shown.containsKey("sampler.samples"));
            }
            Outcome outcome = jvm.child().finish().succeeded();

            assertEquals(outcome.number("found"), outcome.number("counted"));
        }
    }

    @OnEveryJdk
    void theAgentWritesNoEntryUntilAThreadThatIsAddingOneHasFinished(Jdk jdk) throws Exception {
        try (RunningJvm jvm = start(jdk, "hold", "-Xbatch", "-XX:PerfDataMemorySize=64k")) {
            Outcome outcome = jvm.child().finish().succeeded();

            assertEquals(List.of(1L, 1L), List.of(outcome.number("interpreted"), outcome.number("compiled")));
        }
    }

    @Test
    void moreCountersThanFitLeaveRoomForTheApplication() throws Exception {
        try (RunningJvm jvm = start(Jdk.usual(), "overflow")) {
            Map<String, String> shown = jstat(Jdk.usual(), jvm);
            jvm.child().finish().succeeded();

            assertNumbered("own.n", 100, shown);
            assertNumbered("shop.n", 100, shown);
        }
    }

    /**
     * The JVM refuses a name that is in its list of entries, so this also shows that the agent adds nothing to that
     * list.
     */
    @Test
    void theApplicationGetsANameThatBothWant() throws Exception {
        try (RunningJvm jvm = start(Jdk.usual(), "clash")) {
            Map<String, String> shown = jstat(Jdk.usual(), jvm);

            assertEquals(1, jvm.child().finish().succeeded().number("accepted"));
            assertEquals(List.of("7", "8"), List.of(shown.get("both.early"), shown.get("both.late")));
        }
    }
}
