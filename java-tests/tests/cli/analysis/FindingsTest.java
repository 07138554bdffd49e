package tests.cli.analysis;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;

import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.Tool;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tests.support.OnEveryJdk;

/** The findings that rest on what a real JVM and the agent record. The clinic has whole services. */
class FindingsTest {
    private static String findings(Run run) throws Exception {
        String report = Tool.run("report", run.file()).succeeded().out();
        return report.substring(0, report.indexOf("\nSites")).replace("\\\n", "").replaceAll("\\s+", " ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"waits", "waits-allocating"})
    void waitsThatFollowOneAnotherInOnePlaceKeepTheirOwnLength(String ailment) throws Exception {
        String slow = findings(new Jvm(Jdk.usual(), "Ailing", ailment + ":200", 4).sampled("wait=50ms").record());
        String quick = findings(new Jvm(Jdk.usual(), "Ailing", ailment + ":5", 4).sampled("wait=50ms").record());

        Matcher length = Pattern.compile("callBackend:13 \\S sleep: .*? about (\\d+) ms at a time").matcher(slow);
        assertTrue(length.find(), slow);
        // A second holds five or six beginnings of such waits, and the wait for a CPU is apart.
        assertEquals(200, Integer.parseInt(length.group(1)), 50, slow);
        assertFalse(quick.contains("callBackend"), quick);
    }

    @OnEveryJdk
    void aLeakIsFoundWithTheHeapsLimitAndACommandThatThisJdkTakes(Jdk jdk) throws Exception {
        String leaking = findings(withSmallEden(jdk, "leak"));
        String level = findings(withSmallEden(jdk, "none"));

        assertContains(leaking, "The heap is growing", "The limit is 200 MB",
                jdk.version() == 8 ? "GC.class_histogram -all" : "--view live");
        assertFalse(level.contains("The heap is growing"), level);
    }

    @OnEveryJdk
    void anIdlePoolAndTheJvmsOwnThreadsStayOutOfTheRankings(Jdk jdk) throws Exception {
        Run run = new Jvm(jdk, "Ailing", "none", 1).sampled("wait=10ms").record();

        String report = Tool.run("report", run.file(), "--view", "wall", "--top", "1000").succeeded().out();
        String all = Tool.run("report", run.file(), "--view", "wall", "--idle").succeeded().out();

        for (String wait : new String[] {"empty queue", "Object.wait"}) {
            assertFalse(report.substring(0, report.indexOf("\nTotals")).contains(wait), report);
        }
        assertContains(all, "empty queue");
    }

    private static Run withSmallEden(Jdk jdk, String ailment) throws Exception {
        String collector = jdk.version() == 8 || jdk.version() == 21 ? "-XX:+UseParallelGC" : "-XX:+UseG1GC";
        return new Jvm(jdk, "Ailing", ailment, 13).flags(collector, "-Xmx200m", "-Xmn10m").sampled("").record();
    }
}
