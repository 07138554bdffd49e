package tests.agent.sampling;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Run;
import harness.RunningJvm;
import harness.Sample;
import harness.SamplingError;
import harness.Tool;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import tests.support.MissionControl;
import tests.support.OnEveryJdk;

/** What a thread that is blocked in native code waits for. */
class SystemCallTest {
    private static final int ROUNDS = 14;
    private static final double TOLERANCE = 0.1;

    private static Jvm program(Jdk jdk, int rounds) throws Exception {
        Outcome made = Child.run("mkfifo", "private; a \"b\"\n<i>.fifo", "private-unopened").succeeded();
        return new Jvm(jdk, "IoWaits", rounds).in(made.folder());
    }

    /** Under the filter, which kills the JVM for a call that systemd's would. */
    private static Run run(Jdk jdk) throws Exception {
        return program(jdk, ROUNDS).sampled("wait=10ms,targets").filtered("").recordOnce();
    }

    /** The thread's time for each "CALL DESCRIPTOR TARGET", as the JDK's reader sees it. */
    private static Map<String, Long> waits(Path file, String thread) throws Exception {
        Map<String, Long> waits = new HashMap<>();
        for (RecordedEvent event : RecordingFile.readAllEvents(file)) {
            if (event.getEventType().getName().equals(Sample.IN_NATIVE)
                    && thread.equals(event.getThread("sampledThread").getJavaName())) {
                waits.merge(event.getString("systemCall") + " " + event.getString("descriptor") + " "
                        + event.getString("target"), event.getLong("weight"), Long::sum);
            }
        }
        return waits;
    }

    private static long sum(Map<String, Long> waits, String pattern) {
        return waits.entrySet().stream().filter(wait -> wait.getKey().matches("(?s)" + pattern))
                .mapToLong(Map.Entry::getValue).sum();
    }

    private static void assertWaits(Path file, String thread, String pattern) throws Exception {
        Map<String, Long> waits = waits(file, thread);
        assertTrue(sum(waits, pattern) > 0.9 * sum(waits, ".*"), () -> thread + ": " + waits + ", not " + pattern);
    }

    private static void assertTargets(Path file, Map<String, Long> ports) throws Exception {
        assertWaits(file, "accept", "(accept|poll) socket port " + ports.get("accept_port"));
        assertWaits(file, "connect", "(connect|poll) socket 127.0.0.1:" + ports.get("connect_port"));
        assertWaits(file, "timed", "poll socket 127.0.0.1:" + ports.get("timed_port"));
        assertWaits(file, "write", "write socket 127.0.0.1:" + ports.get("write_port"));
        assertWaits(file, "udp", "(recvfrom|poll) socket udp port " + ports.get("udp_port"));
        assertWaits(file, "slow", "(read|recvfrom) socket client 127.0.0.1 of port " + ports.get("slow_port"));
        assertWaits(file, "select", "epoll_p?wait epoll null");
        assertWaits(file, "pipe", "read pipe null");
        assertWaits(file, "file", "read file /.*/private; a \"b\"\n<i>.fifo");
        assertWaits(file, "open", "open(at)? file private-unopened");
    }

    private static void assertNoTarget(Path file) throws Exception {
        assertWaits(file, "timed", "poll socket null");
        assertWaits(file, "file", "read file null");
        String bytes = new String(Files.readAllBytes(file), StandardCharsets.ISO_8859_1);
        for (String text : new String[] {"127.0.0.1", "private; a", "private-unopened"}) {
            assertFalse(bytes.contains(text), text);
        }
    }

    @OnEveryJdk
    void eachWaitHasItsCallDescriptorAndTarget(Jdk jdk) throws Exception {
        Run run = run(jdk);
        assertTargets(run.file(), run.outcome().numbers());
    }

    @OnEveryJdk
    void twoPeersOfOneStackEachGetTheTimeThatTheProgramMeasured(Jdk jdk) throws Exception {
        Run run = run(jdk);
        Map<String, Long> waits = waits(run.file(), "caller");
        long total = run.number("slow_ns") + run.number("quick_ns");
        // Each change of peer is placed to within the gap between two polls.
        double gap = (double) total / run.recording().health("looks");
        double error = SamplingError.ofCount(2 * ROUNDS) * gap / 2;
        for (String server : new String[] {"slow", "quick"}) {
            long truth = run.number(server + "_ns");
            assertEquals(truth, sum(waits, ".*:" + run.number(server + "_port")), TOLERANCE * truth + error,
                    waits::toString);
        }
    }

    @Test
    void theToolAndMissionControlReadThem() throws Exception {
        Run run = run(Jdk.usual());
        String slow = "127.0.0.1:" + run.number("slow_port");

        assertContains(Tool.run("report", run.file(), "--view", "wall", "--top", 30).succeeded().out(),
                "socket " + slow, "private; a \"b\"?<i>.fifo");
        assertEquals(sum(waits(run.file(), "caller"), ".* " + slow),
                Tool.total(Tool.collapse(run.file(), "--view", "wall", "--unit", "ns", "--target", slow), ""));
        MissionControl.assertReadsAll(run.file());
    }

    @OnEveryJdk
    void afterAnAttachOnlyTheOptionAddsTargets(Jdk jdk) throws Exception {
        try (RunningJvm jvm = new RunningJvm(program(jdk, 0))) {
            jvm.tool("record", "targets=on", "-d", "2s", "-o", jvm.file("with.jfr"));
            jvm.tool("record", "-d", "1s", "-o", jvm.file("without.jfr"));

            assertTargets(jvm.file("with.jfr"), jvm.child().finish().succeeded().numbers());
            assertNoTarget(jvm.file("without.jfr"));
        }
    }

    @Test
    void targetsGoOnlyToTheConsumerThatHasTheOptionAndSetSwitchesThem() throws Exception {
        try (RunningJvm jvm = new RunningJvm(program(Jdk.usual(), 0).agent("ring=on"))) {
            assertContains(jvm.tool("top", "targets=on", "--view", "wall", "-d", "2s").out(),
                    "system call, descriptor and target", "socket 127.0.0.1:");
            assertNoTarget(jvm.dump().file());

            jvm.tool("set", "targets=on");
            jvm.awaitMore("samples", 30);
            Map<String, Long> waits = waits(jvm.dump("--last", "2s").file(), "timed");
            assertTrue(sum(waits, "poll socket 127.0.0.1:\\d+") > 0, waits::toString);
        }
    }

    @Test
    void aProcessThatIsNotDumpableSaysThatItsCallsAreHidden() throws Exception {
        Run run = new Jvm(Jdk.usual(), "NonDumpable", 1200, "read", "poll").sampled("targets").unprivileged().record();

        assertWaits(run.file(), "read", "\\(hidden\\) null null");
        assertContains(Tool.run("report", run.file()).succeeded().out(), "(hidden)", "not dumpable");
    }
}
