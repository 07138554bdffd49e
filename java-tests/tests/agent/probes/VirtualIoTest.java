package tests.agent.probes;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;

import harness.Jdk;
import harness.Jvm;
import harness.Recording;
import harness.Run;
import harness.RunningJvm;
import harness.Sample;
import harness.Stack;
import harness.Tool;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tests.support.Cases;

/** What a virtual thread that has left its carrier for I/O waits for. */
class VirtualIoTest {
    private static final String SOCKET = "(unmounted) socket ";

    static List<Jdk> jdks() {
        return Cases.jdksFrom(21, "virtual threads");
    }

    /** The time for each "CALL DESCRIPTOR TARGET". */
    private static Map<String, Long> waits(Recording recording, Predicate<RecordedEvent> filter) {
        return recording.events(Sample.WAITING).stream()
                .filter(event -> event.getString("state").equals("STATE_PARKED_FOR_IO")).filter(filter)
                .collect(Collectors.groupingBy(event -> event.getString("systemCall") + " "
                        + event.getString("descriptor") + " " + event.getString("target"),
                        Collectors.summingLong(event -> event.getLong("weight"))));
    }

    private static void assertWaits(Recording recording, String thread, String expected) {
        Map<String, Long> waits = waits(recording, event -> thread.equals(event.getThread("sampledThread").getJavaName()));
        assertTrue(waits.getOrDefault(expected, 0L) > 0.95 * waits.values().stream().mapToLong(each -> each).sum(),
                () -> thread + ": " + waits + ", not " + expected);
    }

    /** The callers' code begins in the interpreter, and is then compiled. */
    @ParameterizedTest
    @MethodSource("jdks")
    void peersThatTakeTurnsAtOneDescriptorEachGetTheTimeThatTheProgramMeasured(Jdk jdk) throws Exception {
        try (RunningJvm jvm = new RunningJvm(new Jvm(jdk, "VirtualIoWaits").flags("-XX:CompileThresholdScaling=0.05"))) {
            Path plain = jvm.file("plain.jfr");
            jvm.tool("record", "wait=10ms", "-d", "1s", "-o", plain);
            assertWaits(Recording.read(plain), "accept", SOCKET + "null");
            assertWaits(Recording.read(plain), "pipe", "(unmounted) pipe null");

            jvm.tool("start", "wait=10ms,targets,file=" + jvm.file(Jvm.FILE));
            jvm.child().send("");
            Run run = jvm.finish();

            assertWaits(run.recording(), "accept", SOCKET + "port " + run.number("accept_port"));
            assertWaits(run.recording(), "write", SOCKET + "127.0.0.1:" + run.number("write_port"));
            Predicate<RecordedEvent> reads = event -> Stack.of(event.getStackTrace()).holds("VirtualIoWaits.read");
            Map<String, Long> waits = waits(run.recording(), reads);
            /* On a busy machine, a part of each call is a wait for a carrier, which is as long for either peer. */
            long other = run.wall().holding("VirtualIoWaits.read")
                    .where(sample -> !sample.state().equals("STATE_PARKED_FOR_IO")).nanos() / 2;
            for (String server : List.of("slow", "quick")) {
                long truth = run.number(server + "_ns");
                assertEquals(truth, waits.getOrDefault(SOCKET + "127.0.0.1:" + run.number(server + "_port"), 0L) + other,
                        truth * 0.1, waits::toString);
            }
            String report = Tool.run("report", run.file(), "--view", "wall").succeeded().out();
            assertContains(report, SOCKET + "127.0.0.1:" + run.number("slow_port"));
            assertFalse(report.contains("(unmounted) epoll"), report);
        }
    }
}
