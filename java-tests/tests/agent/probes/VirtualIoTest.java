package tests.agent.probes;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;

import harness.Child;
import harness.IngestServer;
import harness.IngestServer.Reply;
import harness.IngestServer.Request;
import harness.Jdk;
import harness.Jvm;
import harness.Pprof;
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
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tests.support.Cases;
import tests.support.MissionControl;

/** What a virtual thread that has left its carrier for I/O waits for. */
class VirtualIoTest {
    private static final String SOCKET = "(unmounted) socket ";

    static List<Jdk> jdks() {
        return Cases.jdksFrom(21, "virtual threads");
    }

    /** The time for each "CALL DESCRIPTOR TARGET". */
    private static Map<String, Long> waits(Recording recording, Predicate<RecordedEvent> filter) throws Exception {
        return RecordingFile.readAllEvents(recording.file()).stream()
                .filter(event -> event.getEventType().getName().equals(Sample.WAITING))
                .filter(event -> event.getString("state").equals("STATE_PARKED_FOR_IO")).filter(filter)
                .collect(Collectors.groupingBy(event -> event.getString("systemCall") + " "
                        + event.getString("descriptor") + " " + event.getString("target"),
                        Collectors.summingLong(event -> event.getLong("weight"))));
    }

    private static void assertWaits(Recording recording, String thread, String expected) throws Exception {
        Map<String, Long> waits =
                waits(recording, event -> thread.equals(event.getThread("sampledThread").getJavaName()));
        assertTrue(waits.getOrDefault(expected, 0L) > 0.95 * waits.values().stream().mapToLong(each -> each).sum(),
                () -> thread + ": " + waits + ", not " + expected);
    }

    /** Each of the JDK's ways to poll keeps its pollers in another place. */
    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void theDescriptorIsFoundWithTheOtherKindsOfPollers(int mode) throws Exception {
        Jdk jdk = Cases.jdksFrom(27, "pollers for each carrier").get(0);
        try (RunningJvm jvm = new RunningJvm(new Jvm(jdk, "VirtualIoWaits").flags("-Djdk.pollerMode=" + mode))) {
            jvm.tool("record", "wait=10ms", "-d", "1s", "-o", jvm.file(Jvm.FILE));
            Recording recording = Recording.read(jvm.file(Jvm.FILE));

            assertWaits(recording, "accept", SOCKET + "null");
            assertWaits(recording, "pipe", "(unmounted) pipe null");
            assertWaits(recording, "write", SOCKET + "null");
        }
    }

    /** The callers' code begins in the interpreter, and is then compiled. */
    @ParameterizedTest
    @MethodSource("jdks")
    void peersThatTakeTurnsAtOneDescriptorEachGetTheTimeThatTheProgramMeasured(Jdk jdk) throws Exception {
        Jvm program = new Jvm(jdk, "VirtualIoWaits").flags("-XX:CompileThresholdScaling=0.05");
        try (RunningJvm jvm = new RunningJvm(program)) {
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
                long recorded = waits.getOrDefault(SOCKET + "127.0.0.1:" + run.number(server + "_port"), 0L);
                assertEquals(truth, recorded + other, truth * 0.1, waits::toString);
            }
            String report = Tool.run("report", run.file(), "--view", "wall").succeeded().out();
            assertContains(report, SOCKET + "127.0.0.1:" + run.number("slow_port"));
            assertFalse(report.contains("(unmounted) epoll"), report);
            assertExportsName(run, "accept", "port " + run.number("accept_port"));
        }
    }

    private static void assertExportsName(Run run, String thread, String target) throws Exception {
        long time = waits(run.recording(), event -> true).get(SOCKET + target);
        Path portable = run.file().resolveSibling("portable.jfr");
        Tool.run("convert", run.file(), "--view", "wall", "--thread", thread, "--portable", "-o", portable)
                .succeeded();
        assertEquals(time, Recording.read(portable).wall()
                .where(sample -> sample.stack().names().stream().anyMatch(name -> name.endsWith(SOCKET + target + "]")))
                .nanos(), 0.02 * time);
        MissionControl.assertReadsAll(portable);

        try (IngestServer server = new IngestServer(number -> Reply.OK);
                Child push = server.push(Map.of(), run.file(), "--view", "wall")) {
            push.finish().succeeded();
            long pushed = 0;
            for (Request request : server.requests()) {
                pushed += Pprof.read(request.body()).entries().stream().filter(entry -> entry.labels()
                        .equals(Map.of("syscall", "(unmounted)", "descriptor", "socket", "target", target)))
                        .mapToLong(Pprof.Entry::weight).sum();
            }
            assertEquals(time, pushed);
        }
    }
}
